"""What happens to walls, gates and engines: falling, capture, docking, and being thrown down."""

from collections.abc import Iterator
from itertools import groupby

import esper

from ...components.armies import SiegeTask
from ...components.siege import Dock
from ...config.loading.faults import ValidationIssue
from ...config.schema.map import CLIMBER_LINK_RULE
from ...native import SLOT_MASK, Point, enumeration, separation, xyz
from ..armies import Group, Groups
from ..armies.groups import ORDER_TYPES
from ..core import Game, System, system
from ..map import set_door
from ..map.painting import paint
from . import entries
from .hints import derive_hints, score_lanes
from .influence import add_breach, update_static_influence
from .site import PIECE_KINDS, Piece, Site, Wall

LINKS = enumeration("LINK")
# Depth, width and height in metres. A docked tower or ladder takes the height of its wall.
ENGINE_SIZES = {"ram": (5.0, 2.0, 2.5), "tower": (4.0, 4.0, 6.0), "ladder": (1.0, 5.0, 5.0)}
# Metres between the three off-mesh links of one dock.
LINK_GAP = 1.5
# Metres from a piece within which a group can work on it.
WORK_RANGE = 7.0
# Metres within which figures count toward taking a gate or throwing down ladders.
CONTEST_RADIUS = 5.0
# In metres a second.
CLIMB_SPEEDS = {"tower": 2.0, "ladder": 1.2}
# The time between two updates of the tasks.
UPDATE_SECONDS = 0.2
# How many figures it takes to capture a gate.
MIN_CAPTORS = 3
# How many rams and towers with no crew are kept when an army brings new ones.
MAX_IDLE_ENGINES = 32


