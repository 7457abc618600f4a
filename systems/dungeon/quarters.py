"""Places within a square. A place has a bit for each quarter, clockwise from the north-west."""

from collections.abc import Sequence

from ...config.schema.dungeon import SIZES, Creature
from .squares import opposite

NAMES = ("north_west", "north_east", "south_east", "south_west")
# By direction: the two quarters on that side.
ROWS = (0b0110, 0b1100, 0b1001, 0b0011)
# By how many quarters they take.
PLACES = {1: (0b0001, 0b0010, 0b0100, 0b1000), 2: ROWS, 4: (0b1111,)}
# From the centre of the square, in its sides.
OFFSETS = {
    place: tuple(
        ((place & ROWS[way]).bit_count() - (place & ROWS[opposite(way)]).bit_count()) / (4 * size)
        for way in (0, 1)
    )
    for size, places in PLACES.items()
    for place in places
}


def wheeled(place: int, turns: int) -> int:
    """So many quarter turns clockwise."""
    return (place << turns | place >> 4 - turns) & 0b1111


def free_place(size: int, taken: int, front: int, back: bool, near: int = 0) -> int | None:
    """One that is in the front row, or with `back` one that is not."""
    places = [
        place for place in PLACES[size] if not place & taken and back != bool(place & ROWS[front])
    ]
    # A half stands lengthwise, to leave room beside it; a quarter keeps to its own file.
    files = ROWS[(front + 1) % 4], ROWS[(front + 3) % 4]
    return max(
        places,
        key=lambda place: any((place | near) & ~file == 0 for file in files),
        default=None,
    )


def arrange(creatures: Sequence[Creature], front: int) -> list[int]:
    """A place for each of some who fit one square."""
    places, taken = [0] * len(creatures), 0
    for index, creature in sorted(
        enumerate(creatures), key=lambda entry: (-SIZES[entry[1].size], entry[1].prefers_back)
    ):
        size, back = SIZES[creature.size], creature.prefers_back
        place = free_place(size, taken, front, back) or free_place(size, taken, front, not back)
        assert place
        places[index] = place
        taken |= place
    return places
