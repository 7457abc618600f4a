"""The five field tactics. Each bids for groups and moves those that it wins, and knows no other."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ...native import Point, heading_of, separation
from . import orders
from .group import Group
from .vectors import along, dot, middle, right_of, toward

# All in metres.
STRIDE, KEEPS_BACK, BEHIND_THE_LINE = 20.0, 8.0, 12.0
THREATENED, BACKS_OFF = 16.0, 25.0
RIDES_AT, WIDE_OF_THE_WING, BEHIND_THE_ENEMY = 45.0, 18.0, 12.0
GUARDS_FROM = 6.0
# Shares of a weapon's range.
OPENS_FIRE, KEEPS_SHOOTING = 0.82, 0.88
# Seconds for which a group that a friend has stopped lets that one get ahead.
GIVES_WAY = 3.0
# Seconds without a hit after which shooters with no line go nearer, and for how many.
IN_VAIN, CLOSES = 12.0, 20.0
Bids = Iterable[tuple[Group, float]]


@dataclass(slots=True)
class Objective:
    name: str
    attacks: bool
    foes: list[Group]
    at: Point
    groups: list[Group] = field(default_factory=list)
    # A place to hold; with none, it is about its foes.
    post: Point | None = None


class Front:
    """How one objective's groups stand to their enemy. Depth grows toward that enemy."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.groups, self.foes = objective, objective.groups, objective.foes
        self.shooters = [group for group in self.groups if group.can("avoids_melee")]
        self.foot = [
            group
            for group in self.groups
            if not (group.can("avoids_melee") or group.can("flanker"))
        ]
        line = self.foot or self.groups
        self.their_foot = [foe for foe in self.foes if not foe.can("flanker")] or self.foes
        self.at = middle(group.at for group in line)
        # Lines that have met are too near each other to give a bearing.
        if any(group.busy for group in line):
            self.way = toward((0, 0), middle(group.facing for group in line))
        else:
            self.way = toward(self.at, middle(foe.at for foe in self.their_foot))
        self.right, self.heading = right_of(self.way), heading_of(*self.way)
        self.depth = dot(self.at, self.way)

    @cached_property
    def their_depths(self) -> list[float]:
        return [dot(foe.at, self.way) for foe in self.their_foot]

    def their_wing(self, wing: int) -> float:
        """How far across the enemy's line ends, on the right for 1 and on the left for -1."""
        return wing * max(wing * dot(foe.at, self.right) + foe.width / 2 for foe in self.their_foot)

    @cached_property
    def wards(self) -> list[Group]:
        """Those who must not be ridden down."""
        prized = [group for group in self.groups if group.can("high_value")]
        return prized or (self.shooters if any(foe.can("flanker") for foe in self.foes) else [])

    def point(self, depth: float, across: float) -> Point:
        return along(along((0, 0), self.way, depth), self.right, across)

    def wing_of(self, group: Group) -> int:
        """1 for the right, and -1 for the left."""
        return 1 if dot(group.at, self.right) >= dot(self.at, self.right) else -1


class Tactic(ABC):
    """One object serves every detachment: a group's own state is `group.unit.state`."""

    @abstractmethod
    def bid(self, front: Front) -> Bids: ...

    def wants(self, front: Front) -> int:
        return len(front.groups)

    @abstractmethod
    def run(self, front: Front, groups: list[Group]) -> None:
        """For those of its groups that the melee manager has left it."""


