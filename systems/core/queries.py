"""The table of queries, which the Python API and the socket both go through."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import msgpack

from ...components.registry import Registry
from ...config.schema.values import Box, Record
from ...native import as_list
from .commands import Request, apply_plugins, check_model, parse
from .pieces import Pieces, in_pieces, packed_items, packed_list, packed_map, split_bytes

if TYPE_CHECKING:
    from .game import Game

# How many small items, and how many places, take about a millisecond to pack.
SMALL_A_PIECE, PLACES_A_PIECE = 250, 100


class Query(Request):
    """The docstring of a query is its summary.

    After `game`, its methods may take systems: each is given by its annotation.
    """

    @abstractmethod
    def apply(self, game: "Game", *systems: Any, **_: Any) -> Any:
        """Gives the answer. It must change nothing."""

    def pieces(self, game: "Game") -> Iterator[bytes]:
        """The answer as msgpack. It takes what it needs of the world before it returns."""
        return in_pieces(game.systems.call(self.apply, game))


class LongQuery(Query):
    """A query whose answer can be too long to make between two ticks."""

    @abstractmethod
    def outline(self, game: "Game", *systems: Any, **_: Any) -> Any:
        """The answer, with Pieces for its long parts."""

    def pieces(self, game: "Game") -> Iterator[bytes]:
        return in_pieces(game.systems.call(self.outline, game))

    def apply(self, game: "Game") -> Any:
        return msgpack.unpackb(b"".join(self.pieces(game)))


Q = TypeVar("Q", bound=type[Query])
QUERIES = Registry[type[Query]]("query")


def query(name: str) -> Callable[[Q], Q]:
    """Declares a query, which clients can then ask."""
    QUERIES.check_name(name)

    def declare(model: Q) -> Q:
        check_model("query", name, model, Query)
        QUERIES.declare(name, model, model.__module__)
        return model

    return declare


def answer(game: "Game", message: Any) -> Any:
    parsed = parse(QUERIES, "what", message, "query")
    return apply_query(game, message["what"], parsed)


def apply_query(game: "Game", what: str, parsed: Query) -> Any:
    guard = game.guard
    outer, guard.read_only = guard.read_only, True
    try:
        if what in QUERIES.plugins:
            return apply_plugins(game, "query", what, parsed)
        return game.systems.call(parsed.apply, game)
    finally:
        guard.read_only = outer


def answer_in_pieces(game: "Game", message: Any) -> Iterator[bytes]:
    parsed = parse(QUERIES, "what", message, "query")
    if type(parsed).pieces is Query.pieces:
        return in_pieces(answer(game, message))
    return parsed.pieces(game)


def packed_rows(count: int, packed: bytes) -> Pieces:
    """A list of so many rows, which C has packed."""
    return packed_list(count, split_bytes(packed))


def rounded_tuples(numbers: Sequence[float], size: int, digits: int) -> Pieces:
    """A list of numbers that come `size` to an item."""

    def item(at: int) -> list[float]:
        return [round(number, digits) for number in numbers[at : at + size]]

    return packed_items(range(0, len(numbers), size), item, SMALL_A_PIECE)


def dumped(table: Mapping[str, Record], each: int) -> Pieces:
    """A table of the scenario, which never changes."""
    return packed_map(table, lambda name: table[name].model_dump(mode="json"), each)


def rounded(points: Iterable[Sequence[float]]) -> list[list[float]]:
    return [as_list(point, 3) for point in points]


def in_box(area: Box | None, x: float, y: float) -> bool:
    return area is None or (area[0] <= x <= area[2] and area[1] <= y <= area[3])
