"""Walled cities as a designer writes them, and the settings of sieges."""

from typing import Annotated, Literal

from pydantic import Field

from .perception import Factor
from .values import Amount, Box, Heading, Metres, Name, Point, Record, Seconds, Share, Whole

Line = Annotated[list[Point], Field(min_length=2, max_length=1000)]
Health = Annotated[float, Field(gt=0, le=1e9)]


class Gate(Record):
    at: Point = Field(description="It is cut through the wall nearest to this.")
    name: Name | None = Field(None, description="Of its door. By default CITY_gate_1 and so on.")
    width: float = Field(6.0, ge=1, le=100, description="Of the way through.")
    health: Health = Field(3000.0, description="At the start.")


class Stretch(Record):
    rect: Box = Field(description="The wall pieces whose middles lie in this, as x0, y0, x1, y1.")
    dockable: bool = Field(True, description="Whether towers and ladders can be put to them.")
    destroyable: bool = Field(True, description="Whether artillery can bring them down.")
    health: Health | None = Field(None, description="By default, the city's.")


class DeploymentLine(Record):
    at: Point = Field(description="Its middle, outside the city.")
    heading: Heading | None = Field(None, description="By default, toward the nearest wall.")


class City(Record):
    prefab: Name | None = Field(
        None, description="One of `[prefabs]`, which the other keys change."
    )
    at: Point = Field((0.0, 0.0), description="Added to all its points.")
    turn: Literal[0, 90, 180, 270] = Field(0, description="They are first turned by this.")
    walls: list[Line] = Field(
        [],
        max_length=100,
        description="The middle line of each, in order round the city. A ring ends where it began.",
    )
    height: float = Field(5.0, ge=2, le=30, description="Of the wall top.")
    thickness: float = Field(4.0, ge=1, le=30, description="Of the wall.")
    piece: float = Field(9.0, ge=3, le=100, description="About how long each wall piece is.")
    health: Health = Field(4000.0, description="Of each.")
    oil: Whole = Field(3, ge=0, le=255, description="Pots on each, and over each gate.")
    gates: list[Gate] = Field([], max_length=100, description="Its gates.")
    stretches: list[Stretch] = Field([], description="Wall pieces that differ from the rest.")
    buildings: list[Box] = Field([], description="Solid blocks, each as x0, y0, x1, y1.")
    perimeter: Annotated[list[Point], Field(min_length=3)] | None = Field(
        None,
        description="A hint: the corners of all that is city. By default, just outside the walls.",
    )
    lines: list[DeploymentLine] = Field(
        [],
        max_length=32,
        description="A hint. By default, a row of them facing the first gate's side.",
    )
    victory: Point | None = Field(
        None,
        description="A hint: the point to hold. By default, the open ground nearest its middle.",
    )
    streets: list[Line] = Field(
        [],
        max_length=500,
        description="A hint: the settlement graph, as lines that join where they share a point. By"
        " default, a lattice over its open ground.",
    )


class Engine(Record):
    health: Health = Field(1500.0, description="Against artillery and oil.")
    speed: float = Field(1.2, gt=0, le=100, description="At which it is pushed.")
    cover: Share = Field(
        0.4, description="The share of a shot's damage that it keeps off its crew."
    )
    crew: Whole = Field(4, ge=1, le=10_000, description="Any fewer leave it.")


class Oil(Record):
    least: Whole = Field(3, ge=1, le=1000, description="Enemies at the foot, for it to be poured.")
    radius: Metres = Field(3.0, description="Of the splash.")
    damage: Amount = Field(45.0, description="To each, and ten times that to an engine.")
    cooldown: Seconds = Field(15.0, description="Between two pourings of one group.")


class SiegeSettings(Record):
    time_limit: Seconds = Field(900.0, gt=0, description="After which the defender has won.")
    hold: Seconds = Field(
        30.0, gt=0, description="For which the attacker must hold the victory point..."
    )
    hold_radius: Metres = Field(10.0, description="...with three to one within this.")
    capture: Seconds = Field(6.0, description="To take a gate from inside.")
    dock: Seconds = Field(4.0, description="To dock a tower or raise ladders.")
    throw_down: Seconds = Field(8.0, description="To throw ladders down, while the top is held.")
    ram: Engine = Field(Engine(), description="A ram.")
    ram_damage: Amount = Field(70.0, description="To a gate, each second.")
    tower: Engine = Field(Engine(health=2500.0, cover=0.7), description="A tower.")
    oil: Oil = Field(Oil(), description="Oil.")
    parapet: Share = Field(0.5, description="The cover of those on a wall.")
    exposed: Factor = Field(1.5, description="Multiplies the shots taken on a ladder.")
    tired: Share = Field(0.6, description="Multiplies the blows struck after one...")
    tired_seconds: Seconds = Field(20.0, description="...for this long.")
    wall_decision_ticks: Whole = Field(
        100, ge=1, le=100_000, description="Between two decisions of a group that defends a wall."
    )
    sally: Factor = Field(
        2.5, description="The balance of strength over which the defender comes out."
    )

    def engine(self, kind: str) -> Engine:
        return self.tower if kind == "tower" else self.ram
