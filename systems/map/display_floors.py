"""Divides a level by height into the floors that a client shows one at a time."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

Floor = dict[str, float | None]
# By the height of a surface and that of the next above it, or None, both in steps: how many cells.
Cover = Counter[tuple[int, int | None]]
# Metres: the step that heights are rounded to, and how far under a floor the one below it ends.
HEIGHT_STEP, UNDER_FLOOR = 0.25, 0.5
# A mesh gets a floor only if that uncovers this many square metres, and this share of all that is
# covered.
MIN_AREA, MIN_SHARE = 2.0, 0.01
MAX_FLOORS = 32
# Metres. Cuts that are closer than this would only slice a slope into rings.
MIN_FLOOR_DEPTH = 1.5


def drawn_floors(bases: Sequence[float]) -> list[Floor]:
    heights = sorted({round(base, 3) for base in bases})
    cuts = [max(high - UNDER_FLOOR, (low + high) / 2) for low, high in pairwise(heights)]
    return _floors(heights, cuts)


def mesh_floors(cover: Cover, cell: float) -> list[Floor]:
    """Cuts the level where one surface hides another, so that hills stay one floor. The height of
    each floor is where most of its area lies."""
    cuts, area = _cuts(cover, MIN_AREA / cell**2), Counter[int]()
    for (level, _), cells in cover.items():
        area[level] += cells
    heights: list[float] = []
    ends: list[float] = []
    for cut in [*cuts, None]:
        if own := [level for level in area if cut is None or level < cut]:
            heights.append(max(sorted(own), key=area.__getitem__) * HEIGHT_STEP)
            ends.append((cut or 0) * HEIGHT_STEP)
            area = Counter({level: area[level] for level in area.keys() - own})
    return _floors(heights or [0.0], ends[:-1])


def _floors(heights: list[float], cuts: list[float]) -> list[Floor]:
    return [{"height": z, "cut": cut} for z, cut in zip(heights, [*cuts, None], strict=True)]


def _cuts(cover: Cover, min_cells: float) -> list[int]:
    """Takes the cut that uncovers the most cells, again and again."""
    under = round(UNDER_FLOOR / HEIGHT_STEP)
    # The lowest and highest cut that would uncover so many cells.
    hidden = [
        (level + 1, above - under, cells)
        for (level, above), cells in cover.items()
        if above is not None and level < above - under
    ]
    enough, cuts = max(min_cells, MIN_SHARE * sum(cells for *_, cells in hidden)), list[int]()
    while hidden and len(cuts) < MAX_FLOORS - 1:
        gained, cut = _best_cut(hidden, cuts)
        if gained < enough:
            break
        cuts.append(cut)
        hidden = [span for span in hidden if not span[0] <= cut <= span[1]]
    return sorted(cuts)


def _best_cut(hidden: list[tuple[int, int, int]], taken: list[int]) -> tuple[int, int]:
    """How many cells it uncovers, and the highest cut that does so."""
    changes = Counter[int]()
    for low, high, cells in hidden:
        changes[high] += cells
        changes[low - 1] -= cells
    downward = sorted(changes, reverse=True)
    gains = zip(accumulate(changes[cut] for cut in downward), downward, strict=True)
    apart = MIN_FLOOR_DEPTH / HEIGHT_STEP
    return max(
        ((gained, cut) for gained, cut in gains if all(abs(cut - own) >= apart for own in taken)),
        default=(0, 0),
    )
