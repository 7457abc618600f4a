"""Tables, headings' anchors and lists of names in Markdown."""

import re
from collections.abc import Iterable


def table(heads: Iterable[str], rows: Iterable[Iterable[str]], padded: bool = False) -> str:
    """A padded table can also be read in a terminal."""
    lines = [[cell.replace("|", r"\|") for cell in line] for line in (heads, *rows)]
    widths = [max(map(len, column)) * padded for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * max(width, 3) for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def anchor(heading: str) -> str:
    """What follows the `#` in a link to this heading, by GitHub's rule."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def code_list(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)
