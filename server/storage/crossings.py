"""A world's ledger of transfers, which makes each happen exactly once.

1. The actors leave their world, which keeps their record under a number.
2. It journals the id of the world that it will send them to: `address`.
3. That world journals the record, and takes or refuses it: `arrive`. It keeps its verdict, so a
   record that comes again gets the same.
4. The first world journals the verdict, and drops the record or takes the actors back: `settle`.
5. Its next letter says below which number all is settled, and the verdicts for those are dropped.

So a letter may be lost, repeated or late. Only the two journals count.
"""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from ...components.travel import Departure
from ...config.loading.faults import quote
from ...systems.core import CommandError
from ...systems.core.commands import run_deferred
from ...systems.travel import Travel
from ...systems.travel.travel import departures_of
from ..world.world import World

# A departure's number; and then None and the travellers' new ids, or an error's code and its text.
Verdict = tuple[int, str | None, Any]
# The index in its party of a traveller that has an owner, and its seconds of grace.
Graces = list[tuple[int, float]]
# How many worlds' numbers are kept once they owe nothing, and how many forwards, for how long.
KEPT_SENDERS, KEPT_FORWARDS, FORWARD_SECONDS = 4096, 8192, 600


class Address(NamedTuple):
    # Worlds' ids. A world that is restored from a backup has a new one, and goes on with this.
    sender: str
    receiver: str
    graces: Graces


@dataclass(slots=True)
class Sender:
    """What a world knows of another that has sent it actors."""

    name: str
    below: int = 0
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    # It has ended, and so will never say that it has had the verdicts.
    gone: bool = False

    @property
    def is_owed(self) -> bool:
        """Whether it may not know yet that this world has taken some of its actors."""
        return not self.gone and any(code is None for _, code, _ in self.verdicts.values())


class Forward(NamedTuple):
    """Where an actor has gone, for a client that was not there to be carried along."""

    was: int
    name: str | None
    world: str
    id: int
    clock: int


def waiting(world: World) -> dict[int, Departure]:
    with world._entered():
        departures = departures_of(world._game)
    return departures.waiting if departures else {}


def travelling(world: World) -> dict[int, str | None]:
    """The name of each actor that has left and is not settled, by the id that it had."""
    pairs = (zip(one.ids, one.names, strict=True) for one in waiting(world).values())
    return {actor: name for party in pairs for actor, name in party}


class Crossings:
    def __init__(self, saved: dict[str, Any] | None) -> None:
        saved = saved or {"addresses": [], "senders": [], "forwards": []}
        self.addresses = {number: Address(*rest) for number, *rest in saved["addresses"]}
        # By id, the least recently heard from first.
        self.senders = {
            sender: Sender(name, below, {one[0]: tuple(one) for one in verdicts}, gone)
            for sender, name, below, verdicts, gone in saved["senders"]
        }
        self.forwards = {one[0]: Forward(*one) for one in saved["forwards"]}

    def saved(self) -> dict[str, Any]:
        """Nothing, for a world that no actor has left or come to."""
        parts = {
            "addresses": [[number, *address] for number, address in self.addresses.items()],
            "senders": [
                [sender, one.name, one.below, list(one.verdicts.values()), one.gone]
                for sender, one in self.senders.items()
            ],
            "forwards": list(map(list, self.forwards.values())),
        }
        return {"crossings": parts} if any(parts.values()) else {}

    def forward_of(self, who: str | int, since: int) -> Forward | None:
        """By the actor's name or its old id, if it was settled at the clock `since` or later."""
        if isinstance(who, str):
            recent = takewhile(lambda one: one.clock >= since, reversed(self.forwards.values()))
            found = next((one for one in recent if one.name == who), None)
        else:
            found = self.forwards.get(who)
        return found if found and found.clock >= since else None

    def apply(
        self, entry: dict[str, Any], world: World, owned: dict[int, float], clock: int
    ) -> list[Any]:
        """An `arrive` gives its verdicts, and a `settle` its forwards."""
        game, step = world._game, entry["travel"]
        if step == "address":
            for number, graces in entry["numbers"]:
                self.addresses[number] = Address(entry["sender"], entry["receiver"], graces)
            return []
        if step == "gone":
            self.senders[entry["sender"]].gone = True
            return []
        departures = waiting(world)
        with world._entered():
            travel = game.systems.build(Travel)
            try:
                if step == "arrive":
                    return self._arrive(entry, travel, owned)
                settled = self._settle(entry, travel, departures, owned, clock)
                self._trim_forwards(clock - game.ticks(FORWARD_SECONDS))
                return settled
            finally:
                run_deferred(game)
                game.events.gather()

    def _arrive(self, entry: dict[str, Any], travel: Travel, owned: dict[int, float]) -> list[Any]:
        sender = self.senders.pop(entry["sender"], None) or Sender(entry["from"])
        self.senders[entry["sender"]] = sender
        sender.below, sender.gone = max(sender.below, entry["below"]), False
        sender.verdicts = {n: one for n, one in sender.verdicts.items() if n >= sender.below}
        verdicts: list[Verdict] = []
        for number, party, graces in entry["parties"]:
            if number >= sender.below and number not in sender.verdicts:
                try:
                    ids = travel.arrive(party, entry["from"])
                    owned |= {ids[index]: grace for index, grace in graces if index < len(ids)}
                    sender.verdicts[number] = number, None, ids
                except CommandError as error:
                    sender.verdicts[number] = number, error.code, error.message
            # Only a sender that has gone back to a backup still has one that was settled.
            verdicts.append(sender.verdicts.get(number, (number, None, [])))
        if len(self.senders) > KEPT_SENDERS:
            idle = (key for key, one in self.senders.items() if one.gone or not one.verdicts)
            self.senders.pop(next(idle, ""), None)
        return verdicts

    def _settle(
        self,
        entry: dict[str, Any],
        travel: Travel,
        departures: dict[int, Departure],
        owned: dict[int, float],
        clock: int,
    ) -> list[Forward]:
        settled = []
        for number, code, outcome in entry["verdicts"]:
            if (departure := departures.get(number)) is None:
                continue
            world, ids = departure.world, outcome
            if code is not None:
                try:
                    error = f"the world {quote(world)} {outcome}"
                    world, ids = entry["name"], travel.take_back(departure, code, error)
                except CommandError:  # it waits until there is room for it
                    continue
            del departures[number]
            self.addresses.pop(number, None)
            for was, name, new in zip(departure.ids, departure.names, ids, strict=False):
                settled.append(forward := Forward(was, name, world, new, clock))
                self.forwards[was] = forward
                if (grace := owned.pop(was, None)) is not None and code is not None:
                    owned[new] = grace
        return settled

    def _trim_forwards(self, oldest: int) -> None:
        forwards = self.forwards
        while forwards and (
            len(forwards) > KEPT_FORWARDS or forwards[next(iter(forwards))].clock < oldest
        ):
            del forwards[next(iter(forwards))]
