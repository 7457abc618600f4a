"""What a player can do to an NPC that it has crept up on, worn down or befriended."""

from pydantic import Field

from ...config.values import ActorRef
from ...config.vigilance import ContextAction
from ...native import enumeration, separation
from ..planner import Planning
from ..stage import Actor, Command, CommandError, Is, Stage, command, event, names
from .deaths import Deaths

CONTEXT_ACTION = event(
    "context_action", "A player has done one.", target="To whom.", action="Which."
)
ATTENTION_SECONDS = 5.0


def _within_reach(stage: Stage, player: Actor, npc: Actor) -> bool:
    one, other = player.type.body, npc.type.body
    gap = separation(player.position, npc.position) - one.radius - other.radius
    heights = stage.tables.number("bodies.z")
    level = abs(heights[player.slot] - heights[npc.slot]) <= npc.type.context.reach
    return (
        gap <= npc.type.context.reach
        and level
        and stage.core.map.unwalled(*player.position, *npc.position, one.eye)
    )


@command("context_action")
class DoContextAction(Command):
    """Has a player do one of the things in an NPC's `context`. A kill is instant and silent."""

    actor: ActorRef = names("actor", "The player.")
    target: ActorRef = names("actor", "The NPC, which must be within reach.")
    action: ContextAction = Field(
        description="`stealth_kill` or `execute` for one who is no ally, and `talk` for one who is"
        " no enemy."
    )

    def apply(self, stage: Stage) -> None:
        player, npc = stage.find(self.actor, alive=True), stage.find_npc(self.target, "target")
        if not player.type.player:
            raise CommandError("actor: is not a player", "refused")
        if not stage.core.senses.context(npc.handle) & enumeration("CONTEXT")[self.action]:
            raise CommandError(f"action: the target is not open to {self.action} now", "refused")
        if (relation := stage.relation(player, npc)) == (
            "hostile" if self.action == "talk" else "allied"
        ):
            raise CommandError(f"target: is {relation}", "refused")
        if not _within_reach(stage, player, npc):
            raise CommandError("target: is out of reach", "refused")
        player.emit(CONTEXT_ACTION, target=npc.id, action=self.action)
        player.job.animation = self.action, npc.type.context.seconds
        player.set_condition(Is.ANIMATING, True)
        Planning.current().give_orders(player)
        if self.action == "talk":
            stage.core.senses.attend(npc.handle, player.handle, stage.ticks(ATTENTION_SECONDS))
        else:
            stage.core.minds.damage(npc.handle, player.handle, npc.health)
            Deaths.current().lay_down()
