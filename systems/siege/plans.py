"""Which assaults an attacker's groups can lead, and on which lanes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from ...native import separation
from ..armies.troops import TroopStats
from .site import Site

LANE_SCORE_KEYS = {"gate_assault": "gate", "wall_assault": "walls", "wall_breach": "breach"}
# How many ways over the wall the attacker wants at once.
WANTED_CLIMBS = 3
MAX_ASSAULTS_PER_LANE = 2
# How many ways in at ground level are enough.
WANTED_GAPS = 2


@dataclass(slots=True)
class GroupSummary:
    """What planning needs to know of a group, so that it can run before the group exists."""

    troops: TroopStats
    equipment: str | None
    at: Sequence[float] | None = None


@dataclass(slots=True)
class PlannedAssault:
    """An assault to start, and the groups for it."""

    tactic: str
    lane: int
    # Both are indexes into the list of summaries.
    leaders: list[int]
    supports: list[int] = field(default_factory=list)


def _best_lane(
    site: Site,
    tactic: str,
    claims: Sequence[tuple[str, int]],
    near: GroupSummary | None,
    shares: bool,
) -> int | None:
    """The best lane for a tactic. With `shares`, it may be a lane that has an assault already."""

    def tactics_on(lane: int) -> list[str]:
        return [other for other, claimed in claims if claimed == lane]

    scores = [
        (
            lane.scores[LANE_SCORE_KEYS[tactic]] / (1 + len(tactics_on(at))),
            -separation(lane.at, near.at) if near and near.at else 0,
            -at,
        )
        for at, lane in enumerate(site.siege.lanes)
        if not tactics_on(at)
        or (
            shares
            and len(tactics_on(at)) < MAX_ASSAULTS_PER_LANE
            and "wall_breach" not in tactics_on(at)
        )
    ]
    score, _, lane = max(scores, default=(0, 0, 0))
    return -lane if score > 0 else None


def plan_assaults(
    site: Site, summaries: Sequence[GroupSummary], army: Iterable[TroopStats]
) -> list[PlannedAssault]:
    """Plans assaults to add to those under way. A group that is in none of them is a reserve."""
    has_infantry = any(troops.usage >= {"climber", "good_in_melee"} for troops in army)
    siege = site.siege
    planned = list[PlannedAssault]()
    free = list(range(len(summaries)))
    claims = [(assault.tactic, assault.lane) for assault in siege.assaults]
    gaps = sum(entry.kind in ("gate", "breach") for entry in siege.entries)
    climbs = len(siege.entries) - gaps

    def free_with(usage: str, without: Collection[str] = ("flyer",)) -> list[int]:
        """The free groups that have this usage flag, and none of `without`."""
        return [
            at
            for at in free
            if usage in summaries[at].troops.usage
            and not summaries[at].troops.usage.intersection(without)
        ]

    def begin(tactic: str, leaders: list[int], lane: int | None) -> bool:
        if leaders and lane is not None:
            planned.append(PlannedAssault(tactic, lane, leaders))
            claims.append((tactic, lane))
            free[:] = [at for at in free if at not in leaders]
        return bool(leaders) and lane is not None

    def support(kind: tuple[str, Collection[str]], which: list[PlannedAssault]) -> None:
        """Adds one free group of this kind to each of the assaults."""
        for one in sorted(which, key=lambda one: one.tactic != "wall_breach"):
            if helpers := [at for at in free_with(*kind) if not summaries[at].equipment]:
                one.supports.append(helpers[0])
                free.remove(helpers[0])

    def gate_lane() -> int | None:
        """The lane for a new gate assault. If no lane is near a gate, the first will do."""
        if "gate_assault" in dict(claims) or not any(gate.stands for gate in site.gates):
            return None
        lane = _best_lane(site, "gate_assault", claims, None, shares=True)
        return 0 if lane is None else lane

    crushers = [
        at for at in free if summaries[at].equipment == "ram" or at in free_with("gate_crusher")
    ]
    if gaps < WANTED_GAPS:
        gaps += begin("gate_assault", crushers, gate_lane())
    if gaps < WANTED_GAPS:
        artillery = free_with("wall_breaker")
        lane = _best_lane(
            site, "wall_breach", claims, summaries[artillery[0]] if artillery else None, False
        )
        gaps += begin("wall_breach", artillery, lane)
    for tower in [at for at in free if summaries[at].equipment == "tower"]:
        climbs += begin(
            "wall_assault",
            [tower],
            _best_lane(site, "wall_assault", claims, summaries[tower], shares=True),
        )
    if not gaps:
        anyone = sorted(
            free_with("good_in_melee")
            or free_with("climber")
            or [at for at in free if "flyer" not in summaries[at].troops.usage],
            key=lambda at: "climber" in summaries[at].troops.usage,
        )
        shut_out = [at for at in anyone if not (site.has_way_over and at in free_with("climber"))]
        begin("gate_assault", shut_out[:1], gate_lane())
    led = len(planned)
    support(("good_in_melee", ("flyer", "flanker")), planned)
    open_gaps = any(entry.open and entry.kind in ("gate", "breach") for entry in siege.entries)
    while climbs < WANTED_CLIMBS and not open_gaps:
        infantry = [
            at
            for at in free_with("climber", ["avoids_melee"] * has_infantry)
            if not summaries[at].equipment
        ]
        if not begin(
            "wall_assault",
            infantry[: len(infantry) > 1 or not planned],
            _best_lane(
                site,
                "wall_assault",
                claims,
                summaries[infantry[0]] if infantry else None,
                shares=False,
            ),
        ):
            break
        climbs += 1
    support(("good_in_melee", ("flyer", "flanker")), planned[led:])
    support(("avoids_melee", ("wall_breaker",)), planned)
    # With infantry to spare, a gate assault gets a second guard. It may later release that group to
    # put ladders up beside the gate.
    if len(free_with("climber", ("avoids_melee",))) > 1:
        support(
            ("climber", ("avoids_melee",)), [one for one in planned if one.tactic == "gate_assault"]
        )
    return planned
