"""Small levels with floors: a drawn hall with a loft, and meshes made of boxes."""

from garrison.server import World
from scenes import Scene, scene, toml_value

# The stairs rise along the north wall, and the loft covers all that is east of them.
HALL = "\n".join([".123................", *["." * 20] * 7])
LOFT = "\n".join(["____" + "." * 16] * 8)
UP, DOWN = [12.5, 4.5, 3], [12.5, 4.5, 0]


def guard(at, name="S", **more):
    return {"name": name, "type": "soldier", "side": "watch", "at": at} | more


def player(at, name="p", **more):
    return {"name": name, "type": "player", "side": "players", "at": at} | more


def friend(at, name="p"):
    return player(at, name, side="watch")


def hall(*actors, toml="", loft=LOFT, **ground):
    return scene(HALL, toml, floors={3: loft}, actors=actors, ground=ground)


def box_faces(x0, y0, z0, x1, y1, z1):
    """The OBJ text of a box, in our axes."""
    corners = [f"v {x} {z} {y}" for x in (x0, x1) for y in (y0, y1) for z in (z0, z1)]
    quads = (1, 3, 4, 2), (5, 6, 8, 7), (1, 2, 6, 5), (3, 7, 8, 4), (1, 5, 7, 3), (2, 4, 8, 6)
    return "\n".join([*corners, *("f " + " ".join(str(n - 9) for n in quad) for quad in quads)])


def boxes(folder, solids, *actors, **ground):
    (folder / "level.obj").write_text("\n".join(box_faces(*solid) for solid in solids))
    spec = toml_value({"file": "level.obj"} | ground)
    (folder / "level.toml").write_text(f"map = {spec}\nactors = {toml_value(actors)}")
    return Scene(World.load(folder / "level.toml", seed=1, audit=True))
