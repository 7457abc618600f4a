"""The part of an Npc that keeps it with its band."""

from typing import TYPE_CHECKING

from ...components.jobs import MusterTask
from ...config.schema.alertness import ALERTS
from ...native import Point, separation
from ..bands import place_of
from ..core import Is
from ..services.band_upkeep import ask_leader_to_wait
from .arguments import as_finite
from .part import Part

if TYPE_CHECKING:
    from ..npc import Npc


class Squad(Part):
    """`npc.squad`: the NPC's band, which is a leader and the followers that keep formation."""

    __slots__ = ()

    @property
    def leader(self) -> "Npc | None":
        """The actor that the NPC follows; None for a leader, and for an NPC in no band."""
        return self._npc._by_handle(self._npc.band.leader)

    @property
    def is_buddy(self) -> bool:
        """Whether the NPC's leader is a player."""
        return self._npc.band.buddy is not None

    @property
    def is_holding(self) -> bool:
        """Whether the NPC is a buddy with the order `hold`."""
        return self.is_buddy and not self._npc.has(Is.IN_BAND)

    def members(self) -> list["Npc"]:
        """Everyone in the band, with the leader first. An NPC in no band gets only itself."""
        npc = self._npc
        roster = npc._systems.bands.rosters.get(npc.game.tables.band[npc.slot])
        return list(filter(None, map(npc._by_handle, roster.members))) if roster else [npc]

    def is_lagging(self, share: float = 1.0) -> bool:
        """Whether the NPC is farther from its leader than its place is, by more than this share of
        the formation's `slack`."""
        npc, game = self._npc, self._npc.game
        leader = game.actors.get(npc.band.leader)
        if leader is None or not npc.alive:
            return False
        slack = game.scenario.formations[npc.band.formation or ""].slack * as_finite(share, "share")
        return npc.distance_to(leader.position) - separation(place_of(npc), (0, 0)) > slack

    def follow(self) -> bool:
        """Keeps the NPC's place in the formation, and wakes the step with `Wake.STUCK` if that
        fails. False if there is no leader to follow."""
        npc = self._npc
        if not npc.band.leader:
            return False
        formation = npc.game.scenario.formations[npc.band.formation or ""]
        return npc.game.core.movement.follow(
            npc.handle, npc.band.leader, *place_of(npc), formation.delay, formation.slack
        )

    def ask_leader_to_wait(self) -> None:
        """Gives the leader this NPC as a straggler, if the formation `waits` and the leader is
        calm."""
        ask_leader_to_wait(self._npc._systems.targeting, self._npc)

    def call_out(self) -> None:
        """For a follower that is cut off from its leader: says `cut_off`, and raises its alert to
        `low`."""
        npc = self._npc
        npc.say("cut_off")
        npc._systems.targeting.alerting.raise_to(npc, ALERTS.index("low"))

    def ignore_stragglers(self, seconds: float) -> None:
        """For a leader: refuses to wait for any follower for so many seconds."""
        self._npc.start_timer("waited", seconds)

    @property
    def muster_point(self) -> Point | None:
        """Where the band gathers before it sets out; None if the NPC has no muster to go to."""
        task = self._npc.job.task
        return self._npc.game.places.locate(task.at) if isinstance(task, MusterTask) else None

    def end_muster(self) -> None:
        """Ends the NPC's own muster, if it has the condition `assembling`."""
        npc = self._npc
        if npc.has(Is.ASSEMBLING):
            npc.job.task = None
            npc.set_condition(Is.ASSEMBLING, False)
