"""One world: load it, command it, step it, ask about it, save it."""

import dataclasses
import gc
import itertools
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import esper

from ...config import Grid, Scenario, ScenarioError, load_scenario
from ...config.loading.faults import Fault, ValidationIssue
from ...config.loading.inheritance import validate
from ...config.loading.loader import LoadedScenario
from ...config.pacing import pause_point
from ...config.schema.settings import WorldSettings
from ...config.sharing import SharedBytes, shared_bytes
from ...systems.core import Game
from ...systems.core.commands import run_command, run_deferred
from ...systems.core.events import Batch, Event
from ...systems.core.players import player_issues, run_as_player
from ...systems.core.queries import answer
from ...systems.map import add_doors_and_links
from ...systems.schedule import assemble
from . import events, queries, snapshot  # noqa: F401 (they declare an event and queries)
from .audit import Audit
from .drawn import pack_cells
from .stopwatch import Stopwatch
from .tally import TALLY
from .vocabulary import vocabulary
from .warnings import scenario_warnings

NameOrId = str | int
_numbers = itertools.count(1)


def _dispose(context: str) -> None:
    """Breaks a world's cycles. A full collection may be far off, and they hold all of its C."""
    esper.delete_world(context)
    game = TALLY.games.pop(context, None)
    if game is None:
        return
    # Each part that holds the game is emptied, since some are in cycles of their own.
    parts = [*game.systems.parts(), game]
    kept = game.scenario, game.core  # which a caller may still want, and which are in no cycle
    del game.actors, game.systems, game.hooks
    for part in parts:
        members = getattr(part, "__dict__", {})
        held = gc.get_referents(members, *members.values())
        members.clear()
        parts += [one for one in held if _holds(one, game)]
    game.scenario, game.core = kept


def _holds(part: object, game: Game) -> bool:
    members = getattr(part, "__dict__", {})
    return type(members) is dict and game in (members.get("game"), members.get("_game"))


