"""What the scenes of guards share."""

from scenes import open_ground

TOUGH = "[types.player]\nhealth = 100000\n"
YARD = open_ground(50, 30)


def guard(name="S", at=(30.5, 15.5), **more):
    return {"name": name, "type": "soldier", "side": "watch", "at": list(at)} | more


def sound(world, kind, at, radius=60, **more):
    world.command({"do": "sound", "class": kind, "at": at, "radius": radius} | more)


def lines(world):
    return [event["line"] for event in world.events("talk")]
