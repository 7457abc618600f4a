"""The query `find`, which searches the names of everything in a world."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from pydantic import Field

from ...components.dungeon import Pack
from ...components.map import Area
from ...config.schema.map import WHOLE_MAP
from ...config.schema.values import Integer
from ...native import as_list
from ...systems.armies import Groups
from ...systems.core import Game, Query, query
from ...systems.dungeon import Packs
from ...systems.perception import Lights
from ...systems.population import Spawners

ACTOR_ID = re.compile(r"#([0-9]+)")
GROUP_NUMBER = re.compile(r"(?:group\s*)?([0-9]+)")
# Stands between two names, in the text that is searched.
GAP = "\0"


def plain(text: str) -> str:
    """The viewer draws an underscore as a space, so either finds the other."""
    return text.casefold().replace("_", " ")


class Found(NamedTuple):
    kind: str
    name: str | None
    id: int | None
    at: Sequence[float]


class Names:
    """The names of one kind of thing. They are searched as one text, because a Python loop over
    100,000 names would hold up a tick."""

    def __init__(self, names: Iterable[str], describe: Callable[[int, str], Found]) -> None:
        self._names, self._describe = list(names), describe
        joined = GAP.join(self._names)
        if joined.count(GAP) >= len(self._names):
            joined = GAP.join(name.replace(GAP, " ") for name in self._names)
        self._text = plain(f"{GAP}{joined}{GAP}")

    def matching(self, pattern: str) -> Iterator[Found]:
        """A `GAP` at either end of the pattern stands for that end of a name."""
        text, index, start = self._text, -1, 0
        while (at := text.find(pattern, start)) >= 0:
            index += text.count(GAP, start, at + 1)
            yield self._describe(index, self._names[index])
            start = text.index(GAP, at + 1)


def _middle(game: Game, area: Area) -> Sequence[float]:
    x0, y0, x1, y1 = area.box
    middle = (x0 + x1) / 2, (y0 + y1) / 2
    if area.heights is None:
        return game.places.on_surface(middle)
    return game.places.on_surface(middle, near=sum(area.heights) / 2)


def _names(
    game: Game, groups: Groups, spawners: Spawners, packs: Packs, lights: Lights
) -> list[Names]:
    places, tables, actors = game.places, game.tables, game.actors.by_name
    named_groups, all_packs = groups.names(), list(game.index(Pack).values())
    door_places = tables.door_x, tables.door_y, tables.door_z

    def things(kind: str, names: Iterable[str], at: Callable[[int, str], Sequence[float]]) -> Names:
        return Names(names, lambda row, name: Found(kind, name, None, at(row, name)))

    return [
        Names(actors, lambda _, name: Found("actor", name, actors[name].id, actors[name].position)),
        Names(
            named_groups,
            lambda _, name: Found("group", name, named_groups[name].number, named_groups[name].at),
        ),
        things("spawner", spawners.names, lambda row, _: spawners.place(row)),
        things(
            "set", game.scenario.sets, lambda _, name: places.locate(game.scenario.sets[name].at)
        ),
        things(
            "pack",
            (pack.name for pack in all_packs),
            lambda row, _: packs.dungeon.squares.centre(all_packs[row].square),
        ),
        things("node", places.nodes, lambda _, name: places.nodes[name].at),
        things(
            "area",
            (name for name in places.areas if name != WHOLE_MAP),
            lambda _, name: _middle(game, places.areas[name]),
        ),
        things(
            "door",
            (tables.text("doors.name", row) for row in range(tables.used("doors"))),
            lambda row, _: places.from_row(*door_places, row),
        ),
        things("light", lights.rows, lambda _, name: lights.shape_of(name)["at"]),
    ]


def _by_number(game: Game, groups: Groups, text: str) -> Iterator[Found]:
    if (match := ACTOR_ID.fullmatch(text)) and (actor := game.actors.by_id.get(int(match[1]))):
        yield Found("actor", actor.name, actor.id, actor.position)
    if (match := GROUP_NUMBER.fullmatch(text)) and (group := groups.by_number.get(int(match[1]))):
        yield Found("group", group.name, group.number, group.at)


def _without_repeats(found: Iterable[Found]) -> Iterator[Found]:
    seen = set()
    for one in found:
        if (key := (one.kind, one.name, one.id, *one.at)) not in seen:
            seen.add(key)
            yield one


@query("find")
class FindQuery(Query):
    """Searches the whole world by name, in any case, and with a space for `_`. Exact matches come
    first, then the names that begin with the text, and then those that contain it. Each result has
    its `kind` (`actor`, `group`, `spawner`, `set`, `pack`, `node`, `area`, `door` or `light`), its
    `name` or nil, its `id` (an actor's id, a group's number, or else nil) and its position `at`."""

    text: str = Field(
        max_length=256,
        description="A name, or a part of one. `#12` is the actor with that id, and `group 3` or"
        " `3` is the group with that number.",
    )
    limit: Integer = Field(20, ge=1, le=100, description="The largest number of results.")

    def apply(
        self, game: Game, groups: Groups, spawners: Spawners, packs: Packs, lights: Lights
    ) -> Any:
        text = plain(self.text.replace(GAP, " ").strip())
        if not text:
            return []

        def best_first() -> Iterator[Found]:
            yield from _by_number(game, groups, text)
            kinds = _names(game, groups, spawners, packs, lights)
            for pattern in (GAP + text + GAP, GAP + text, text):
                for names in kinds:
                    yield from names.matching(pattern)

        return [
            one._asdict() | {"at": as_list(one.at, 3)}
            for one in islice(_without_repeats(best_first()), self.limit)
        ]
