"""The ambient light, the lamps, and how much light falls on each actor."""

from collections.abc import Iterator
from typing import Any

from ...components.lights import Lamp, Lamps
from ...config.schema.light import Light, ambient_at
from ...native import SLOT_BITS, Point, xyz
from ..core import Actor, Game, System, event, system

LIGHT = event(
    "light",
    "A lamp has been lit or has gone out; `actor` is the actor that did it, or nil.",
    light=(str, "The name of the lamp."),
    thing=(int, "The lamp's `id` among the streamed things."),
    on=(bool, "Whether the lamp is lit now."),
)
# Seconds between two looks at the lamps that have `hours`.
HOURS_INTERVAL = 0.25
SHAPE = ("at", "height", "radius", "brightness")


def _keys(spec: Light) -> dict[str, Any]:
    return spec.model_dump(mode="json")


@system("light")
class Lights(System):
    """Lights and puts out the lamps that keep hours, and works out each actor's `exposure`."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._specs, self._ambient = game.scenario.map.lights, game.scenario.map.light
        self._lamps = game.singleton(Lamps)
        self.rows: dict[str, int] = {}
        self._by_hours: dict[tuple[float, float], list[str]] = {}
        for name, spec in self._specs.items():
            if spec.hours:
                self._by_hours.setdefault(spec.hours, []).append(name)
        tables = game.tables
        self._x, self._y = tables.vectors("lights.at")
        self._z, self._on = tables.floats("lights.z"), tables.ints("lights.on")
        self._shape = {name: tables.floats(f"lights.{name}") for name in SHAPE[1:]}
        self._handles, self._lit = tables.ints("lights.handle"), tables.ints("clock.lit")

    @property
    def ambient(self) -> float:
        return ambient_at(self._ambient, self.game.hour)

    @property
    def out(self) -> list[str]:
        """The lamps that have been put out, and that guards would light again."""
        return self._lamps.out

    def level_at(self, point: Point) -> float:
        return self.game.core.lights.at(*xyz(point), self.ambient)

    def is_on(self, name: str) -> bool:
        return bool(self._on[self.rows[name]])

    def shape_of(self, name: str) -> dict[str, Any]:
        """The lamp's `at`, `height`, `radius` and `brightness`."""
        row = self.rows[name]
        at = self.game.places.from_row(self._x, self._y, self._z, row)
        return {"at": at} | {key: column[row] for key, column in self._shape.items()}

    def _write(
        self, name: str, on: bool, at: Point, height: float, radius: float, brightness: float
    ) -> None:
        self.rows[name] = self.game.core.lights.set(
            self.rows.get(name, -1), name.encode(), *xyz(at), height, radius, brightness, on
        )

    def add(self, name: str, spec: Light, from_scenario: bool) -> None:
        """The caller has checked that there is room."""
        in_hours = self.game.is_within_hours(spec.hours)
        lamp = Lamp(spec.on and in_hours, _keys(spec) if from_scenario else None, in_hours)
        if removed := self._lamps.by_name.get(name):
            # A command makes a lamp of the scenario again: see `remove`.
            lamp.keys, lamp.in_hours = removed.keys, removed.in_hours
        self._lamps.by_name[name] = lamp
        self._write(name, lamp.meant_on, **{key: getattr(spec, key) for key in SHAPE})

    def reshape(self, name: str, changes: dict[str, Any]) -> None:
        self._write(name, self.is_on(name), **self.shape_of(name) | changes)

    def remove(self, name: str) -> None:
        self._note_out(name, False)
        self.game.core.lights.remove(self.rows.pop(name))
        # A lamp of the scenario keeps its record, or a restore would take it for a new one.
        if self._lamps.by_name[name].keys is None:
            del self._lamps.by_name[name]

    def switch(self, name: str, on: bool, by: Actor | None = None, lasting: bool = False) -> None:
        """Unless the change is `lasting`, guards will light a lamp of the scenario that is put
        out."""
        lamp, spec = self._lamps.by_name[name], self._specs.get(name)
        if lasting:
            lamp.meant_on = on
        self._note_out(name, lamp.meant_on and not on and spec is not None and spec.tended)
        if on == self.is_on(name):
            return
        shape = self.shape_of(name)
        self._write(name, on, **shape)
        fields = {"light": name, "thing": self._handles[self.rows[name]] >> SLOT_BITS, "on": on}
        self.game.events.emit(LIGHT, shape["at"], fields, by.id if by else None)

    def _note_out(self, name: str, out: bool) -> None:
        listed = self._lamps.out
        if out and name not in listed:
            listed.append(name)
        elif not out and name in listed:
            listed.remove(name)

    def faults(self) -> Iterator[str]:
        used = self._handles[: self.game.tables.used("lights")]
        if sorted(self.rows.values()) != [row for row, handle in enumerate(used) if handle]:
            yield "the lamps in C are not those in Python"
        for name in self.out:
            if name not in self.rows or self.is_on(name):
                yield f"guards would light the lamp {name}, which is lit or has gone"

    def on_started(self) -> None:
        for name, spec in self._specs.items():
            self.add(name, spec, from_scenario=True)
        self.game.core.lights.update_exposure(self.ambient)

    def on_restored(self) -> None:
        """The scenario may have gained, lost or changed lamps. The others stay as they were."""
        tables, lamps = self.game.tables, self._lamps.by_name
        rows = (row for row in range(tables.used("lights")) if self._handles[row])
        # In the order that they were made, which an error's list of known names shows.
        made = sorted(rows, key=self._handles.__getitem__)
        self.rows = {tables.text("lights.name", row): row for row in made}
        for name in [name for name, lamp in lamps.items() if lamp.keys and name not in self._specs]:
            lamps[name].keys = None
            if name in self.rows:
                self.remove(name)
            lamps.pop(name, None)
        for name, spec in self._specs.items():
            if name not in lamps:
                self.add(name, spec, from_scenario=True)
            elif (old := lamps[name].keys) != (keys := _keys(spec)):
                lamps[name].keys = keys
                if name in self.rows:
                    self.reshape(name, {key: getattr(spec, key) for key in SHAPE})
                    if not old or any(old.get(key) != keys[key] for key in ("on", "hours")):
                        self._keep_hours(name)
                    self.switch(name, self.is_on(name))

    def _keep_hours(self, name: str) -> None:
        spec, lamp = self._specs[name], self._lamps.by_name[name]
        lamp.in_hours = self.game.is_within_hours(spec.hours)
        if name in self.rows:
            self.switch(name, spec.on and lamp.in_hours, lasting=True)

    def process(self) -> None:
        game = self.game
        if self._by_hours and game.tick % game.ticks(HOURS_INTERVAL) == 0:
            for hours, names in self._by_hours.items():
                if game.is_within_hours(hours) != self._lamps.by_name[names[0]].in_hours:
                    for name in names:
                        self._keep_hours(name)
        if self._ambient != 1 or self._lit[0]:
            game.core.lights.update_exposure(self.ambient)
