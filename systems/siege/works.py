"""What happens to walls, gates and engines: falling, capture, docking, and being thrown down."""

from collections.abc import Iterator
from itertools import groupby

import esper

from ...components.armies import SiegeTask
from ...components.siege import Dock
from ...config.loading.faults import ValidationIssue
from ...config.schema.map import CLIMBER_LINK_RULE
from ...native import SLOT_MASK, Point, enumeration, separation
from ..armies import Group, Groups
from ..armies.groups import DRILLS
from ..core import Game, System, system
from ..map import set_door
from ..map.commands import paint
from . import entries
from .hints import score_lanes, survey
from .influence import add_breach, weigh_ground
from .site import KINDS, Piece, Site, Wall

LINKS = enumeration("LINK")
# Depth, width and height; a tower and ladders are as high as the wall that they are put to.
SIZES = {"ram": (5.0, 2.0, 2.5), "tower": (4.0, 4.0, 6.0), "ladder": (1.0, 5.0, 5.0)}
# In metres: between the three ways up of one dock, and how near a group must be to work.
ABREAST, AT_HAND, GATE_GUARD = 1.5, 7.0, 5.0
# Metres a second, and seconds between two looks at the tasks.
CLIMBS = {"tower": 2.0, "ladder": 1.2}
LOOKS = 0.2
LEAST_CAPTORS = 3
# The rams and towers with no crew that are left when an army brings new ones.
MOST_IDLE = 32


def _rectangles(cells: list[tuple[int, int]]) -> list[tuple[int, int, int, int]]:
    """Few of them, that cover just these."""
    runs = []
    ordered = sorted(cells, key=lambda cell: (cell[1], cell[0]))
    for (row, _), run in groupby(enumerate(ordered), lambda one: (one[1][1], one[1][0] - one[0])):
        columns = [cell[0] for _, cell in run]
        runs.append((columns[0], len(columns), row))
    made = []
    for (left, wide, _), same in groupby(
        enumerate(sorted(runs)), lambda one: (*one[1][:2], one[1][2] - one[0])
    ):
        rows = [run[2] for _, run in same]
        made.append((left, rows[0], wide, len(rows)))
    return made


