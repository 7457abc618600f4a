"""The exits of a map: they transfer whoever walks into them, and the NPCs that chase those."""

from ...components.jobs import MoveOrder
from ...components.travel import Chase, ExitState
from ...config.schema.map import Exit
from ...native import is_within, xyz
from ..bands import Bands
from ..core import Actor, CommandError, Game, Is, System, system
from ..core.commands import COMMAND_REFUSED
from ..jobs import Jobs
from ..movement.commands import Move
from ..planner import Planning
from ..targeting import Targeting
from .packing import party_of
from .travel import Travel

# Metres from where its target left, within which a chaser has reached the exit.
REACH = 1.5
# An actor with one of these goes only with the actor that rides or carries it, or with its group.
LED = Is.ATTACHED | Is.IN_GROUP | Is.IN_PACK


@system("exits")
class Exits(System):
    """Transfers the actors that have walked into an exit."""

    def __init__(
        self,
        game: Game,
        travel: Travel,
        bands: Bands,
        jobs: Jobs,
        planning: Planning,
        targeting: Targeting,
    ) -> None:
        super().__init__(game)
        self._travel, self._bands, self._jobs = travel, bands, jobs
        self._planning, self._targeting = planning, targeting
        self._exits = game.scenario.map.exits
        self._areas = {
            name: game.places.areas[spec.area or name] for name, spec in self._exits.items()
        }
        # A map with no exit has no state to save.
        self._state = game.singleton(ExitState) if self._exits else ExitState()

    def on_spawned(self, actor: Actor) -> None:
        if self._exits and any(
            self.game.places.inside(area, actor.position) for area in self._areas.values()
        ):
            self._state.spared.append(actor.handle)

    def process(self) -> None:
        if not self._exits:
            return
        game, state, handles = self.game, self._state, self.game.tables.handle
        inside = [
            (handles[slot], name)
            for name, area in self._areas.items()
            for slot in game.core.perception.zone_occupants(area.zone)
        ]
        if state.spared:
            within = {handle for handle, _ in inside}
            state.spared = [handle for handle in state.spared if handle in within]
        for handle, chase in list(state.chases.items()):
            self._review_chase(handle, chase)
        spared = set(state.spared)
        for handle, name in inside:
            actor = None if handle in spared else game.actors.get(handle)
            if actor and self._may_use(actor, self._exits[name]):
                chased = state.chases.pop(handle).target if handle in state.chases else None
                self._leave(actor, name, chased)

    def _may_use(self, actor: Actor, spec: Exit) -> bool:
        """A follower goes with its leader, so that a band's formation cannot push it through."""
        return (
            not (actor.has(LED) or (actor.band.leader and not actor.type.player))
            and (spec.types is None or actor.type_name in spec.types)
            and (spec.sides is None or actor.side in spec.sides)
        )

    def _leave(self, actor: Actor, name: str, chases: int | None) -> None:
        game, spec, at = self.game, self._exits[name], actor.position
        chasers = self._chasers(actor, spec)
        if chases is not None:
            self._end_chase(actor)
        try:
            self._travel.leave(actor, spec.world, spec.at, name, chases)
        except CommandError as error:
            if error.code != "limit":  # or else it waits in the exit, until there is room
                self._state.spared.append(actor.handle)
                actor.emit(COMMAND_REFUSED, error=f"transfer: {error.message}")
            return
        for npc, target in chasers.items():
            Move(actor=npc.id, to=at, gait="run").apply(
                game, self._planning, self._bands, self._targeting, self._jobs
            )
            until = game.tick + game.ticks(spec.chase_seconds)
            self._state.chases[npc.handle] = Chase(name, at, target, until)

    def _chasers(self, actor: Actor, spec: Exit) -> dict[Actor, int]:
        """With the id of each one's target. A band chases as a whole, behind its leader."""
        game, party = self.game, party_of(actor, self._bands)
        ids, found = {one.handle: one.id for one in party}, dict[Actor, int]()
        for slot in game.core.actors.near(*xyz(actor.position), spec.chase) if spec.chase else ():
            if target := ids.get(game.tables.target[slot]):
                npc = game.actors.at(slot)
                npc = game.actors.get(npc.band.leader) or npc
                if npc.handle not in ids and self._may_chase(npc):
                    found.setdefault(npc, target)
        return found

    def _may_chase(self, npc: Actor) -> bool:
        return (
            npc.conscious
            and not (npc.type.player or npc.type.body.fixed or npc.has(LED | Is.HAS_ERRAND))
            and not self.game.tables.bounds[npc.slot]
            and self._planning.has_entry_for(npc, Is.HAS_ERRAND)
        )

    def _review_chase(self, handle: int, chase: Chase) -> None:
        game, chases = self.game, self._state.chases
        npc = game.actors.get(handle)
        order = npc and npc.job.order
        has_other_order = order and not (isinstance(order, MoveOrder) and order.to == chase.to)
        if npc is None or not npc.alive or has_other_order:
            del chases[handle]
        elif chase.exit in self._exits and is_within(npc.position, chase.to, REACH):
            del chases[handle]
            self._leave(npc, chase.exit, chase.target)
        elif order is None or game.tick >= chase.until:
            del chases[handle]
            self._end_chase(npc)

    def _end_chase(self, npc: Actor) -> None:
        """With no event, since no game has ordered this move."""
        npc.job.order = None
        npc.set_condition(Is.HAS_ERRAND, False)
        if npc.job.replaced:
            self._jobs.resume(npc)
        self._planning.give_orders(npc)
