"""What a player can do to an NPC that it has crept up on, worn down or befriended."""

from pydantic import Field

from ...config.values import ActorRef
from ...config.vigilance import ContextAction
from ...native import enumeration, separation
from ..combat.commands import able_player
from ..mounts.commands import take_up
from ..planner import Planning
from ..stage import Actor, Command, CommandError, Is, Stage, command, event, names
from .deaths import Deaths
from .followers import check_dominable, dominate

CONTEXT_ACTION = event(
    "context_action", "A player has done one.", target="To whom.", action="Which."
)
ATTENTION_SECONDS, COUNTER_SECONDS = 5.0, 0.3
# In metres beyond the usual reach: a lunge can be countered from where it starts.
COUNTER_REACH, FARTHEST_COUNTERED = 2.0, 12.0


def _within_reach(stage: Stage, player: Actor, npc: Actor, extra: float) -> bool:
    one, other = player.type.body, npc.type.body
    gap = separation(player.position, npc.position) - one.radius - other.radius
    heights = stage.tables.floats("bodies.z")
    level = abs(heights[player.slot] - heights[npc.slot]) <= npc.type.context.reach
    return (
        gap <= npc.type.context.reach + extra
        and level
        and stage.core.map.clear_of_walls(*player.position, *npc.position, one.eye)
    )


def _kill(stage: Stage, player: Actor, npc: Actor) -> None:
    stage.core.combat.damage(npc.handle, player.handle, npc.health, 0, True)
    if npc.health > 0:  # a buff has softened it
        stage.core.actors.set_health(npc.handle, 0)
    Deaths.current().lay_down()


@command("context_action")
class DoContextAction(Command):
    """Has a player do one of the things in an NPC's `context`. A stealth kill is instant and
    silent. An execution holds its victim until it ends."""

    WORK = 100

    actor: ActorRef = names("actor", "The player.")
    target: ActorRef = names("actor", "The NPC, which must be within reach.")
    action: ContextAction = Field(
        description="`stealth_kill`, `execute`, `counter` or `dominate` for one who is no ally;"
        " `talk` for one who is no enemy; or `mount`."
    )

    def apply(self, stage: Stage) -> None:
        player, npc = able_player(stage, self.actor), stage.find_npc(self.target, "target")
        if not stage.core.combat.context(npc.handle) & enumeration("CONTEXT")[self.action]:
            raise CommandError(f"action: the target is not open to {self.action} now", "refused")
        if self.action != "mount" and (relation := stage.relation(player, npc)) == (
            "hostile" if self.action == "talk" else "allied"
        ):
            raise CommandError(f"target: is {relation}", "refused")
        if self.action == "counter" and stage.tables.target[npc.slot] != player.handle:
            raise CommandError("target: is attacking someone else", "refused")
        if not _within_reach(stage, player, npc, COUNTER_REACH * (self.action == "counter")):
            raise CommandError("target: is out of reach", "refused")
        if self.action == "dominate":
            check_dominable(stage, npc, "target")
        elif self.action == "mount":
            take_up(stage, player, npc, "riding")
        player.emit(CONTEXT_ACTION, target=npc.id, action=self.action)
        player.job.animation = (
            self.action,
            COUNTER_SECONDS if self.action == "counter" else npc.type.context.seconds,
        )
        player.set_condition(Is.ANIMATING, True)
        Planning.current().give_orders(player)
        if self.action == "talk":
            stage.core.perception.force_attention(
                npc.handle, player.handle, stage.ticks(ATTENTION_SECONDS)
            )
        elif self.action == "counter":
            stage.core.combat.apply_effect(npc.handle, enumeration("EFFECT")["stun"])
        elif self.action == "dominate":
            dominate(npc, player, dormant=False)
        elif self.action == "stealth_kill":
            _kill(stage, player, npc)
        elif self.action == "execute":
            ticks = stage.ticks(npc.type.context.seconds)
            if not stage.core.combat.execute(npc.handle, player.handle, ticks):
                _kill(stage, player, npc)


@command("counter")
class Counter(Command):
    """Has a player stun an NPC whose blow at it is telegraphed or on its way. The result has the
    `target`."""

    WORK = 100

    actor: ActorRef = names("actor", "The player.")
    target: ActorRef | None = names("actor", "By default, the nearest that can be countered.", None)

    def apply(self, stage: Stage) -> dict[str, object]:
        player, target = able_player(stage, self.actor), self.target
        if target is None:
            bit, near = (
                enumeration("CONTEXT")["counter"],
                map(stage.at, stage.core.actors.near(*player.position, FARTHEST_COUNTERED)),
            )
            open_to_it = [
                npc
                for npc in near
                if stage.tables.target[npc.slot] == player.handle
                and stage.core.combat.context(npc.handle) & bit
            ]
            if not open_to_it:
                raise CommandError("there is no blow to counter", "refused")
            target = min(open_to_it, key=lambda npc: separation(npc.position, player.position)).id
        DoContextAction(actor=player.id, target=target, action="counter").apply(stage)
        return {"target": stage.find(target).id}
