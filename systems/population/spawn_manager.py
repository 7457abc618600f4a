"""The spawn manager: it serves requests in order and within the budget, and removes NPCs."""

from collections.abc import Callable, Iterator

from ...components.population import FromSimEvent, FromSpawner, FromSummon, Request, SimEventRun
from ...config.schema.population import Template
from ...native import Point
from ..bands import Bands
from ..core import Actor, Archetype, CommandError, Game, Is, System, event, system
from ..core.entities import find_all
from ..inventory import Inventories
from ..lifecycle import Deaths, Spawning
from ..lifecycle.ambient import make_ambient, release
from ..lifecycle.spawning import spiral
from .channels import Channels, model_of
from .summons import Summons

SPAWN_REFUSED = event(
    "spawn_refused",
    "A request could not be met; `actor` is the summoner, or nil.",
    source="`spawner`, `set`, `summon` or `sim_event`.",
    count="How many did not come.",
    reason="Why.",
)
NO_TEMPLATE, NO_BUDGET = "its channel gives no template", "there is no room in the budget"
# Places tried for each NPC.
MOST_TRIES = 60
RANK_EVERY = 0.5  # seconds


def handles_in(run: SimEventRun) -> list[int]:
    """Of its cast, spectators and beasts, so far as they have come."""
    return [handle for _, handle in run.cast if handle] + run.extras


