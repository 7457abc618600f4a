"""The tactics that use entry points: the reserves choose one, and the storm goes through."""

from ...components.siege import EntryPoint
from ...native import separation, unit_vector
from ..armies import Group, orders
from ..armies.tactics import shoot_at_will
from ..armies.vectors import along, dot
from .entries import CAPACITY, CLIMBED, can_use, takers
from .orders import take_post
from .site import Site

WORTH = {"gate": 1.0, "breach": 1.0, "tower": 0.75, "ladder": 0.55}
# In seconds: a wait that halves an entry point's score; how soon one must be due for a group to
# set out for it; and how soon, for flyers to strike.
HALVES, SETS_OUT, STRIKES = 60.0, 25.0, 8.0
# In metres: where the head of a queue stands, between two in it, and how far in a group is sent.
HEAD, QUEUE_GAP, THROUGH = 10.0, 4.0, 16.0
# Figures abreast, and seconds after which the next is sent though the last is not yet through.
STORMING_FILES, PATIENCE = 10, 25.0


def scores(site: Site, group: Group, loads: dict[int, int]) -> dict[int, float]:
    """By id, for each entry point that it can use and that is not yet full."""
    made, game = {}, site.game
    for entry in site.siege.entries:
        filled = loads[entry.id] / CAPACITY[entry.kind]
        if filled < 1 and can_use(group, entry):
            travel = (
                separation(group.at, site.pieces[entry.piece].shape.at)
                / group.troops.archetype.spec.speed.run
            )
            wait = max((entry.due_at - game.tick) / game.rate, travel)
            empty = entry.open and not filled
            made[entry.id] = round(
                WORTH[entry.kind] * (1 + empty - filled) / (1 + wait / HALVES), 3
            )
    return made


def reserves(
    site: Site, groups: list[Group], everyone: list[Group]
) -> list[tuple[Group, EntryPoint]]:
    """Returns its choices, for the detachment to carry out."""
    entries, game = {entry.id: entry for entry in site.siege.entries}, site.game
    loads = {number: len(takers(site, entry, everyone)) for number, entry in entries.items()}
    choices = []
    for group in sorted(groups, key=lambda one: (one.can("avoids_melee"), one.can("flanker"))):
        scored = scores(site, group, loads)
        group.unit.bids = {
            f"{entries[number].kind} {number}": score for number, score in scored.items()
        }
        best = entries[max(scored, key=scored.__getitem__)] if scored else None
        if best and (best.open or (best.due_at - game.tick) / game.rate < SETS_OUT):
            loads[best.id] += 1
            choices.append((group, best))
        elif group.is_free and not (group.troops.range and shoot_at_will(group)):
            _hold_back(site, group)
    return choices


def _hold_back(site: Site, group: Group) -> None:
    """On the nearest deployment line, if it is farther off than that or within bowshot."""
    lane = min(site.siege.lanes, key=lambda one: separation(one.at, group.at))
    foe = group.other(group.nearest)
    if foe and group.gap < 2 * HEAD and not group.troops.range and site.is_outside(foe):
        orders.attack(group, foe, "turns on a sally")
    elif group.order != "move":
        exposed = separation(group.at, lane.focus) < separation(lane.at, lane.focus) * 0.7
        way = unit_vector(lane.heading)
        behind = dot(lane.at, way) - dot(group.at, way)
        ahead = along(group.at, way, behind - group.depth)
        if exposed and not group.troops.range and not group.blocked:
            group.unit.state.pop("post", None)
            take_post(group, (lane.at[0], lane.at[1]), lane.heading, "waits out of bowshot")
        elif behind > 2 * HEAD + group.depth and not group.blocked and not group.in_way_to(ahead):
            orders.move(group, ahead, "closes up to the deployment line", lane.heading)
        else:
            orders.face(group, lane.heading, "waits for an entry point")


def storm(site: Site, entry: EntryPoint, groups: list[Group]) -> None:
    """Sends one entry point's queue through in turn."""
    wall, game, back, may_go = site.pieces[entry.piece], site.game, HEAD, True
    for group in sorted(groups, key=lambda one: one.unit.state["turn"]):
        state = group.unit.state
        if "phase" not in state:
            state["phase"] = "queueing"
            orders.form(group, "line", min(group.files, STORMING_FILES))
        out = dot(group.at, wall.shape.out) - dot(wall.shape.at, wall.shape.out)
        if state["phase"] == "queueing":
            near = separation(group.at, wall.shape.at) < 2 * HEAD + group.depth
            if may_go and (near or (group.order == "hold" and group.blocked)):
                state["phase"], state["since"] = "going", game.tick
                goal = (
                    wall.shape.at
                    if entry.kind in CLIMBED
                    else wall.inside(THROUGH + group.depth / 2)
                )
                orders.move(group, goal, f"storms the {entry.kind}", wall.inward, "run")
            elif group.is_free:
                post = wall.outside(back + group.depth / 2)
                orders.station(group, post, wall.inward, f"queues for the {entry.kind}", "run")
            back, may_go = back + group.depth + QUEUE_GAP, False
            continue
        if group.order == "hold" and state["phase"] == "going" and entry.kind in CLIMBED:
            state["phase"] = "descending"
            orders.move(
                group,
                wall.inside(THROUGH + group.depth / 2),
                "goes down into the city",
                wall.inward,
                "run",
            )
        elif group.order == "hold" and group.is_free and (foe := group.other(group.locked)):
            orders.attack(group, foe, "fights its way in")
        elif group.order == "hold" and game.tick - state["since"] > game.ticks(PATIENCE):
            state["phase"] = "queueing"
        may_go &= out < 0 or game.tick - state["since"] > game.ticks(PATIENCE)
        back = max(back, out + group.depth / 2)


def flyers(site: Site, groups: list[Group], foes: list[Group], alone: bool) -> list[Group]:
    """Strikes the wall as an entry point is about to open. Returns those who have done."""
    game, done = site.game, []
    due = [
        entry for entry in site.siege.entries if (entry.due_at - game.tick) / game.rate < STRIKES
    ]
    on_walls = [foe for foe in foes if foe.cover]
    for group in groups:
        old, state = group.other(group.foe), group.unit.state
        state.setdefault("phase", "waiting")
        if (old and not old.routing) or not (due or alone):
            continue
        state["phase"] = "striking"
        at = site.pieces[due[0].piece].shape.at if due else group.at
        if prey := min(
            on_walls,
            key=lambda foe: separation(foe.at, at) / (1 + foe.can("avoids_melee")),
            default=None,
        ):
            orders.attack(group, prey, "strikes the wall", "run")
        else:
            done.append(group)
    return done
