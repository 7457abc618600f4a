"""Every pack of a world, the squares that they hold, and the moves that a pack can make."""

import math
from typing import NamedTuple

from ...components.dungeon import Member, Pack, PackIds, Square
from ...config.schema.dungeon import Creature
from ...config.schema.values import Gait
from ...native import SLOT_MASK, Point, Wake, separation
from ..core import Actor, Game, Is, event
from ..lifecycle import Spawning
from ..map import set_door
from ..planner import Planning
from .quarters import OFFSETS
from .squares import Squares, beside
from .timeline import Timeline

PACK = event(
    "pack",
    "Something has become of a pack.",
    pack="Its name.",
    state="`formed`, `frozen`, `thawed`, `teleported` or `ended`.",
)
BEHAVIOUR = event(
    "pack_behaviour",
    "A pack has taken up another behaviour.",
    pack="Its name.",
    behaviour="`wander`, `approach`, `attack` or `flee`.",
    reason="Why, in words.",
)
# As shares of a square's side: within this a member is at its post, and this covers the square.
AT_ITS_POST, HALF_DIAGONAL = 0.2, 0.71
# Seconds over which the first blows of an attack are spread.
OPENING = 0.4


class Nature(NamedTuple):
    """What its members make of a pack."""

    move_ticks: int
    # The type at whose speeds they all go, and the gait that takes them a square in that time.
    gear: int
    gait: Gait
    wary: bool
    all_sides: bool
    opens_doors: bool


def creature_of(npc: Actor) -> Creature:
    creature = npc.archetype.spec.creature
    assert creature is not None
    return creature


def has_all_sides(npc: Actor) -> bool:
    return npc.archetype.spec.sight.angle >= 360