@system("spawn_queue")
class SpawnManager(System):
    """Spawns a few of the requested in each tick, and removes a few of those who are due."""

    def __init__(
        self,
        game: Game,
        summons: Summons,
        bands: Bands,
        channels: Channels,
        spawning: Spawning,
        inventories: Inventories,
        deaths: Deaths,
    ) -> None:
        super().__init__(game)
        self._bands = bands
        self._channels = channels
        self._spawning = spawning
        self._inventories = inventories
        self._summons = summons
        self._deaths = deaths
        self._per_tick = game.scenario.population.per_tick
        self._going = game.tables.ints("relevances.going")
        self._models = game.tables.ints("labels.model")
        for template in game.scenario.templates.values():
            for model in (template.model, *(option.model for option in template.models)):
                game.words["model"].index(model or "")
        # By kind of source: who is told of each NPC that comes, and of those that never will.
        self.on_arrival: dict[str, Callable[[Request, Actor], None]] = {"summon": summons.arrived}
        self.on_refusal: dict[str, Callable[[Request, str], None]] = {}

    @property
    def room(self) -> int:
        census = self.game.census
        return self.game.budget.ambient - census.living - census.requested

    def request(self, request: Request) -> None:
        """The caller has checked the budget."""
        self.game.census.queue.append(request)
        self.game.census.requested += request.count

    def on_died(self, actor: Actor) -> None:
        if actor.job.source:
            release(actor)

    on_removed = on_died

    def on_side_changed(self, actor: Actor) -> None:
        """An NPC that has changed side stays in the world, and so does its mount."""
        release(actor)
        if actor.partner and actor.has(Is.RIDING):
            release(actor.partner)

    def sides_held(self) -> Iterator[str]:
        census = self.game.census
        yield from (request.side for request in census.queue if request.side)
        for run in find_all(SimEventRun):
            yield from run.sides

    def process(self) -> None:
        game, census = self.game, self.game.census
        while census.captains:
            self._bring_retinue(game.actors.get(census.captains.pop(0)))
        if census.enabled and census.queue:
            self.serve(self._per_tick)
        if census.going or census.cleared:
            self._remove_some()
        if game.tick % game.ticks(RANK_EVERY) == 0:
            budget = game.budget
            game.core.population.rank_priorities(budget.high, budget.medium, budget.low)

    def serve(self, most: int, unseen: bool = False) -> None:
        queue = self.game.census.queue
        for _ in range(most):
            if not queue:
                return
            if reason := self._serve_one(queue[0], unseen):
                self._refuse(queue.pop(0), reason)
            elif not queue[0].count:
                del queue[0]

    def _refuse(self, request: Request, reason: str) -> None:
        self.game.census.requested -= request.count
        if tell := self.on_refusal.get(request.source.kind):
            tell(request, reason)
        self._report(request, reason)

    def _report(self, request: Request, reason: str) -> None:
        leader = self.game.actors.get(request.leader)
        fields = {"source": request.source.kind, "count": request.count, "reason": reason}
        self.game.events.emit(
            SPAWN_REFUSED, (request.at[0], request.at[1]), fields, leader.id if leader else None
        )

    def _places(self, request: Request, radius: float) -> Iterator[Point | None]:
        """One who will follow another of its own summon appears beside that one, if it can: from
        the far side of a crowd it would have to run through all the rest."""
        game, leader = self.game, self.game.actors.get(request.leader)
        if leader and request.leader_summoned:
            data = game.scenario.summons[request.summon or ""]
            size = self._bands.size(leader)
            if data.band and size < data.band_size:
                for number in range(size, size + MOST_TRIES):
                    yield spiral(game, leader.position, radius, number)
            elif data.band:
                # The next band's leader, with room round it for the others.
                for _ in range(MOST_TRIES):
                    request.bands_tried += 1
                    yield spiral(game, request.at, radius, request.bands_tried, data.band_size * 2)
        for _ in range(MOST_TRIES):
            request.tried += 1
            yield spiral(game, request.at, radius, request.tried - 1)

    def _find_place(self, request: Request, archetype: Archetype, unseen: bool) -> Point | None:
        game, radius = self.game, archetype.spec.body.radius
        for at in self._places(request, radius):
            if (
                at
                and game.core.actors.has_room(*at, radius)
                and not (
                    request.off_screen
                    and not unseen
                    and game.core.population.on_screen(*at, radius)
                )
            ):
                return at
        return None

    def _serve_one(self, request: Request, unseen: bool) -> str | None:
        """Returns why it cannot."""
        game, channel = self.game, self.game.scenario.channels.get(request.channel or "")
        options = (
            self._channels.candidates(request.channel, request.area)
            if request.channel
            else [Template(type=request.type or "")]
        )
        if not options or game.actors.is_full:
            return "the world is full" if options else NO_TEMPLATE
        template = options[int(game.random("templates") * len(options))]
        archetype = game.archetypes[template.type]
        side = request.side or (channel and channel.side) or template.side
        if not side:
            return "nothing gives it a side"
        at = self._find_place(request, archetype, unseen)
        if at is None:
            return "there is no free place near by" + " that is off screen" * request.off_screen
        spawn_options = None if request.origin is None else game.origins[request.origin]
        heading = (
            360 * game.random("templates")
            if spawn_options is None or spawn_options.heading is None
            else spawn_options.heading
        )
        npc = self._spawning.spawn(
            archetype,
            side,
            at,
            heading,
            None,
            request.source.row if isinstance(request.source, FromSpawner) else None,
        )
        request.count -= 1
        game.census.requested -= 1
        make_ambient(npc, request.source, request.removal)
        if request.origin is not None:
            self._spawning.assign(npc, request.origin)
        self._fit_out(npc, template, request)
        self.on_arrival[request.source.kind](request, npc)
        if mount := template.mount or (spawn_options and spawn_options.mount):
            self._seat(npc, mount, request.removal, request.forced)
        return None

    def _fit_out(self, npc: Actor, template: Template, request: Request) -> None:
        game, weapon_table = self.game, self.game.weapon_table
        self._models[npc.slot] = game.words["model"].index(model_of(game, template))
        if template.weapon:
            index = weapon_table.named[template.weapon]
            game.core.combat.give_weapon(
                npc.handle, index, weapon_table.skill(npc.archetype, weapon_table.weapons[index])
            )
        if channel := game.scenario.channels.get(request.channel or ""):
            if channel.tables:
                least, most = game.census.difficulty
                game.tables.level[npc.slot] = least + int(
                    game.random("templates") * (most - least + 1)
                )
            self._inventories.equip(npc, (), channel.items)
            for buff in channel.buffs:
                self._inventories.add_buff(npc, buff)

    def _seat(self, rider: Actor, kind: str, removal: str | None, forced: bool) -> None:
        """A mount takes a place in the budget. With none left, the rider walks."""
        if (forced or self.room > 0) and (mount := self._spawning.give_mount(rider, kind)):
            make_ambient(mount, FromSummon(), removal or "off_screen")

    def _bring_retinue(self, captain: Actor | None) -> None:
        if captain is None or not captain.alive:
            return
        for trait in map(self.game.scenario.traits.__getitem__, captain.inventory.traits):
            if trait.mount:
                self._seat(captain, trait.mount, "far", forced=captain.job.source is None)
            if gang := trait.gang:
                request = Request(
                    FromSummon(),
                    captain.position,
                    gang.count,
                    channel=gang.channel,
                    summon=gang.summon,
                    leader=captain.handle,
                    off_screen=bool(captain.job.source) and not captain.on_screen,
                )
                try:
                    self.summon(request)
                except CommandError as error:
                    self._report(request, error.message)

    def summon(self, request: Request) -> None:
        self.request(self._summons.completed(request, self.room))

    def withdraw(self, unwanted: Callable[[Request], bool], reason: str) -> None:
        census = self.game.census
        dropped = list(filter(unwanted, census.queue))
        census.queue = [request for request in census.queue if not unwanted(request)]
        for request in dropped:
            self._refuse(request, reason)

    def clear(self) -> int:
        """Drops every request, and has every ambient NPC removed, but for those of the sim events
        that are under way, with their gangs and mounts. Returns how many are to go."""
        game, census = self.game, self.game.census
        cast = {handle for run in find_all(SimEventRun) for handle in handles_in(run)}
        self.withdraw(
            lambda request: (
                not isinstance(request.source, FromSimEvent) and request.leader not in cast
            ),
            "the ambient NPCs were cleared",
        )
        ambient = [actor for actor in game.actors if actor.job.source]
        cast.update([npc.handle for npc in ambient if npc.band.leader in cast])
        census.cleared = [
            npc.handle
            for npc in ambient
            if npc.handle not in cast and game.tables.partner[npc.slot] not in cast
        ]
        return len(census.cleared)

    def _remove_some(self) -> None:
        game, census = self.game, self.game.census
        for _ in range(self._per_tick):
            cleared = bool(census.cleared)
            if not (cleared or census.going):
                return
            npc = game.actors.get(census.cleared.pop() if cleared else census.going.pop(0))
            if npc is None:
                continue
            self._going[npc.slot] = False
            partner = npc.partner
            needed = npc.has(Is.HAS_TARGET) or (
                partner and (partner.job.source is None or partner.has(Is.HAS_TARGET))
            )
            if npc.job.source and (cleared or not (needed or npc.on_screen)):
                self._deaths.remove(npc, before_senses=True)
