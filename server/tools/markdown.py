"""Tables in Markdown."""

from collections.abc import Iterable


def table(heads: Iterable[str], rows: Iterable[Iterable[str]], padded: bool = False) -> str:
    """A padded one can also be read in a terminal."""
    lines = [list(heads), *map(list, rows)]
    widths = [max(map(len, column)) * padded for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * max(width, 3) for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