class Dungeon:
    def __init__(self, game: Game, planning: Planning, spawning: Spawning) -> None:
        self.game, self.settings = game, game.scenario.dungeon
        self.planning, self.spawning = planning, spawning
        self.squares, self.timeline = Squares(game), Timeline()
        self.patience = game.ticks(self.settings.patience)
        self.packs, self.ids = game.index(Pack), game.singleton(PackIds)
        # These all follow from the packs.
        self.named: dict[str, Pack] = {}
        self.holders: dict[Square, Pack] = {}
        self.places: dict[int, tuple[Pack, Member]] = {}
        self.natures: dict[int, Nature] = {}
        self.pack_ids = game.tables.ints("targeting.pack")
        self._held_until = game.tables.ints("bodies.held_until")

    def draw(self) -> float:
        return self.game.random("packs")

    def body(self, member: Member) -> Actor:
        return self.game.actors.at(member.handle & SLOT_MASK)

    def bodies(self, pack: Pack) -> list[Actor]:
        return [self.game.actors.at(member.handle & SLOT_MASK) for member in pack.members]

    def emit(self, pack: Pack, kind: str, /, **fields: object) -> None:
        self.game.events.emit(kind, self.squares.centre(pack.square), {"pack": pack.name} | fields)

    # Who is in which

    def track(self, pack: Pack) -> None:
        """Notes all that follows from a pack that is new, or has been restored."""
        self.named[pack.name] = self.holders[pack.square] = pack
        if pack.leaving:
            self.holders[pack.leaving] = pack
        self.timeline.set(pack, None, pack.due)
        for member in pack.members:
            self.places[member.handle] = pack, member
            self.pack_ids[member.handle & SLOT_MASK] = pack.id
            self.body(member).set_condition(Is.IN_PACK, True)
            self.timeline.set(pack, member, member.due)
        self._size_up(pack)

    def _size_up(self, pack: Pack) -> None:
        bodies = self.bodies(pack)
        slowest = max(bodies, key=lambda npc: creature_of(npc).move_ticks)
        ticks = creature_of(slowest).move_ticks
        walks = slowest.type.speed.walk * ticks / self.game.rate >= self.squares.side
        self.natures[pack.id] = Nature(
            ticks,
            slowest.archetype.index,
            "walk" if walks else "run",
            any(creature_of(npc).wariness >= self.settings.wary_from for npc in bodies),
            all(map(has_all_sides, bodies)),
            any(creature_of(npc).opens_doors for npc in bodies),
        )

    def dismiss(self, npc: Actor) -> None:
        """It goes on as an ordinary NPC, with its post where it is."""
        pack, member = self.places.pop(npc.handle)
        self.timeline.set(pack, member, 0)
        pack.members.remove(member)
        self.pack_ids[npc.slot] = 0
        npc.set_condition(Is.IN_PACK, False)
        if not npc.job.order:
            npc.job.post, npc.job.spot = npc.position, None
        if pack.members:
            self._size_up(pack)
            return
        self.emit(pack, PACK, state="ended")
        self.timeline.set(pack, None, 0)
        self.release(pack)
        del self.named[pack.name], self.holders[pack.square]
        del self.natures[pack.id]
        self.packs.delete(pack.id)

    # Where they stand

    def quarter_point(self, square: Square, quarters: int) -> Point:
        (x, y), (across, down) = self.squares.centre(square), OFFSETS[quarters]
        return x + across * self.squares.side, y + down * self.squares.side

    def post(self, pack: Pack, member: Member) -> Point:
        lean = member.lean
        return (lean[0], lean[1]) if lean else self.quarter_point(pack.square, member.quarters)

    def is_settled(self, pack: Pack, member: Member) -> bool:
        away = separation(self.body(member).position, self.post(pack, member))
        return away <= AT_ITS_POST * self.squares.side

    def is_at_ease(self, pack: Pack, member: Member) -> bool:
        """At its post, and neither in an attack nor about to begin one."""
        held = self._held_until[member.handle & SLOT_MASK] >= self.game.tick
        moving = self.game.tables.travelling[member.handle & SLOT_MASK]
        return not (held or moving or member.victim) and self.is_settled(pack, member)

    def strangers(self, square: Square, pack: Pack | None, margin: float = 0.0) -> list[Actor]:
        """The living who are not of the pack, on a square or within a margin of it."""
        game, (x, y) = self.game, self.squares.centre(square)
        own, half = pack.id if pack else -1, self.squares.side / 2 + margin
        return [
            game.actors.at(slot)
            for slot in game.core.actors.near(x, y, 2 * half * HALF_DIAGONAL)
            if self.pack_ids[slot] != own
            and -half <= game.tables.x[slot] - x < half
            and -half <= game.tables.y[slot] - y < half
        ]

    def is_vacant(self, square: Square, pack: Pack | None) -> bool:
        return self.holders.get(square, pack) is pack and not self.strangers(square, pack)

    def shuns(self, pack: Pack, square: Square) -> bool:
        return square in self.squares.teleporters and self.natures[pack.id].wary

    def can_step(self, pack: Pack, direction: int) -> bool:
        ahead = beside(pack.square, direction)
        return (
            self.squares.leads(pack.square, ahead)
            and not self.shuns(pack, ahead)
            and self.is_vacant(ahead, pack)
        )

    def any_step(self, pack: Pack, choices: tuple[int, ...] = (0, 1, 2, 3)) -> int | None:
        """One of those that it can take, at random."""
        left = list(choices)
        while left:
            if self.can_step(pack, direction := left.pop(int(self.draw() * len(left)))):
                return direction
        return None

    # What a pack can do

    def wait(self, pack: Pack, ticks: int, member: Member | None = None) -> None:
        self.timeline.set(pack, member, self.game.tick + max(ticks, 1))

    def rest(self, pack: Pack) -> None:
        self.wait(pack, self.natures[pack.id].move_ticks)

    def hurry(self, pack: Pack) -> None:
        """Brings its event forward, unless that would cut a step short."""
        if pack.leaving is None:
            self.wait(pack, 1)

    def call(self, pack: Pack) -> None:
        """Tells its members that their posts have changed."""
        pending = self.game.tables.pending
        for member in pack.members:
            member.lean = None
            pending[member.handle & SLOT_MASK] |= Wake.ORDERS

    def turn(self, pack: Pack, direction: int) -> None:
        pack.facing = direction
        self.call(pack)
        self.wait(pack, self.game.ticks(self.settings.turn_seconds))

    def release(self, pack: Pack) -> None:
        if pack.leaving:
            del self.holders[pack.leaving]
        pack.leaving, pack.waited = None, 0

    def step(self, pack: Pack, direction: int, urgent: bool = False) -> None:
        """Unless it is urgent, all wait for one who is finishing a blow, or they would collide."""
        now = self.game.tick
        held = max(self._held_until[member.handle & SLOT_MASK] for member in pack.members)
        pack.sets_off = now if urgent else min(max(held, now), now + self.patience)
        self.release(pack)
        pack.leaving, pack.square = pack.square, beside(pack.square, direction)
        self.holders[pack.square], pack.facing = pack, direction
        if pack.way and pack.way.pop() != pack.square:
            pack.way = []
        self.call(pack)
        self.wait(pack, pack.sets_off - now + self.natures[pack.id].move_ticks)

    def advance(self, pack: Pack, direction: int) -> bool:
        """Takes a step, or spends the time of one on opening a door. False if it can do neither."""
        ahead = beside(pack.square, direction)
        if self.can_step(pack, direction):
            self.step(pack, direction)
        elif self.natures[pack.id].opens_doors and self.squares.has_closed_door(ahead):
            opener = next(npc for npc in self.bodies(pack) if creature_of(npc).opens_doors)
            for door in self.squares.doors_in(ahead):
                set_door(self.game, door, "open", opener)
            self.turn(pack, direction)
            self.rest(pack)
        else:
            return False
        return True

    def move_to(self, pack: Pack, square: Square) -> None:
        """For one whose members are there already."""
        self.release(pack)
        del self.holders[pack.square]
        pack.square, pack.way, self.holders[square] = square, [], pack
        self.call(pack)

    def teleport(self, pack: Pack) -> bool:
        """If it is on a teleporter that takes them all, and there is room at the other end."""
        if pack.square not in self.squares.teleporters:
            return False
        end, rule = self.squares.teleporters[pack.square]
        allowed = all(npc.link_rules & rule for npc in self.bodies(pack))
        if not (allowed and self.squares.is_open(end) and self.is_vacant(end, pack)):
            return False
        self.move_to(pack, end)
        for member in pack.members:
            at = self.post(pack, member)
            self.game.core.actors.place(member.handle, *at, math.nan, 0, 0, False)
        self.emit(pack, PACK, state="teleported")
        self.rest(pack)
        return True

    def become(self, pack: Pack, behaviour: str, reason: str) -> None:
        pack.reason = reason
        if behaviour == pack.behaviour:
            return
        if pack.behaviour == "attack":
            self.call(pack)
        pack.behaviour, pack.way, pack.fled = behaviour, [], []
        pack.baffled = pack.waited = 0
        self.emit(pack, BEHAVIOUR, behaviour=behaviour, reason=reason)
        for member in pack.members:
            member.victim = 0
            if behaviour == "attack":
                # Not all in the same tick.
                self.wait(pack, 1 + int(self.draw() * self.game.ticks(OPENING)), member)
            else:
                self.timeline.set(pack, member, 0)
