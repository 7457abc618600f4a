"""The part of an Npc that gives what it is looking into, and ways to be done with that."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...components import perception as stored
from ...components.causes import Cause
from ...native import SLOT_BITS, Point, level_with, xyz
from ..core import Is, event
from ..perception.alertness import HIGH
from .arguments import as_ticks
from .part import Part

if TYPE_CHECKING:
    from ..npc import Npc

BODY_FOUND = event(
    "body_found",
    "An NPC has examined the body of an ally.",
    target=(int, "The id of the dead ally."),
)


@dataclass(slots=True, frozen=True)
class Fixture:
    """A lamp that has been put out, or an open door that should be shut."""

    kind: str
    """`lamp` or `door`."""
    name: str
    """Its name in the scenario."""
    at: Point
    """Where its middle is, as (x, y) in metres."""
    extent: float
    """Metres from its middle to its edge."""


class Disturbance(Part):
    """`npc.disturbance`: the noise, glimpse, body, lure or straggler that the NPC is looking into.
    When there is none, what describes it raises LookupError."""

    __slots__ = ()

    @property
    def _stored(self) -> stored.Disturbance:
        disturbance = self._npc.alertness.disturbance
        if disturbance is None:
            raise LookupError(f"actor {self._npc.id} has no disturbance")
        return disturbance

    @property
    def exists(self) -> bool:
        """Whether the NPC has a disturbance. A step that needs `disturbed` always has one."""
        return self._npc.alertness.disturbance is not None

    @property
    def cause(self) -> str:
        """What kind of thing it was, as in the event `disturbed`: `glimpse` or `gunfire`, say."""
        return self._stored.cause

    @property
    def at(self) -> Point:
        """Where the disturbance happened, as (x, y) in metres."""
        at = self._stored.at
        return level_with(at, at[0], at[1])

    @property
    def actor_id(self) -> int | None:
        """The id of the actor that the disturbance is about; None if it is about nobody."""
        return self._stored.who >> SLOT_BITS or None

    @property
    def actor(self) -> "Npc | None":
        """The actor that the disturbance is about; None if there is none, or it has been
        removed."""
        return self._npc._by_handle(self._stored.who)

    @property
    def direction(self) -> Point:
        """A vector along which the disturbance's actor was last seen to move, or else (0, 0). Its
        length has no meaning."""
        fact = self._npc.game.core.perception.fact(self._npc.handle, self._stored.who)
        return fact.drift if fact else (0, 0)

    @property
    def seconds(self) -> float:
        """Seconds that a distraction lasts; 0 for any other disturbance."""
        return self._stored.seconds

    @property
    def is_worth_pursuing(self) -> bool:
        """Whether the disturbance is near enough, and the NPC's alert high enough, to go there."""
        return self._npc._systems.targeting.disturbances.pursues(self._npc)

    @property
    def is_harmless(self) -> bool:
        """Whether the NPC can see that the cause is a living actor that is no enemy, and that is
        not fighting."""
        npc, maker = self._npc, self.actor
        fact = npc.game.core.perception.fact(npc.handle, maker.handle) if maker else None
        if maker is None or fact is None or not fact.visible or fact.awareness != "definite":
            return False
        return maker.alive and npc.relation_to(maker) != "hostile" and not maker.has(Is.HAS_TARGET)

    def keep_for(self, seconds: float) -> None:
        """Keeps the disturbance from going stale for so many seconds, and one more."""
        game = self._npc.game
        self._stored.expires = game.tick + as_ticks(game, seconds + 1)

    def dismiss(self, calm: bool = False) -> None:
        """Drops the disturbance. With `calm`, the NPC also stands down, as after a search."""
        self._npc._systems.targeting.dismiss(self._npc, calm)

    def forget_actor(self) -> None:
        """Makes the NPC forget all that it knows of the disturbance's actor."""
        self._npc.game.core.perception.forget(self._npc.handle, self._stored.who)

    def run_for_alarm(self) -> bool:
        """Sends the NPC to a console about this disturbance, as `npc.alarm.run_for` does."""
        npc, about = self._npc, self._stored
        news = stored.Disturbance(
            "told", about.at, about.who, npc.game.tick, source=about.provenance()
        )
        return npc._systems.targeting.report(npc, news)

    @property
    def is_new_body(self) -> bool:
        """Whether the disturbance's actor is dead or unconscious, and nobody has examined it."""
        corpse = self.actor
        return not (corpse is None or corpse.conscious or corpse.game.tables.examined[corpse.slot])

    def examine_body(self) -> None:
        """Marks a new body as examined, so that others only glance at it, and raises the event
        `body_found`. It does nothing unless `is_new_body`."""
        npc, corpse = self._npc, self.actor
        if corpse and self.is_new_body:
            npc.game.tables.examined[corpse.slot] = True
            npc.game.core.perception.mark_startled(npc.handle, corpse.handle)
            npc.emit(BODY_FOUND, target=corpse.id)

    def wake_body(self) -> bool:
        """Wakes the disturbance's actor. False unless it is unconscious."""
        body = self.actor
        if body is None or not body.alive or body.conscious:
            return False
        self._npc._systems.knockouts.wake_soon(body)
        return True

    @property
    def fixture(self) -> Fixture | None:
        """The lamp or door that is out of place. None for any other disturbance, and once it has
        been put right."""
        found = self._npc._systems.upkeep.find(self._stored.fixture or "")
        return found and Fixture(*found)

    def put_right(self) -> bool:
        """Lights the `fixture`, or shuts it. False if there is none, or the doorway is not
        clear."""
        upkeep = self._npc._systems.upkeep
        found = upkeep.find(self._stored.fixture or "")
        return found is not None and upkeep.put_right(found, self._npc)

    def alert_allies(self) -> None:
        """Puts the NPC on high alert, with the allies within its type's `body_range`, and sends
        those allies to the disturbance. It counts as trouble for the area's alarm."""
        npc, at = self._npc, self._stored.at
        game, systems = npc.game, npc._systems
        systems.alarms.note_trouble(npc)
        systems.alerting.raise_to(npc, HIGH)
        radius = npc.type.alertness.body_range
        source = Cause("told", game.tick, npc.id, 0, at)
        for slot in game.core.perception.earshot(*xyz(npc.position), radius, 0, npc.handle):
            ally = game.actors.at(slot)
            systems.alerting.raise_to(ally, HIGH)
            news = stored.Disturbance("told", at, 0, game.tick, chain=1, source=source)
            systems.targeting.offer(ally, news)
        systems.targeting.review(npc)

    @property
    def has_lure(self) -> bool:
        """Whether the disturbance is a lure or bait that still lies on the ground."""
        return self._npc._systems.lures.find(self._stored.lure) is not None

    def remove_lure(self, taken: bool) -> None:
        """Removes the disturbance's lure or bait. The event `lure` says `taken`, or else
        `expired`."""
        self._npc._systems.lures.take(self._stored.lure, self._npc if taken else None)
