"""Writes keep.glb, the castle of the scenario `keep`. Run it after changing it: `make keep`.

The keep has a cellar, and floors at 0, 4 and 8 m. A bridge leads from its middle floor to the top
of the barracks, and a ramp from there down to the yard. A tunnel joins field and cellar.
"""

from pathlib import Path

from level_files import LevelFile

FILE = Path(__file__).parent.parent / "config" / "scenarios" / "keep.glb"
STOREY, SLAB, WALL, RAIL, STEP = 4, 0.25, 0.5, 0.25, 0.25
# The bottom and the top of an opening, above its floor.
DOOR, WINDOW = (0, 2.5), (1, 2.5)
PARAPET = 0.75
# The holes in the floors, as spans of x and y.
CELLAR_STAIRS = (21.5, 23.5), (9, 17)
LOWER_STAIRS = (8, 16), (4.5, 6.5)
UPPER_STAIRS = (4.5, 6.5), (9, 17)
TUNNEL_MOUTH = (16, 18), (41, 48)


class Castle(LevelFile):
    def group(self, name):
        self._group = self.node(name)

    def block(self, x, y, z):
        if all(end > start for start, end in (x, y, z)):
            self.box(x, y, z, parent=self._group)

    def floor(self, x, y, z, *holes):
        """The holes are in order from north to south, and do not share any y."""
        north, thickness = y[0], (z - SLAB, z)
        for hole_x, hole_y in holes:
            self.block(x, (north, hole_y[0]), thickness)
            self.block((x[0], hole_x[0]), hole_y, thickness)
            self.block((hole_x[1], x[1]), hole_y, thickness)
            north = hole_y[1]
        self.block(x, (north, y[1]), thickness)

    def wall(self, x, y, z, *openings):
        """Each opening is its start and its end along the wall, and DOOR or WINDOW."""
        runs_east = x[1] - x[0] > y[1] - y[0]
        at, end = x if runs_east else y

        def piece(span, heights):
            self.block(*((span, y) if runs_east else (x, span)), heights)

        for first, last, (sill, lintel) in openings:
            piece((at, first), z)
            piece((first, last), (z[0], z[0] + sill))
            piece((first, last), (z[0] + lintel, z[1]))
            at = last
        piece((at, end), z)

    def room(self, x, y, z, thick=WALL, north=(), south=(), west=(), east=()):
        """Four walls, inside the spans. A side that is None has no wall."""
        for across, down, openings in (
            (x, (y[0], y[0] + thick), north),
            (x, (y[1] - thick, y[1]), south),
            ((x[0], x[0] + thick), y, west),
            ((x[1] - thick, x[1]), y, east),
        ):
            if openings is not None:
                self.wall(across, down, z, *openings)

    def parapet(self, x, y, z, **sides):
        self.room(x, y, (z, z + PARAPET), RAIL, **sides)

    def rails_round(self, hole, z, open_side):
        x, y = (
            (low - RAIL * (before != open_side), high + RAIL * (after != open_side))
            for (low, high), before, after in zip(
                hole, ("west", "north"), ("east", "south"), strict=True
            )
        )
        self.parapet(x, y, z, **{open_side: None})

    def stairs(self, along, x, y, z):
        """They rise from the start of that axis's span to its end."""
        (start, end), steps = x if along == "x" else y, round((z[1] - z[0]) / STEP)
        for step in range(steps):
            tread = sorted(start + (end - start) * (step + side) / steps for side in (0, 1))
            spans = (tread, y) if along == "x" else (x, tread)
            self.block(*spans, (z[0], z[0] + STEP * (step + 1)))

    def route(self, name, *points):
        route = self.empty(f"route__{name}")
        for number, point in enumerate(points, 1):
            self.empty(f"{name}.{number:03}", point, parent=route)

    def area(self, name, x, y, z, **extras):
        middle = [(low + high) / 2 for low, high in (x, y, z)]
        half = [(high - low) / 2 for low, high in (x, y, z)]
        self.empty(f"area__{name}", middle, half_size=half, **extras)


