"""Fits a snapshot's state to an edited map, so that it can be restored there."""

from array import array
from collections.abc import Collection
from typing import Any

from ....config import Scenario
from ....config.schema.map import WHOLE_MAP
from ....native import enumeration
from ....systems.core.archetypes import link_rules_of
from ..drawn import DrawnMap

State = dict[str, Any]
# Pairs of columns, named without their `x` and `y`, that are measured from the map's origin.
FROM_ORIGIN = (
    "attentions.", "attentions.stepped_", "fighters.sample_", "relevances.home_", "facts.",
)  # fmt: skip
# The columns of points where something is, or is going.
ON_THE_MAP = (
    "bodies.at", "orders.goal", "orders.next", "path_states.blocked_at", "waypoints.point",
    "drops.at", "spawners.at", "pieces.at", "groups.anchor", "groups.goal", "legs.point",
    "crumbs.point", "links.entry", "links.exit", "lights.at",
)  # fmt: skip
AT_ITS_PLACE = enumeration("WAY")["place"]


class SavedState:
    def __init__(self, state: State, old: DrawnMap, new: DrawnMap) -> None:
        self._state, self._old, self._new = state, old, new
        self._columns, self._rows = state["tables"]["columns"], state["tables"]["rows"]

    def fit(self, scenario: Scenario) -> None:
        old, new = self._old, self._new
        self._empty("doors")  # they are added again, in the new order
        self._renumber_link_rules()
        self._renumber_zones()
        self._fit_places()
        self._fit_oil()
        if (old.box, old.spec.cell, old.grid.layers) != (new.box, new.spec.cell, new.grid.layers):
            self._empty("scents")  # a mark's row follows from the map's size
            self._follow_origin()
            self._keep_on_the_map()
            self._fit_packs(scenario.dungeon.square)

    def _read(self, name: str) -> "array[Any]":
        column = self._columns[name]
        return array(column["format"].replace("V", "d"), column["values"])

    def _write(self, name: str, values: Any) -> None:
        column = self._columns[name]
        column["values"] = array(column["format"].replace("V", "d"), values).tobytes()

    def _of_table(self, table: str) -> list[str]:
        return [name for name in self._columns if name.startswith(f"{table}.")]

    def _empty(self, table: str) -> None:
        self._rows[table] = 0
        for name in self._of_table(table):
            del self._columns[name]

    def _values(self, component: str) -> dict[str, list[Any]]:
        values: dict[str, list[Any]] = (
            self._state["components"].get(component, {}).get("values", {})
        )
        return values

    def _renumber_link_rules(self) -> None:
        """A link whose rule has gone is no longer in the map, and is closed after the restore."""
        rules = link_rules_of(self._new.spec)
        bits = [rules.index(one) if one in rules else 0 for one in link_rules_of(self._old.spec)]
        rows = zip(self._read("links.rule"), self._read("links.closed"), strict=True)
        self._write("links.rule", [0 if closed else bits[rule] for rule, closed in rows])

    def _renumber_zones(self) -> None:
        """Each area has a row, and an actor refers to one by its number from 1."""
        before, after = ([WHOLE_MAP, *drawn.spec.areas] for drawn in (self._old, self._new))
        alarmed = {name for name, area in self._new.spec.areas.items() if area.alarm}
        for column in self._of_table("zones"):
            values = dict(zip(before, self._read(column), strict=True))
            self._write(column, [values.get(name, 0) if name in alarmed else 0 for name in after])
        self._rows["zones"] = len(after)
        numbers = {name: number for number, name in enumerate(after, 1)}
        for column, kept in (("minds.bounds", numbers), ("histories.alarm_zone", alarmed)):
            table = [0, *(numbers[name] if name in kept else 0 for name in before)]
            self._write(column, map(table.__getitem__, self._read(column)))

    def _fit_places(self) -> None:
        old, new = self._old.spec, self._new.spec
        self._keep_only("area", {WHOLE_MAP, *new.areas})
        self._keep_only("node", new.nodes)
        nodes = self._values("node")
        for row, name in enumerate(nodes.get("name", ())):
            if nodes["state"][row] == old.nodes[name].state:
                nodes["state"][row] = new.nodes[name].state

    def _keep_only(self, component: str, names: Collection[str]) -> None:
        """Deletes the entities that have this component with any other name."""
        values = self._values(component)
        numbers = self._state["components"][component]["entities"] if values else ()
        named = zip(numbers, values.get("name", ()), strict=True)
        if not (gone := {number for number, name in named if name not in names}):
            return
        slots = self._state["slots"]
        kept = [number for number in range(len(slots)) if number not in gone]
        renumbered = {number: place for place, number in enumerate(kept)}
        self._state["slots"] = [slots[number] for number in kept]
        parts = self._state["components"], self._state["plugin_components"]
        for saved in (saved for part in parts for saved in part.values()):
            rows = [row for row, number in enumerate(saved["entities"]) if number not in gone]
            saved["entities"] = [renumbered[saved["entities"][row]] for row in rows]
            own = saved["values"]
            for column in own.values() if isinstance(own, dict) else [own]:
                column[:] = [column[row] for row in rows]

    def _fit_oil(self) -> None:
        """Burning oil remembers the cells that it covers by column, row and terrain."""
        old, new = self._old, self._new
        glyphs, codes = list(old.spec.legend), {one: at for at, one in enumerate(new.spec.legend)}
        for burning in self._values("sim_event_run").get("burning", ()):
            centres = [(old.spec.centre_of(*cell), glyphs[code]) for *cell, code in burning]
            burning[:] = [
                [*new.spec.cell_of(at), codes.get(glyph, codes["."])]
                for at, glyph in centres
                if new.has(at)
            ]

    def _follow_origin(self) -> None:
        ways = self._read("group_members.way")
        techniques = self._read("fighters.technique")
        for axis, letter in enumerate("xy"):
            if not (shift := self._old.spec.origin[axis] - self._new.spec.origin[axis]):
                continue
            for name in (prefix + letter for prefix in FROM_ORIGIN):
                self._write(name, [value + shift for value in self._read(name)])
            # These hold a point at some times, and a direction or an offset at others.
            for name, is_point in (
                (f"group_members.way_{letter}", [way != AT_ITS_PLACE for way in ways]),
                (f"fighters.way_{letter}", [not technique for technique in techniques]),
            ):
                values = zip(self._read(name), is_point, strict=True)
                self._write(name, [value + shift * point for value, point in values])

    def _keep_on_the_map(self) -> None:
        new, (left, top, right, bottom) = self._new, self._old.box
        if (
            new.box[0] <= left
            and new.box[1] <= top
            and right <= new.box[2]
            and bottom <= new.box[3]
        ):
            return
        for name in ON_THE_MAP:
            values = self._read(name)
            for index in range(0, len(values), 2):
                if not new.has(at := (values[index], values[index + 1])):
                    values[index], values[index + 1] = new.nearest(at)
            self._write(name, values)

    def _fit_packs(self, square: float) -> None:
        """A pack's squares are counted from the map's origin."""
        old, new = self._old.spec, self._new.spec
        before, after = (max(round(square / one.cell), 1) * one.cell for one in (old, new))
        if (before, old.origin) == (after, new.origin):
            return

        def moved(place: list[int]) -> list[int]:
            centre = (old.origin[axis] + (place[axis] + 0.5) * before for axis in (0, 1))
            return [int((at - new.origin[axis]) // after) for axis, at in enumerate(centre)] + [
                *place[2:]
            ]

        packs = self._values("pack")
        for field in ("square", "leaving", "party") if packs else ():
            packs[field] = [place and moved(place) for place in packs[field]]
        for field in ("way", "fled") if packs else ():
            packs[field] = [list(map(moved, places)) for places in packs[field]]
