"""Makes a world that goes on from another on an edited map, and notes what that took."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ....config import Grid, Scenario
from ....config.schema.map import Door, MapSpec
from ....native import SLOT_BITS, as_list, enumeration
from ....systems.core import CommandError, Game
from ....systems.core.commands import run_deferred
from ....systems.map import Obstacles
from ....systems.map.building import add_door, add_link, link_ways
from ....systems.map.painting import announce_new_map
from ....systems.planner import Planning
from ....systems.siege import SiegeWorks
from .. import snapshot
from ..drawn import DrawnMap, drawn_map, pack_cells, present_grid
from ..world import World
from .cells import keep_changes
from .releasing import Release, edited_names
from .saved_state import SavedState

# What was done, by keys such as `cells_kept`. Those with nothing to say are left out.
Notes = dict[str, Any]
DOOR_STATES = list(enumeration("DOOR"))
# The most names in one note.
MAX_NAMES = 20


def _door_key(name: str, door: Door) -> object:
    """A door that a glyph makes is named after its column and row, which an edit may shift."""
    numbered = name.startswith("door_") and name.split("_")[1].isdigit()
    return tuple(as_list(door.at, 2)) if numbered and name.count("_") > 1 else name


def _differences(old: MapSpec, new: MapSpec) -> Notes:
    notes: Notes = {}
    for key, after in new:
        if isinstance(after, dict) and isinstance(before := getattr(old, key), dict):
            notes[f"{key}_added"] = sorted(after.keys() - before.keys())[:MAX_NAMES]
            notes[f"{key}_removed"] = sorted(before.keys() - after.keys())[:MAX_NAMES]
    return notes


def _link_key(game: Game, ends: Iterable[Sequence[float]], *rest: object) -> tuple[object, ...]:
    """What makes two links the same. On a flat map, their ends have no height."""
    return *(tuple(as_list(end if game.has_floors else end[:2], 2)) for end in ends), *rest


class MapPatch:
    def __init__(self, world: World, scenario: Scenario, grid: Grid) -> None:
        """`world` is used up: it lets go of what the new map lacks."""
        self._scenario = scenario
        self._old, self._new = drawn_map(world._game, world._drawn), DrawnMap(scenario.map, grid)
        self._before = world
        self.notes = _differences(self._old.spec, self._new.spec)

    def apply(self) -> World:
        old, new, game = self._old, self._new, self._before._game
        grid, kept, lost = keep_changes(old, present_grid(game), new)
        if grid.blocked(new.spec.legend) == len(grid.terrains):
            raise CommandError("map: would leave no ground to stand on", "refused")
        with self._before._entered():
            stopped = Release(game, self._scenario, new).run()
            run_deferred(game)
            game.events.gather()
        contents = snapshot.read(self._before.save())
        contents.state["cells"], contents.drawn = asdict(grid), pack_cells(new.grid)
        SavedState(contents.state, old, new).fit(self._scenario)
        after = World._open(contents, self._before._audit is not None, self._scenario, self._settle)
        with after._entered():
            self._put_obstacles(after._game)
            after._game.systems.build(Planning).stagger(stopped)
            announce_new_map(after._game)
        self.notes |= {"cells_kept": kept, "cells_lost": lost, "npcs_interrupted": stopped}
        if old.box != new.box:
            self.notes["size"] = [grid.width, grid.height]
        self.notes = {key: value for key, value in self.notes.items() if value}
        return after

    def _settle(self, game: Game) -> None:
        """Completes the map before any system hears of the restore."""
        pairs = list(zip(self._before._game.actors, game.actors, strict=True))
        restored = [actor.position[:2] for _, actor in pairs]
        for previous, actor in pairs:  # a restore puts each on the nearest surface, however high
            game.tables.z[actor.slot] = previous.game.tables.z[previous.slot]
        self._add_doors(game)
        self._fit_links(game)
        game.core.map.settle()
        moved = 0
        for (previous, actor), at in zip(pairs, restored, strict=True):
            moved += (has_moved := actor.position[:2] != previous.position[:2])
            # C has told of those that it moved, but not of those that were brought on to the map.
            if has_moved and actor.position[:2] == at:
                fields = {"to": as_list(actor.position, 3)}
                game.events.emit("pushed", actor.position, fields, actor.id)
        self.notes["actors_moved"] = moved

    def _add_doors(self, game: Game) -> None:
        """A door keeps its id, and its state if that is not the one that it started in."""
        tables = self._before._game.tables
        doors = self._old.spec.doors.items()
        known = {_door_key(name, door): (row, door) for row, (name, door) in enumerate(doors)}
        kept = 0
        for name, door in self._new.spec.doors.items():
            row, was = known.pop(_door_key(name, door), (0, None))
            state = DOOR_STATES[tables.door_state[row]]
            changed = was is not None and state != was.state
            index = add_door(game, name, door, state if changed else door.state)
            if was is not None:
                thing = tables.door_handle[row] >> SLOT_BITS
                game.tables.door_handle[index] = thing << SLOT_BITS | index
            kept += changed
        self.notes["door_states_kept"] = kept

    def _fit_links(self, game: Game) -> None:
        """A link that has not changed keeps its row, so that nobody falls off it."""
        rows, rules = self._map_links(self._before._game), game.archetypes.link_rules
        ways = [way for link in self._new.spec.links.values() for way in link_ways(game, link)]
        new = []
        for way in ways:
            ends = map(game.places.on_surface, (way.start, way.end))
            if alike := rows.get(_link_key(game, ends, way.kind, way.ticks, rules[way.rule])):
                alike.pop()
            else:
                new.append(way)
        for row in sorted(row for unmatched in rows.values() for row in unmatched):
            game.core.map.close_link(row)
        for way in new:
            add_link(game, way)

    @staticmethod
    def _map_links(game: Game) -> Mapping[tuple[object, ...], list[int]]:
        """The rows of the links that came from the map, and not from a siege."""
        tables, sites = game.tables, game.systems.build(SiegeWorks).sites.values()
        docked = {row for site in sites for dock in site.siege.docks for row in dock.links}
        ends = [
            (*tables.vectors(f"links.{end}"), tables.floats(f"links.{end}_z"))
            for end in ("entry", "exit")
        ]
        closed, kinds, ticks, rules = (
            tables.ints(f"links.{key}") for key in ("closed", "kind", "ticks", "rule")
        )
        rows: dict[tuple[object, ...], list[int]] = {}
        for row in range(tables.used("links")):
            if not closed[row] and row not in docked:
                points = (game.places.from_row(*columns, row) for columns in ends)
                rule = game.archetypes.link_rules[rules[row]]
                key = _link_key(game, points, kinds[row], ticks[row], rule)
                rows.setdefault(key, []).append(row)
        return rows

    def _put_obstacles(self, game: Game) -> None:
        """Adds the new ones and moves the edited ones. One that the game has removed stays away."""
        obstacles, old = game.systems.build(Obstacles), self._old.spec.obstacles
        edited = edited_names(old, self._new.spec.obstacles)
        for name, spec in self._new.spec.obstacles.items():
            if name not in old or (name in edited and name in obstacles.rows):
                try:
                    obstacles.put(name, spec.at, spec.size, spec.heading, spec.velocity)
                except CommandError as error:
                    raise CommandError(
                        f"map.obstacles.{name}: {error.message}", "refused"
                    ) from None
