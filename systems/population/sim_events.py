"""Sim events: fought out while a player watches, and otherwise decided by chance."""

import math
from functools import partial

from ...components.population import FromSimEvent, Request, SimEventHistory, SimEventRun
from ...config.schema.sim_events import Outcome, Participant, Party, SimEvent
from ...native import Point, as_list, heading_of, same_floor, xyz
from ..bands import Bands, Buddies
from ..core import NOWHERE, Actor, CommandError, Game, System, event, system
from ..core.commands import run_command
from ..lifecycle import Deaths, Spawning
from ..lifecycle.ambient import set_removal
from ..targeting import Targeting
from .pits import UPDATE_SECONDS, Pits
from .spawn_manager import SpawnManager, handles_in

SIM_EVENT = event(
    "sim_event",
    "A sim event has changed state. Every subscriber gets this event, wherever its view is.",
    sim_event=(str, "The name of the sim event."),
    state=(str, "The new state: `started`, `fighting` or `ended`."),
    pit=(str | None, "The name of the pit that it is staged in, or nil."),
    tier=(int | None, "The tier of the pit, counted from 1, or nil outside a pit."),
    at=(Point, "The centre of the sim event, as [x, y] or [x, y, z]."),
    subject=(
        int | None,
        "The id of the subject's champion, or nil while that NPC is not in the world.",
    ),
    other=(
        int | None,
        "The id of the other party's champion, or nil while that NPC is not in the world.",
    ),
    outcome=(
        str | None,
        "How it ended: `subject_wins`, `other_wins`, `draw`, `both_dead`, `subject_dominated`"
        " or `other_dominated`. It is nil before the end.",
    ),
    simulated=(bool, "Whether chance decided the outcome, instead of a fight."),
)
RESULT_FAILED = event(
    "result_failed",
    "A command among the results or rewards of a sim event was refused.",
    sim_event=(str, "The name of the sim event."),
    error=(str, "Why the command was refused, in words."),
)
PARTIES: tuple[Party, Party] = "subject", "other"
WINNERS: dict[str, Party] = {"subject_wins": "subject", "other_wins": "other"}
# A player has stopped watching at this multiple of the watch radius.
LEAVE_RADIUS_SCALE = 1.25
# Outside a pit, a fight is a draw after this long with neither champion hurt.
STALEMATE_SECONDS = 60
# Outside a pit, each party starts this many metres from the centre.
START_DISTANCE = 5.0


