"""An objective's detachment, which hands its groups to tactics by prioritised bidding."""

from .group import Group
from .tactics import TACTICS, Front, Objective

# Added to the bid of the tactic that has a group, so that orders do not flip back and forth.
INCUMBENCY = 0.15


def run_detachment(objective: Objective) -> None:
    front, incumbents = Front(objective), {}
    for group in objective.groups:
        group.unit.objective, group.unit.bids = objective.name, {}
        incumbents[group.number] = group.tactic
    bids = []
    for priority, (name, tactic) in enumerate(TACTICS.items()):
        for group, bid in tactic.bid(front):
            if incumbents[group.number] == name:
                bid += INCUMBENCY
            group.unit.bids[name] = bid
            bids.append((-bid, priority, group.number, name, group))
    bids.sort()
    wanted = {name: tactic.wants(front) for name, tactic in TACTICS.items()}
    won: dict[str, list[Group]] = {name: [] for name in TACTICS}
    for _, _, number, name, group in bids:
        if number in incumbents and wanted[name]:
            wanted[name] -= 1
            if incumbents.pop(number) != name:
                group.hand_to(name)
            if group.is_free:
                won[name].append(group)
            if not incumbents:
                break
    for name, groups in won.items():
        if groups:
            TACTICS[name].run(front, groups)
