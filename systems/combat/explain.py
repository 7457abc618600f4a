"""Says how an NPC stands in its fight. Asking changes nothing."""

from typing import Any

from ...config.fighting import CASES
from ..stage import Actor


def fighting(npc: Actor) -> dict[str, Any]:
    stage, spec, kit = npc.stage, npc.type, npc.own_kit
    target, case = stage.tables.target[npc.slot], stage.tables.range[npc.slot]
    place, techniques = stage.core.combat.ring_place(npc.handle), []
    for index, (name, technique) in enumerate(spec.melee.techniques.items() if target else ()):
        final, *factors = stage.core.combat.technique_weight(npc.handle, target, index)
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
        "traits": list(kit.traits) if kit else [],
        "tags": list(kit.tags) if kit else [],
        "items": dict(kit.items) if kit else {},
        "buffs": {name: len(ends) for name, ends in kit.buffs.items()} if kit else {},
    }
