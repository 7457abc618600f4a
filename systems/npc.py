"""What a step can ask of its NPC, and tell it to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..components.map import Area, Node
from ..components.perception import Disturbance
from ..config.schema.alertness import ALERTS, LEVELS
from ..config.schema.combat import CASES
from ..config.schema.values import Gait
from ..native import Cell, Point, Wake, enumeration, heading_of, separation, unit_vector
from ..native.perception import Fact
from .alarms import Alarms
from .armies import BattleNodes
from .bands import Bands
from .core import Actor, Game
from .dungeon import Packs
from .inventory import Inventories
from .map import free_nodes, inside, is_free, random_point
from .movement import Mounts
from .perception import Alerting, say
from .planner import Wait
from .population import SpawnManager
from .targeting import Lures, Targeting

GAITS = {None if name == "auto" else name: gait for name, gait in enumeration("GAIT").items()}
AIMS, STYLES = enumeration("AIM"), enumeration("STYLE")
JOURNEY_ENDS = Wake.ARRIVED | Wake.STUCK
PLACE_TRIES = 12


def _checked(taken: bool, what: str) -> None:
    if not taken:
        raise ValueError(f"{what} needs finite numbers, and an actor that is still there")


@dataclass(slots=True, frozen=True)
class NpcSystems:
    """The systems that an Npc's methods call. All the actors of a world share one."""

    game: Game
    alarms: Alarms
    alerting: Alerting
    bands: Bands
    battle_nodes: BattleNodes
    inventories: Inventories
    lures: Lures
    mounts: Mounts
    packs: Packs
    spawn_manager: SpawnManager
    targeting: Targeting


