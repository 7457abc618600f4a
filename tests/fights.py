"""Scenes of two or a few who are fighting already."""

from scenes import open_ground, scene, toml_value

ENDLESS = 1_000_000


def foe(kind="foe", at=(5.5, 15.5), name="A", **more):
    return {"name": name, "type": kind, "side": "watch", "at": at, "heading": 0} | more


def arena(own=None, away=10, toml="", others=(), drawing=None, player=None, seed=1, **details):
    """A, of a type made from `own`, faces p, who cannot be killed, from so many metres west."""
    types = {
        "foe": {"extends": "soldier"} | (own or {}),
        "player": {"health": ENDLESS} | (player or {}),
    }
    target = {"name": "p", "type": "player", "side": "players", "at": [5.5 + away, 15.5]}
    cast = [*([] if own is None else [foe()]), target | {"heading": 180}, *others]
    text = f"types = {toml_value(types)}\nparts.melee.bare = {{}}\n{toml}"
    return scene(drawing or open_ground(50, 31), text, seed=seed, actors=cast, **details)


def mob(count, kind="soldier", at=(8.5, 15.5)):
    return {"type": kind, "side": "watch", "at": at, "count": count, "heading": 0}


def npcs(fight):
    return [actor for actor in fight.actors() if actor["alive"] and actor["side"] == "watch"]


def said(fight, kind, key, actor=None):
    return [event[key] for event in fight.events(kind, actor)]


def gaps(fight, kind, actor="A"):
    """Seconds between one such event and the next."""
    ticks = said(fight, kind, "tick", actor)
    return [(ticks[at + 1] - ticks[at]) / fight.rate for at in range(len(ticks) - 1)]


def things(fight, kind):
    return [thing for thing in fight.query({"what": "things"}) if thing["kind"] == kind]


def put(fight, who, x, y=15.5, **more):
    fight.do("place", actor=who, at=[x, y], **more)