@system("siege_works")
class SiegeWorks(System):
    """Brings down what has no health left, and carries out the groups' tasks."""

    def __init__(self, game: Game, table: Groups) -> None:
        super().__init__(game)
        self.table, self.settings = table, game.scenario.sieges
        self.columns = Piece.columns_of(game, "pieces")
        self.columns["x"], self.columns["y"] = game.tables.vectors("pieces.at")
        self.sites: dict[str, Site] = {}
        self.walls: list[Wall] = []
        for name, city in game.scenario.map.cities.items():
            site = self.sites[name] = Site(self, name, city, len(self.walls))
            self.walls += site.pieces
            esper.create_entity(site.siege)

    def populate(self) -> list[ValidationIssue]:
        issues: list[ValidationIssue] = []
        for wall in self.walls:
            shape, city = wall.shape, wall.site.city
            kind = KINDS.index("gate" if shape.door else "wall")
            if (
                self.game.core.groups.add_piece(
                    kind, *shape.at, wall.inward + 180, shape.depth, shape.width
                )
                < 0
            ):
                return [(("map", "cities"), "there are too many wall pieces (make `piece` longer)")]
            wall.health = wall.full_health = shape.health
            wall.height, wall.oil = city.height, city.oil
            wall.dockable, wall.destroyable = shape.dockable, shape.destroyable
        for name, site in self.sites.items():
            found = [(("map", "cities", name, *key), text) for key, text in survey(site)]
            issues += found
            if not found:
                weigh_ground(site)
        return issues

    def piece(self, row: int) -> Piece:
        return self.walls[row] if row < len(self.walls) else Piece(self.game, self.columns, row)

    def engines(self) -> list[Piece]:
        rows = range(len(self.walls), self.game.tables.used("pieces"))
        return [piece for piece in map(self.piece, rows) if piece.handle]

    def engine_of(self, group: Group) -> Piece | None:
        return self.piece(group.engine & SLOT_MASK) if group.engine else None

    def build(self, kind: str, at: Point, heading: float) -> Piece | None:
        depth, width, height = SIZES[kind]
        row = self.game.core.groups.add_piece(KINDS.index(kind), *at, heading, depth, width)
        if row < 0:
            return None
        engine = self.piece(row)
        engine.health = engine.full_health = self.settings.engine(kind).health
        engine.height, engine.destroyable = height, kind != "ladder"
        engine.battering = self.settings.ram_damage * (kind == "ram")
        return engine

    def scrap_idle(self) -> None:
        """The oldest go."""
        idle = [one for one in self.engines() if one.stands and one.destroyable and not one.group]
        for engine in sorted(idle, key=lambda one: one.id)[:-MOST_IDLE]:
            self.destroy(engine)

    def crew_for(self, engine: Piece) -> int:
        return self.settings.engine(engine.what).crew

    def take_up(self, group: Group, engine: Piece) -> None:
        self.leave_engine(group)
        spec = self.settings.engine(engine.what)
        group.engine = engine.handle
        engine.group = group.number
        group.order_type = DRILLS[engine.what]
        group.cover, group.top_speed = spec.cover, spec.speed

    def leave_engine(self, group: Group) -> None:
        if engine := self.engine_of(group):
            engine.group = group.engine = 0
            group.cover = group.top_speed = 0.0
            group.order_type = DRILLS[group.troops.order_type]

    def process(self) -> None:
        game = self.game
        if not self.walls:
            return
        for row in game.core.groups.update_pieces():
            self.destroy(self.piece(row))
        if game.tick % game.ticks(LOOKS):
            return
        for group in self.table.by_number.values():
            if (engine := self.engine_of(group)) and (
                group.routing
                or (group.count < self.crew_for(engine) and not self.table.awaits_more(group))
            ):
                self.leave_engine(group)
            if not group.engine:
                high = game.core.map.ground(*group.goal) > 2 * game.scenario.map.max_step
                group.cover = self.settings.parapet * (
                    high and group.order == "hold" and group.army.role == "defender"
                )
            if group.unit.task and group.order == "hold" and group.count:
                self._work(group, group.unit.task)
        for site in self.sites.values():
            if "attacker" in site.siege.sides:
                self._take_gates(site)
            entries.scan(site)

    def _work(self, group: Group, task: SiegeTask) -> None:
        piece = self.piece(task.piece & SLOT_MASK)
        near = separation(group.at, piece.at) < AT_HAND + max(group.depth, group.width) / 2
        if piece.handle != task.piece or (task.action != "throw_down" and not piece.stands):
            group.unit.task = None
        elif not near:
            return
        elif task.action == "pick_up":
            group.unit.task = None
            if not piece.group and group.count >= self.crew_for(piece):
                self.take_up(group, piece)
        elif task.action == "dock":
            task.seconds += LOOKS
            if task.seconds >= self.settings.dock and isinstance(piece, Wall):
                group.unit.task = None
                self._dock(group, piece)
        else:
            side = self.game.sides.index(group.army.side)
            own, foes = self.game.core.groups.head_count(
                side, *piece.at, piece.height, GATE_GUARD
            ) or (0, 0)
            task.seconds += LOOKS * (own > foes)
            if task.seconds >= self.settings.throw_down:
                self.destroy(piece)

    def dock_at(self, wall: Wall) -> Dock | None:
        return next((dock for dock in wall.site.siege.docks if dock.piece == wall.index), None)

    def _dock(self, group: Group, wall: Wall) -> None:
        game, site, tower = self.game, wall.site, self.engine_of(group)
        if self.dock_at(wall) or (tower and tower.what != "tower"):
            return
        kind = "tower" if tower else "ladder"
        self.leave_engine(group)
        engine = tower or self.build(kind, wall.shape.at, wall.inward)
        if engine is None:
            return
        at, row = wall.outside(SIZES[kind][0] / 2), engine.number
        self.columns["x"][row], self.columns["y"][row], engine.height = *at, wall.height
        seconds, rule = (
            wall.height / CLIMBS[kind],
            game.archetypes.link_rules.index(CLIMBER_LINK_RULE),
        )
        foot = 1.2 * game.scenario.map.cell
        top = -min(1.2 * game.scenario.map.cell, site.city.thickness / 2)
        links = [
            game.core.map.add_link(
                *wall.outside(foot, across),
                *wall.outside(top, across),
                LINKS[kind],
                rule,
                2 * seconds,
                game.ticks(seconds),
            )
            for across in (-ABREAST, 0, ABREAST)
        ]
        site.siege.docks.append(
            Dock(wall.index, kind, row, [link for link in links if link >= 0], site.leads_in(wall))
        )
        engine.become("docked")
        entries.scan(site)

    def _take_gates(self, site: Site) -> None:
        for gate in site.gates:
            own, foes = (
                site.heads("attacker", gate.shape.point(-GATE_GUARD - 1), 0, GATE_GUARD)
                if gate.stands
                else (0, 0)
            )
            held = site.siege.capturing.pop(gate.index, 0.0) + LOOKS
            if own >= LEAST_CAPTORS and not foes and held < self.settings.capture:
                site.siege.capturing[gate.index] = held
            elif own >= LEAST_CAPTORS and not foes:
                gate.become("captured")
                set_door(self.game, gate.door, "open")
                score_lanes(site)

    def destroy(self, piece: Piece) -> None:
        game = self.game
        piece.health = 0.0
        piece.become("destroyed")
        if not isinstance(piece, Wall):
            if crew := self.table.by_number.get(piece.group):
                self.leave_engine(crew)
            for site in self.sites.values():
                for dock in [dock for dock in site.siege.docks if dock.row == piece.number]:
                    site.siege.docks.remove(dock)
                    for link in dock.links:
                        game.core.map.close_link(link)
                    entries.scan(site)
            game.core.groups.remove_piece(piece.number)
            return
        site, (width, height) = piece.site, game.size
        if docked := self.dock_at(piece):
            self.destroy(self.piece(docked.row))
        if piece.shape.door:
            set_door(game, piece.door, "open")
        else:
            cells = [(x, y) for x, y in piece.shape.cells if 0 <= x < width and 0 <= y < height]
            for rectangle in _rectangles(cells):
                paint(game, rectangle, None, 0.0)
            piece.height = 0.0
            add_breach(site, piece)
        for other in site.siege.docks:
            other.leads_in = site.leads_in(site.pieces[other.piece])
        score_lanes(site)
        entries.scan(site)

    def faults(self) -> Iterator[str]:
        for engine in self.engines():
            crew = self.table.by_number.get(engine.group)
            if crew and crew.engine != engine.handle:
                yield f"the {engine.what} {engine.id} has a crew that does not push it"
