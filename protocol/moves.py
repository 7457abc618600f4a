"""A move: the server has carried a connection to the world that its actors have gone to."""

from typing import NamedTuple

from .framing import Message


class Move(NamedTuple):
    """The connection has followed its actors to another world."""

    from_world: str
    """The name of the world that it has left."""
    to_world: str
    """The name of its world now. It is the same if an actor could not be delivered."""
    ids: dict[int, int]
    """Each actor's new id, by its old one."""


def read_move(welcome: Message) -> Move:
    """Raises ValueError, TypeError or LookupError if the welcome is not valid."""
    moved = welcome["moved"]
    move = Move(moved["from"], welcome["world_name"], dict(moved["ids"]))
    names, ids = (move.from_world, move.to_world), (*move.ids, *move.ids.values())
    if not all(isinstance(one, str) for one in names) or {*map(type, ids)} - {int}:
        raise ValueError("moved should have the name of a world, and pairs of ids")
    return move


def carry_subscription(subscription: Message, ids: dict[int, int]) -> None:
    """Makes a subscription that of the new world."""
    subscription.pop("area", None)
    subscription.pop("since", None)
    if (follow := subscription.get("follow")) is not None:
        followed = follow if isinstance(follow, list | tuple) else [follow]
        carried = (ids.get(who) if isinstance(who, int) else who for who in followed)
        subscription["follow"] = [who for who in carried if who is not None]
