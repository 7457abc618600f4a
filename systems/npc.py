"""What a step can ask of its NPC, and tell it to do."""

from collections.abc import Sequence
from typing import Any

from ..components import Area, Node
from ..config.values import Gait
from ..native import Point, Wake, enumeration, heading_of, separation, unit_vector
from .planner import Wait
from .stage import Actor
from .terrain import free_nodes, inside, random_point

GAITS = {None if name == "auto" else name: gait for name, gait in enumeration("GAIT").items()}
AIMS = enumeration("AIM")
JOURNEY_ENDS = Wake.ARRIVED | Wake.STUCK
PLACE_TRIES = 12


def _checked(taken: bool, what: str) -> None:
    if not taken:
        raise ValueError(f"{what} needs finite numbers, and an actor that is still there")


class Npc(Actor):
    """Orders stand until the next one, or until the step ends. Those that end in a wake return
    the Wait for it, so a step can simply return them."""

    __slots__ = ()

    # What it knows

    @property
    def state(self) -> dict[str, Any]:
        """The running step's own. It is saved, so keep to numbers, text, lists and dicts."""
        return self.frame.state

    @property
    def now(self) -> float:
        """Seconds since the world began."""
        return self.stage.tick / self.stage.rate

    @property
    def heading(self) -> float:
        tables = self.stage.tables
        return heading_of(tables.heading_x[self.slot], tables.heading_y[self.slot])

    @property
    def under_way(self) -> bool:
        return bool(self.stage.tables.travelling[self.slot])

    @property
    def target_at(self) -> Point:
        """Where it believes its target to be. Only meaningful while it has one."""
        tables = self.stage.tables
        return tables.quarry_x[self.slot], tables.quarry_y[self.slot]

    @property
    def sees_target(self) -> bool:
        return bool(self.stage.tables.tracking[self.slot])

    def distance_to(self, point: Sequence[float]) -> float:
        return separation(self.position, point)

    def bearing_to(self, point: Sequence[float]) -> float:
        x, y = self.position
        return heading_of(point[0] - x, point[1] - y)

    def can_reach(self, point: Sequence[float]) -> bool:
        stage, radius = self.stage, self.breed.spec.body.radius
        links = stage.links_open_to(self)
        return stage.core.map.reaches(*self.position, point[0], point[1], radius, links)

    def is_vacant(self, point: Sequence[float]) -> bool:
        """Whether it would have room there, as far as other bodies go."""
        room = self.breed.spec.body.radius + self.stage.scenario.movement.personal_space / 2
        return self.stage.core.actors.is_vacant(point[0], point[1], room)

    def line_of_sight(self, start: Sequence[float], end: Sequence[float]) -> bool:
        """For eyes at the height of its own."""
        eye = self.breed.spec.body.eye
        return self.stage.core.map.sight_line(start[0], start[1], end[0], end[1], eye)

    def would_reach(self, heading: float, distance: float) -> Point:
        """Where a desire in that direction would take it, sliding along walls."""
        x, y = unit_vector(heading)
        return (
            self.stage.core.actors.probe(self.handle, x * distance, y * distance) or self.position
        )

    def attack_position(self, distance: float) -> Point | None:
        """A place that it can reach, so far from its target, with a clear line to it."""
        return self.stage.core.minds.attack_position(self.handle, distance)

    def clear_place(self) -> Point | None:
        """The nearest safe place with room to move."""
        return self.stage.core.actors.clear_place(self.handle)

    def area(self, name: str) -> Area:
        return self.stage.areas[name]

    # Chance, from its own stream

    def random(self, least: float = 0.0, most: float = 1.0) -> float:
        return least + (most - least) * self.stage.core.actors.random(self.handle)

    def place_in(self, area: Area) -> Point | None:
        """A random place that it can reach; None if a few tries find none."""
        for _ in range(PLACE_TRIES):
            point = random_point(area, self.random)
            if point and self.can_reach(point):
                return point
        return None

    # Nodes

    def take_node(self, tag: str, area: Area | None = None) -> Node | None:
        """Holds a random free node that it can reach, until the step ends or takes another."""
        self.leave_node()
        nodes = [
            node
            for node in free_nodes(self.stage, tag)
            if (area is None or inside(area, node.at)) and self.can_reach(node.at)
        ]
        if not nodes:
            return None
        node = nodes[int(self.random(0, len(nodes)))]
        node.holder, self.frame.node = self.handle, node.name
        return node

    def leave_node(self) -> None:
        if self.frame.node is not None:
            self.stage.nodes[self.frame.node].holder, self.frame.node = 0, None

    # Moving. With no gait it walks when calm, and otherwise runs.

    def stand(self) -> None:
        self.stage.core.orders.stand(self.handle)

    def go_to(
        self,
        point: Sequence[float],
        gait: Gait | None = None,
        within: float = 0.0,
        aimed: bool = False,
    ) -> Wait:
        go = self.stage.core.orders.go
        _checked(go(self.handle, point[0], point[1], within, GAITS[gait], aimed), "go_to")
        return Wait(JOURNEY_ENDS)

    def go_to_actor(
        self, handle: int, gait: Gait | None = None, gap: float = 0.0, aimed: bool = False
    ) -> Wait | None:
        """It is taken to have been told where the other is. None if the other has gone."""
        taken = self.stage.core.orders.approach(self.handle, handle, gap, GAITS[gait], aimed)
        return Wait(JOURNEY_ENDS) if taken else None

    def desire(
        self, heading: float, strength: float = 1.0, gait: Gait | None = None, aimed: bool = False
    ) -> None:
        """Adds to its desires; `stand` clears them. Strengths that add up to 1 are full speed."""
        x, y = unit_vector(heading)
        desire = self.stage.core.orders.desire
        _checked(desire(self.handle, x * strength, y * strength, GAITS[gait], aimed), "desire")

    def follow(self, leader: int, behind: float, right: float) -> bool:
        return self.stage.core.orders.follow(self.handle, leader, behind, right)

    # Looking. With no seconds it lasts until the next look, or the end of the step.

    def face(self, heading: float, seconds: float | None = None) -> None:
        self._aim("direction", unit_vector(heading), seconds, glance=False)

    def look_at(self, point: Sequence[float], seconds: float | None = None) -> None:
        self._aim("point", point, seconds, glance=False)

    def glance(self, heading: float, seconds: float | None = None) -> None:
        """Turns only the head."""
        self._aim("direction", unit_vector(heading), seconds, glance=True)

    def look_ahead(self) -> None:
        """Or at its target, if it has one."""
        self.stage.core.orders.aim(self.handle, AIMS["none"], 0, 0, 0, False)

    def _aim(self, kind: str, at: Sequence[float], seconds: float | None, glance: bool) -> None:
        ticks = 0 if seconds is None else self.stage.ticks(seconds)
        aim = self.stage.core.orders.aim
        _checked(aim(self.handle, AIMS[kind], at[0], at[1], ticks, glance), "a look")

    # Acting

    def act(self, action: str, seconds: float, hold: bool = True) -> Wait:
        """Plays an action. Unless `hold` is false, it keeps the body in place meanwhile."""
        stage = self.stage
        word = stage.words["action"].index(action)
        stage.core.actors.act(self.handle, word, stage.ticks(seconds), hold)
        return Wait(0, seconds)

    def keep_steady(self, seconds: float) -> None:
        """No other entry may take over for this long."""
        self.planner.steady_until = self.stage.tick + self.stage.ticks(seconds)

    def engage(self, gait: Gait | None = None) -> None:
        """Closes with its target, whoever that comes to be, and stays within weapon's reach."""
        self.stage.core.orders.engage(self.handle, GAITS[gait])

    def strike(self) -> bool:
        """Begins a blow or a shot at its target, if its weapon is ready."""
        stage = self.stage
        ticks = stage.core.minds.strike(self.handle)
        if ticks:
            self.planner.steady_until = stage.tick + ticks
        return ticks > 0