class Npc(Actor):
    """Orders stand until the next one, or until the step ends. Those that end in a wake return
    the Wait for it, so a step can simply return them."""

    __slots__ = ("_systems",)

    def __init__(self, systems: NpcSystems, *identity: Any) -> None:
        super().__init__(*identity)
        self._systems = systems

    # What it knows

    @property
    def state(self) -> dict[str, Any]:
        """The running step's own. It is saved, so keep to numbers, text and containers of them."""
        state: dict[str, Any] = self.frame.state
        return state

    @property
    def now(self) -> float:
        """Seconds since the world began."""
        return self.game.tick / self.game.rate

    @property
    def heading(self) -> float:
        """Of its body, in degrees from +x toward +y."""
        tables = self.game.tables
        return heading_of(tables.heading_x[self.slot], tables.heading_y[self.slot])

    @property
    def under_way(self) -> bool:
        """Whether its order is moving it now."""
        return bool(self.game.tables.travelling[self.slot])

    @property
    def target_at(self) -> Point:
        """Where it believes its target to be. Only meaningful while it has one."""
        tables = self.game.tables
        return tables.last_known_x[self.slot], tables.last_known_y[self.slot]

    @property
    def target(self) -> Actor | None:
        """Look at it only while `sees_target`, or the NPC acts on what it has not sensed."""
        return self.game.actors.get(self.game.tables.target[self.slot])

    @property
    def target_is_hiding(self) -> bool:
        return bool(self.game.core.map.flags(*self.target_at) & Cell.HIDING)

    @property
    def range_case(self) -> str:
        return CASES[self.game.tables.range[self.slot]]

    @property
    def sees_target(self) -> bool:
        """Also true while an order to attack keeps it told where its target is."""
        return bool(self.game.tables.tracking[self.slot])

    @property
    def alert(self) -> str:
        """From `lull` through `low`, `medium` and `high` to `combat`."""
        return ALERTS[self.game.tables.alert[self.slot]]

    @property
    def level(self) -> str:
        """Of alertness."""
        return LEVELS[self.game.tables.alertness[self.slot]]

    @property
    def disturbance(self) -> Disturbance:
        """What it is following up. Only for a step that needs a condition which says that it is."""
        lead = self.alertness.disturbance
        assert lead is not None
        return lead

    def enemies(self) -> list["Npc"]:
        """The living enemies that it knows of, however vaguely, by id."""
        facts = self.game.core.perception.enemies(self.slot)
        known = map(self.game.actors.get, sorted(fact.who for fact in facts))
        return [enemy for enemy in known if isinstance(enemy, Npc) and enemy.alive]

    def fact(self, about: int) -> Fact | None:
        return self.game.core.perception.fact(self.handle, about)

    def latest_enemy(self) -> Fact | None:
        """Of the living one that it sensed last, and has not given up on."""
        return self.game.core.perception.latest_enemy(self.handle)

    def distance_to(self, point: Sequence[float]) -> float:
        """In a straight line, in metres."""
        return separation(self.position, point)

    def bearing_to(self, point: Sequence[float]) -> float:
        """The heading from it to there."""
        x, y = self.position
        return heading_of(point[0] - x, point[1] - y)

    def is_vacant(self, point: Sequence[float]) -> bool:
        """Whether it would have room there, as far as other bodies go."""
        room = self.archetype.spec.body.radius + self.game.scenario.movement.personal_space / 2
        return self.game.core.actors.is_vacant(point[0], point[1], room)

    def line_of_sight(self, start: Sequence[float], end: Sequence[float]) -> bool:
        """For eyes at the height of its own."""
        eye = self.archetype.spec.body.eye
        return self.game.core.map.sight_line(start[0], start[1], end[0], end[1], eye)

    def would_reach(self, heading: float, distance: float) -> Point:
        """Where a desire in that direction would take it, sliding along walls."""
        x, y = unit_vector(heading)
        return (
            self.game.core.movement.probe(self.handle, x * distance, y * distance) or self.position
        )

    def attack_position(self, distance: float) -> Point | None:
        """A place that it can reach, so far from its target, with a clear line to it."""
        return self.game.core.combat.attack_position(self.handle, distance)

    def sees_target_from(self, place: Sequence[float]) -> bool:
        """As far as walls and heights go."""
        return self.game.core.combat.sees_target_from(self.handle, place[0], place[1])

    def clear_place(self) -> Point | None:
        """The nearest safe place with room to move."""
        return self.game.core.movement.clear_place(self.handle)

    def area(self, name: str) -> Area:
        return self.game.places.areas[name]

    # Following things up

    def pursues(self) -> bool:
        """Whether its disturbance is near enough, and its alert high enough, to go there."""
        return self._systems.targeting.disturbances.pursues(self)

    def keep_at_it(self, seconds: float) -> None:
        """Keeps its disturbance from going stale for so long."""
        self.disturbance.expires = self.game.tick + self.game.ticks(seconds + 1)

    def dismiss(self, calm: bool = False) -> None:
        """It has done with its disturbance. With `calm` it stands down, as after a search."""
        self._systems.targeting.dismiss(self, calm)

    def lose_target(self) -> None:
        """Its target is not where it was, however lately it was sensed."""
        self._systems.targeting.restand(self, "lost")

    def give_up(self, seconds: float) -> None:
        """Shuns its target for so long, unless that one strikes it or comes within reach."""
        self._systems.targeting.restand(self, "shunned", seconds)

    def run_for_alarm(self, enemy: int, at: Sequence[float]) -> bool:
        return self._systems.targeting.report(self, Disturbance("told", at, enemy, self.game.tick))

    def nearest_way(self, place: Sequence[float]) -> Point:
        """The place itself, or as near to it as it can walk."""
        return (
            self.game.core.navigation.nearest_reachable(self.handle, place[0], place[1])
            or self.position
        )

    def spot_near(self, place: Sequence[float], radius: float) -> Point | None:
        """The nearest place that it can reach and that no other searcher is bound for."""
        return self.game.core.navigation.search_spot(self.handle, place, radius, False, (0, 0), ())

    def hiding_spot(
        self,
        centre: Sequence[float],
        radius: float,
        ahead: Sequence[float],
        seen: Sequence[Sequence[float]],
    ) -> Point | None:
        """Where someone is likeliest to be who went `ahead` from the centre."""
        return self.game.core.navigation.search_spot(self.handle, centre, radius, True, ahead, seen)

    # Chance, from its own stream

    def random(self, least: float = 0.0, most: float = 1.0) -> float:
        """From its own stream, which is saved."""
        return least + (most - least) * self.game.core.actors.random(self.handle)

    def place_in(self, area: Area) -> Point | None:
        """A random place that it can reach; None if a few tries find none."""
        for _ in range(PLACE_TRIES):
            point = random_point(area, self.random)
            if point and self.can_reach(point):
                return point
        return None

    # Nodes

    def free_nodes(self, tag: str, area: Area | None = None) -> list[Node]:
        """Those that it can reach, and that its level of alertness allows."""
        unrestricted = self._systems.alerting.level_of(self).restricted_nodes
        return [
            node
            for node in free_nodes(self.game, tag)
            if (unrestricted or not node.spec.restricted)
            and (area is None or inside(area, node.at))
            and self.can_reach(node.at)
        ]

    def take_node(self, tag: str, area: Area | None = None) -> Node | None:
        """Holds a random one of those."""
        self.leave_node()
        nodes = self.free_nodes(tag, area)
        node = nodes[int(self.random(0, len(nodes)))] if nodes else None
        return node if node and self.hold_node(node) else None

    def hold_node(self, node: Node) -> bool:
        """Until the step ends or takes another. False if it is not free."""
        self.leave_node()
        if not is_free(self.game, node):
            return False
        node.holder, self.frame.node = self.handle, node.name
        return True

    def leave_node(self) -> None:
        if self.frame.node is not None:
            self.game.places.nodes[self.frame.node].holder, self.frame.node = 0, None

    # Moving. With no gait it walks when calm, and otherwise runs.

    def stand(self) -> None:
        """Ends its order to move."""
        self.game.core.movement.stand(self.handle)

    def go_to(
        self,
        point: Sequence[float],
        gait: Gait | None = None,
        within: float = 0.0,
        aimed: bool = False,
    ) -> Wait:
        """Walks by a path. Ends in `Wake.ARRIVED` or `Wake.STUCK`."""
        go = self.game.core.movement.go
        _checked(go(self.handle, point[0], point[1], within, GAITS[gait], aimed), "go_to")
        return Wait(JOURNEY_ENDS)

    def go_to_actor(
        self, handle: int, gait: Gait | None = None, gap: float = 0.0, aimed: bool = False
    ) -> Wait | None:
        """It is taken to have been told where the other is. None if the other has gone."""
        taken = self.game.core.movement.approach(self.handle, handle, gap, GAITS[gait], aimed)
        return Wait(JOURNEY_ENDS) if taken else None

    def desire(
        self, heading: float, strength: float = 1.0, gait: Gait | None = None, aimed: bool = False
    ) -> None:
        """Adds to its desires; `stand` clears them. Strengths that add up to 1 are full speed."""
        x, y = unit_vector(heading)
        desire = self.game.core.movement.desire
        _checked(desire(self.handle, x * strength, y * strength, GAITS[gait], aimed), "desire")

    def follow(
        self, leader: int, behind: float, right: float, delay: float = 0.0, slack: float = 6.0
    ) -> bool:
        return self.game.core.movement.follow(self.handle, leader, behind, right, delay, slack)

    # Looking. With no seconds it lasts until the next look, or the end of the step.

    def face(self, heading: float, seconds: float | None = None) -> None:
        """Turns to a heading, for so long or else until the next look or the step's end."""
        self._aim("direction", unit_vector(heading), seconds, glance=False)

    def look_at(self, point: Sequence[float], seconds: float | None = None) -> None:
        """The same for a point."""
        self._aim("point", point, seconds, glance=False)

    def glance(self, heading: float, seconds: float | None = None) -> None:
        """Turns only the head."""
        self._aim("direction", unit_vector(heading), seconds, glance=True)

    def peer_at(self, point: Sequence[float]) -> None:
        """Turns only the head if that will do, and otherwise the body."""
        off = abs((self.bearing_to(point) - self.heading + 180) % 360 - 180)
        self._aim(
            "point",
            point,
            None,
            glance=off <= self.type.body.look_limit + self.type.sight.angle / 4,
        )

    def look_ahead(self) -> None:
        """Or at its target, if it has one."""
        self.game.core.movement.aim(self.handle, AIMS["none"], 0, 0, 0, False)

    def _aim(self, kind: str, at: Sequence[float], seconds: float | None, glance: bool) -> None:
        ticks = 0 if seconds is None else self.game.ticks(seconds)
        aim = self.game.core.movement.aim
        _checked(aim(self.handle, AIMS[kind], at[0], at[1], ticks, glance), "a look")

    # Acting

    def act(self, action: str, seconds: float, hold: bool = True) -> Wait:
        """Plays an action. Unless `hold` is false, it keeps the body in place meanwhile."""
        game = self.game
        word = game.words["action"].index(action)
        game.core.actors.act(self.handle, word, game.ticks(seconds), hold)
        return Wait(0, seconds)

    def say(self, line: str) -> bool:
        """Unless it, or an ally near by, has spoken too lately."""
        return say(self, line)

    def keep_steady(self, seconds: float) -> None:
        """No other entry may take over for this long."""
        steady_until = self.game.tables.steady_until
        until = self.game.tick + self.game.ticks(seconds)
        if until < steady_until[self.slot]:
            self.signal(Wake.ORDERS)  # the planner may be waiting for the later time
        steady_until[self.slot] = until

    # Fighting

    def engage(self, gait: Gait | None = None, style: str = "hold") -> None:
        """Closes with its target, whoever that comes to be, and stays within weapon's reach.

        The other styles are `charge`, `close`, `run_down` and `stay`: see core/enums.h.
        """
        self.game.core.movement.engage(self.handle, GAITS[gait], STYLES[style])

    def circle(self, orbit: bool = False) -> None:
        """Keeps its place on the ring round its target, or goes round and round."""
        self.game.core.movement.circle(self.handle, orbit)

    def strike(self, second: bool = False) -> bool:
        """Begins a shot at its target, or a technique drawn by weight, if it is ready."""
        return self.game.core.combat.strike(self.handle, second)

    def perform(self, branch: str) -> bool:
        """Begins a technique of another branch, if one is offered."""
        combat, target = self.game.core.combat, self.game.tables.target[self.slot]
        index = combat.pick_technique(self.handle, target, enumeration("BRANCH")[branch])
        return index >= 0 and combat.perform_technique(self.handle, target, index)

    def back_toward(self, heading: float, distance: float) -> Point | None:
        """The place about so far off that takes it farthest that way, if any takes it far
        enough."""
        (x, y), (way_x, way_y) = self.position, unit_vector(heading)
        best, most = None, distance / 4
        for turn in (0, 35, -35, 70, -70):
            place = self.would_reach(heading + turn, distance)
            gain = (place[0] - x) * way_x + (place[1] - y) * way_y
            if gain > most:
                best, most = place, gain
            if most > distance * 0.8:
                break
        return best