def _rectangles(cells: list[tuple[int, int]]) -> list[tuple[int, int, int, int]]:
    """A few rectangles, as (left, top, width, height), that cover exactly these cells."""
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
    """Destroys pieces that have no health left, and carries out the groups' siege tasks."""

    def __init__(self, game: Game, table: Groups) -> None:
        super().__init__(game)
        self.table = table
        self.settings = game.scenario.sieges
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
            kind = PIECE_KINDS.index("gate" if shape.door else "wall")
            if (
                self.game.core.groups.add_piece(
                    kind, *shape.at, wall.inward + 180, shape.depth, shape.width
                )
                < 0
            ):
                return [(("map", "cities"), "there are too many wall pieces (make `piece` longer)")]
            wall.health = wall.full_health = shape.health
            wall.height, wall.oil = city.height, city.oil
            wall.dockable = shape.dockable
            wall.destroyable = shape.destroyable
        for name, site in self.sites.items():
            found = [(("map", "cities", name, *key), text) for key, text in derive_hints(site)]
            issues += found
            if not found:
                update_static_influence(site)
        return issues

    def piece(self, row: int) -> Piece:
        return self.walls[row] if row < len(self.walls) else Piece(self.game, self.columns, row)

    def engines(self) -> list[Piece]:
        rows = range(len(self.walls), self.game.tables.used("pieces"))
        return [piece for piece in map(self.piece, rows) if piece.handle]

    def engine_of(self, group: Group) -> Piece | None:
        return self.piece(group.engine & SLOT_MASK) if group.engine else None

    def build(self, kind: str, at: Point, heading: float) -> Piece | None:
        """Adds a ram, a tower or ladders. None if the table of pieces is full."""
        depth, width, height = ENGINE_SIZES[kind]
        row = self.game.core.groups.add_piece(PIECE_KINDS.index(kind), *at, heading, depth, width)
        if row < 0:
            return None
        engine = self.piece(row)
        engine.health = engine.full_health = self.settings.engine(kind).health
        engine.height = height
        engine.destroyable = kind != "ladder"
        engine.battering = self.settings.ram_damage * (kind == "ram")
        return engine

    def remove_idle_engines(self) -> None:
        """Destroys the oldest engines with no crew, down to MAX_IDLE_ENGINES."""
        idle = [one for one in self.engines() if one.stands and one.destroyable and not one.group]
        for engine in sorted(idle, key=lambda one: one.id)[:-MAX_IDLE_ENGINES]:
            self.destroy(engine)

    def crew_needed(self, engine: Piece) -> int:
        return self.settings.engine(engine.kind_name).crew

    def assign_crew(self, group: Group, engine: Piece) -> None:
        """Makes the group the engine's crew."""
        self.leave_engine(group)
        spec = self.settings.engine(engine.kind_name)
        group.engine = engine.handle
        engine.group = group.number
        group.order_type = ORDER_TYPES[engine.kind_name]
        group.cover = spec.cover
        group.top_speed = spec.speed

    def leave_engine(self, group: Group) -> None:
        if engine := self.engine_of(group):
            engine.group = group.engine = 0
            group.cover = group.top_speed = 0.0
            group.order_type = ORDER_TYPES[group.troops.order_type]

    def process(self) -> None:
        game = self.game
        if not self.walls:
            return
        for row in game.core.groups.update_pieces():
            self.destroy(self.piece(row))
        if game.tick % game.ticks(UPDATE_SECONDS):
            return
        for group in self.table.by_number.values():
            if (engine := self.engine_of(group)) and (
                group.routing
                or (
                    group.count < self.crew_needed(engine)
                    and not self.table.has_waiting_figures(group)
                )
            ):
                self.leave_engine(group)
            if not group.engine:
                high = game.core.map.ground(*xyz(group.goal)) > 2 * game.scenario.map.max_step
                group.cover = self.settings.parapet * (
                    high and group.order == "hold" and group.army.role == "defender"
                )
            if group.unit.task and group.order == "hold" and group.count:
                self._advance_task(group, group.unit.task)
        for site in self.sites.values():
            if "attacker" in site.siege.sides:
                self._capture_gates(site)
            entries.sync_with_walls(site)

    def _advance_task(self, group: Group, task: SiegeTask) -> None:
        """Advances the task of a group that has stopped, if it is near enough."""
        piece = self.piece(task.piece & SLOT_MASK)
        near = separation(group.at, piece.at) < WORK_RANGE + max(group.depth, group.width) / 2
        if piece.handle != task.piece or (task.action != "throw_down" and not piece.stands):
            group.unit.task = None
        elif not near:
            return
        elif task.action == "pick_up":
            group.unit.task = None
            if not piece.group and group.count >= self.crew_needed(piece):
                self.assign_crew(group, piece)
        elif task.action == "dock":
            task.seconds += UPDATE_SECONDS
            if task.seconds >= self.settings.dock and isinstance(piece, Wall):
                group.unit.task = None
                self._dock(group, piece)
        else:
            side = self.game.sides.index(group.army.side)
            own, foes = self.game.core.groups.head_count(
                side, *piece.at, piece.height, CONTEST_RADIUS
            )
            task.seconds += UPDATE_SECONDS * (own > foes)
            if task.seconds >= self.settings.throw_down:
                self.destroy(piece)

    def dock_at(self, wall: Wall) -> Dock | None:
        return next((dock for dock in wall.site.siege.docks if dock.piece == wall.index), None)

    def _dock(self, group: Group, wall: Wall) -> None:
        """Puts the group's tower, or new ladders, against the wall, and links it to the top."""
        site = wall.site
        tower = self.engine_of(group)
        if self.dock_at(wall) or (tower and tower.kind_name != "tower"):
            return
        kind = "tower" if tower else "ladder"
        self.leave_engine(group)
        engine = tower or self.build(kind, wall.shape.at, wall.inward)
        if engine is None:
            return
        at = wall.outside(ENGINE_SIZES[kind][0] / 2)
        row = engine.number
        self.columns["x"][row], self.columns["y"][row], engine.height = *at, wall.height
        links = self._add_links(wall, kind)
        site.siege.docks.append(Dock(wall.index, kind, row, links, site.leads_in(wall)))
        engine.set_state("docked")
        entries.sync_with_walls(site)

    def _add_links(self, wall: Wall, kind: str) -> list[int]:
        """Adds the ways up a tower or ladders, as far as the table of links has room."""
        game, site = self.game, wall.site
        seconds = wall.height / CLIMB_SPEEDS[kind]
        rule = game.archetypes.link_rules.index(CLIMBER_LINK_RULE)
        cell = game.scenario.map.cell
        # A tower is solid, so its links start behind it, past the cells that it bars at any angle.
        foot = ENGINE_SIZES[kind][0] + 1.5 * cell if kind == "tower" else 1.2 * cell
        top = -min(1.2 * cell, site.city.thickness / 2)
        links = [
            game.core.map.add_link(
                *xyz(wall.outside(foot, across)),
                *xyz(wall.outside(top, across)),
                LINKS[kind],
                rule,
                2 * seconds,
                game.ticks(seconds),
            )
            for across in (-LINK_GAP, 0, LINK_GAP)
        ]
        return [link for link in links if link >= 0]

    def on_restored(self) -> None:
        """Moves the links that an older snapshot has inside a tower, out of reach."""
        xs, ys = self.game.tables.vectors("links.entry")
        for site in self.sites.values():
            for dock in site.siege.docks:
                wall, depth = site.pieces[dock.piece], ENGINE_SIZES["tower"][0]
                away = (separation((xs[link], ys[link]), wall.outside(0)) for link in dock.links)
                if dock.kind == "tower" and min(away, default=depth) < depth:
                    for link in dock.links:
                        self.game.core.map.close_link(link)
                    dock.links = self._add_links(wall, "tower")

    def _capture_gates(self, site: Site) -> None:
        """Opens each gate that the attacker has held from inside for long enough."""
        for gate in site.gates:
            own, foes = (
                site.head_count(
                    "attacker", gate.shape.point(-CONTEST_RADIUS - 1), 0, CONTEST_RADIUS
                )
                if gate.stands
                else (0, 0)
            )
            held = site.siege.capturing.pop(gate.index, 0.0) + UPDATE_SECONDS
            if own >= MIN_CAPTORS and not foes and held < self.settings.capture:
                site.siege.capturing[gate.index] = held
            elif own >= MIN_CAPTORS and not foes:
                gate.set_state("captured")
                set_door(self.game, gate.door, "open")
                score_lanes(site)

    def destroy(self, piece: Piece) -> None:
        """Removes an engine, opens a gate, or turns a wall piece into a breach."""
        game = self.game
        piece.health = 0.0
        piece.set_state("destroyed")
        if not isinstance(piece, Wall):
            if crew := self.table.by_number.get(piece.group):
                self.leave_engine(crew)
            for site in self.sites.values():
                for dock in [dock for dock in site.siege.docks if dock.row == piece.number]:
                    site.siege.docks.remove(dock)
                    for link in dock.links:
                        game.core.map.close_link(link)
                    entries.sync_with_walls(site)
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
        entries.sync_with_walls(site)

    def faults(self) -> Iterator[str]:
        for engine in self.engines():
            crew = self.table.by_number.get(engine.group)
            if crew and crew.engine != engine.handle:
                yield f"the {engine.kind_name} {engine.id} has a crew that does not push it"
