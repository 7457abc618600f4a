"""Python attributes that read and write one row of a C table."""

from typing import Any, Generic, TypeVar

from ..core import Game

T = TypeVar("T", int, float)


class Row:
    """A view of one row. A subclass declares a `Column` for each column that it uses."""

    __slots__ = ("columns", "number")
    columns: dict[str, Any]
    number: int

    @classmethod
    def columns_of(cls, game: Game, table: str) -> dict[str, Any]:
        """The views of the declared columns by name, for all rows to share."""
        tables = game.tables
        return {
            name: (tables.floats if column.fractional else tables.ints)(f"{table}.{name}")
            for name, column in vars(cls).items()
            if isinstance(column, Column)
        }


class Column(Generic[T]):
    """Reads and writes the row's column of the same name."""

    def __init__(self, kind: type[T]) -> None:
        self.fractional = kind is float

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, row: Row, owner: type) -> T:
        value: T = row.columns[self.name][row.number]
        return value

    def __set__(self, row: Row, value: T) -> None:
        row.columns[self.name][row.number] = value