def build_grounds(c):
    c.group("grounds")
    c.floor((0, 48), (0, 54), 0, CELLAR_STAIRS, TUNNEL_MOUTH)
    c.room((0, 48), (0, 40), (0, 5), south=[(28, 32, (0, 3.5))])
    c.block((2, 10), (28, 36), (0, 1.5))  # the terrace
    c.stairs("x", (13, 10), (31, 33), (0, 1.5))
    for x, y, side, height in ((20, 30, 2, 2), (35, 31, 3, 2), (27, 22, 2, 1), (36, 44, 3, 2)):
        c.block((x, x + side), (y, y + WALL), (0, height))  # cover
    c.group("cellar")
    c.floor((12, 24), (8.5, 20), -STOREY)
    c.room((12, 24), (8.5, 20), (-STOREY, -SLAB), south=[(16, 18, DOOR)])
    c.stairs("y", CELLAR_STAIRS[0], CELLAR_STAIRS[1][::-1], (-STOREY, 0))
    c.rails_round(CELLAR_STAIRS, 0, "north")
    c.floor((15.5, 18.5), (20, 48), -STOREY)
    c.room((15.5, 18.5), (20, 48), (-STOREY, -SLAB), north=None, south=None)
    c.ramp("y", TUNNEL_MOUTH[0], (40, 48), (-STOREY, 0), "tunnel_ramp")
    c.rails_round(TUNNEL_MOUTH, 0, "south")


def build_keep(c):
    x, y = (4, 24), (4, 20)
    windows = [(7, 8.5, WINDOW), (19.5, 21, WINDOW)]
    c.group("hall")
    south = [windows[0], (13, 15, DOOR), windows[1]]
    c.room(x, y, (0, STOREY), south=south, west=[(11, 13, DOOR)], east=[(5.5, 7, WINDOW)])
    c.stairs("x", *LOWER_STAIRS, (0, STOREY))
    for pillar in (10, 17):
        c.block((pillar, pillar + 1), (12, 13), (0, STOREY - SLAB))
    c.group("gallery")
    c.floor(x, y, STOREY, LOWER_STAIRS)
    c.room(x, y, (STOREY, 2 * STOREY), south=south, east=[(8.5, 10.5, DOOR), (15, 16.5, WINDOW)])
    c.rails_round(LOWER_STAIRS, STOREY, "east")
    c.wall((11, 11.5), (6.5, 19.5), (STOREY, 2 * STOREY - SLAB), (13, 15, DOOR))
    c.stairs("y", *UPPER_STAIRS, (STOREY, 2 * STOREY))
    c.group("balcony")
    c.floor((9, 19), (20, 23), STOREY)
    c.parapet((9, 19), (20, 23), STOREY, north=None)
    c.group("solar")
    c.floor(x, y, 2 * STOREY, UPPER_STAIRS)
    c.room(x, y, (2 * STOREY, 3 * STOREY), south=windows, east=[(11, 12.5, WINDOW)])
    c.rails_round(UPPER_STAIRS, 2 * STOREY, "south")
    c.wall((15, 15.5), (4.5, 19.5), (2 * STOREY, 3 * STOREY), (11, 13, DOOR))
    for eaves in y:
        c.ramp("y", x, (eaves, 12), (3 * STOREY, 22), "roof")  # too steep to stand on


def build_barracks(c):
    x, y = (36, 46), (4, 14)
    c.group("barracks")
    c.room(x, y, (0, STOREY - SLAB), south=[(38, 40, DOOR)], west=[(5.5, 7, WINDOW)])
    c.floor(x, y, STOREY)
    c.parapet(x, y, STOREY, west=[(8.25, 10.75, DOOR)], south=[(42, 45, DOOR)])
    c.ramp("y", (42, 45), (26, 14), (0, STOREY), "ramp")
    c.group("bridge")
    c.floor((24, 36), (8, 11), STOREY)
    c.parapet((24, 36), (8, 11), STOREY, west=None, east=None)


