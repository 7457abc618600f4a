"""The targeting part of the `why` query. It changes nothing."""

from typing import Any

from ..core import Actor


def threats(npc: Actor) -> list[dict[str, Any]]:
    """The enemies that score, highest first."""
    game, scored = npc.game, []
    for index, fact in enumerate(game.core.perception.enemies(npc.slot)):
        score = game.core.combat.threat_score(npc.handle, index)
        enemy = game.actors.get(fact.who)
        if score and enemy:
            scored.append((-score, enemy.id, enemy.name))
    return [
        {"actor": id_, "name": name, "score": round(-score, 2)}
        for score, id_, name in sorted(scored)
    ]