@system("sim_events")
class SimEvents(System):
    """Spawns the sim events that a player is watching, and decides the outcome of all of them."""

    def __init__(
        self,
        game: Game,
        manager: SpawnManager,
        pits: Pits,
        bands: Bands,
        spawning: Spawning,
        buddies: Buddies,
        deaths: Deaths,
        targeting: Targeting,
    ) -> None:
        super().__init__(game)
        self._pits = pits
        self._bands = bands
        self._spawning = spawning
        self._buddies = buddies
        self._deaths = deaths
        self._targeting = targeting
        self.specs = game.scenario.sim_events
        self._every = game.ticks(UPDATE_SECONDS)
        self.runs = game.index(SimEventRun)
        self.history = game.singleton(SimEventHistory)
        self._manager = manager
        self._manager.on_arrival["sim_event"] = self._on_arrival

    def process(self) -> None:
        game, census = self.game, self.game.census
        if not self.specs or game.tick % self._every:
            return
        for name, spec in self.specs.items():
            if name in self.runs:
                self._advance(name, self.runs[name])
            elif (
                spec.automatic
                and census.enabled
                and game.tick >= self.history.rests_until.get(name, 0)
            ):
                self.start(name)

    def start(
        self, name: str, score: float = 0.0, guest: int = 0, pit: str | None = None, tier: int = 0
    ) -> None:
        """Starts a run and draws its cast. No NPC spawns until a player comes near."""
        game = self.game
        cast = [
            [index, guest if (one.party, one.role) == ("subject", "champion") else 0]
            for index, one in enumerate(self.specs[name].participants)
            for _ in range(one.count)
            if game.random("contests") < one.chance
        ]
        self.runs.create(SimEventRun(name, game.tick, cast, score, guest, pit=pit, tier=tier))
        self._emit_state(name, "started")

    def centre(self, name: str) -> Point:
        pit = self.game.scenario.pits.get(self.runs[name].pit or "")
        return self.game.places.locate(pit.at if pit else self.specs[name].at or "")

    def _members(self, name: str, party: str, role: str) -> list[tuple[Participant, Actor | None]]:
        """The cast of one party and role, each with its actor if that is in the world."""
        participants = self.specs[name].participants
        cast = self.runs[name].cast
        return [
            (participants[index], self.game.actors.get(handle))
            for index, handle in cast
            if (participants[index].party, participants[index].role) == (party, role)
        ]

    def champion(self, name: str, party: str) -> Actor | None:
        return self._members(name, party, "champion")[0][1]

    def _champions(self, name: str) -> list[Actor]:
        return [champion for party in PARTIES if (champion := self.champion(name, party))]

    def _level(self, name: str, party: str) -> int:
        spec, actor = self._members(name, party, "champion")[0]
        won = self.history.levels_won.get(name, {}).get(party, 0)
        return self.game.tables.level[actor.slot] if actor else spec.level + won

    def _traits(self, name: str, party: str) -> list[str]:
        spec, actor = self._members(name, party, "champion")[0]
        if actor:
            return list(actor.own_inventory.traits) if actor.own_inventory else []
        return list(dict.fromkeys([*self.game.scenario.types[spec.type].traits, *spec.traits]))

    def chance(self, name: str) -> float:
        """The chance that the subject wins if it is decided now. Dead helpers do not count."""
        rule = self.specs[name].chance
        run = self.runs[name]
        total = rule.start + rule.score * run.score
        for sign, own, other in ((1, *PARTIES), (-1, *PARTIES[::-1])):
            henchmen, supporters = (
                sum(
                    actor.alive if actor else run.fought_since is None
                    for _, actor in self._members(name, own, role)
                )
                for role in ("henchman", "supporter")
            )
            trait_bonus = math.fsum(
                rule.traits.get(mine, {}).get(theirs, 0)
                for mine in self._traits(name, own)
                for theirs in self._traits(name, other)
            )
            total += sign * (
                rule.level * self._level(name, own)
                + rule.henchmen * henchmen
                + rule.supporters * supporters
                + trait_bonus
            )
        return min(max(total, rule.range[0]), rule.range[1])

    def _is_for(self, name: str, request: Request) -> bool:
        return isinstance(request.source, FromSimEvent) and request.source.name == name

    def _advance(self, name: str, run: SimEventRun) -> None:
        """Moves a run on: from waiting, to spawning, to fighting, to its end."""
        game, spec = self.game, self.specs[name]
        away = game.core.population.player_distance(*xyz(self.centre(name)))
        if run.fought_since is not None:
            if outcome := self._outcome(name, run):
                self._end(name, outcome, simulated=False)
            elif away > spec.watch_radius * LEAVE_RADIUS_SCALE:
                self.simulate(name)
            elif run.pit:
                self._pits.run(run, self._champions(name))
        elif run.sides:
            if not any(self._is_for(name, request) for request in game.census.queue):
                self._begin_fight(name, run)
        elif away <= spec.watch_radius and game.census.enabled:
            self._request_cast(name, run, spec)
        elif game.tick - run.began_at >= game.ticks(spec.life):
            self.simulate(name)

    def _start_position(self, name: str, party: str) -> Point:
        """Where a party starts."""
        game, centre = self.game, self.centre(name)
        pit = game.scenario.pits.get(self.runs[name].pit or "")
        away = (pit.radius / 2 if pit else START_DISTANCE) * (-1 if party == "subject" else 1)
        start = game.places.beside(centre, centre[0] + away, centre[1])
        return start if game.places.is_open(start) and same_floor(start, centre) else centre

    def _request_cast(self, name: str, run: SimEventRun, spec: SimEvent) -> None:
        """Moves the guest champion to its start, and requests all the other NPCs."""
        game = self.game
        guest = game.actors.get(run.guest)
        run.sides = list(spec.sides)
        if (
            guest
            and guest.alive
            and (
                at := game.core.navigation.nearest_free(
                    *xyz(self._start_position(name, "subject")), guest.type.body.radius
                )
            )
        ):
            run.sides = [guest.side, spec.sides[1]]
            self._bands.leave(guest)
            game.core.actors.place(guest.handle, *xyz(at), 0, 0, 0, False)
            guest.job.post, guest.job.spot = at, None
        for place, (index, handle) in enumerate(run.cast):
            one = spec.participants[index]
            if not handle:
                side = run.sides[PARTIES.index(one.party)]
                self._manager.request(
                    Request(
                        FromSimEvent(name, place),
                        self._start_position(name, one.party),
                        type=one.type,
                        side=side,
                        forced=True,
                    )
                )
        if run.pit:
            self._pits.request_spectators(run)

    def _on_arrival(self, request: Request, npc: Actor) -> None:
        assert isinstance(request.source, FromSimEvent)
        game, name = self.game, request.source.name
        run, place = self.runs[name], request.source.place
        x, y = npc.position
        to_x, to_y = self.centre(name)
        npc.job.heading = heading_of(to_x - x, to_y - y)
        game.core.actors.place(npc.handle, *xyz(npc.position), npc.job.heading, 0, 0, False)
        if place is None:
            run.extras.append(npc.handle)
            return
        one = self.specs[name].participants[run.cast[place][0]]
        game.tables.level[npc.slot] = (
            self._level(name, one.party) if one.role == "champion" else one.level
        )
        self._spawning.equip(npc, one.traits, ())
        run.cast[place][1] = npc.handle

    def _begin_fight(self, name: str, run: SimEventRun) -> None:
        subject, other = (self.champion(name, party) for party in PARTIES)
        if not (subject and other and subject.alive and other.alive):
            self.simulate(name)
            return
        run.fought_since = self.game.tick
        self._buddies.start_infight(subject, other)
        for party, champion in zip(PARTIES, (subject, other), strict=True):
            for _, henchman in self._members(name, party, "henchman"):
                if (
                    henchman
                    and henchman.alive
                    and henchman.side == champion.side
                    and not self.game.tables.band[henchman.slot]
                ):
                    self._bands.join(henchman, champion, "mob")
        self._emit_state(name, "fighting")

    def _outcome(self, name: str, run: SimEventRun) -> Outcome | None:
        """How the fight has ended, or None while it goes on."""
        subject, other = (self.champion(name, party) for party in PARTIES)
        if not (subject and subject.alive):
            return "other_wins" if other and other.alive else "both_dead"
        if not (other and other.alive):
            return "subject_wins"
        if [subject.side, other.side] != list(run.sides):
            return "subject_dominated" if subject.side != run.sides[0] else "other_dominated"
        game, since = self.game, run.fought_since or 0
        if pit := game.scenario.pits.get(run.pit or ""):
            return "draw" if game.tick - since >= game.ticks(pit.seconds) else None
        since = max(since, game.tables.hurt_at[subject.slot], game.tables.hurt_at[other.slot])
        return "draw" if game.tick - since >= game.ticks(STALEMATE_SECONDS) else None

    def simulate(self, name: str) -> None:
        """Decides the outcome by chance, and kills the losing champion if it has spawned."""
        won = self.game.random("contests") < self.chance(name)
        if (loser := self.champion(name, "other" if won else "subject")) and loser.alive:
            self.game.core.actors.set_health(loser.handle, 0)
            self._deaths.process_deaths()
        self._end(name, "subject_wins" if won else "other_wins", simulated=True)

    def _end(self, name: str, outcome: Outcome, simulated: bool) -> None:
        game, spec = self.game, self.specs[name]
        run = self.runs[name]
        commands = list(spec.results.get(outcome, ()))
        if party := WINNERS.get(outcome):
            if winner := self.champion(name, party):
                game.tables.level[winner.slot] += 1
            if not (party == "subject" and run.guest):
                won = self.history.levels_won.setdefault(name, {})
                won[party] = won.get(party, 0) + 1
        self._manager.cancel_requests(partial(self._is_for, name), "its sim event has ended")
        champions = self._champions(name)
        if run.pit:
            commands += self._pits.close(run, champions, outcome == "subject_wins")
        for champion in champions:
            if champion.alive:
                self._targeting.order_attack(champion, None)
        for npc in filter(None, map(game.actors.get, handles_in(run))):
            if isinstance(npc.job.source, FromSimEvent):
                set_removal(npc, spec.removal)
        self._emit_state(name, "ended", outcome, simulated)
        at = self.centre(name)
        self.runs.delete(name)
        self.history.rests_until[name] = game.tick + round(spec.cooldown * game.rate)
        for command in commands:
            try:
                run_command(game, command)
            except CommandError as error:
                game.events.emit(RESULT_FAILED, at, {"sim_event": name, "error": error.message})

    def _emit_state(
        self, name: str, state: str, outcome: str | None = None, simulated: bool = False
    ) -> None:
        run = self.runs[name]
        fields = {
            "sim_event": name,
            "state": state,
            "pit": run.pit,
            "tier": run.tier + 1 if run.pit else None,
            "at": as_list(self.centre(name)),
        }
        ids: dict[str, int | None] = {
            party: champion.id if (champion := self.champion(name, party)) else None
            for party in PARTIES
        }
        self.game.events.emit(
            SIM_EVENT, NOWHERE, {**fields, **ids, "outcome": outcome, "simulated": simulated}
        )
