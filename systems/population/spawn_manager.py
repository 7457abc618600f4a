"""The spawn manager: it serves requests in order and within the budget, and removes NPCs."""

from collections.abc import Callable, Iterator

from ...components import Request, SimEventRun
from ...config.schema.population import Template
from ...native import Point
from ..core import Actor, Archetype, CommandError, Game, Is, System, event
from ..inventory import Inventories
from ..lifecycle import Deaths, Spawning
from ..lifecycle.ambient import make_ambient
from ..lifecycle.spawning import give_mount, spawn, spiral
from . import summons
from .channels import candidates, model_of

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


def handles_in(contest: SimEventRun) -> list[int]:
    """Of its cast, spectators and beasts, so far as they have come."""
    return [handle for _, handle in contest.cast if handle] + contest.extras


class SpawnManager(System):
    """Spawns a few of the requested in each tick, and removes a few of those who are due."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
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

    def sides_held(self) -> Iterator[str]:
        census = self.game.census
        yield from (request.side for request in census.queue if request.side)
        for contest in census.contests.values():
            yield from contest.sides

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
        if tell := self.on_refusal.get(request.source[0]):
            tell(request, reason)
        self._report(request, reason)

    def _report(self, request: Request, reason: str) -> None:
        leader = self.game.actors.get(request.leader)
        fields = {"source": request.source[0], "count": request.count, "reason": reason}
        self.game.events.emit(
            SPAWN_REFUSED, (request.at[0], request.at[1]), fields, leader.id if leader else None
        )

    def _places(self, request: Request, radius: float) -> Iterator[Point | None]:
        """One who will follow another of its own summon appears beside that one, if it can: from
        the far side of a crowd it would have to run through all the rest."""
        game, leader = self.game, self.game.actors.get(request.leader)
        if leader and request.leader_summoned:
            data = game.scenario.summons[request.summon or ""]
            size = summons.band_size(leader)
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
            candidates(game, request.channel, request.area)
            if request.channel
            else [Template(type=request.type or "")]
        )
        if not options or game.actors.is_full:
            return "the world is full" if options else NO_TEMPLATE
        template = options[int(game.draw("templates") * len(options))]
        archetype = game.archetypes[template.type]
        side = request.side or (channel and channel.side) or template.side
        if not side:
            return "nothing gives it a side"
        at = self._find_place(request, archetype, unseen)
        if at is None:
            return "there is no free place near by" + " that is off screen" * request.off_screen
        duties = None if request.origin is None else game.origins[request.origin]
        heading = (
            360 * game.draw("templates")
            if duties is None or duties.heading is None
            else duties.heading
        )
        npc = spawn(
            game,
            archetype,
            side,
            at,
            heading,
            None,
            request.source[1] if request.source[0] == "spawner" else None,
        )
        request.count -= 1
        game.census.requested -= 1
        make_ambient(npc, request.source, request.removal)
        if request.origin is not None:
            Spawning.current().assign(npc, request.origin)
        self._fit_out(npc, template, request)
        self.on_arrival[request.source[0]](request, npc)
        if mount := template.mount or (duties and duties.mount):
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
                    game.draw("templates") * (most - least + 1)
                )
            Inventories.current().issue(npc, (), channel.items)
            for buff in channel.buffs:
                Inventories.current().add_buff(npc, buff)

    def _seat(self, rider: Actor, kind: str, removal: str | None, forced: bool) -> None:
        """A mount takes a place in the budget. With none left, the rider walks."""
        if (forced or self.room > 0) and (mount := give_mount(rider, kind)):
            make_ambient(mount, ("summon", 0), removal or "off_screen")

    def _bring_retinue(self, captain: Actor | None) -> None:
        if captain is None or not captain.alive:
            return
        for trait in map(self.game.scenario.traits.__getitem__, captain.inventory.traits):
            if trait.mount:
                self._seat(captain, trait.mount, "far", forced=captain.job.source is None)
            if gang := trait.gang:
                request = Request(
                    ("summon", 0),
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
        self.request(summons.completed(self.game, request, self.room))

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
        cast = {handle for contest in census.contests.values() for handle in handles_in(contest)}
        self.withdraw(
            lambda request: request.source[0] != "sim_event" and request.leader not in cast,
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
                Deaths.current().remove(npc, before_senses=True)
