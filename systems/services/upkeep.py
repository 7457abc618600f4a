"""Has guards notice a lamp that has been put out, or a door that should be shut."""

from collections.abc import Iterator
from typing import NamedTuple

from ...components.lights import Chore, UpkeepState
from ...components.perception import Disturbance
from ...native import Point, distance_between, enumeration, same_floor, xyz
from ..core import Actor, Game, Is, System, system
from ..map import set_door
from ..perception import Lights
from ..targeting import Targeting

CAUSE = "out_of_place"
OPEN = enumeration("DOOR")["open"]
# Seconds between two looks for someone to put one thing right.
LOOK_INTERVAL = 0.5
# Seconds before another NPC is asked, when the first has turned to something else or failed.
RETRY_SECONDS = 8.0
# Metres. A door is seen at this height, and is shut only when nobody is this near to it.
DOOR_HEIGHT, DOORWAY_MARGIN = 1.0, 0.1
# Metres from a door within which the NPC that opened it may still be coming through.
PASSING = 1.2
# The most onlookers that are asked whether they can get there.
MAX_ASKED = 8


class Fixture(NamedTuple):
    """A lamp or a door that is not as it should be."""

    kind: str
    name: str
    at: Point
    # Metres from its middle to its edge.
    extent: float = 0.0

    @property
    def key(self) -> str:
        return f"{self.kind} {self.name}"


@system("upkeep")
class Upkeep(System):
    """Sends the nearest free NPC that can see a dark lamp or an open door to put it right."""

    def __init__(self, game: Game, lights: Lights, targeting: Targeting) -> None:
        super().__init__(game)
        self._lights, self._targeting = lights, targeting
        self._state = game.singleton(UpkeepState)
        self._every = game.ticks(LOOK_INTERVAL)
        # The row of each door that is kept shut, by name.
        self._doors: dict[str, int] = {}
        self._widths, self._depths = game.tables.vectors("doors.size")

    def on_started(self) -> None:
        tables, specs = self.game.tables, self.game.scenario.map.doors
        if any(door.keep_shut for door in specs.values()):
            rows = {tables.text("doors.name", row): row for row in range(tables.used("doors"))}
            self._doors = {
                name: rows[name] for name, door in specs.items() if door.keep_shut and name in rows
            }

    def on_restored(self) -> None:
        self.on_started()

    def find(self, key: str) -> Fixture | None:
        """None if it is as it should be."""
        kind, _, name = key.partition(" ")
        if kind == "lamp":
            return (
                Fixture(kind, name, self._lights.shape_of(name)["at"])
                if name in self._lights.out
                else None
            )
        tables, row = self.game.tables, self._doors.get(name)
        if row is None or tables.door_state[row] != OPEN:
            return None
        at = self.game.places.from_row(tables.door_x, tables.door_y, tables.door_z, row)
        return Fixture(kind, name, at, max(self._widths[row], self._depths[row]) / 2)

    def put_right(self, fixture: Fixture, by: Actor) -> bool:
        """False if someone stands in the doorway."""
        if fixture.kind == "lamp":
            self._lights.switch(fixture.name, True, by)
        elif any(True for _ in self._in_doorway(fixture, DOORWAY_MARGIN)):
            return False
        else:
            locked = self.game.scenario.map.doors[fixture.name].state == "locked"
            set_door(self.game, self._doors[fixture.name], "locked" if locked else "closed", by)
        self._state.chores.pop(fixture.key, None)
        return True

    def _in_doorway(self, door: Fixture, margin: float) -> Iterator[Actor]:
        game, row = self.game, self._doors[door.name]
        halves = self._widths[row] / 2, self._depths[row] / 2
        for actor in map(
            game.actors.at, game.core.actors.near(*xyz(door.at), 2 * door.extent + margin + PASSING)
        ):
            at, room = actor.position, actor.type.body.radius + margin
            if same_floor(at, door.at) and all(
                abs(at[axis] - door.at[axis]) < halves[axis] + room for axis in (0, 1)
            ):
                yield actor

    def process(self) -> None:
        out, state = self._lights.out, self._state
        if not (out or self._doors or state.chores):
            return
        turn = self.game.tick % self._every
        keys = [f"lamp {name}" for name in out[turn :: self._every]]
        if turn == 0:
            states = self.game.tables.door_state
            keys += [f"door {name}" for name, row in self._doors.items() if states[row] == OPEN]
            state.chores = {key: chore for key, chore in state.chores.items() if self.find(key)}
        for fixture in filter(None, map(self.find, keys)):
            if not (
                fixture.kind == "door" and self._is_shut_behind(fixture)
            ) and not self._is_taken(fixture):
                self._find_someone(fixture)

    def _is_shut_behind(self, door: Fixture) -> bool:
        """Whether the NPC that opened the door sees to it. One in a hurry leaves it open."""
        opener = self.game.actors.get(self._state.opened_by.get(door.name, 0))
        if opener is None or not opener.alive or opener.has(Is.ROUSED | Is.AFRAID | Is.FLOORED):
            self._state.opened_by.pop(door.name, None)
            return False
        if not any(one.game.tables.travelling[one.slot] for one in self._in_doorway(door, PASSING)):
            self.put_right(door, opener)
        return True

    def _is_taken(self, fixture: Fixture) -> bool:
        game, chore = self.game, self._state.chores.get(fixture.key)
        if chore is None:
            return False
        npc = game.actors.get(chore.taken_by)
        if npc and (current := npc.alertness.disturbance) and current.fixture == fixture.key:
            chore.until = game.tick + game.ticks(RETRY_SECONDS)
        return game.tick < chore.until

    def _find_someone(self, fixture: Fixture) -> None:
        game, at = self.game, fixture.at
        if fixture.kind == "lamp":
            # Darkness does not hide that a lamp is out, and whoever stood in its light knows.
            shape = self._lights.shape_of(fixture.name)
            height, shade, all_round = shape["height"], 0.0, shape["radius"] / 2
        else:
            height, shade, all_round = DOOR_HEIGHT, 1 - self._lights.level_at(at), 0.0
        reach = game.scenario.senses.upkeep_range
        onlookers = map(
            game.actors.at, game.core.lights.onlookers(*xyz(at), height, reach, shade, all_round)
        )
        noticed = Disturbance(CAUSE, at, origin=game.tick, fixture=fixture.key)
        for npc in sorted(onlookers, key=lambda one: distance_between(one.position, at))[
            :MAX_ASKED
        ]:
            if (
                self._targeting.disturbances.would_take(npc, noticed)
                and npc.can_reach(at)
                and not npc.tracker.pending
            ):
                self._state.chores[fixture.key] = Chore(
                    npc.handle, game.tick + game.ticks(RETRY_SECONDS)
                )
                self._targeting.offer(npc, noticed)
                return
