"""The entries of the journal, and the server's state that they are applied to."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import structlog
import zstandard

from ...config import Scenario
from ...systems.core import CommandError
from ..world.drawn import unpack_grid
from ..world.loading import loaded, same_actor
from ..world.reloading import apply_edits
from ..world.snapshot import SnapshotError
from ..world.successor import Successor
from ..world.world import World
from .crossings import Crossings, travelling
from .idempotency import Answer, IdempotencyKeys

# An entry has one of: `command` (perhaps with `own`); `commands`; `own` with `actor`; `scenario`,
# with `grid` if the map was edited; `load`, a slot's name, with its `world`; `drawn`, for a world
# that was stored without those cells; or `fatal`, the tombstone of an entry that crashed the
# server. It may have an idempotency `key`, with the request's checksum in `sign`.
# An entry with `travel` is a step of a transfer between worlds: see crossings.py.
# Commands that came with a player's token have its actor's name in `player`.
# A part of a batch has `after`, the number of commands before it. It may have `refused`, the
# answers to the next commands, which were not admitted. Every part but the last has `more`.
Entry = dict[str, Any]
INTERNAL = "the server failed on this request; see its log"
FATAL = "the server ended while it applied this request, so it has been left out"
WAS_LOADED = "a saved game was loaded"
# These errors depend on the process, so a replay may not raise them again.
NONDETERMINISTIC_ERRORS = (MemoryError, RecursionError, OSError)
log = structlog.get_logger()


def _unpack_world(body: bytes) -> bytes:
    try:
        return zstandard.ZstdDecompressor().decompress(body, allow_extra_data=False)
    except zstandard.ZstdError as error:
        raise SnapshotError(f"this snapshot is damaged: {error}") from None


def replaces_world(entry: Entry) -> bool:
    return "scenario" in entry or "load" in entry


def tombstone(entry: Entry) -> Entry:
    """Replaces an entry that must not be applied again. The original is kept under `was`."""
    kept = {name: entry[name] for name in ("key", "sign", "more") if name in entry} | {"was": entry}
    if "commands" not in entry:
        return kept | {"fatal": True}
    refused = [{"code": "internal", "message": FATAL}] * len(entry["commands"])
    refused += entry.get("refused", [])
    return kept | {"commands": [], "after": entry.get("after", 0), "refused": refused}


class ServerState:
    """The world, the idempotency keys and the owned actors.

    It is deterministic: the same entries between the same ticks give the same state.
    """

    def __init__(self, world: World, saved: dict[str, Any] | None = None) -> None:
        self.world = world
        self.keys = IdempotencyKeys(world._game.scenario.limits, saved)
        # By actor id: the seconds of grace of each actor that is removed when its owner leaves.
        self.owned: dict[int, float] = dict(saved["owned"]) if saved else {}
        # How far loads have taken the world's tick back in all, and how many there have been.
        self._rewound: int = saved.get("rewound", 0) if saved else 0
        self.loads: int = saved.get("loads", 0) if saved else 0
        # The world's tick just after the last load. Earlier ticks are of the run that was saved.
        self.loaded_at: int | None = saved.get("loaded_at") if saved else None
        self.crossings = Crossings(saved.get("crossings") if saved else None)
        self._prepared: tuple[Entry, World, dict[str, Any]] | None = None
        # Set when a replay of the journal might not give this world.
        self.needs_snapshot = False

    @property
    def clock(self) -> int:
        """The ticks that have been run. It is the world's tick until a saved game is loaded, and
        never goes back, so the journal and its snapshots are in this order."""
        return self.world.tick + self._rewound

    def saved(self) -> dict[str, Any]:
        return self.saved_for_replay() | self.keys.saved()

    def saved_for_replay(self) -> dict[str, Any]:
        """Without the idempotency keys, which can be large, and never affect the world."""
        loads = {"rewound": self._rewound, "loads": self.loads, "loaded_at": self.loaded_at}
        no_keys = IdempotencyKeys(self.keys.limits, None).saved()
        return no_keys | {"owned": sorted(self.owned.items())} | loads | self.crossings.saved()

    @contextmanager
    def prepared(self, entry: Entry, successor: Successor | None = None) -> Iterator[None]:
        """Makes the world that a load or a reload gives, so that one that fails is never
        journalled. Apply the entry within the block. Raises CommandError or SnapshotError.

        A `successor` was built ahead for the entry's scenario. It borrows from the present world,
        so nothing in the block may read or save that one.
        """
        before, self._prepared = self.world, (entry, *self._next_world(entry, successor))
        try:
            yield
        finally:
            self._prepared = None
            if successor and self.world is before:
                successor.give_back()

    def _next_world(
        self, entry: Entry, successor: Successor | None = None
    ) -> tuple[World, dict[str, Any]]:
        if self._prepared and self._prepared[0] is entry:
            return self._prepared[1:]
        if "load" in entry:
            world, report = loaded(self.world, _unpack_world(entry["world"]), entry["load"])
            return world, {"slot": entry["load"], "tick": world.tick} | report
        grid = unpack_grid(entry["grid"]) if "grid" in entry else None
        scenario = successor.scenario if successor else Scenario.model_validate(entry["scenario"])
        world, notes = apply_edits(self.world, scenario, grid, successor=successor)
        return world, {} if notes is None else {"map": notes}

    def _replace_world(self, entry: Entry) -> dict[str, Any]:
        world, result = self._next_world(entry)
        if "load" in entry:
            live = self.world._game.actors.by_id
            self.owned = {
                actor: grace
                for actor, grace in self.owned.items()
                if same_actor(live.get(actor), world._game)
            }
            # Keys are kept: a request from before the load must not be applied after it.
            self.keys.give_up_batches("refused", WAS_LOADED)
            self._rewound, self.loads = self.clock - world.tick, self.loads + 1
            self.loaded_at = world.tick
            self.crossings.forwards.clear()  # their ids may now be other actors'
        self.world, self.keys.limits = world, world._game.scenario.limits
        return result

    def apply(self, entry: Entry) -> Answer:
        """Never raises. A bug becomes an error answer, and a replay gives the same answer."""
        answer: Answer
        try:
            result = self._execute(entry)
            answer = None, self.world.tick, result
        except Exception as error:
            code, message = self._failure(error)
            answer = code, self.world.tick, message
        if (key := entry.get("key")) is not None:
            put = self.keys.put_partial if "more" in entry else self.keys.put
            try:
                put(key, entry.get("sign"), self._merge_parts(entry, answer))
            except Exception as error:
                answer = "internal", self.world.tick, self._failure(error)[1]
                self.keys.put(key, entry.get("sign"), answer)
        return answer

    def _merge_parts(self, entry: Entry, answer: Answer) -> Answer:
        """Joins the results of a part of a batch to those of its earlier parts."""
        if entry.get("after") and entry["key"] in self.keys:
            code, _, earlier = self.keys.lookup(entry["key"], entry["sign"])
            if code is None:
                return None, answer[1], earlier + answer[2]
        return answer

    def _failure(self, error: Exception) -> tuple[str, str]:
        if isinstance(error, CommandError):
            # Its cause is what a plugin's command raised, if anything.
            self.needs_snapshot |= isinstance(error.__cause__, NONDETERMINISTIC_ERRORS)
            return error.code, error.message
        log.error("a command failed", exc_info=error)
        self.needs_snapshot |= isinstance(error, NONDETERMINISTIC_ERRORS)
        return "internal", INTERNAL

    def _execute(self, entry: Entry) -> Any:
        if "commands" in entry:
            results = [self._execute_in_batch(one, entry) for one in entry["commands"]]
            return [*results, *entry.get("refused", ())]
        if replaces_world(entry):
            return self._replace_world(entry)
        if "travel" in entry:
            return self.crossings.apply(entry, self.world, self.owned, self.clock)
        if "drawn" in entry:
            self.world._drawn = entry["drawn"]
            return {}
        if "fatal" in entry:
            # Forget the owner, or the server would retry the fatal removal after every start.
            was = entry["was"].get("command", {})
            if was.get("do") == "remove" and type(was.get("actor")) is int:
                self.owned.pop(was["actor"], None)
            raise CommandError(FATAL, "internal")
        result = (
            self._run(entry["command"], entry)
            if "command" in entry
            else {"id": self.world._game.actors.find(entry["actor"]).id}
        )
        if terms := entry.get("own"):
            removes = terms["on_close"] == "remove"
            if terms.get("again") and removes and self.loads and result["id"] not in self.owned:
                raise CommandError(f"actor: has had no owner since {WAS_LOADED}", "not_found")
            self.owned.pop(result["id"], None)
            if removes:
                self.owned[result["id"]] = terms["grace"]
        return result

    def _run(self, command: dict[str, Any], entry: Entry) -> dict[str, Any]:
        if "player" in entry:
            return self.world._command_as(entry["player"], command)
        return self.world.command(command)

    def _execute_in_batch(self, command: dict[str, Any], entry: Entry) -> dict[str, Any]:
        try:
            return {"result": self._run(command, entry)}
        except Exception as error:
            code, message = self._failure(error)
            return {"code": code, "message": message}

    def prune_owned(self) -> None:
        kept = self.world._game.actors.by_id.keys() | travelling(self.world).keys()
        self.owned = {actor: grace for actor, grace in self.owned.items() if actor in kept}
