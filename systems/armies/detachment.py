"""Shares an objective's groups among the tactics, by bidding."""

from .group import Group
from .tactics import TACTICS, Front, Objective

# Added to the bid of a group's current tactic, so that orders do not flip back and forth.
CURRENT_TACTIC_BONUS = 0.15


def run_detachment(objective: Objective) -> None:
    """Gives each group to the highest bidder that still wants one, and runs the tactics."""
    front, incumbents = Front(objective), {}
    for group in objective.groups:
        group.unit.objective = objective.name
        group.unit.bids = {}
        incumbents[group.number] = group.tactic
    bids = []
    for priority, (name, tactic) in enumerate(TACTICS.items()):
        for group, bid in tactic.bid(front):
            if incumbents[group.number] == name:
                bid += CURRENT_TACTIC_BONUS
            group.unit.bids[name] = bid
            bids.append((-bid, priority, group.number, name, group))
    bids.sort()
    wanted = {name: tactic.max_groups(front) for name, tactic in TACTICS.items()}
    won: dict[str, list[Group]] = {name: [] for name in TACTICS}
    for _, _, number, name, group in bids:
        if number in incumbents and wanted[name]:
            wanted[name] -= 1
            if incumbents.pop(number) != name:
                group.set_tactic(name)
            if group.can_take_order:
                won[name].append(group)
            if not incumbents:
                break
    for name, groups in won.items():
        if groups:
            TACTICS[name].run(front, groups)
