"""The tactic `flyers`: flying groups strike the wall as the first climbers reach its top."""

from ...components.siege import EntryPoint
from ...native import separation
from ..armies import Group, orders
from .entries import CLIMBED
from .orders import take_post
from .site import Site
from .works import CLIMB_SPEEDS

# Metres from the wall at which flyers wait, out of bowshot.
STAND_BY_DISTANCE = 70.0


def _entry_to_cover(site: Site) -> EntryPoint | None:
    """The first ladders to go up, whose climbers are the most exposed; or else the first tower; or
    else the first way in. One that is due too long after the first of all is passed over."""
    entries = site.siege.entries
    latest = min((entry.due_at for entry in entries), default=0) + site.game.ticks(
        site.settings.flyers_wait
    )
    return min(
        (entry for entry in entries if entry.due_at <= latest),
        key=lambda entry: (entry.kind != "ladder", entry.kind not in CLIMBED, entry.due_at),
        default=None,
    )


def _seconds_to_strike(site: Site, group: Group, target: Group) -> float:
    """The time that a group takes to fly to an enemy and land on it."""
    spec, march = group.troops.archetype.spec, group.table.settings.march
    speed = group.running_speed
    descent = max(group.troops.drill.altitude - site.city.height, 0) / spec.speed.ascent
    return separation(group.at, target.at) / speed + speed / march.acceleration / 2 + descent


def _stand_by(site: Site, group: Group, entry: EntryPoint) -> None:
    """Brings a group near enough to time its strike well."""
    wall, state = site.pieces[entry.piece], group.unit.state
    if "post" not in state and separation(group.at, wall.at) > STAND_BY_DISTANCE + group.width:
        take_post(group, wall.outside(STAND_BY_DISTANCE), wall.inward, "stands by to strike")


def flyers(site: Site, groups: list[Group], foes: list[Group], alone: bool) -> list[Group]:
    """Sends each group in time to cover an entry point. Returns the groups with no target left.
    With `alone`, there is no entry point to wait for."""
    game, done = site.game, []
    entry = _entry_to_cover(site)
    if entry is None and not alone:
        return []
    on_walls = [foe for foe in foes if foe.cover]
    for group in groups:
        current, state = group.resolve(group.foe), group.unit.state
        if current and not current.routing:
            continue
        at = site.pieces[entry.piece].shape.at if entry else group.at
        target = min(
            on_walls,
            key=lambda foe: separation(foe.at, at) / (1 + foe.can("avoids_melee")),
            default=None,
        )
        if entry and state.setdefault("phase", "waiting") == "waiting":
            climb = site.city.height / CLIMB_SPEEDS[entry.kind] if entry.kind in CLIMBED else 0
            flight = _seconds_to_strike(site, group, target) if target else 0
            if (entry.due_at - game.tick) / game.rate + climb > flight:
                _stand_by(site, group, entry)
                continue
        state["phase"] = "striking"
        if target:
            orders.attack(group, target, "strikes the wall", "run")
        else:
            done.append(group)
    return done