def mark_places(c):
    for name, at, state in (
        ("gate", (30, 39.6, 0), "open"),
        ("hall_door", (14, 19.6, 0), "closed"),
        ("side_door", (4.4, 12, 0), "closed"),
        ("cellar_door", (17, 19.6, -4), "closed"),
        ("barracks_door", (39, 13.6, 0), "open"),
        ("balcony_door", (14, 19.6, 4), "open"),
        ("bridge_door", (23.6, 9.5, 4), "closed"),
        ("solar_door", (15.1, 12, 8), "closed"),
    ):
        c.empty(f"door__{name}", at, state=state)
    c.area("castle", (0, 48), (0, 40), (-4, 12), alarm={"side": "watch", "fall_after": 30})
    c.area("yard", (14, 41), (24, 38), (0, 3))
    c.area("hall", (4.5, 21), (7, 19.5), (0, 3))
    c.area("gallery", (12, 23.5), (7, 19.5), (4, 7))
    c.area("solar", (15.5, 23.5), (4.5, 19.5), (8, 11))
    c.area("cellar", (12.5, 21.5), (9, 19.5), (-4, -1))
    c.area("woods", (0, 6), (48, 54), (0, 3), forgets="players")
    for name, at, heading, tags in (
        ("gate_bell", (34, 38.5, 0), 90, "alarm_console"),
        ("hall_bell", (18.5, 5.5, 0), 270, "alarm_console"),
        ("gallery_bell", (22.5, 18.5, 4), 90, "alarm_console"),
        ("balcony", (14, 22.2, 4), 90, "archer"),
        ("barracks_top", (38, 13.2, 4), 110, "archer"),
        ("terrace", (8.5, 29.5, 1.5), 10, "lookout"),
        ("bridge", (30, 9.5, 4), 90, "lookout"),
        ("barrels", (13.5, 10.5, -4), 180, "work"),
        ("shelves", (19, 10, -4), 270, "work"),
        ("gateway", (30, 37, 0), 90, "alarm_post"),
        ("landing", (18, 7.5, 4), 180, "alarm_post"),
    ):
        c.empty(name, at, heading, tags=tags)
    c.empty("treasure", (22, 6, 8))
    c.empty("under_bridge", (30, 9.5, 0))
    c.empty("hideout", (3, 51, 0))
    c.route("rounds", (14, 25, 0), (14, 10, 0), (19, 9.5, 4), (41, 9.5, 4), (43.5, 28, 0))
    c.route("outer_rounds", (30, 18, 0), (30, 2, 0), (2, 2, 0), (2, 25, 0), (24, 26, 0))


def mark_garrison(c):
    for kind, name, at, heading, keys in (
        ("watchman", "sentry", (33, 41.5, 0), 70, {"alarm_post": "gateway"}),
        ("watchman", "rounds", (14, 26, 0), 270, {"route": "rounds"}),
        ("watchman", "warden", (30, 20, 0), 270, {"route": "outer_rounds"}),
        ("watchman", "yardman", (31, 28, 0), 180, {"patrol": "yard"}),
        ("watchman", "steward", (20, 14, 4), 180, {"patrol": "gallery", "alarm_post": "landing"}),
        ("watchman", "sergeant", (41, 7, 0), 90, {"wander": 2}),
        ("watchman", "castellan", (20, 16, 8), 90, {}),
        ("archer", "balcony_archer", (14, 22.2, 4), 90, {"archer_post": "balcony"}),
        ("archer", "roof_archer", (38, 13.2, 4), 110, {"archer_post": "barracks_top"}),
        ("worker", "cellarer", (14.5, 11, -4), 180, {"work": "cellar"}),
    ):
        c.empty(f"{kind}__{name}", at, heading, side="watch", **keys)
    c.empty("player__thief", (8, 51, 0))


def keep():
    castle = Castle()
    for part in (build_grounds, build_keep, build_barracks, mark_places, mark_garrison):
        part(castle)
    castle.box((-2000, 2000), (-2000, 2000), (1000, -100), "sky")
    return castle.glb()


if __name__ == "__main__":
    FILE.write_bytes(keep())
