"""The attacker's detachment, which lasts the whole siege and passes groups between its tactics."""

from statistics import median_low

from ...components.siege import Assault, EntryPoint
from ...native import separation
from ..armies import Group
from ..armies.analyser import Situation
from . import entries, storming
from .assaults import ASSAULTS, Work, spare_climbers
from .hints import NEAR_FOCUS
from .plans import Card, plan
from .settlement import settle
from .site import Site, Wall

OBJECTIVE, AIR = "take the city", "strike the walls"
# The score at which a lane is worth climbing beside a gate.
WORTH_CLIMBING = 0.3
# The share of the time limit for which ladders may wait for the other assaults.
LADDERS_WAIT = 0.2


def _piece_for(site: Site, tactic: str, lane: int, leader: Group) -> Wall | None:
    focus = site.siege.lanes[lane].focus
    if tactic == "gate_assault":
        return site.nearest([gate for gate in site.gates if gate.stands], focus)
    used = [site.pieces[entry.piece].shape for entry in site.siege.entries]
    used += [site.pieces[dock.piece].shape for dock in site.siege.docks]
    near = [
        wall
        for wall in site.walls
        if wall.stands
        and separation(wall.shape.at, focus) < NEAR_FOCUS
        and not any(wall.shape is other for other in used)
        and (wall.destroyable if tactic == "wall_breach" else wall.dockable and site.leads_in(wall))
    ]
    return site.nearest(near, leader.at)


def _join(group: Group, tactic: str, entry: EntryPoint, **state: int) -> None:
    group.hand_to(tactic)
    group.unit.state, group.unit.stands_until = {"entry": entry.id, **state}, 0


def _start(site: Site, tactic: str, lane: int, groups: list[Group]) -> None:
    if (piece := _piece_for(site, tactic, lane, groups[0])) is None:
        return
    kind = {"gate_assault": "gate", "wall_breach": "breach"}.get(tactic) or (
        "tower" if groups[0].engine else "ladder"
    )
    if any((entry.kind, entry.piece) == (kind, piece.index) for entry in site.siege.entries):
        return
    number = site.next_id()
    entry = entries.start(site, kind, piece.index, number)
    site.siege.assaults.append(
        Assault(number, tactic, lane, piece.index, entry.id, sent=groups[0].handle)
    )
    for group in groups:
        _join(group, tactic, entry)


def _uncross(site: Site, groups: list[Group]) -> None:
    """Two parties of one kind swap their groups if that makes both ways shorter together."""
    leaders = {group.handle: group for group in groups}
    parties = [
        one
        for one in site.siege.assaults
        if one.tactic == "wall_assault" and one.state != "docking" and one.sent in leaders
    ]
    for at, one in enumerate(parties):
        for other in parties[:at]:
            (first, here), (second, there) = (
                (leaders[party.sent], site.pieces[party.piece].shape.at) for party in (one, other)
            )
            straight = separation(first.at, there) + separation(second.at, here)
            if bool(first.engine) == bool(second.engine) and straight + 0.5 < separation(
                first.at, here
            ) + separation(second.at, there):
                one.sent, other.sent = other.sent, one.sent
                first.unit.state["entry"], second.unit.state["entry"] = other.entry, one.entry


def _to_storm(site: Site, group: Group, entry: EntryPoint) -> None:
    if (works := site.works).engine_of(group) and entry.open:
        works.leave_engine(group)
    entry.turns_given += 1
    _join(group, "storm", entry, turn=entry.turns_given)


def _zero_hour(site: Site) -> int:
    """When half of the towers and breaches should be open, if that is early enough to wait for."""
    siege, game = site.siege, site.game
    dues = [entry.due_at for entry in siege.entries if entry.kind in ("tower", "breach")]
    due, latest = median_low(dues or [0]), game.ticks(LADDERS_WAIT * site.settings.time_limit)
    return due if due < siege.began_at + latest else 0


