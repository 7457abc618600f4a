"""Which assaults an attacker's groups can lead, and on which lanes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from ...native import separation
from ..armies.troops import Troops
from .site import Site

SCORED_BY = {"gate_assault": "gate", "wall_assault": "walls", "wall_breach": "breach"}
# How many ways over the wall it wants at once, how many parties share a lane, and how many ways in
# at ground level are enough.
CLIMBS_WANTED, PARTIES_A_LANE, ENOUGH_GAPS = 3, 2, 2


@dataclass(slots=True)
class Card:
    """All that planning knows of a group, so that it can be done before the group exists."""

    troops: Troops
    equipment: str | None
    at: Sequence[float] | None = None


@dataclass(slots=True)
class Job:
    tactic: str
    lane: int
    # By their places among the cards.
    leaders: list[int]
    supports: list[int] = field(default_factory=list)


def _best_lane(
    site: Site, tactic: str, claims: Sequence[tuple[str, int]], near: Card | None, shares: bool
) -> int | None:
    def crowd(lane: int) -> list[str]:
        return [other for other, claimed in claims if claimed == lane]

    scores = [
        (
            lane.scores[SCORED_BY[tactic]] / (1 + len(crowd(at))),
            -separation(lane.at, near.at) if near and near.at else 0,
            -at,
        )
        for at, lane in enumerate(site.siege.lanes)
        if not crowd(at)
        or (shares and len(crowd(at)) < PARTIES_A_LANE and "wall_breach" not in crowd(at))
    ]
    score, _, lane = max(scores, default=(0, 0, 0))
    return -lane if score > 0 else None


def plan(site: Site, cards: Sequence[Card], army: Iterable[Troops]) -> list[Job]:
    """Beside the assaults that are under way. Whoever is in no job is a reserve."""
    has_foot = any(troops.usage >= {"climber", "good_in_melee"} for troops in army)
    siege, jobs, free = site.siege, list[Job](), list(range(len(cards)))
    claims = [(assault.tactic, assault.lane) for assault in siege.assaults]
    gaps = sum(entry.kind in ("gate", "breach") for entry in siege.entries)
    climbs = len(siege.entries) - gaps

    def able(usage: str, without: Collection[str] = ("flyer",)) -> list[int]:
        return [
            at
            for at in free
            if usage in cards[at].troops.usage and not cards[at].troops.usage.intersection(without)
        ]

    def begin(tactic: str, leaders: list[int], lane: int | None) -> bool:
        if leaders and lane is not None:
            jobs.append(Job(tactic, lane, leaders))
            claims.append((tactic, lane))
            free[:] = [at for at in free if at not in leaders]
        return bool(leaders) and lane is not None

    def support(kind: tuple[str, Collection[str]], which: list[Job]) -> None:
        for job in sorted(which, key=lambda job: job.tactic != "wall_breach"):
            if helpers := [at for at in able(*kind) if not cards[at].equipment]:
                job.supports.append(helpers[0])
                free.remove(helpers[0])

    def gate_lane() -> int | None:
        """Any lane will do for a gate, if none is near one."""
        if "gate_assault" in dict(claims) or not any(gate.stands for gate in site.gates):
            return None
        lane = _best_lane(site, "gate_assault", claims, None, shares=True)
        return 0 if lane is None else lane

    crushers = [at for at in free if cards[at].equipment == "ram" or at in able("gate_crusher")]
    if gaps < ENOUGH_GAPS:
        gaps += begin("gate_assault", crushers, gate_lane())
    if gaps < ENOUGH_GAPS:
        guns = able("wall_breaker")
        lane = _best_lane(site, "wall_breach", claims, cards[guns[0]] if guns else None, False)
        gaps += begin("wall_breach", guns, lane)
    for tower in [at for at in free if cards[at].equipment == "tower"]:
        climbs += begin(
            "wall_assault",
            [tower],
            _best_lane(site, "wall_assault", claims, cards[tower], shares=True),
        )
    if not gaps:
        anyone = sorted(
            able("good_in_melee")
            or able("climber")
            or [at for at in free if "flyer" not in cards[at].troops.usage],
            key=lambda at: "climber" in cards[at].troops.usage,
        )
        shut_out = [at for at in anyone if not (site.has_way_over and at in able("climber"))]
        begin("gate_assault", shut_out[:1], gate_lane())
    led = len(jobs)
    support(("good_in_melee", ("flyer", "flanker")), jobs)
    open_gaps = any(entry.open and entry.kind in ("gate", "breach") for entry in siege.entries)
    while climbs < CLIMBS_WANTED and not open_gaps:
        foot = [
            at for at in able("climber", ["avoids_melee"] * has_foot) if not cards[at].equipment
        ]
        if not begin(
            "wall_assault",
            foot[: len(foot) > 1 or not jobs],
            _best_lane(
                site, "wall_assault", claims, cards[foot[0]] if foot else None, shares=False
            ),
        ):
            break
        climbs += 1
    support(("good_in_melee", ("flyer", "flanker")), jobs[led:])
    support(("avoids_melee", ("wall_breaker",)), jobs)
    # With foot to spare, a gate gets a second guard, which it may give up to climb beside it.
    if len(able("climber", ("avoids_melee",))) > 1:
        support(
            ("climber", ("avoids_melee",)), [job for job in jobs if job.tactic == "gate_assault"]
        )
    return jobs
