"""The commands that act on an NPC's planner."""

from pydantic import Field

from ...components.causes import Cause
from ...config.loading.faults import unknown
from ...config.schema.values import ActorRef
from ...native import Wake
from ..core import Command, CommandError, Game, Is, command, names
from .gates import Gates
from .planning import Planning


@command("replan")
class Replan(Command):
    """Ticks an NPC's tree at once."""

    WORK = 40

    actor: ActorRef = names("actor", "The NPC whose tree is ticked.")
    reset: bool = Field(False, description="Whether to stop every running step first.")

    def apply(self, game: Game, planning: Planning, gates: Gates) -> dict[str, object]:
        npc = game.actors.find(self.actor, alive=True)
        gates.refresh(npc)
        if self.reset:
            planning.reset(npc, "the tree was reset", Cause("order", detail="ordered to replan"))
        planning.think(npc, Wake.CONDITIONS, forced=True)
        return {"entry": npc.planner.entry}


@command("suspend")
class Suspend(Command):
    """Stops an NPC's tree, or starts it again. While suspended, the NPC stands still but keeps its
    senses."""

    actor: ActorRef = names("actor", "The NPC to suspend or resume.")
    suspended: bool = Field(True, description="True stops the tree, and false starts it again.")

    def apply(self, game: Game, planning: Planning) -> None:
        npc = game.actors.find(self.actor, alive=True)
        if self.suspended != npc.planner.suspended:
            planning.reset(
                npc, "the planner was suspended", Cause("order", detail="ordered to stop")
            )
            npc.planner.suspended = self.suspended


@command("switch")
class Switch(Command):
    """Switches one entry of an NPC's tree off, or on again."""

    actor: ActorRef = names("actor", "The NPC whose entry is switched.")
    entry: str = Field(
        description="The entry's name. Switching a `priority` also switches its children."
    )
    on: bool = Field(description="Whether the entry may run.")

    def apply(self, game: Game, planning: Planning) -> None:
        npc = game.actors.find(self.actor)
        labels = planning.trees[npc.archetype.tree].labels
        if self.entry not in labels:
            raise CommandError(f"entry: {unknown('entry', self.entry, labels)}", "not_found")
        off = dict(npc.planner.switched_off or {})
        if self.on:
            off.pop(self.entry, None)
        else:
            off[self.entry] = "by command"
        npc.planner.switched_off = off or None
        npc.planner.asks_at = game.tables.wake_at[npc.slot] = 0
        if self.entry in planning.trees[npc.archetype.tree].nested:
            npc.signal(Wake.ORDERS)


@command("present")
class Present(Command):
    """Begins or ends a scripted scene, in which only entries marked `presentation` may run."""

    actor: ActorRef = names("actor", "The NPC that is in the scene.")
    on: bool = Field(True, description="True begins the scene, and false ends it.")

    def apply(self, game: Game) -> None:
        game.actors.find(self.actor, alive=True).set_condition(Is.PRESENTING, self.on)
