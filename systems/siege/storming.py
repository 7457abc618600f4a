"""The tactics that use entry points: `reserves` picks one, and `storm` goes through it."""

from ...components.siege import EntryPoint
from ...native import separation, unit_vector
from ..armies import Group, orders
from ..armies.tactics import shoot_at_will
from ..armies.vectors import along, dot
from .entries import CAPACITY, CLIMBED, can_use, queue_for
from .orders import take_post
from .site import Site

# The base score of each kind of entry point.
ENTRY_VALUES = {"gate": 1.0, "breach": 1.0, "tower": 0.75, "ladder": 0.55}
# A wait of this long halves an entry point's score.
HALF_SCORE_SECONDS = 60.0
# A reserve sets out for an entry point that is due to open within this time.
SET_OUT_SECONDS = 25.0
# Metres from the wall at which the first group of a queue stands.
QUEUE_START = 10.0
# Metres between two groups in a queue.
QUEUE_GAP = 4.0
# Metres into the city that a storming group is sent.
STORM_DEPTH = 16.0
# The width of a formation that storms ladders or a tower, in figures.
CLIMBING_FILES = 6
# After this long the next group goes, even if the one before it is not through.
STORM_TIMEOUT_SECONDS = 25.0


def score_entries(site: Site, group: Group, loads: dict[int, int]) -> dict[int, float]:
    """The group's score for each entry point that it can use and that is not full, by id."""
    by_id, game = {}, site.game
    for entry in site.siege.entries:
        filled = loads[entry.id] / CAPACITY[entry.kind]
        if filled < 1 and can_use(group, entry):
            travel = (
                separation(group.at, site.pieces[entry.piece].shape.at)
                / group.troops.archetype.spec.speed.run
            )
            wait = max((entry.due_at - game.tick) / game.rate, travel)
            empty = entry.open and not filled
            by_id[entry.id] = round(
                ENTRY_VALUES[entry.kind] * (1 + empty - filled) / (1 + wait / HALF_SCORE_SECONDS), 3
            )
    return by_id


def reserves(
    site: Site, groups: list[Group], everyone: list[Group]
) -> list[tuple[Group, EntryPoint]]:
    """Picks an entry point for each reserve that should go now. The caller assigns them."""
    entries = {entry.id: entry for entry in site.siege.entries}
    loads = {number: len(queue_for(site, entry, everyone)) for number, entry in entries.items()}
    choices = []
    for group in sorted(groups, key=lambda one: (one.can("avoids_melee"), one.can("flanker"))):
        scored = score_entries(site, group, loads)
        group.unit.bids = {
            f"{entries[number].kind} {number}": score for number, score in scored.items()
        }
        best = entries[max(scored, key=scored.__getitem__)] if scored else None
        if best and (best.open or _is_time_to_set_out(site, group, best)):
            loads[best.id] += 1
            choices.append((group, best))
        elif group.can_take_order and not (group.troops.range and shoot_at_will(group)):
            _hold_back(site, group)
    return choices


def _is_time_to_set_out(site: Site, group: Group, entry: EntryPoint) -> bool:
    """A breach takes whole groups at once, so a far reserve sets out early for it."""
    due_in = (entry.due_at - site.game.tick) / site.game.rate
    travel = separation(group.at, site.pieces[entry.piece].at) / group.running_speed
    return due_in < max(
        SET_OUT_SECONDS, travel + site.settings.ready_early if entry.kind == "breach" else 0
    )


def _hold_back(site: Site, group: Group) -> None:
    """Keeps a reserve near the closest deployment line, and out of bowshot."""
    lane = min(site.siege.lanes, key=lambda one: separation(one.at, group.at))
    foe = group.resolve(group.nearest)
    if foe and group.gap < 2 * QUEUE_START and not group.troops.range and site.is_outside(foe):
        orders.attack(group, foe, "turns on a sally")
    elif group.order != "move":
        exposed = separation(group.at, lane.focus) < separation(lane.at, lane.focus) * 0.7
        forward = unit_vector(lane.heading)
        behind = dot(lane.at, forward) - dot(group.at, forward)
        ahead = along(group.at, forward, behind - group.depth)
        if exposed and not group.troops.range and not group.blocked:
            group.unit.state.pop("post", None)
            take_post(group, (lane.at[0], lane.at[1]), lane.heading, "waits out of bowshot")
        elif (
            behind > 2 * QUEUE_START + group.depth
            and not group.blocked
            and not group.blocker_toward(ahead)
        ):
            orders.move(group, ahead, "closes up to the deployment line", lane.heading)
        else:
            orders.face(group, lane.heading, "waits for an entry point")


def form_column(site: Site, entry: EntryPoint, group: Group) -> None:
    """Makes a group narrow enough for an entry point."""
    width = site.pieces[entry.piece].shape.width
    files = CLIMBING_FILES if entry.kind in CLIMBED else max(int(width / group.troops.spacing), 1)
    if files < group.files:
        orders.form(group, "line", files)


def storm(site: Site, entry: EntryPoint, groups: list[Group]) -> None:
    """Sends one entry point's queue through in turn."""
    wall = site.pieces[entry.piece]
    game = site.game
    back = QUEUE_START
    may_go = True
    for group in sorted(groups, key=lambda one: one.unit.state["turn"]):
        state = group.unit.state
        if "phase" not in state:
            state["phase"] = "queueing"
            form_column(site, entry, group)
        out = dot(group.at, wall.shape.out) - dot(wall.shape.at, wall.shape.out)
        if state["phase"] == "queueing":
            near = separation(group.at, wall.shape.at) < 2 * QUEUE_START + group.depth
            if may_go and (near or (group.order == "hold" and group.blocked)):
                state["phase"], state["since"] = "going", game.tick
                goal = (
                    wall.shape.at
                    if entry.kind in CLIMBED
                    else wall.inside(STORM_DEPTH + group.depth / 2)
                )
                orders.move(group, goal, f"storms the {entry.kind}", wall.inward, "run")
            elif group.can_take_order:
                post = wall.outside(back + group.depth / 2)
                orders.keep_at(group, post, wall.inward, f"queues for the {entry.kind}", "run")
            back = back + group.depth + QUEUE_GAP
            may_go = False
            continue
        if group.order == "hold" and state["phase"] == "going" and entry.kind in CLIMBED:
            state["phase"] = "descending"
            orders.move(
                group,
                wall.inside(STORM_DEPTH + group.depth / 2),
                "goes down into the city",
                wall.inward,
                "run",
            )
        elif (
            group.order == "hold" and group.can_take_order and (foe := group.resolve(group.locked))
        ):
            orders.attack(group, foe, "fights its way in")
        elif group.order == "hold" and game.tick - state["since"] > game.ticks(
            STORM_TIMEOUT_SECONDS
        ):
            state["phase"] = "queueing"
        may_go &= out < 0 or game.tick - state["since"] > game.ticks(STORM_TIMEOUT_SECONDS)
        back = max(back, out + group.depth / 2)
