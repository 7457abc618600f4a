"""The rate limit of one connection."""

import math

from ...config.schema.settings import Limits
from ...protocol.framing import Message

# A game's report counts as one request more for each so many rows. A player's counts each row.
ROWS_A_REQUEST = 16
# What a list of all that a player sees counts as.
LISTING_COST, LISTINGS = 5, ("actor", "actors", "things")
# What a player's `door` counts as, since nothing in the world limits how often a door may swing.
DOOR_COST = 10
# A flood is so many refused requests beyond what the rate has since made up for.
FLOOD = 1000


def _player_cost(command: object) -> int:
    return DOOR_COST if type(command) is dict and command.get("do") == "door" else 1


def cost_of(op: object, message: Message, is_player: bool, limits: Limits) -> float:
    if op == "report" and type(rows := message.get("places")) is list:
        return (len(rows) or 1) if is_player else 1 + len(rows) // ROWS_A_REQUEST
    if op == "batch" and type(commands := message.get("commands")) is list:
        # One that is too long is refused for that.
        if not 0 < len(commands) <= limits.batch_commands:
            return 1
        return sum(map(_player_cost, commands)) if is_player else len(commands)
    if op == "command" and is_player:
        return _player_cost(message.get("command"))
    return LISTING_COST if is_player and op == "query" and message.get("what") in LISTINGS else 1


class Allowance:
    """A token bucket that holds one second's worth."""

    __slots__ = ("_left", "_refused", "_spent_at")

    def __init__(self) -> None:
        self._left, self._refused, self._spent_at = math.inf, 0.0, 0.0

    def spend(self, cost: float, per_second: int, now: float) -> bool:
        earned, self._spent_at = (now - self._spent_at) * per_second, now
        left = self._left + earned
        if left > per_second:
            left, self._refused = per_second, 0.0
        if left < cost:
            self._left, self._refused = left, max(self._refused - earned, 0) + 1
            return False
        self._left = left - cost
        return True

    @property
    def is_flooded(self) -> bool:
        return self._refused > FLOOD