class World:
    """Make one with `load` or `restore`. Use all worlds of a process from one thread."""

    def __init__(self, scenario: Scenario, grid: Grid, audit: bool) -> None:
        self._context = f"garrison-{next(_numbers)}"
        with self._entered():
            self._dispose = weakref.finalize(self, _dispose, self._context)
            self._dispose.atexit = False
            self._game = assemble(scenario, grid)
            self._stopwatch = Stopwatch(self._game.systems)
        TALLY.games[self._context] = self._game
        self._audit = Audit(self._game) if audit else None
        self._shared_drawn: SharedBytes | None = None
        self._blocked_by: dict[str, int] | None = None
        self._map_warnings: list[Fault] = []
        self._blame: Callable[[list[ValidationIssue]], ScenarioError] | None = None
        # By system, since the world was made.
        self._seconds_spent = self._stopwatch.seconds

    def _dismantle(self) -> None:
        """Frees it now, whatever still refers to it. Nothing may use it afterwards."""
        self._dispose()
        vars(self._game).clear()

    @property
    def _drawn(self) -> bytes | None:
        """The cells as the map's files draw them. A world from an old snapshot lacks them."""
        return self._shared_drawn.value if self._shared_drawn else None

    @_drawn.setter
    def _drawn(self, cells: bytes | None) -> None:
        self._shared_drawn = None if cells is None else shared_bytes(cells)

    @classmethod
    def load(
        cls,
        scenario: str | Path,
        seed: int | None = None,
        audit: bool = False,
        npcs: int | None = None,
    ) -> "World":
        """Loads a shipped scenario or a file. Raises ScenarioError, which lists every fault."""
        return cls._load(partial(cls._read, scenario, seed, npcs), audit)

    @classmethod
    def _load(cls, read: Callable[[bool], LoadedScenario], audit: bool) -> "World":
        """`read` takes `try_builds`, as `_read` does."""
        loaded = read(False)
        try:
            return cls._build(loaded, audit)
        except ScenarioError:
            # A Tiled value that may be ignored could be the cause. Finding out is slow.
            return cls._build(read(True), audit)

    @classmethod
    def _read(
        cls, scenario: str | Path, seed: int | None, npcs: int | None, try_builds: bool = False
    ) -> LoadedScenario:
        """`try_builds` builds worlds to find which of a Tiled map's values leave actors no room."""
        if npcs is not None and (type(npcs) is not int or npcs < 1):
            raise ValueError(f"npcs should be a whole number above 0, not {npcs!r}")

        def build(loaded: LoadedScenario) -> None:
            cls._build(cls._seeded(loaded, seed), audit=False)

        loaded = load_scenario(scenario, vocabulary(), npcs, build if try_builds else None)
        return cls._seeded(loaded, seed)

    @staticmethod
    def _seeded(loaded: LoadedScenario, seed: int | None) -> LoadedScenario:
        spec = loaded.scenario
        if seed is not None:
            settings = validate(WorldSettings, spec.world.model_dump() | {"seed": seed}, (), [])
            if settings is None:
                raise ValueError(f"seed should be a whole number from 0 to 2**63 - 1, not {seed!r}")
            spec = spec.model_copy(update={"world": settings})
        return dataclasses.replace(loaded, scenario=spec)

    @classmethod
    def _build(cls, loaded: LoadedScenario, audit: bool) -> "World":
        spec = loaded.scenario
        world = cls(spec, loaded.grid, audit)
        world._blocked_by, world._map_warnings = loaded.blocked_by, loaded.warnings
        world._drawn = pack_cells(loaded.grid)
        with world._entered():
            pause_point()
            add_doors_and_links(world._game)
            systems = world._game.systems.values()
            issues = [found for system in systems for found in system.populate()]
            if issues := issues + list(player_issues(spec.players)):
                raise loaded.blame(issues)
            for hook in world._game.hooks.started:
                pause_point()
                hook()
            run_deferred(world._game)
            world._game.events.gather()
            world._blame = loaded.blame
        return world

    @classmethod
    def restore(cls, saved: bytes, audit: bool = False) -> "World":
        """Makes a world from a snapshot that `save` gave. Raises SnapshotError."""
        return cls._restore(saved, audit, None)

    @classmethod
    def _restore(cls, saved: bytes, audit: bool, edited: Scenario | None) -> "World":
        return cls._open(snapshot.read(saved), audit, edited)

    @classmethod
    def _open(
        cls,
        contents: snapshot.Contents,
        audit: bool,
        edited: Scenario | None,
        settle: Callable[[Game], None] | None = None,
    ) -> "World":
        """`settle` is called once the state is in place, before the systems hear of it."""
        with snapshot.opening(contents, edited) as (scenario, grid, fill):
            world = cls(scenario, grid, audit)
            world._drawn = contents.drawn
            world._go_on_from(fill, settle)
        return world

    def _go_on_from(
        self, fill: Callable[[Game], None], settle: Callable[[Game], None] | None = None
    ) -> None:
        """Puts another world's state into this empty one, and tells the systems."""
        with self._entered():
            fill(self._game)
            if settle:
                settle(self._game)
            for hook in self._game.hooks.restored:
                pause_point()
                hook()
            run_deferred(self._game)

    def _warnings(self) -> list[Fault]:
        """The warnings about a world that has just been loaded."""
        with self._entered():
            found = self._blame(list(scenario_warnings(self._game))).faults if self._blame else []
        return self._map_warnings + found

    @contextmanager
    def _entered(self) -> Iterator[None]:
        """Makes this esper's current world, and keeps garbage collection out of a tick."""
        outer, collecting = esper.current_world, gc.isenabled()
        gc.disable()
        esper.switch_world(self._context)
        try:
            yield
        finally:
            esper.switch_world(outer)
            if collecting:
                gc.enable()

    @property
    def tick(self) -> int:
        """How many ticks have been run."""
        return self._game.tick

    @property
    def rate(self) -> int:
        """The number of ticks in a second."""
        return self._game.rate

    def command(self, command: Mapping[str, Any]) -> dict[str, Any]:
        """Applies a command now, or raises CommandError. Its events come with the next `step`."""
        # As `_entered`, without the cost of a generator: a server does this many times a tick.
        outer = esper.current_world
        esper.switch_world(self._context)
        try:
            return run_command(self._game, command)
        finally:
            if self._game.guard.deferred:
                run_deferred(self._game)
            esper.switch_world(outer)

    def _command_as(self, player: str, command: Mapping[str, Any]) -> dict[str, Any]:
        """As `command`, but held to what the token of this player allows."""
        with self._entered():
            try:
                return run_as_player(self._game, player, command)
            finally:
                if self._game.guard.deferred:
                    run_deferred(self._game)

    def step(self, ticks: int = 1) -> list[Event]:
        """Runs ticks, and returns their events. Under audit, raises AuditError at a fault."""
        return self._step(ticks).events()

    def _step(self, ticks: int) -> Batch:
        if isinstance(ticks, bool) or not isinstance(ticks, int | float) or ticks % 1 or ticks < 0:
            raise ValueError(f"ticks should be a whole number, 0 or more, not {ticks!r}")
        with self._entered():
            for _ in range(int(ticks)):
                self._tick()
        return self._game.events.hand_over()

    def _tick(self) -> None:
        game = self._game
        if self._audit:
            self._audit.before_tick()
        game.advance()
        TALLY.actor_ticks += len(game.actors)
        self._stopwatch.start()
        game.core.simulation.set_ticking(True)
        esper.process()
        game.core.simulation.set_ticking(False)
        if game.guard.deferred:
            run_deferred(game)
        game.events.gather()

        if game.core.out_of_memory():
            raise MemoryError("the world ran out of memory")
        if self._audit:
            self._audit.after_tick()

    def query(self, query: Mapping[str, Any]) -> Any:
        """Answers a query, given as `what` and its fields, as on the wire. Raises CommandError."""
        with self._entered():
            return answer(self._game, query)

    def actor(self, actor: NameOrId) -> dict[str, Any]:
        """The streamed fields of one actor, given by its id or its name."""
        record: dict[str, Any] = self.query({"what": "actor", "actor": actor})
        return record

    def actors(self) -> list[dict[str, Any]]:
        """The streamed fields of every actor, including corpses, in order of id."""
        records: list[dict[str, Any]] = self.query({"what": "actors"})
        return records

    def knows(self, actor: NameOrId, target: NameOrId) -> dict[str, Any] | None:
        """What one actor knows of another, or None if it knows nothing."""
        fact: dict[str, Any] | None = self.query(
            {"what": "knows", "actor": actor, "target": target}
        )
        return fact

    def why(self, actor: NameOrId) -> dict[str, Any]:
        """What an NPC is doing, and why no higher entry of its tree can start."""
        reasons: dict[str, Any] = self.query({"what": "why", "actor": actor})
        return reasons

    def path(self, start: Any, goal: Any, type: str | None = None) -> dict[str, Any] | None:
        """The path that an actor of this type would walk. By default, any body one cell wide."""
        way: dict[str, Any] | None = self.query(
            {"what": "path", "from": start, "to": goal, "type": type}
        )
        return way

    def digest(self) -> str:
        """A hash of the whole state. Two runs agree if their digests do."""
        digest: str = self.query({"what": "digest"})
        return digest

    def save(self) -> bytes:
        """A snapshot, which `restore` takes."""
        with self._entered():
            return snapshot.save(self._game, self._drawn)
