"""The combat part of the `why` query. It changes nothing."""

from typing import Any

from ...config.schema.combat import CASES
from ..core import Actor


def explain_combat(npc: Actor) -> dict[str, Any]:
    game, spec, inventory = npc.game, npc.type, npc.own_inventory
    target = game.tables.target[npc.slot]
    case = game.tables.range[npc.slot]
    place = game.core.combat.ring_place(npc.handle)
    techniques = []
    for index, (name, technique) in enumerate(spec.melee.techniques.items() if target else ()):
        final, *factors = game.core.combat.technique_weight(npc.handle, target, index)
        named = dict(zip(("prospect", "repeat", "edge"), factors, strict=True)) if final else {}
        techniques.append(
            {"name": name, "branch": technique.branch, "weight": technique.weight, "final": final}
            | named
        )
    return {
        "range": CASES[case] if target else None,
        "behaviour": spec.combat.behaviours[case] if target else None,
        "ring_place": place and [round(along, 3) for along in place],
        "techniques": techniques,
        "traits": list(inventory.traits) if inventory else [],
        "tags": list(inventory.tags) if inventory else [],
        "items": dict(inventory.items) if inventory else {},
        "buffs": {name: len(ends) for name, ends in inventory.buffs.items()} if inventory else {},
    }
