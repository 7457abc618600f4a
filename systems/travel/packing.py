"""Finds who goes with an actor, and describes each of them as a `Traveller`."""

from typing import Any

from ...components.plain_data import UNSAVEABLE, fields_of, pack_plain
from ...native import as_list, enumeration, heading_of
from ..bands import Bands
from ..core import Actor, CommandError

POSTURES, BONDS = list(enumeration("POSTURE")), list(enumeration("BOND"))
DRIVING = "riding", "carrying", "shielded"


def party_of(actor: Actor, bands: Bands) -> list[Actor]:
    """The actor; whom it rides or carries, or is ridden or carried by; its band if it leads one;
    and so on for each of those. The dead stay behind."""
    game, party, seen = actor.game, [actor], {actor.handle}
    for one in party:
        roster = None if one.band.leader else bands.rosters.get(game.tables.band[one.slot])
        for other in (one.partner, *map(game.actors.get, roster.members if roster else ())):
            if other and other.alive and other.handle not in seen:
                seen.add(other.handle)
                party.append(other)
    return party


def _kit(actor: Actor) -> dict[str, Any] | None:
    if (own := actor.own_inventory) is None:
        return None
    tick, rate = actor.game.tick, actor.game.rate
    return {
        "traits": own.traits,
        "items": own.items,
        "buffs": {
            name: [(end - tick) / rate for end in ends if end > tick]
            for name, ends in own.buffs.items()
        },
        "timers": {name: (end - tick) / rate for name, end in own.timers.items() if end > tick},
        "tags": own.tags,
        "combatant": own.combatant,
    }


def _components(actor: Actor) -> dict[str, bytes]:
    packed = {}
    for declared, component in actor.plugin_components():
        try:
            packed[declared.name] = pack_plain(fields_of(component))
        except UNSAVEABLE as error:
            text = f'actor: its component "{declared.name}" cannot be packed: {error}'
            raise CommandError(text, "refused") from None
    return packed


def _weapon(actor: Actor) -> str | None:
    """A figure of a battle group gets its own weapon back, as it does when it leaves the ranks."""
    own, weapon = actor.type.weapon, actor.weapon
    if weapon and own and own.in_ranks and actor.game.tables.group[actor.slot]:
        return own.name
    return weapon.name if weapon else None


def describe(party: list[Actor]) -> list[dict[str, Any]]:
    """Changes nothing. Raises CommandError."""
    tables = party[0].game.tables
    index, torches = {one.handle: at for at, one in enumerate(party)}, tables.floats("poses.torch")
    described = []
    for one in party:
        slot, bond = one.slot, BONDS[tables.bond[one.slot]]
        partner = index.get(tables.partner[slot]) if bond in DRIVING else None
        described.append(
            {
                "id": one.id,
                "at": as_list(one.position),
                "name": one.name,
                "type": one.type_name,
                "side": one.side,
                "health": one.health,
                "heading": heading_of(tables.heading_x[slot], tables.heading_y[slot]),
                "level": tables.level[slot],
                "stance": POSTURES[tables.own_posture[slot]],
                "torch": torches[slot],
                "unconscious": not one.conscious,
                "weapon": _weapon(one),
                "rounds": tables.rounds[slot],
                "clips": tables.clips[slot],
                "kit": _kit(one),
                "data": dict(one.data_values),
                "components": _components(one),
                "leader": index.get(one.band.leader),
                "formation": one.band.formation,
                "partner": partner,
                "bond": None if partner is None else bond,
            }
        )
    return described
