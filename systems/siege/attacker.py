"""The attacker's commander. It moves groups between its tactics for the whole siege."""

from statistics import median_low

from ...components.siege import Assault, EntryPoint
from ...native import separation
from ..armies import Group
from ..armies.analyser import Situation
from . import entries, storming
from .assaults import ASSAULTS, AssaultContext, spare_climbers
from .flyers import flyers
from .hints import FOCUS_RADIUS
from .plans import GroupSummary, plan_assaults
from .settlement import command_inside
from .site import Site, Wall

OBJECTIVE = "take the city"
AIR_OBJECTIVE = "strike the walls"
# The `walls` score that a lane needs for ladders to go up beside a gate assault.
MIN_CLIMB_SCORE = 0.3
# The share of the time limit for which ladders may wait for the other assaults.
MAX_LADDER_WAIT_SHARE = 0.2


def _piece_for(site: Site, tactic: str, lane: int, leader: Group) -> Wall | None:
    """The gate or wall piece that a new assault on this lane should attack."""
    focus = site.siege.lanes[lane].focus
    if tactic == "gate_assault":
        return site.nearest([gate for gate in site.gates if gate.stands], focus)
    used = [site.pieces[entry.piece].shape for entry in site.siege.entries]
    used += [site.pieces[dock.piece].shape for dock in site.siege.docks]
    near = [
        wall
        for wall in site.walls
        if wall.stands
        and separation(wall.shape.at, focus) < FOCUS_RADIUS
        and not any(wall.shape is other for other in used)
        and (wall.destroyable if tactic == "wall_breach" else wall.dockable and site.leads_in(wall))
    ]
    return site.nearest(near, leader.at)


def _assign_to_entry(group: Group, tactic: str, entry: EntryPoint, **state: int) -> None:
    group.set_tactic(tactic)
    group.unit.state = {"entry": entry.id, **state}
    group.unit.stands_until = 0


def _start_assault(site: Site, tactic: str, lane: int, groups: list[Group]) -> None:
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
        _assign_to_entry(group, tactic, entry)


def _swap_crossed_assaults(site: Site, groups: list[Group]) -> None:
    """Swaps the leaders of two wall assaults of one kind, if that shortens their total distance."""
    leaders = {group.handle: group for group in groups}
    assaults = [
        one
        for one in site.siege.assaults
        if one.tactic == "wall_assault" and one.state != "docking" and one.sent in leaders
    ]
    for at, one in enumerate(assaults):
        for other in assaults[:at]:
            (first, here), (second, there) = (
                (leaders[assault.sent], site.pieces[assault.piece].shape.at)
                for assault in (one, other)
            )
            straight = separation(first.at, there) + separation(second.at, here)
            if bool(first.engine) == bool(second.engine) and straight + 0.5 < separation(
                first.at, here
            ) + separation(second.at, there):
                one.sent, other.sent = other.sent, one.sent
                first.unit.state["entry"] = other.entry
                second.unit.state["entry"] = one.entry


def _queue_to_storm(site: Site, group: Group, entry: EntryPoint) -> None:
    """Puts a group at the back of an entry point's queue."""
    if (works := site.works).engine_of(group) and entry.open:
        works.leave_engine(group)
    entry.turns_given += 1
    _assign_to_entry(group, "storm", entry, turn=entry.turns_given)


def _ladder_start_tick(site: Site) -> int:
    """The tick by which half of the towers and breaches should be open, or 0 if too late."""
    siege, game = site.siege, site.game
    due_ticks = [entry.due_at for entry in siege.entries if entry.kind in ("tower", "breach")]
    due = median_low(due_ticks or [0])
    latest = game.ticks(MAX_LADDER_WAIT_SHARE * site.settings.time_limit)
    return due if due < siege.began_at + latest else 0


def _run_assaults(site: Site, groups: list[Group]) -> None:
    """Runs each assault, and ends those that have succeeded or failed."""
    by_id = {entry.id: entry for entry in site.siege.entries}
    for assault in list(site.siege.assaults):
        entry = by_id[assault.entry]
        context = AssaultContext(
            site, assault, entry, entries.assigned_to(entry, groups), _ladder_start_tick(site)
        )
        if entry.open:
            for group in entries.queue_for(site, entry, groups):
                if group.handle == assault.sent or not group.can("avoids_melee"):
                    _queue_to_storm(site, group, entry)
            site.siege.assaults.remove(assault)
            for group in context.groups:
                if group.tactic != "storm":
                    entries.to_reserves(group, "its assault is done")
        elif not context.groups or not ASSAULTS[assault.tactic](context):
            entries.close(site, entry)
        elif assault.tactic == "gate_assault" and (spare := spare_climbers(context)):
            shared = sum(other.lane == assault.lane for other in site.siege.assaults) > 1
            climbing = sum(
                one.kind in entries.CLIMBED
                and separation(site.pieces[one.piece].at, context.wall.at) < FOCUS_RADIUS
                for one in site.siege.entries
            )
            if (
                not shared
                and not climbing
                and site.siege.lanes[assault.lane].scores["walls"] >= MIN_CLIMB_SCORE
            ):
                _start_assault(site, "wall_assault", assault.lane, spare)


