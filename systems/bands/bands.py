"""Who is in which band, in what place, and who leads when the leader is lost."""

from collections.abc import Iterable

import esper

from ...components import Roster
from ...config.schema.scenario import Formation
from ..core import Actor, Game, Is, System, event
from ..perception import Alerting
from ..planner import Planning

BAND = event(
    "band",
    "A band has lost its leader; `actor` was next in line.",
    band="Its id.",
    change="`promoted` or `disbanded`.",
)


class Bands(System):
    """Closes ranks in the bands that have lost someone."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.rosters: dict[int, Roster] = {}
        self._entities: dict[int, int] = {}
        self._shaken: set[int] = set()

    def process(self) -> None:
        for band in sorted(self._shaken):
            self._close_ranks(self.rosters[band], ())

    def enrol(self, roster: Roster) -> Roster:
        self.rosters[roster.id] = roster
        self._entities[roster.id] = esper.create_entity(roster)
        if roster.shaken:
            self._shaken.add(roster.id)
        return roster

    def join(self, npc: Actor, leader: Actor, formation: str) -> None:
        """Joins the band that `leader` is in, or makes one behind it."""
        game = self.game
        npc.leave_group()
        roster = self.rosters.get(game.tables.band[leader.slot])
        if roster is None:
            game.agenda.last_band_id += 1
            roster = self.enrol(Roster(game.agenda.last_band_id, [leader.handle]))
            game.tables.band[leader.slot] = roster.id
        roster.members.append(npc.handle)
        game.tables.band[npc.slot] = roster.id
        npc.band.type = formation
        self._seat(npc, roster.members[0], len(roster.members) - 2)

    def mourn(self, npc: Actor) -> None:
        if roster := self.rosters.get(self.game.tables.band[npc.slot]):
            roster.shaken = True
            self._shaken.add(roster.id)

    def leave(self, npc: Actor) -> None:
        if roster := self.rosters.get(self.game.tables.band[npc.slot]):
            self._close_ranks(roster, (npc,))

    def _seat(self, npc: Actor, leader: int, place: int) -> None:
        band = npc.band
        if (band.leader, band.place) != (leader, place):
            # A buddy that has been told to hold goes on holding when the ranks close.
            if band.leader != leader:
                npc.set_condition(Is.IN_BAND, bool(leader))
            band.leader, band.place = leader, place
            Planning.current().give_orders(npc)
            if npc.alive:
                Alerting.current().settle(npc)
        if not leader:
            band.type = None

    def _close_ranks(self, roster: Roster, leaving: Iterable[Actor]) -> None:
        game = self.game
        roster.shaken = False
        self._shaken.discard(roster.id)
        members = [member for handle in roster.members if (member := game.actors.get(handle))]
        staying = [member for member in members if member.alive and member not in leaving]
        if staying and staying[0] is not members[0]:
            heir = staying[0]
            promotes = game.scenario.formations[heir.band.type or ""].succession == "promote"
            heir.emit(BAND, band=roster.id, change="promoted" if promotes else "disbanded")
            for member in staying:
                member.job.post, member.job.spot = member.position, None
            if promotes:
                _take_over(heir, members[0])
            else:
                staying = []
        if len(staying) < 2:
            staying = []
            del self.rosters[roster.id]
            esper.delete_entity(self._entities.pop(roster.id), immediate=True)
        roster.members = [member.handle for member in staying]
        kept = set(roster.members)
        Planning.current().stagger(len(members))
        for member in members:
            if member.handle not in kept:
                game.tables.band[member.slot] = 0
                self._seat(member, 0, 0)
        for rank, member in enumerate(staying):
            self._seat(member, staying[0].handle if rank else 0, max(rank - 1, 0))


def _take_over(heir: Actor, leader: Actor) -> None:
    job, old = heir.job, leader.job
    if leader.archetype.spec.player:
        job.post, job.spot = heir.position, None
        return
    job.post, job.heading, job.spot, job.wander = old.post, old.heading, None, old.wander
    job.route, job.waypoint, job.direction = old.route, old.waypoint, old.direction
    job.patrol = old.patrol
    heir.set_condition(Is.HAS_ROUTE, bool(job.route))
    heir.set_condition(Is.HAS_PATROL, job.patrol is not None)


def place_of(follower: Actor) -> tuple[float, float]:
    """Metres behind and to the right of its leader."""
    formation = follower.game.scenario.formations[follower.band.type or ""]
    return place_in(formation, follower.band.place)


def place_in(formation: Formation, seat: int) -> tuple[float, float]:
    rank, place = divmod(seat, len(formation.places))
    behind, right = formation.places[place]
    return behind + rank * formation.repeat, right
