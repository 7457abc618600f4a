"""The entries of a journal, and what a server must remember beside its world to apply them."""

from collections import OrderedDict
from typing import Any

from ...config import Scenario
from ...protocol.framing import pack
from ...systems.stage import CommandError
from ..reloading import reloaded
from ..world import World

# Has one of `command` (perhaps with `own`), `commands`, `own` with `actor`, and `scenario`; and
# perhaps a `key`.
Entry = dict[str, Any]
# An error's code or None, the tick, and the result or the error's message.
Answer = tuple[str | None, int, Any]


class Ledger:
    """Applying the same entries between the same ticks gives the same world and the same ledger."""

    def __init__(self, world: World, saved: dict[str, Any] | None = None) -> None:
        self.world = world
        self.most_keys = world._stage.scenario.limits.keys
        # By key, oldest first. Packed, which is smaller and gives the collector nothing to visit.
        self.answers: OrderedDict[str, bytes] = OrderedDict(saved["answers"] if saved else ())
        # By actor: the grace of each that is to go with its owner.
        self.owned: dict[int, float] = dict(saved["owned"]) if saved else {}

    def saved(self) -> dict[str, Any]:
        return {"answers": list(self.answers.items()), "owned": sorted(self.owned.items())}

    def apply(self, entry: Entry) -> Answer:
        answer: Answer
        try:
            answer = None, self.world.tick, self._carry_out(entry)
        except CommandError as error:
            answer = error.code, self.world.tick, error.message
        if (key := entry.get("key")) is not None:
            self.answers[key] = pack(answer)
            if len(self.answers) > self.most_keys:
                self.answers.popitem(last=False)
        return answer

    def _carry_out(self, entry: Entry) -> Any:
        if "commands" in entry:
            return list(map(self._one_of_many, entry["commands"]))
        if "scenario" in entry:
            self.world = reloaded(self.world, Scenario.model_validate(entry["scenario"]))
            return {}
        result = (
            self.world.command(entry["command"])
            if "command" in entry
            else {"id": self.world._stage.find(entry["actor"]).id}
        )
        if terms := entry.get("own"):
            self.owned.pop(result["id"], None)
            if terms["on_close"] == "remove":
                self.owned[result["id"]] = terms["grace"]
        return result

    def _one_of_many(self, command: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"result": self.world.command(command)}
        except CommandError as error:
            return {"code": error.code, "message": error.message}

    def forget_the_gone(self) -> None:
        present = self.world._stage.by_id
        self.owned = {actor: grace for actor, grace in self.owned.items() if actor in present}
