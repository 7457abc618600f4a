"""Whether a world can take a party, and where each of them would stand."""

from collections.abc import Iterator
from itertools import islice

from ...components.declaring import COMPONENTS
from ...components.plain_data import make_record, unpack_plain
from ...config.loading.faults import point_text, quote
from ...config.schema.data import as_json
from ...native import Cell, Point, xyz
from ..core import Archetype, CommandError, Game
from ..core.guard import error_text
from ..lifecycle.placement import crowd_places
from .party import Party, Traveller

PLACE_TRIES = 100


def weapon_number(game: Game, archetype: Archetype, name: str | None) -> int | None:
    """0 for no weapon, and None for one that the world lacks."""
    table, own = game.weapon_table, archetype.spec.weapon
    if name is None:
        return 0
    if own and name in ("", own.name):
        return table.index(own)
    known = (number for number, one in enumerate(table.weapons) if one and one.name == name)
    return table.named.get(name) or (next(known, None) if name else None)


def _lacking(game: Game, one: Traveller) -> Iterator[tuple[str, str]]:
    scenario = game.scenario
    if one.type not in game.archetypes:
        yield "type", one.type
        return
    if weapon_number(game, game.archetypes[one.type], one.weapon) is None:
        yield "weapon", one.weapon or one.type
    if kit := one.kit:
        yield from (("trait", name) for name in kit.traits if name not in scenario.traits)
        yield from (("item", name) for name in kit.items if name not in scenario.items)
        yield from (("buff", name) for name in kit.buffs if name not in scenario.buffs)
    for name in one.components:
        if name not in COMPONENTS.plugins:
            yield "plugin with the component", name


def components_of(one: Traveller) -> list[object]:
    """Raises CommandError, as `check_party` does."""
    made = []
    for name, packed in one.components.items():
        try:
            made.append(make_record(COMPONENTS[name], unpack_plain(packed)))
        except Exception as error:  # a plugin's class may raise anything
            text = f"cannot make the component {quote(name)}: {error_text(error)}"
            raise CommandError(text, "refused") from None
    return made


def _check_traveller(game: Game, one: Traveller) -> None:
    for what, name in _lacking(game, one):
        raise CommandError(f"has no {what} {quote(name)}", "not_found")
    if one.name in game.actors.by_name:
        raise CommandError(f"has an actor named {quote(one.name)} already", "refused")
    if len(as_json(one.values)) > (most := game.scenario.limits.data_bytes):
        raise CommandError(f"has no room for its data: limits.data_bytes is {most:,}", "limit")
    components_of(one)


def check_party(game: Game, party: Party) -> None:
    """Raises CommandError, with words that go after the world's name."""
    for one in party.travellers:
        _check_traveller(game, one)
    if len(game.actors) + len(party.travellers) > (most := game.scenario.limits.actors):
        raise CommandError(f"is full: limits.actors is {most}", "limit")
    if not game.words["side"].has_room_for(*{one.side for one in party.travellers}, spare=0):
        raise CommandError("has no room for another side", "limit")


def free_point(game: Game, one: Traveller, point: Point) -> Point:
    """The nearest ground that takes its body. Raises CommandError, as `check_party` does."""
    at = game.core.navigation.nearest_free(*xyz(point), game.archetypes[one.type].spec.body.radius)
    if at is None:
        raise CommandError(f"has no room for a {one.type} at {point_text(point)}", "refused")
    return at


def entry_points(game: Game, party: Party) -> list[Point]:
    """Raises CommandError, as `check_party` does."""
    if isinstance(party.at, str) and party.at not in game.places.nodes:
        raise CommandError(f"has no node {quote(party.at)}", "not_found")
    point = game.places.locate(party.at)
    if game.core.map.flags(*xyz(point)) & Cell.SOLID:
        raise CommandError(f"has a wall at {point_text(point)}, or ends before it", "refused")
    return [free_point(game, one, point) for one in party.travellers]


def vacant_place(game: Game, near: Point, radius: float) -> Point:
    """A place where it touches nobody. In a packed crowd there is none, and it squeezes in."""
    places = filter(None, islice(crowd_places(game, near, radius), PLACE_TRIES))
    return next((at for at in places if game.core.actors.has_room(*xyz(at), radius)), near)
