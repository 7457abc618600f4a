"""The entries of a journal, and what a server must remember beside its world to apply them."""

from typing import Any

import structlog

from ...config import Scenario
from ...systems.core import CommandError
from ..world.reloading import reloaded
from ..world.world import World
from .keys import Answer, Keys

# Has one of `command` (perhaps with `own`), `commands`, `own` with `actor`, `scenario`, and
# `fatal`, which stands in for an entry that ended the server. It may have a `key` and a `sign`.
# A part of a batch has `after`, the count of commands before it, and perhaps `refused`, the
# answers of those that follow its own and were not admitted. All but the last part have `more`.
Entry = dict[str, Any]
INTERNAL = "the server failed on this request; see its log"
FATAL = "the server ended while it applied this request, so it has been left out"
# Whether these are raised depends on the process, so a replay may not fail alike.
BY_CHANCE = (MemoryError, RecursionError, OSError)
log = structlog.get_logger()


def stand_in(entry: Entry) -> Entry:
    """For one that must not be applied again, which it keeps as `was`."""
    kept = {name: entry[name] for name in ("key", "sign", "more") if name in entry} | {"was": entry}
    if "commands" not in entry:
        return kept | {"fatal": True}
    refused = [{"code": "internal", "message": FATAL}] * len(entry["commands"])
    refused += entry.get("refused", [])
    return kept | {"commands": [], "after": entry.get("after", 0), "refused": refused}


class Ledger:
    """Applying the same entries between the same ticks gives the same world and the same ledger."""

    def __init__(self, world: World, saved: dict[str, Any] | None = None) -> None:
        self.world = world
        self.keys = Keys(world._game.scenario.limits, saved)
        # By actor: the grace of each that is to go with its owner.
        self.owned: dict[int, float] = dict(saved["owned"]) if saved else {}
        # Set when the world may be one that the journal does not lead to.
        self.in_doubt = False

    def saved(self) -> dict[str, Any]:
        return self.keys.saved() | {"owned": sorted(self.owned.items())}

    def apply(self, entry: Entry) -> Answer:
        """Does not raise: a bug is an answer too, and a replay meets the same one."""
        answer: Answer
        try:
            answer = None, self.world.tick, self._carry_out(entry)
        except Exception as error:
            code, message = self._failure(error)
            answer = code, self.world.tick, message
        if (key := entry.get("key")) is not None:
            remember = self.keys.remember_part if "more" in entry else self.keys.remember
            try:
                remember(key, entry.get("sign"), self._so_far(entry, answer))
            except Exception as error:
                answer = "internal", self.world.tick, self._failure(error)[1]
                self.keys.remember(key, entry.get("sign"), answer)
        return answer

    def _so_far(self, entry: Entry, answer: Answer) -> Answer:
        """The parts of a batch share one answer."""
        if entry.get("after") and entry["key"] in self.keys:
            code, _, earlier = self.keys.recall(entry["key"], entry["sign"])
            if code is None:
                return None, answer[1], earlier + answer[2]
        return answer

    def _failure(self, error: Exception) -> tuple[str, str]:
        if isinstance(error, CommandError):
            return error.code, error.message
        log.error("a command failed", exc_info=error)
        self.in_doubt |= isinstance(error, BY_CHANCE)
        return "internal", INTERNAL

    def _carry_out(self, entry: Entry) -> Any:
        if "commands" in entry:
            return [*map(self._one_of_many, entry["commands"]), *entry.get("refused", ())]
        if "scenario" in entry:
            self.world = reloaded(self.world, Scenario.model_validate(entry["scenario"]))
            self.keys.limits = self.world._game.scenario.limits
            return {}
        if "fatal" in entry:
            # Or the server itself would ask for the same removal after every start.
            was = entry["was"].get("command", {})
            if was.get("do") == "remove" and type(was.get("actor")) is int:
                self.owned.pop(was["actor"], None)
            raise CommandError(FATAL, "internal")
        result = (
            self.world.command(entry["command"])
            if "command" in entry
            else {"id": self.world._game.actors.find(entry["actor"]).id}
        )
        if terms := entry.get("own"):
            self.owned.pop(result["id"], None)
            if terms["on_close"] == "remove":
                self.owned[result["id"]] = terms["grace"]
        return result

    def _one_of_many(self, command: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"result": self.world.command(command)}
        except Exception as error:
            code, message = self._failure(error)
            return {"code": code, "message": message}

    def forget_the_gone(self) -> None:
        present = self.world._game.actors.by_id
        self.owned = {actor: grace for actor, grace in self.owned.items() if actor in present}
