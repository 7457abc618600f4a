"""Places within a square. A place has a bit for each quarter, clockwise from the north-west."""

from collections.abc import Sequence

from ...config.schema.dungeon import SIZES, Creature
from .squares import opposite

QUARTER_NAMES = ("north_west", "north_east", "south_east", "south_west")
# By direction: the two quarters on that side.
ROWS = (0b0110, 0b1100, 0b1001, 0b0011)
# The possible places for a creature, by how many quarters it takes.
PLACES = {1: (0b0001, 0b0010, 0b0100, 0b1000), 2: ROWS, 4: (0b1111,)}
# Each place's offset from the centre of the square, as a share of the square's side.
OFFSETS = {
    place: tuple(
        ((place & ROWS[way]).bit_count() - (place & ROWS[opposite(way)]).bit_count()) / (4 * size)
        for way in (0, 1)
    )
    for size, places in PLACES.items()
    for place in places
}


def rotated(place: int, turns: int) -> int:
    """The place after this many quarter turns clockwise."""
    return (place << turns | place >> 4 - turns) & 0b1111


def free_place(size: int, taken: int, front: int, back: bool, near: int = 0) -> int | None:
    """A free place in the front row, or with `back` one that is not in the front row."""
    places = [
        place for place in PLACES[size] if not place & taken and back != bool(place & ROWS[front])
    ]
    # Prefer a place within one file. A half-square creature then leaves room beside it, and a
    # quarter-square creature stays in the file of `near`.
    files = ROWS[(front + 1) % 4], ROWS[(front + 3) % 4]
    return max(
        places,
        key=lambda place: any((place | near) & ~file == 0 for file in files),
        default=None,
    )


def arrange(creatures: Sequence[Creature], front: int) -> list[int]:
    """A place for each creature. Together they must fit in one square."""
    places, taken = [0] * len(creatures), 0
    for index, creature in sorted(
        enumerate(creatures), key=lambda entry: (-SIZES[entry[1].size], entry[1].prefers_back)
    ):
        size = SIZES[creature.size]
        back = creature.prefers_back
        place = free_place(size, taken, front, back) or free_place(size, taken, front, not back)
        assert place
        places[index] = place
        taken |= place
    return places
