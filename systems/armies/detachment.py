"""An objective's detachment, which hands its groups to tactics by prioritised bidding."""

from .group import Group
from .tactics import TACTICS, Front, Objective

# Added to the bid of the tactic that has a group, so that orders do not flip back and forth.
INCUMBENCY = 0.15


def run_detachment(objective: Objective) -> None:
    front, bids = Front(objective), []
    for group in objective.groups:
        group.unit.objective, group.unit.bids = objective.name, {}
    for priority, (name, tactic) in enumerate(TACTICS.items()):
        for group, bid in tactic.bid(front):
            own = group.unit.bids[name] = round(bid + INCUMBENCY * (group.tactic == name), 3)
            bids.append((-own, priority, group.number, name, group))
    won: dict[str, list[Group]] = {name: [] for name in TACTICS}
    sold = set()
    for *_, number, name, group in sorted(bids):
        if number not in sold and len(won[name]) < TACTICS[name].wants(front):
            sold.add(number)
            won[name].append(group)
            group.hand_to(name)
    for name, groups in won.items():
        if free := [group for group in groups if group.is_free]:
            TACTICS[name].run(front, free)
