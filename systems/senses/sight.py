"""Central vision, and the facts that it leaves."""

from typing import Any

from ..stage import Actor, System


class Senses(System):
    """Refreshes the sighting matrix for those who are due to look."""

    def process(self) -> None:
        self.stage.core.passes.sense()


def knows(npc: Actor, other: Actor) -> dict[str, Any] | None:
    stage = npc.stage
    fact = stage.core.minds.fact(npc.handle, other.handle)
    if fact is None:
        return None
    return {
        "awareness": fact.awareness,
        "visible": fact.visible,
        "at": [round(along, 3) for along in fact.at],
        "age": round((stage.tick - fact.sensed_at) / stage.rate, 3),
        "sense": fact.sense,
    }
