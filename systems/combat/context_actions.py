"""What a player can do to an NPC that it has crept up on, worn down or befriended."""

from typing import Literal, Self

from pydantic import Field

from ...components.jobs import Animation
from ...config.schema.alertness import ContextAction
from ...config.schema.values import ActorRef
from ...native import enumeration, same_floor, separation, xyz
from ..bands import Buddies
from ..bands.followers import check_dominable
from ..core import Actor, Command, CommandError, Game, Is, System, command, event, names, system
from ..lifecycle import Deaths, Knockouts
from ..movement import Mounts
from ..movement.mount_commands import attach_in_reach
from ..planner import Planning
from .commands import find_able_player

CONTEXT_ACTION = event(
    "context_action",
    "A player has done a context action to an NPC.",
    target=(int, "The NPC that it was done to."),
    action=(
        str,
        "The action: `stealth_kill`, `knock_out`, `execute`, `talk`, `counter`, `dominate` or"
        " `mount`.",
    ),
)
# How long an NPC watches a player that talks to it.
ATTENTION_SECONDS = 5.0
# How long the animation of a counter lasts.
COUNTER_SECONDS = 0.3
# In metres beyond the usual reach: a lunge can be countered from where it starts.
COUNTER_REACH = 2.0
# In metres: how far `counter` looks for an attacker when it is given no target.
MAX_COUNTER_DISTANCE = 12.0


def _within_reach(game: Game, player: Actor, npc: Actor, extra: float) -> bool:
    one, other = player.type.body, npc.type.body
    gap = separation(player.position, npc.position) - one.radius - other.radius
    heights = game.tables.floats("bodies.z")
    level = abs(heights[player.slot] - heights[npc.slot]) <= npc.type.context.reach
    return (
        gap <= npc.type.context.reach + extra
        and level
        and same_floor(player.position, npc.position)
        and game.core.map.clear_of_walls(*xyz(player.position), *xyz(npc.position), one.eye)
    )


def _kill(deaths: Deaths, player: Actor, npc: Actor) -> None:
    game = deaths.game
    game.core.combat.damage(npc.handle, player.handle, npc.health, 0, True)
    if npc.health > 0:  # a buff has reduced the damage
        game.core.actors.set_health(npc.handle, 0)
    deaths.process_deaths()


@system("context_actions")
class ContextActions(System):
    """Updates what a player could do to each NPC, and clears spent perception overrides."""

    def process(self) -> None:
        self.game.core.combat.offer_context()


def _is_ready_for(game: Game, npc: Actor, player: Actor) -> bool:
    """A guard that expects trouble can be taken only from behind."""
    roused = npc.has(Is.WARY) or game.tables.alert[npc.slot] >= enumeration("ALERT")["high"]
    (x, y), (px, py), tables = npc.position, player.position, game.tables
    in_front = (px - x) * tables.heading_x[npc.slot] + (py - y) * tables.heading_y[npc.slot] > 0
    return roused and in_front and npc.conscious and not npc.has(Is.FLOORED | Is.COWERING)


def _check_free(player: Actor) -> None:
    if player.has(Is.ANIMATING):
        raise CommandError("actor: has not finished its last action", "refused")


