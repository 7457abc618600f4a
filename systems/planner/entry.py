"""One entry of a tree that is ready to run, and what may keep it from starting."""

from dataclasses import dataclass
from typing import Any

from ...components.planner import Planner
from ...config.when import why_false
from ...native import NEVER, Wake
from ..core import Actor, Game
from ..core.conditions import gate_refusal
from .step import Refusal, Step


def when_inputs(actor: Actor) -> dict[str, Any]:
    """What a `when` may read of an actor, and of its world."""
    game, health = actor.game, actor.health
    distance = game.core.simulation.target_distance(actor.handle)
    return {
        "data": actor.data_values,
        "variables": game.environment.variables,
        "health": health,
        "health_share": health / actor.archetype.spec.health,
        "hour": game.hour,
        "target_distance": None if distance < 0 else distance,
    }


@dataclass(slots=True, frozen=True)
class Entry:
    """An entry with the gates of the `priority` entries above it added to its own."""

    name: str
    step: Step[Any]
    # The priority entries that it lies within, outermost first.
    parents: tuple[str, ...]
    # Each `when` has a bit of its own in `needs`, above those of all conditions.
    needs: int
    forbids: int
    whens: tuple[tuple[int, str], ...]
    # The bits of the `when` gates that count as open while the entry runs.
    held: int
    traits: tuple[str, ...]
    forced: bool
    cooldown: float
    posture: int | None
    optional: bool
    weight: float
    may_refuse: bool
    # The reason that a lower entry is given when this one interrupts it.
    preempt_reason: str

    def refuse(self, npc: Any) -> Refusal | None:
        for trait in self.traits:
            if not npc.has_trait(trait):
                return Refusal(f'lacks the trait "{trait}"', until=Wake.ORDERS)
        return self.step.refuse(npc)

    def gate_refusal(self, npc: Actor, bits: int) -> str | None:
        """Why the conditions or a `when` shut the entry, or None if they let it run."""
        needs, shut = self.needs, None
        for bit, text in self.whens:
            needs &= ~bit
            shut = shut or (None if bits & bit else text)
        return gate_refusal(bits, needs, self.forbids) or (
            shut and why_false(shut, when_inputs(npc))
        )


def blocked_reason(planner: Planner, entry: Entry, now: int) -> tuple[str, int] | None:
    """Why this NPC may not start an entry whose gates are open, and until when."""
    if planner.switched_off:
        for name in (*entry.parents, entry.name):
            if name in planner.switched_off:
                return f"switched off: {planner.switched_off[name]}", NEVER
    if planner.cooling and planner.cooling.get(entry.name, 0) > now:
        return "is cooling down", planner.cooling[entry.name]
    return None


def start_cooldown(game: Game, planner: Planner, entry: Entry, ticks: int) -> None:
    cooling = {name: end for name, end in (planner.cooling or {}).items() if end > game.tick}
    planner.cooling = cooling | {entry.name: game.tick + ticks}
