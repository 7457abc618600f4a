"""The five field tactics. Each bids for groups, and moves the groups that it wins."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ...native import Point, heading_of, separation
from . import orders
from .group import Group
from .vectors import along, centroid, dot, right_of, toward

# Metres that a group is sent forward by one order.
ADVANCE_STEP = 20.0
# Metres that a group may be ahead of the line, and that it keeps behind a friend.
LINE_TOLERANCE = 8.0
# Metres that ranged groups keep behind the line.
RANGED_SETBACK = 12.0
# A ranged group with a melee enemy within this many metres falls back.
THREAT_DISTANCE = 16.0
RETREAT_DISTANCE = 25.0
# Metres between the two lines at which flankers set off.
OUTFLANK_START_DISTANCE = 45.0
# Metres beyond the enemy's wing, and behind its line, that flankers ride to.
OUTFLANK_WIDTH = 18.0
OUTFLANK_DEPTH = 12.0
# Metres between a guard and the group that it protects.
GUARD_GAP = 6.0
# The shares of its weapon's range within which a group starts to shoot, and keeps shooting.
OPEN_FIRE_SHARE = 0.82
KEEP_FIRING_SHARE = 0.88
# How long a group waits for a friend that blocks it to move ahead.
GIVE_WAY_SECONDS = 3.0
# Ranged groups with no infantry move closer after this long without a hit.
NO_HIT_SECONDS = 12.0
# How long they keep moving closer.
CLOSE_IN_SECONDS = 20.0
Bids = Iterable[tuple[Group, float]]


@dataclass(slots=True)
class Objective:
    """An enemy cluster to attack or resist, or a place to hold, and the groups sent to it."""

    name: str
    attacks: bool
    foes: list[Group]
    at: Point
    groups: list[Group] = field(default_factory=list)
    # The place to hold. With None, the objective is its `foes`.
    post: Point | None = None


class Front:
    """The battle line of one objective's groups. Depth grows toward the enemy."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.groups = objective.groups
        self.foes = objective.foes
        self.shooters = [group for group in self.groups if group.can("avoids_melee")]
        self.infantry = [
            group
            for group in self.groups
            if not (group.can("avoids_melee") or group.can("flanker"))
        ]
        line = self.infantry or self.groups
        self.enemy_infantry = [foe for foe in self.foes if not foe.can("flanker")] or self.foes
        self.at = centroid(group.at for group in line)
        # Lines that have met are too near each other to give a bearing.
        if any(group.busy for group in line):
            self.forward = toward((0, 0), centroid(group.facing for group in line))
        else:
            self.forward = toward(self.at, centroid(foe.at for foe in self.enemy_infantry))
        self.right = right_of(self.forward)
        self.heading = heading_of(*self.forward)
        self.depth = dot(self.at, self.forward)

    @cached_property
    def enemy_depths(self) -> list[float]:
        return [dot(foe.at, self.forward) for foe in self.enemy_infantry]

    def enemy_wing(self, wing: int) -> float:
        """How far across the enemy's line ends, on the right for 1 and on the left for -1."""
        return wing * max(
            wing * dot(foe.at, self.right) + foe.width / 2 for foe in self.enemy_infantry
        )

    @cached_property
    def protected(self) -> list[Group]:
        """The groups that need protection from flankers."""
        high_value = [group for group in self.groups if group.can("high_value")]
        return high_value or (self.shooters if any(foe.can("flanker") for foe in self.foes) else [])

    def point(self, depth: float, across: float) -> Point:
        return along(along((0, 0), self.forward, depth), self.right, across)

    def wing_of(self, group: Group) -> int:
        """1 for the right, and -1 for the left."""
        return 1 if dot(group.at, self.right) >= dot(self.at, self.right) else -1


class Tactic(ABC):
    """A stateless tactic. It keeps each group's state in `group.unit.state`."""

    @abstractmethod
    def bid(self, front: Front) -> Bids:
        """The groups that the tactic wants, each with its bid."""

    def max_groups(self, front: Front) -> int:
        """The most groups that the tactic takes."""
        return len(front.groups)

    @abstractmethod
    def run(self, front: Front, groups: list[Group]) -> None:
        """Orders the groups that it won, except those that the melee manager controls."""