def _run_assaults(site: Site, groups: list[Group]) -> None:
    by_id = {entry.id: entry for entry in site.siege.entries}
    for assault in list(site.siege.assaults):
        entry = by_id[assault.entry]
        work = Work(site, assault, entry, entries.given_to(entry, groups), _zero_hour(site))
        if entry.open:
            for group in entries.takers(site, entry, groups):
                if group.handle == assault.sent or not group.can("avoids_melee"):
                    _to_storm(site, group, entry)
            site.siege.assaults.remove(assault)
            for group in work.groups:
                if group.tactic != "storm":
                    entries.to_reserves(group, "its assault is done")
        elif not work.groups or not ASSAULTS[assault.tactic](work):
            entries.close(site, entry)
        elif assault.tactic == "gate_assault" and (spare := spare_climbers(work)):
            shared = sum(other.lane == assault.lane for other in site.siege.assaults) > 1
            climbing = sum(
                one.kind in entries.CLIMBED
                and separation(site.pieces[one.piece].at, work.wall.at) < NEAR_FOCUS
                for one in site.siege.entries
            )
            if (
                not shared
                and not climbing
                and site.siege.lanes[assault.lane].scores["walls"] >= WORTH_CLIMBING
            ):
                _start(site, "wall_assault", assault.lane, spare)


def _has_use(site: Site, engine: str) -> bool:
    if engine == "ram":
        return any(gate.stands for gate in site.gates)
    return any(lane.scores["walls"] for lane in site.siege.lanes)


def _run_reserves(site: Site, groups: list[Group]) -> None:
    works, waiting = site.works, [group for group in groups if group.tactic == "reserves"]
    for group in waiting:
        if (engine := works.engine_of(group)) and not _has_use(site, engine.what):
            works.leave_engine(group)
    cards = [
        Card(group.troops, engine.what if (engine := works.engine_of(group)) else None, group.at)
        for group in waiting
    ]
    for job in plan(site, cards, (group.troops for group in groups)) if waiting else ():
        _start(site, job.tactic, job.lane, [waiting[at] for at in job.leaders + job.supports])
    _uncross(site, groups)
    waiting = [group for group in waiting if group.tactic == "reserves"]
    makers = {assault.entry: assault.tactic for assault in site.siege.assaults}
    for group, entry in storming.reserves(site, waiting, groups):
        if entry.open:
            _to_storm(site, group, entry)
        else:
            _join(group, makers[entry.id], entry)


def _even_out(site: Site, groups: list[Group]) -> None:
    """The last of a queue goes back to the reserves when it would choose an empty way in."""
    queues = {entry.id: entries.given_to(entry, groups) for entry in site.siege.entries}
    empty = [entry.id for entry in site.siege.entries if entry.open and not queues[entry.id]]
    loads = {number: len(queue) for number, queue in queues.items()}
    for number, queue in queues.items() if empty else ():
        last = max(queue, key=lambda group: group.unit.state.get("turn", 0), default=None)
        if last and len(queue) > 1 and last.unit.state.get("phase") == "queueing":
            scored = storming.scores(site, last, loads | {number: len(queue) - 1})
            if max(scored, key=scored.__getitem__, default=None) in empty:
                entries.to_reserves(last, "another entry point stands empty")
                return


def attack(site: Site, situation: Situation, beat: int) -> None:
    """`beat` counts the decisions, so that the slower work can be spread over a second."""
    groups, lost = situation.led, False
    # Artillery goes in only when there is nobody else to.
    guns_go_in = all(group.can("wall_breaker") for group in situation.groups) and any(
        entry.open and entry.kind not in entries.CLIMBED for entry in site.siege.entries
    )
    for number, group in enumerate(groups):
        if not group.tactic:
            group.hand_to("flyers" if group.can("flyer") else "reserves")
            lost = True
        if (
            group.tactic not in ("settlement", "flyers")
            and (beat + number) % 5 == 0
            and (guns_go_in or site.has_entered(group))
        ):
            site.works.leave_engine(group)
            group.hand_to("settlement")
        group.unit.objective = AIR if group.tactic == "flyers" else OBJECTIVE
    situation.alliance.attacks = True
    situation.alliance.objectives = {
        name: [] for name in sorted({group.unit.objective or "" for group in groups})
    }
    before = len(site.siege.assaults)
    if beat % 2 == 0:
        _run_assaults(site, groups)
    if lost or beat % 5 == 1 or len(site.siege.assaults) < before:
        _even_out(site, groups)
        _run_reserves(site, groups)
    if beat % 2 == 0:
        return
    for entry in site.siege.entries:
        if entry.open:
            storming.storm(
                site,
                entry,
                [group for group in entries.given_to(entry, groups) if group.tactic == "storm"],
            )
    aloft = [group for group in groups if group.tactic == "flyers"]
    for group in (
        storming.flyers(site, aloft, situation.foes, alone=not site.siege.entries and beat > 10)
        if aloft
        else ()
    ):
        group.hand_to("settlement")
    if inside := [group for group in groups if group.tactic == "settlement"]:
        settle(site, inside, others_wait=len(inside) < len(situation.groups))
