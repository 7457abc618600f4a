"""The spawn manager: it serves requests in order and within the budget, and removes NPCs."""

from collections.abc import Callable, Iterator

from ...components.population import FromSimEvent, FromSpawner, FromSummon, Request, SimEventRun
from ...config.schema.population import Template
from ...native import Point, xyz
from ..bands import Bands
from ..core import Actor, Archetype, CommandError, Game, Is, System, event, system
from ..core.entities import find_all
from ..inventory import Inventories
from ..lifecycle import Deaths, Spawning
from ..lifecycle.ambient import make_ambient, release
from ..lifecycle.placement import spiral
from .channels import Channels, model_of
from .summons import Summons

SPAWN_REFUSED = event(
    "spawn_refused",
    "A spawn request could not be met. `actor` is the summoner, or nil.",
    source=(str, "What made the request: `spawner`, `set`, `summon` or `sim_event`."),
    count=(int, "How many NPCs were not spawned."),
    reason=(str, "Why the request failed, in words."),
)
NO_TEMPLATE = "its channel gives no template"
NO_BUDGET = "there is no room in the budget"
# How many places are tried for each NPC.
MAX_PLACE_TRIES = 60
# The time between two rankings of the NPCs' priorities.
RANK_SECONDS = 0.5


def handles_in(run: SimEventRun) -> list[int]:
    """The handles of a sim event's cast, spectators and beasts that have spawned."""
    return [handle for _, handle in run.cast if handle] + run.extras


@system("spawn_queue")
class SpawnManager(System):
    """Spawns a few requested NPCs in each tick, and removes a few that are due to leave."""

    ignores_corpses = True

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
        # Callbacks by kind of source: for each NPC that spawns, and for each request that fails.
        self.on_arrival: dict[str, Callable[[Request, Actor], None]] = {"summon": summons.arrived}
        self.on_refusal: dict[str, Callable[[Request, str], None]] = {}

    @property
    def room(self) -> int:
        """How many more NPCs the budget allows. It may be negative."""
        census = self.game.census
        return self.game.budget.ambient - census.living - census.requested

    def request(self, request: Request) -> None:
        """Queues a request. The caller has checked the budget."""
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
            self._spawn_followers(game.actors.get(census.captains.pop(0)))
        if census.enabled and census.queue:
            self.serve(self._per_tick)
        if census.going or census.cleared:
            self._remove_some()
        if game.tick % game.ticks(RANK_SECONDS) == 0:
            budget = game.budget
            game.core.population.rank_priorities(budget.high, budget.medium, budget.low)

    def serve(self, limit: int, unseen: bool = False) -> None:
        """Spawns up to `limit` NPCs from the queue. With `unseen`, no place counts as on screen."""
        queue = self.game.census.queue
        for _ in range(limit):
            if not queue:
                return
            if reason := self._serve_one(queue[0], unseen):
                self._refuse(queue.pop(0), reason)
            elif not queue[0].count:
                del queue[0]

    def _refuse(self, request: Request, reason: str) -> None:
        self.game.census.requested -= request.count
        if callback := self.on_refusal.get(request.source.kind):
            callback(request, reason)
        self._report(request, reason)

    def _report(self, request: Request, reason: str) -> None:
        leader = self.game.actors.get(request.leader)
        fields = {"source": request.source.kind, "count": request.count, "reason": reason}
        self.game.events.emit(
            SPAWN_REFUSED, (request.at[0], request.at[1]), fields, leader.id if leader else None
        )

    def _places(self, request: Request, radius: float) -> Iterator[Point | None]:
        """The places to try for the request's next NPC.

        A follower appears beside the leader from its own summon, if it can. From the far side of a
        crowd it would have to run through all the others.
        """
        game = self.game
        leader = game.actors.get(request.leader)
        if leader and request.leader_summoned:
            summon_spec = game.scenario.summons[request.summon or ""]
            size = self._bands.size(leader)
            if summon_spec.band and size < summon_spec.band_size:
                for number in range(size, size + MAX_PLACE_TRIES):
                    yield spiral(game, leader.position, radius, number)
            elif summon_spec.band:
                # This NPC leads the next band, so leave room round it for its followers.
                for _ in range(MAX_PLACE_TRIES):
                    request.bands_tried += 1
                    yield spiral(
                        game, request.at, radius, request.bands_tried, summon_spec.band_size * 2
                    )
        for _ in range(MAX_PLACE_TRIES):
            request.tried += 1
            yield spiral(game, request.at, radius, request.tried - 1)

    def _find_place(self, request: Request, archetype: Archetype, unseen: bool) -> Point | None:
        game = self.game
        radius = archetype.spec.body.radius
        for at in self._places(request, radius):
            if (
                at
                and game.core.actors.has_room(*xyz(at), radius)
                and not (
                    request.off_screen
                    and not unseen
                    and game.core.population.on_screen(*xyz(at), radius)
                )
            ):
                return at
        return None

    def _serve_one(self, request: Request, unseen: bool) -> str | None:
        """Spawns one NPC of a request. Returns None, or why it cannot."""
        game = self.game
        channel = game.scenario.channels.get(request.channel or "")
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
        self._equip(npc, template, request)
        self.on_arrival[request.source.kind](request, npc)
        if mount := template.mount or (spawn_options and spawn_options.mount):
            self._give_mount(npc, mount, request.removal, request.forced)
        return None

    def _equip(self, npc: Actor, template: Template, request: Request) -> None:
        """Gives a new NPC its template's model and weapon, and its channel's level and items."""
        game = self.game
        self._models[npc.slot] = game.words["model"].index(model_of(game, template))
        if template.weapon:
            game.weapon_table.give(npc, game.weapon_table.named[template.weapon])
        if channel := game.scenario.channels.get(request.channel or ""):
            if channel.tables:
                lowest, highest = game.census.difficulty
                game.tables.level[npc.slot] = lowest + int(
                    game.random("templates") * (highest - lowest + 1)
                )
            self._inventories.equip(npc, (), channel.items)
            for buff in channel.buffs:
                self._inventories.add_buff(npc, buff)

    def _give_mount(self, rider: Actor, kind: str, removal: str | None, forced: bool) -> None:
        """Gives a rider a mount, which counts in the budget. With no room, the rider walks."""
        if (forced or self.room > 0) and (mount := self._spawning.give_mount(rider, kind)):
            make_ambient(mount, FromSummon(), removal or "off_screen")

    def _spawn_followers(self, captain: Actor | None) -> None:
        """Gives an NPC the mounts and gangs that its traits bring."""
        if captain is None or not captain.alive:
            return
        for trait in map(self.game.scenario.traits.__getitem__, captain.inventory.traits):
            if trait.mount:
                self._give_mount(captain, trait.mount, "far", forced=captain.job.source is None)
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
        """Queues a summon, or raises CommandError if it cannot be met."""
        self.request(self._summons.resolve(request, self.room))

    def cancel_requests(self, unwanted: Callable[[Request], bool], reason: str) -> None:
        """Drops the queued requests that match, and reports each as refused."""
        census = self.game.census
        dropped = list(filter(unwanted, census.queue))
        census.queue = [request for request in census.queue if not unwanted(request)]
        for request in dropped:
            self._refuse(request, reason)

    def clear(self) -> int:
        """Drops every request, and marks every ambient NPC for removal. Returns how many.

        The NPCs of sim events that are under way stay, with their gangs and mounts.
        """
        game, census = self.game, self.game.census
        cast = {handle for run in find_all(SimEventRun) for handle in handles_in(run)}
        self.cancel_requests(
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