class Protect(Tactic):
    """Keeps foot beside whoever must not be ridden down."""

    def bid(self, front: Front) -> Bids:
        wards = front.wards
        centre = dot(front.at, front.right)
        for group in front.foot if wards else ():
            if group not in wards:
                out = abs(dot(group.at, front.right) - centre)
                yield group, 0.55 + 0.1 * (group.troops.drill.brace > 1) + min(out / 1000, 0.1)

    def wants(self, front: Front) -> int:
        return min(len(front.foot) // 5, 2)

    def run(self, front: Front, groups: list[Group]) -> None:
        wards = front.wards
        for group in groups:
            wing = group.unit.state.setdefault("wing", front.wing_of(group))
            ward = max(wards, key=lambda one: wing * dot(one.at, front.right))
            post = along(
                ward.at, front.right, wing * ((ward.width + group.width) / 2 + GUARDS_FROM)
            )
            threat = group.other(group.nearest)
            way = toward(group.at, threat.at) if threat and threat.can("flanker") else front.way
            orders.station(group, post, heading_of(*way), "guards the shooters' flank")


class Outflank(Tactic):
    """Keeps level with the line until that is about to meet the enemy, and then rides round."""

    def bid(self, front: Front) -> Bids:
        return [(group, 0.9) for group in front.groups if group.can("flanker") and front.foot]

    def run(self, front: Front, groups: list[Group]) -> None:
        near = min(front.their_depths) - front.depth < RIDES_AT
        for group in groups:
            state = group.unit.state
            wing = state.setdefault("wing", front.wing_of(group))
            out = WIDE_OF_THE_WING + group.width / 2
            if state.setdefault("phase", "waiting") == "waiting" and near:
                state["phase"] = "riding"
            if state["phase"] == "waiting":
                post = front.point(front.depth - KEEPS_BACK, dot(group.at, front.right))
                orders.station(group, post, front.heading, "waits on the wing")
                continue
            across = front.their_wing(wing) + wing * out
            post = front.point(max(front.their_depths) + BEHIND_THE_ENEMY, across)
            orders.station(group, post, None, "rides round the wing", "run")


class Skirmish(Tactic):
    """Shoots from behind the line, and gives ground to whoever gets near."""

    def bid(self, front: Front) -> Bids:
        return [(group, 0.8) for group in front.shooters]

    def run(self, front: Front, groups: list[Group]) -> None:
        for group in groups:
            if group.order == "fall_back" or group.busy:
                continue
            threat, game = group.other(group.nearest), group.game
            exposed = (
                threat and not threat.busy and not threat.troops.range and group.gap < THREATENED
            )
            if (
                threat
                and exposed
                and not group.in_way_to(threat.at, threat)
                and not threat.can("flanker")
                and game.tick >= group.unit.state.get("gives_ground_at", 0)
            ):
                group.unit.state["gives_ground_at"] = game.tick + game.ticks(15)
                away = along(group.at, toward(threat.at, group.at), BACKS_OFF)
                orders.fall_back(group, "gives ground", away)
            elif threat and not front.foot and front.objective.attacks and self._in_vain(group):
                orders.station(group, threat.at, None, "looks for a clear shot")
            elif not shoot_at_will(group):
                self._keep_up(front, group)

    def _in_vain(self, group: Group) -> bool:
        """True for a while after it has long stood in range of a target, and never hit it."""
        state, game, foe = group.unit.state, group.game, group.other(group.foe)
        if foe is None or foe.busy or group.gap_to(foe) > group.troops.range:
            state["aims_since"] = game.tick
        elif game.tick - max(state.setdefault("aims_since", game.tick), foe.shot_at) > game.ticks(
            IN_VAIN
        ):
            state["closes_until"] = game.tick + game.ticks(CLOSES)
        return bool(game.tick < state.get("closes_until", 0))

    def _keep_up(self, front: Front, group: Group) -> None:
        foe = group.other(group.nearest)
        if not front.foot and front.objective.attacks and foe:
            orders.attack(group, foe, "has no line to stay behind")
        elif not front.objective.attacks:
            orders.face(group, front.heading, "waits behind the line")
        elif group.in_way_to(along(group.at, front.way, BEHIND_THE_LINE + group.depth)):
            orders.face(group, front.heading, "follows the line")
        else:
            depth = min(dot(group.at, front.way) + STRIDE, front.depth + STRIDE - BEHIND_THE_LINE)
            post = front.point(depth, dot(group.at, front.right))
            orders.station(group, post, front.heading, "follows the line")


def shoot_at_will(group: Group) -> bool:
    """Has it shoot at the best target in range. False if there is none."""
    game, unit, old = group.game, group.unit, group.other(group.foe)
    reach = group.troops.range * (KEEPS_SHOOTING if old else OPENS_FIRE)
    if old and not old.routing and game.tick < unit.committed_until:
        return True
    if group.gap > reach:
        return False

    def worth(foe: Group) -> float:
        soft = foe.troops.worth * (2 if foe.can("high_value") else 1)
        return (
            soft
            * (0.3 if foe.busy else 1)
            * (1.3 if foe is old else 1)
            / (1 + group.gap_to(foe) / reach)
        )

    foes = [foe for foe in group.foes_within(reach) if separation(group.at, foe.at) < reach + 5]
    unit.outcomes = {foe.number: round(worth(foe), 3) for foe in foes}
    if foes:
        unit.committed_until = game.tick + game.ticks(3)
        best = max(foes, key=lambda foe: unit.outcomes[foe.number])
        orders.attack(group, best, "shoots at the best target in range")
    return bool(foes)


class Advance(Tactic):
    """Walks forward in step: those who are ahead wait, and nobody walks into a friend."""

    def bid(self, front: Front) -> Bids:
        return [(group, 0.5) for group in front.groups if front.objective.attacks]

    def run(self, front: Front, groups: list[Group]) -> None:
        for group in groups:
            own, foe = dot(group.at, front.way), group.other(group.nearest)
            ahead = group.in_way_to(along(group.at, front.way, KEEPS_BACK + group.depth))
            state, game = group.unit.state, group.game
            if ahead and ahead.army is group.army and (ahead.busy or ahead.order == "hold"):
                state["waits_until"] = game.tick + game.ticks(GIVES_WAY)
            if game.tick < state.get("waits_until", 0):
                orders.face(group, front.heading, "waits in the second line")
            elif foe and own > max(front.their_depths) - STRIDE:
                orders.station(group, foe.at, None, "makes for the enemy")
            else:
                post = front.point(
                    max(min(own, front.depth + KEEPS_BACK) + STRIDE, own),
                    dot(group.at, front.right),
                )
                orders.station(group, post, front.heading, "advances in line")


class Hold(Tactic):
    """Stands where it is, or at its objective's post, facing the enemy."""

    def bid(self, front: Front) -> Bids:
        return [(group, 0.1 if front.objective.attacks else 0.5) for group in front.groups]

    def run(self, front: Front, groups: list[Group]) -> None:
        for group in groups:
            if post := front.objective.post:
                orders.station(group, post, front.heading, "holds a battle node")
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