def _is_engine_useful(site: Site, engine: str) -> bool:
    """Whether a ram or a tower still has anything to attack."""
    if engine == "ram":
        return any(gate.stands for gate in site.gates)
    return any(lane.scores["walls"] for lane in site.siege.lanes)


def _run_reserves(site: Site, groups: list[Group]) -> None:
    """Starts new assaults with the reserves, and sends the rest to entry points."""
    works = site.works
    waiting = [group for group in groups if group.tactic == "reserves"]
    for group in waiting:
        if (engine := works.engine_of(group)) and not _is_engine_useful(site, engine.kind_name):
            works.leave_engine(group)
    cards = [
        GroupSummary(
            group.troops, engine.kind_name if (engine := works.engine_of(group)) else None, group.at
        )
        for group in waiting
    ]
    for job in plan_assaults(site, cards, (group.troops for group in groups)) if waiting else ():
        _start_assault(
            site, job.tactic, job.lane, [waiting[at] for at in job.leaders + job.supports]
        )
    _swap_crossed_assaults(site, groups)
    waiting = [group for group in waiting if group.tactic == "reserves"]
    makers = {assault.entry: assault.tactic for assault in site.siege.assaults}
    for group, entry in storming.reserves(site, waiting, groups):
        if entry.open:
            _queue_to_storm(site, group, entry)
        else:
            _assign_to_entry(group, makers[entry.id], entry)


def _balance_queues(site: Site, groups: list[Group]) -> None:
    """Returns the last group of a queue to the reserves, if it would choose an unused entry."""
    queues = {entry.id: entries.assigned_to(entry, groups) for entry in site.siege.entries}
    empty = [entry.id for entry in site.siege.entries if entry.open and not queues[entry.id]]
    loads = {number: len(queue) for number, queue in queues.items()}
    for number, queue in queues.items() if empty else ():
        last = max(queue, key=lambda group: group.unit.state.get("turn", 0), default=None)
        if last and len(queue) > 1 and last.unit.state.get("phase") == "queueing":
            scored = storming.score_entries(site, last, loads | {number: len(queue) - 1})
            if max(scored, key=scored.__getitem__, default=None) in empty:
                entries.to_reserves(last, "another entry point stands empty")
                return


def attack(site: Site, situation: Situation, beat: int) -> None:
    """Makes one decision. `beat` counts decisions, to spread slow work over a second."""
    groups = situation.commanded
    has_new_reserves = False
    # Artillery enters the city only when the army has nothing else.
    artillery_enters = all(group.can("wall_breaker") for group in situation.groups) and any(
        entry.open and entry.kind not in entries.CLIMBED for entry in site.siege.entries
    )
    for number, group in enumerate(groups):
        if not group.tactic:
            group.set_tactic("flyers" if group.can("flyer") else "reserves")
            has_new_reserves = True
        if (
            group.tactic not in ("settlement", "flyers")
            and (beat + number) % 5 == 0
            and (artillery_enters or site.has_entered(group))
        ):
            site.works.leave_engine(group)
            group.set_tactic("settlement")
        group.unit.objective = AIR_OBJECTIVE if group.tactic == "flyers" else OBJECTIVE
    situation.alliance.attacks = True
    situation.alliance.objectives = {
        name: [] for name in sorted({group.unit.objective or "" for group in groups})
    }
    before = len(site.siege.assaults)
    if beat % 2 == 0:
        _run_assaults(site, groups)
    if has_new_reserves or beat % 5 == 1 or len(site.siege.assaults) < before:
        _balance_queues(site, groups)
        _run_reserves(site, groups)
    if beat % 2 == 0:
        return
    for entry in site.siege.entries:
        if entry.open:
            storming.storm(
                site,
                entry,
                [group for group in entries.assigned_to(entry, groups) if group.tactic == "storm"],
            )
    flying = [group for group in groups if group.tactic == "flyers"]
    for group in (
        flyers(site, flying, situation.foes, alone=not site.siege.entries and beat > 10)
        if flying
        else ()
    ):
        group.set_tactic("settlement")
    if inside := [group for group in groups if group.tactic == "settlement"]:
        command_inside(site, inside, others_wait=len(inside) < len(situation.groups))