@command("context_action")
class DoContextAction(Command):
    """Has a player do one of the actions in an NPC's `context`. A stealth kill is instant and
    silent. An execution holds its victim until it ends."""

    WORK = 100
    FOR_PLAYERS = ("actor", "target", "action")

    actor: ActorRef = names("actor", "The player that acts.")
    target: ActorRef = names("actor", "The NPC to act on, which must be within reach.")
    action: ContextAction | Literal["knock_out"] = Field(
        description="The action to do. `stealth_kill`, `execute`, `counter` and `dominate` are"
        " refused on an ally, and `talk` is refused on an enemy. `knock_out` can be done wherever"
        " `stealth_kill` can. Both are refused in front of a wary or highly alert NPC."
    )

    def for_player(self, game: Game, player: Actor) -> Self:
        _check_free(player)
        return self

    def apply(
        self,
        game: Game,
        mounts: Mounts,
        planning: Planning,
        buddies: Buddies,
        deaths: Deaths,
        knockouts: Knockouts,
    ) -> None:
        player, npc = (
            find_able_player(game, self.actor),
            game.actors.find_npc(self.target, "target"),
        )
        opening = "stealth_kill" if self.action == "knock_out" else self.action
        proof = self.action == "knock_out" and not (
            npc.conscious and npc.type.combat.unconscious_seconds
        )
        if proof or not game.core.combat.context(npc.handle) & enumeration("CONTEXT")[opening]:
            raise CommandError(f"action: the target is not open to {self.action} now", "refused")
        if self.action != "mount" and (relation := game.sides.relation(player, npc)) == (
            "hostile" if self.action == "talk" else "allied"
        ):
            raise CommandError(f"target: is {relation}", "refused")
        if self.action == "counter" and game.tables.target[npc.slot] != player.handle:
            raise CommandError("target: is attacking someone else", "refused")
        if not _within_reach(game, player, npc, COUNTER_REACH * (self.action == "counter")):
            raise CommandError("target: is out of reach", "refused")
        if opening == "stealth_kill" and _is_ready_for(game, npc, player):
            raise CommandError("target: is on its guard, and faces the player", "refused")
        if self.action == "dominate":
            check_dominable(game, npc, "target")
        elif self.action == "mount":
            attach_in_reach(mounts, player, npc, "riding")
        player.emit(CONTEXT_ACTION, target=npc.id, action=self.action)
        player.job.animation = Animation(
            self.action,
            COUNTER_SECONDS if self.action == "counter" else npc.type.context.seconds,
        )
        player.set_condition(Is.ANIMATING, True)
        planning.give_orders(player)
        if self.action == "talk":
            game.core.perception.force_attention(
                npc.handle, player.handle, game.ticks(ATTENTION_SECONDS)
            )
        elif self.action == "counter":
            game.core.combat.apply_effect(npc.handle, enumeration("EFFECT")["stun"])
        elif self.action == "dominate":
            buddies.dominate(npc, player, dormant=False)
        elif self.action == "stealth_kill":
            _kill(deaths, player, npc)
        elif self.action == "knock_out":
            game.core.combat.damage(
                npc.handle, player.handle, 0, enumeration("EFFECT")["knockout"], True
            )
            knockouts.process()
        elif self.action == "execute":
            ticks = game.ticks(npc.type.context.seconds)
            if not game.core.combat.execute(npc.handle, player.handle, ticks):
                _kill(deaths, player, npc)


@command("counter")
class Counter(Command):
    """Has a player stun an NPC whose blow at it is telegraphed or on its way. The result has the
    `target`."""

    WORK = 100
    FOR_PLAYERS = ("actor", "target")

    actor: ActorRef = names("actor", "The player that counters.")
    target: ActorRef | None = names(
        "actor", "The NPC to counter. By default, the nearest that can be countered.", None
    )

    def for_player(self, game: Game, player: Actor) -> Self:
        _check_free(player)
        return self

    def apply(self, game: Game) -> dict[str, object]:
        player, target = find_able_player(game, self.actor), self.target
        if target is None:
            bit = enumeration("CONTEXT")["counter"]
            slots = game.core.actors.near(*xyz(player.position), MAX_COUNTER_DISTANCE)
            counterable = [
                npc
                for npc in map(game.actors.at, slots)
                if game.tables.target[npc.slot] == player.handle
                and game.core.combat.context(npc.handle) & bit
            ]
            if not counterable:
                raise CommandError("there is no blow to counter", "refused")
            target = min(counterable, key=lambda npc: separation(npc.position, player.position)).id
        counter = DoContextAction(actor=player.id, target=target, action="counter")
        game.systems.call(counter.apply, game)
        return {"target": game.actors.find(target).id}