class Protect(Tactic):
    """Keeps infantry beside the groups that need protection from flankers."""

    def bid(self, front: Front) -> Bids:
        protected = front.protected
        centre = dot(front.at, front.right)
        for group in front.infantry if protected else ():
            if group not in protected:
                out = abs(dot(group.at, front.right) - centre)
                yield group, 0.55 + 0.1 * (group.troops.drill.brace > 1) + min(out / 1000, 0.1)

    def max_groups(self, front: Front) -> int:
        return min(len(front.infantry) // 5, 2)

    def run(self, front: Front, groups: list[Group]) -> None:
        protected = front.protected
        for group in groups:
            wing = group.unit.state.setdefault("wing", front.wing_of(group))
            guarded = max(protected, key=lambda one: wing * dot(one.at, front.right))
            post = along(
                guarded.at, front.right, wing * ((guarded.width + group.width) / 2 + GUARD_GAP)
            )
            threat = group.resolve(group.nearest)
            way = toward(group.at, threat.at) if threat and threat.can("flanker") else front.forward
            orders.keep_at(group, post, heading_of(*way), "guards the shooters' flank")


class Outflank(Tactic):
    """Keeps level with the line until that is about to meet the enemy, and then rides round."""

    def bid(self, front: Front) -> Bids:
        return [(group, 0.9) for group in front.groups if group.can("flanker") and front.infantry]

    def run(self, front: Front, groups: list[Group]) -> None:
        near = min(front.enemy_depths) - front.depth < OUTFLANK_START_DISTANCE
        for group in groups:
            state = group.unit.state
            wing = state.setdefault("wing", front.wing_of(group))
            out = OUTFLANK_WIDTH + group.width / 2
            if state.setdefault("phase", "waiting") == "waiting" and near:
                state["phase"] = "riding"
            if state["phase"] == "waiting":
                post = front.point(front.depth - LINE_TOLERANCE, dot(group.at, front.right))
                orders.keep_at(group, post, front.heading, "waits on the wing")
                continue
            across = front.enemy_wing(wing) + wing * out
            post = front.point(max(front.enemy_depths) + OUTFLANK_DEPTH, across)
            orders.keep_at(group, post, None, "rides round the wing", "run")


class Skirmish(Tactic):
    """Shoots from behind the line, and falls back from an enemy that gets near."""

    def bid(self, front: Front) -> Bids:
        return [(group, 0.8) for group in front.shooters]

    def run(self, front: Front, groups: list[Group]) -> None:
        for group in groups:
            if group.order == "fall_back" or group.busy:
                continue
            threat = group.resolve(group.nearest)
            game = group.game
            exposed = (
                threat
                and not threat.busy
                and not threat.troops.range
                and group.gap < THREAT_DISTANCE
            )
            if (
                threat
                and exposed
                and not group.blocker_toward(threat.at, threat)
                and not threat.can("flanker")
                and game.tick >= group.unit.state.get("gives_ground_at", 0)
            ):
                group.unit.state["gives_ground_at"] = game.tick + game.ticks(15)
                away = along(group.at, toward(threat.at, group.at), RETREAT_DISTANCE)
                orders.fall_back(group, "gives ground", away)
            elif (
                threat
                and not front.infantry
                and front.objective.attacks
                and self._keeps_missing(group)
            ):
                orders.keep_at(group, threat.at, None, "looks for a clear shot")
            elif not shoot_at_will(group):
                self._follow_line(front, group)

    def _keeps_missing(self, group: Group) -> bool:
        """True for a while after the group has long been in range of a target with no hit."""
        state = group.unit.state
        game = group.game
        foe = group.resolve(group.foe)
        if foe is None or foe.busy or group.gap_to(foe) > group.troops.range:
            state["aims_since"] = game.tick
        elif game.tick - max(state.setdefault("aims_since", game.tick), foe.shot_at) > game.ticks(
            NO_HIT_SECONDS
        ):
            state["closes_until"] = game.tick + game.ticks(CLOSE_IN_SECONDS)
        return bool(game.tick < state.get("closes_until", 0))

    def _follow_line(self, front: Front, group: Group) -> None:
        """Follows the line, for a group that has nothing to shoot at."""
        foe = group.resolve(group.nearest)
        if not front.infantry and front.objective.attacks and foe:
            orders.attack(group, foe, "has no line to stay behind")
        elif not front.objective.attacks:
            orders.face(group, front.heading, "waits behind the line")
        elif group.blocker_toward(along(group.at, front.forward, RANGED_SETBACK + group.depth)):
            orders.face(group, front.heading, "follows the line")
        else:
            depth = min(
                dot(group.at, front.forward) + ADVANCE_STEP,
                front.depth + ADVANCE_STEP - RANGED_SETBACK,
            )
            post = front.point(depth, dot(group.at, front.right))
            orders.keep_at(group, post, front.heading, "follows the line")


def shoot_at_will(group: Group) -> bool:
    """Orders the group to shoot at the best target in range. False if there is none."""
    game = group.game
    unit = group.unit
    current = group.resolve(group.foe)
    reach = group.troops.range * (KEEP_FIRING_SHARE if current else OPEN_FIRE_SHARE)
    if current and not current.routing and game.tick < unit.committed_until:
        return True
    if group.gap > reach:
        return False

    def score(foe: Group) -> float:
        value = foe.troops.strength_per_health * (2 if foe.can("high_value") else 1)
        return (
            value
            * (0.3 if foe.busy else 1)
            * (1.3 if foe is current else 1)
            / (1 + group.gap_to(foe) / reach)
        )

    foes = [foe for foe in group.foes_within(reach) if separation(group.at, foe.at) < reach + 5]
    unit.outcomes = {foe.number: round(score(foe), 3) for foe in foes}
    if foes:
        unit.committed_until = game.tick + game.ticks(3)
        best = max(foes, key=lambda foe: unit.outcomes[foe.number])
        orders.attack(group, best, "shoots at the best target in range")
    return bool(foes)


class Advance(Tactic):
    """Advances in line: groups that are ahead wait, and no group walks into a friend."""

    def bid(self, front: Front) -> Bids:
        return [(group, 0.5) for group in front.groups if front.objective.attacks]

    def run(self, front: Front, groups: list[Group]) -> None:
        for group in groups:
            own = dot(group.at, front.forward)
            foe = group.resolve(group.nearest)
            ahead = group.blocker_toward(
                along(group.at, front.forward, LINE_TOLERANCE + group.depth)
            )
            state, game = group.unit.state, group.game
            if ahead and ahead.army is group.army and (ahead.busy or ahead.order == "hold"):
                state["waits_until"] = game.tick + game.ticks(GIVE_WAY_SECONDS)
            if game.tick < state.get("waits_until", 0):
                orders.face(group, front.heading, "waits in the second line")
            elif foe and own > max(front.enemy_depths) - ADVANCE_STEP:
                orders.keep_at(group, foe.at, None, "makes for the enemy")
            else:
                post = front.point(
                    max(min(own, front.depth + LINE_TOLERANCE) + ADVANCE_STEP, own),
                    dot(group.at, front.right),
                )
                orders.keep_at(group, post, front.heading, "advances in line")


class Hold(Tactic):
    """Stands where it is, or at its objective's post, facing the enemy."""

    def bid(self, front: Front) -> Bids:
        return [(group, 0.1 if front.objective.attacks else 0.5) for group in front.groups]

    def run(self, front: Front, groups: list[Group]) -> None:
        for group in groups:
            if post := front.objective.post:
                orders.keep_at(group, post, front.heading, "holds a battle node")
            else:
                orders.face(group, front.heading, "holds the line")


# In order of priority, which settles equal bids.
TACTICS: dict[str, Tactic] = {
    "outflank": Outflank(),
    "skirmish": Skirmish(),
    "protect": Protect(),
    "advance": Advance(),
    "hold": Hold(),
}
