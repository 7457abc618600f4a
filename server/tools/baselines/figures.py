"""Takes rounds in turn, and sums each figure up as its median and its range."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeVar

import click

from .programs import Results

Row = dict[str, Any]
Name = TypeVar("Name")
Runners = Mapping[str, Callable[[], Results]]
# A clock that is too coarse for a tiny world may measure nothing.
LEAST_COST = 1e-9


@dataclass(frozen=True)
class Figure:
    median: float
    least: float
    most: float
    digits: int

    @classmethod
    def of(cls, values: Iterable[float], digits: int = 2) -> "Figure":
        ordered = sorted(values)
        return cls(median(ordered), ordered[0], ordered[-1], digits)

    def __str__(self) -> str:
        """Leaves the range out if every round gave the same."""
        usual, least, most = (
            f"{value:,.{self.digits}f}" for value in (self.median, self.least, self.most)
        )
        return usual if self.least == self.most else f"{usual} ({least} to {most})"


def run_interleaved(
    label: str, runners: Mapping[Name, Callable[[], Results]], rounds: int
) -> dict[Name, list[Results]]:
    """Runs each program once per round, so that a slow spell of the machine affects them all."""
    runs: dict[Name, list[Results]] = {name: [] for name in runners}
    for number in range(1, rounds + 1):
        click.echo(f"{label}: round {number} of {rounds}", err=True)
        for name, run in runners.items():
            runs[name].append(run())
    return runs


def figure(runs: Sequence[Results], key: str, digits: int = 2) -> Figure:
    return Figure.of((run[key] for run in runs), digits)


def ratio(
    above: Sequence[Results], below: Sequence[Results], key: str, below_key: str | None = None
) -> Figure:
    """Divides within each round, since its runs saw much the same machine."""
    pairs = zip(above, below, strict=True)
    return Figure.of(one[key] / max(other[below_key or key], LEAST_COST) for one, other in pairs)


def case_row(case: str, key: str, plain: Sequence[Results], other: Sequence[Results]) -> Row:
    """Sets a world that has a feature beside one that has not."""
    return {
        "case": case,
        "plain": figure(plain, key, 3),
        "with it": figure(other, key, 3),
        "times": ratio(other, plain, key),
    }
