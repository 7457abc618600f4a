"""Says who the actors of an event are, even once they have left the world."""

from collections.abc import Sequence
from typing import Any

from ...systems.core import Actor, Game
from ...systems.core.events import Event

# An actor's id, name, type and side.
Label = tuple[int, str | None, str | None, str | None]
ACTOR_KEYS = ("actor", "target", "by")
CHAMPION_KEYS = ("subject", "other")


def ids_in(event: Event) -> list[int]:
    """The actors that an event names. A plugin's event may have anything under these keys."""
    named = [event.get(key) for key in ACTOR_KEYS]
    if type(told := event.get("told")) in (list, tuple):
        named += told or ()
    elif event["kind"] == "sim_event":
        named += [event.get(key) for key in CHAMPION_KEYS]
    return list(dict.fromkeys([one for one in named if type(one) is int]))


def as_found(
    event: Event, clock: int, x: float, y: float, actors: Sequence[Label]
) -> dict[str, Any]:
    """An event as `timeline` and `events` give it."""
    return event | {
        "clock": clock,
        "where": [round(x, 2), round(y, 2)] if x == x else None,
        "actors": [dict(zip(("id", "name", "type", "side"), one, strict=True)) for one in actors],
    }


class Labels:
    """Listens to a game's hooks for as long as the game lasts, and changes nothing in it."""

    def __init__(self, game: Game, most: int) -> None:
        """It remembers the actors of the present batch of events, and at least `most` others."""
        self._actors, self._most = game.actors.by_id, most
        self._recent: dict[int, Label] = {}
        self._older: dict[int, Label] = {}
        hooks = game.hooks
        for hook in (hooks.removed, hooks.corpse_removed, hooks.side_changed, hooks.type_changed):
            hook.append(self._note)

    def _note(self, actor: Actor) -> None:
        self._recent[actor.id] = actor.id, actor.name, actor.type_name, actor.side

    def of(self, actor: int) -> Label:
        if label := self._recent.get(actor):
            return label
        if present := self._actors.get(actor):
            self._note(present)
            return self._recent[actor]
        return self._older.get(actor) or (actor, None, None, None)

    def end_batch(self) -> None:
        if len(self._recent) > self._most:
            self._older, self._recent = self._recent, {}
