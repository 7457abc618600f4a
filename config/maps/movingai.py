"""Reads the maps and path problems of the Moving AI benchmarks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..loading.faults import Fault, ScenarioError, quote, suggest
from ..loading.text import file_error, read_text
from ..schema.settings import Limits
from .grid import MAX_ROW_FAULTS, encode_rows, row_faults, size_fault

# Our glyph for each of the format's, unless the legend has it. Water blocks walking, not sight.
GLYPH_TRANSLATIONS = {".": ".", "G": ".", "S": ".", "@": "#", "O": "#", "T": "#", "W": "="}
HEADERS = ("type", "height", "width", "map")


@dataclass(frozen=True)
class Problem:
    start: tuple[int, int]
    goal: tuple[int, int]
    length: float


def _read_header(path: Path, lines: list[str], limits: Limits) -> tuple[int, int, int]:
    """Returns the width, the height, and how many lines the header takes."""
    sizes: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        word, *rest = line.lower().split() or [""]
        if word == "map":
            if missing := [name for name in ("width", "height") if name not in sizes]:
                raise ScenarioError([Fault(str(path), number, missing[0], "is required")])
            return sizes["width"], sizes["height"], number
        if word in ("height", "width"):
            text = " ".join(rest)
            if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
                message = f"should be a whole number above 0, not {quote(text)}"
                raise ScenarioError([Fault(str(path), number, word, message)])
            sizes[word] = int(text)
            if fault := size_fault(sizes.get("width", 1), sizes.get("height", 1), limits.map_side):
                raise ScenarioError([Fault(str(path), number, word, fault)])
        elif word not in ("", "type"):
            message = f"unknown header {quote(word)}{suggest(word, HEADERS)}"
            raise file_error(path, message, number)
    raise file_error(path, 'is not a Moving AI map: it has no line that says "map"', len(lines))


def read_map(path: Path, codes: Mapping[str, int], limits: Limits) -> tuple[int, int, bytearray]:
    lines = read_text(path, limits.file_bytes).split("\n")
    width, height, skipped = _read_header(path, lines, limits)
    numbered = [
        (number, line.strip())
        for number, line in enumerate(lines[skipped:], skipped + 1)
        if line.strip()
    ]
    rows = [row for _, row in numbered]
    known = {glyph: codes[ours] for glyph, ours in GLYPH_TRANSLATIONS.items()} | dict(codes)
    faults = [
        Fault(str(path), numbered[index][0], "map", message)
        for index, message in row_faults(rows, width, set(known))
    ]
    if len(rows) != height:
        message = f"has {len(rows)} rows, and its header says {height}"
        faults.insert(0, Fault(str(path), skipped, "map", message))
    if faults:
        raise ScenarioError(faults[:MAX_ROW_FAULTS])
    return width, height, encode_rows(rows, known)


def read_problems(path: Path, width: int, height: int) -> list[Problem]:
    problems = []
    for number, line in enumerate(read_text(path, Limits().file_bytes).split("\n"), 1):
        words = line.split()
        if not words or words[0].lower() == "version":
            continue
        try:
            x0, y0, x1, y1 = map(int, words[-5:-1])
            length = float(words[-1])
        except ValueError:
            message = "should end with start x, start y, goal x, goal y and length"
            raise file_error(path, message, number) from None
        if not math.isfinite(length):
            raise file_error(path, "the length should be a finite number", number)
        if not (min(x0, y0, x1, y1) >= 0 and max(x0, x1) < width and max(y0, y1) < height):
            raise file_error(path, f"lies outside the map of {width} by {height}", number)
        problems.append(Problem((x0, y0), (x1, y1), length))
    if not problems:
        raise file_error(path, "holds no problems")
    return problems
