"""Walled cities as a designer writes them, and the settings of sieges."""

from typing import Annotated, Literal

from pydantic import Field

from .perception import Factor
from .values import Amount, Box, Heading, Integer, Metres, Name, Pair, Record, Seconds, Share

Line = Annotated[list[Pair], Field(min_length=2, max_length=1000)]
Health = Annotated[float, Field(gt=0, le=1e9)]


class Gate(Record):
    """A gate in a city's wall."""

    at: Pair = Field(
        description="A point near the wall. The gate is cut through the wall at the nearest place."
    )
    name: Name | None = Field(
        None, description="The name of the gate's door; by default, `CITY_gate_1` and so on."
    )
    width: float = Field(6.0, ge=1, le=100, description="The width of the gateway, in metres.")
    health: Health = Field(3000.0, description="The gate's health at the start.")


class Stretch(Record):
    """Wall pieces that differ from the rest of a city's walls."""

    rect: Box = Field(
        description="A rectangle, in metres. The stretch is the wall pieces whose centres lie in"
        " it."
    )
    dockable: bool = Field(
        True, description="Whether siege towers and ladders can dock at these pieces."
    )
    destroyable: bool = Field(True, description="Whether artillery can destroy these pieces.")
    health: Health | None = Field(
        None, description="The health of each of these pieces; by default, the city's `health`."
    )


class DeploymentLine(Record):
    """A place where the attacker of a city deploys."""

    at: Pair = Field(description="The middle of the line, outside the city.")
    heading: Heading | None = Field(
        None,
        description="The direction that the line faces, in degrees; by default, toward the nearest"
        " wall.",
    )


class City(Record):
    """A walled city."""

    prefab: Name | None = Field(
        None, description="The entry of `[prefabs]` to start from. The other keys change it."
    )
    at: Pair = Field(
        (0.0, 0.0), description="An offset that is added to all the city's points, in metres."
    )
    turn: Literal[0, 90, 180, 270] = Field(
        0, description="Degrees by which the city's points are rotated, before `at` is added."
    )
    walls: list[Line] = Field(
        [],
        max_length=100,
        description="The centre line of each wall, in order around the city. A closed ring ends at"
        " its first point.",
    )
    height: float = Field(
        5.0, ge=2, le=30, description="The height of the top of the walls, in metres."
    )
    thickness: float = Field(4.0, ge=1, le=30, description="The thickness of the walls, in metres.")
    piece: float = Field(
        9.0, ge=3, le=100, description="The approximate length of each wall piece, in metres."
    )
    health: Health = Field(4000.0, description="The health of each wall piece.")
    oil: Integer = Field(
        3,
        ge=0,
        le=255,
        description="How many pots of oil there are on each wall piece, and over each gate.",
    )
    gates: list[Gate] = Field([], max_length=100, description="The gates in the city's walls.")
    stretches: list[Stretch] = Field([], description="Wall pieces that differ from the rest.")
    buildings: list[Box] = Field([], description="Solid rectangles inside the city, in metres.")
    perimeter: Annotated[list[Pair], Field(min_length=3)] | None = Field(
        None,
        description="A hint for the AI: the corners of the whole city. By default, just outside"
        " the walls.",
    )
    lines: list[DeploymentLine] = Field(
        [],
        max_length=32,
        description="A hint for the AI: where the attacker deploys. By default, a row of lines"
        " that face the side with the first gate.",
    )
    victory: Pair | None = Field(
        None,
        description="A hint for the AI: the point that the attacker must hold. By default, the"
        " open ground nearest the city's middle.",
    )
    streets: list[Line] = Field(
        [],
        max_length=500,
        description="A hint for the AI: the city's streets, as lines that join where they share a"
        " point. By default, a lattice over the open ground.",
    )


class Engine(Record):
    """A ram or a siege tower."""

    health: Health = Field(1500.0, description="The engine's health. Artillery and oil damage it.")
    speed: float = Field(
        1.2,
        gt=0,
        le=100,
        description="The speed at which the crew pushes the engine, in metres a second.",
    )
    cover: Share = Field(
        0.4, description="The share of a shot's damage that the engine keeps off its crew."
    )
    crew: Integer = Field(
        4,
        ge=1,
        le=10_000,
        description="The fewest figures that can push the engine. A smaller group leaves it.",
    )


class Oil(Record):
    """The oil that defenders pour from a wall."""

    least: Integer = Field(
        3,
        ge=1,
        le=1000,
        description="The fewest enemies at the foot of the wall for oil to be poured.",
    )
    radius: Metres = Field(3.0, description="The radius of the splash, in metres.")
    damage: Amount = Field(
        45.0, description="Damage to each enemy in the splash. An engine takes ten times as much."
    )
    cooldown: Seconds = Field(15.0, description="Seconds before the same group can pour again.")


class SiegeSettings(Record):
    """The engines, oil and time limits of all sieges."""

    time_limit: Seconds = Field(900.0, gt=0, description="Seconds after which the defender wins.")
    hold: Seconds = Field(
        30.0, gt=0, description="Seconds that the attacker must hold the victory point to win."
    )
    hold_radius: Metres = Field(
        10.0,
        description="Metres around the victory point within which the attacker needs three to one"
        " to hold it.",
    )
    capture: Seconds = Field(
        6.0, description="Seconds that attackers take to capture a gate from inside."
    )
    dock: Seconds = Field(
        4.0, description="Seconds that attackers take to dock a tower or to raise ladders."
    )
    throw_down: Seconds = Field(
        8.0,
        description="Seconds that defenders take to throw ladders down, while they hold the top.",
    )
    ram: Engine = Field(Engine(), description="The settings of every ram.")
    ram_damage: Amount = Field(70.0, description="Damage that a ram deals to a gate each second.")
    ram_reach: Metres = Field(
        3.0, description="Metres beyond its head within which a ram can strike a gate."
    )
    gate_reach: Metres = Field(
        0.8, description="Metres added to a figure's melee reach when it strikes a gate."
    )
    tower: Engine = Field(
        Engine(health=2500.0, cover=0.7), description="The settings of every siege tower."
    )
    oil: Oil = Field(Oil(), description="The oil that defenders pour from a wall.")
    parapet: Share = Field(
        0.5,
        description="The share of a shot's damage that the parapet keeps off a group that holds a"
        " wall.",
    )
    exposed: Factor = Field(
        1.5, description="Multiplies the damage that shots deal to a figure on a ladder."
    )
    tired: Share = Field(
        0.6, description="Multiplies the damage of a figure's blows after it has climbed a ladder."
    )
    tired_seconds: Seconds = Field(
        20.0, description="Seconds that a figure stays `tired` after it has climbed a ladder."
    )
    wall_decision_ticks: Integer = Field(
        100,
        ge=1,
        le=100_000,
        description="Ticks between two decisions of a group that defends a wall.",
    )
    ready_early: Seconds = Field(
        4.0,
        description="Seconds before a wall is due to fall at which the groups that will storm it"
        " aim to be beside it.",
    )
    flyers_wait: Seconds = Field(
        60.0,
        description="The most seconds after the first way in is due that flyers wait for ladders"
        " or a tower, so as to strike as its climbers reach the top.",
    )
    sally: Factor = Field(
        2.5,
        description="The defender comes out to attack when its strength is more than this many"
        " times the attacker's.",
    )

    def engine(self, kind: str) -> Engine:
        return self.tower if kind == "tower" else self.ram
