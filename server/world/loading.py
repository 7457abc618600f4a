"""Makes the world that a saved game goes on in, on the scenario that is being served."""

from typing import Any

import esper
import msgpack

from ...components.travel import Departures
from ...systems.core import NOWHERE, Actor, CommandError, Game
from ...systems.core.events import Batch
from ...systems.map.painting import announce_new_map
from ...systems.travel.travel import departures_of
from . import snapshot
from .drawn import drawn_map, present_grid
from .events import LOADED
from .reloading import apply_edits, find_edits
from .world import World


def same_actor(actor: Actor | None, game: Game) -> Actor | None:
    """The actor as a loaded game has it. A load takes ids back, so an id alone proves nothing."""
    found = actor and game.actors.by_id.get(actor.id)
    if actor is None or found is None or (found.handle, found.name) != (actor.handle, actor.name):
        return None
    return found if found.name or found.archetype.name == actor.archetype.name else None


def _continue_events(live: Game, game: Game, slot: str) -> None:
    """Numbers the loaded world's events on from those of the live one, so that `seq` never goes
    back. That is no part of the state, so the digest stays as it was saved."""
    live.events.gather()
    events, own = game.events, game.events.hand_over()
    count, earlier = events.last_seq - events.seq_offset, live.events.waiting
    later = [one | {"seq": seq} for seq, one in enumerate(own.events(), live.events.last_seq + 1)]
    events.last_seq = live.events.last_seq + len(later)
    events.waiting = Batch(
        earlier.first_seq,
        events.names,
        [*earlier.events(), *later],
        earlier.event_places + own.event_places,
    )
    if not any(event.get("refetch") for event in later) and _cells_differ(live, game):
        announce_new_map(game)
    events.emit(LOADED, NOWHERE, {"slot": slot})
    events.seq_offset = events.last_seq - count


def _keep_departures(live: World, world: World) -> None:
    """Other worlds do not go back in time, so what is on its way to them stays as it is now."""
    with live._entered():
        away = departures_of(live._game)
    with world._entered():
        esper.try_remove_component(world._game.entity, Departures)
        if away:
            esper.add_component(world._game.entity, Departures(away.last, dict(away.waiting)))


def _cells_differ(one: Game, other: Game) -> bool:
    first, second = present_grid(one), present_grid(other)
    return (first.terrains, first.heights) != (second.terrains, second.heights)


def loaded(live: World, saved: bytes, slot: str) -> tuple[World, dict[str, Any]]:
    """The world, the tables that have `changed` or are `ignored`, and notes on its `map`.

    Leaves `live` as it is. Raises SnapshotError, or CommandError if the game does not fit.
    """
    contents, scenario = snapshot.read(saved), live._game.scenario
    # As bytes, since the order of names counts.
    if msgpack.packb(contents.state.get("scenario")) == msgpack.packb(
        scenario.model_dump(mode="json")
    ):
        contents.scenario = scenario
    world, report = _on_served_scenario(World._open(contents, live._audit is not None, None), live)
    with world._entered():
        _continue_events(live._game, world._game, slot)
    _keep_departures(live, world)
    world._seconds_spent |= live._seconds_spent
    return world, report


def _on_served_scenario(world: World, live: World) -> tuple[World, dict[str, Any]]:
    scenario, served = live._game.scenario, drawn_map(live._game, live._drawn)
    if world._game.scenario is scenario and drawn_map(world._game, world._drawn).is_same(served):
        return world, {"changed": []}
    if world.rate != live.rate:
        message = f"was saved with world.rate {world.rate}, and this world has {live.rate}"
        raise CommandError(message, "refused")
    edits = find_edits(world, scenario, served.grid, stored=True)
    if edits.misfit:
        raise CommandError(f"was made for another map: {edits.misfit}", "refused")
    notes = None
    if edits.changed:
        world, notes = apply_edits(world, edits.scenario, edits.grid, spare=True)
    more = {"ignored": edits.ignored or None, "map": notes}
    return world, {"changed": edits.changed} | {k: v for k, v in more.items() if v is not None}
