"""The commands by which a game has a player fight, and those that change a fight."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...config.loading.faults import unknown
from ...config.schema.values import ActorRef, Point, Seconds
from ...native import enumeration, xyz
from ..core import HIT_REACTION, Actor, Command, CommandError, Game, command, names


def find_able_player(game: Game, who: ActorRef) -> Actor:
    """Finds a living player that is on the ground and not in a hit reaction."""
    player = game.actors.find(who, alive=True)
    if not player.type.player:
        raise CommandError("actor: is not a player (use attack for an NPC)", "refused")
    if (
        player.has(HIT_REACTION)
        or game.tables.ints("identities.mode")[player.slot] != enumeration("MODE")["ground"]
    ):
        raise CommandError("actor: is reeling, or off the ground", "refused")
    return player


def _find_attacker_and_target(
    game: Game, who: ActorRef, target: ActorRef | None
) -> tuple[Actor, Actor | None]:
    """Refuses if the player has not recovered from its last action."""
    player = find_able_player(game, who)
    enemy = None if target is None else game.actors.find(target, "target", alive=True)
    if enemy is player:
        raise CommandError("target: is the actor itself")
    tables = game.tables
    left = max(tables.ready_at[player.slot], tables.steady_until[player.slot]) - game.tick
    if left > 0 or tables.ints("acts.ends_at")[player.slot]:
        raise CommandError(
            f"actor: is not ready for another {max(left, 1) / game.rate:.2f} s", "refused"
        )
    return player, enemy


def _turn_to(player: Actor, at: tuple[float, float]) -> None:
    """Turns the player toward a point, unless the game sets its position and heading itself."""
    if not player.game.tables.placed[player.slot]:
        player.game.core.movement.aim(
            player.handle, enumeration("AIM")["point"], *at, player.game.ticks(0.5), False
        )


@command("strike")
class Strike(Command):
    """Has a player make one melee attack. The result has its `target`, or nil, and its
    `technique`."""

    WORK = 40
    FOR_PLAYERS = ("actor", "target", "technique")

    actor: ActorRef = names("actor", "The player that strikes.")
    target: ActorRef | None = names(
        "actor", "The actor to strike. By default, the nearest non-ally in reach in front.", None
    )
    technique: str | None = Field(
        None,
        description="One of the player's melee techniques. By default, one is drawn by weight.",
    )

    def apply(self, game: Game) -> dict[str, object]:
        player, enemy = _find_attacker_and_target(game, self.actor, self.target)
        techniques, combat = player.type.melee.techniques, game.core.combat
        usable = [name for name in techniques if techniques[name].branch != "rising"]
        if self.technique is not None and self.technique not in usable:
            raise CommandError(
                f"technique: {unknown('technique', self.technique, usable)}", "not_found"
            )
        combat.wield(player.handle, player.weapon is None or player.weapon.kind == "ranged")
        enemy = enemy or game.actors.get(combat.melee_victim(player.handle))
        name, handle = self.technique, enemy.handle if enemy else 0
        if name is None:
            drawn = combat.pick_technique(player.handle, handle, enumeration("BRANCH")["attack"])
            name = (
                list(techniques)[drawn]
                if drawn >= 0
                else next(name for name in usable if techniques[name].branch == "attack")
            )
        combat.perform_technique(player.handle, handle, list(techniques).index(name))
        if enemy:
            _turn_to(player, enemy.position)
        return {"target": enemy and enemy.id, "technique": name}


@command("shoot")
class Shoot(Command):
    """Has a player fire one shot. The weapon reloads by itself."""

    WORK = 40
    FOR_PLAYERS = ("actor", "target", "at", "second")

    actor: ActorRef = names("actor", "The player that shoots.")
    target: ActorRef | None = names(
        "actor", "The actor to shoot at. The shot does not lead a moving target.", None
    )
    at: Point | None = Field(
        None, description="The point to shoot toward, in metres. Give either this or `target`."
    )
    second: bool = Field(False, description="Whether to use the weapon's second fire mode.")

    @model_validator(mode="after")
    def _target_or_point(self) -> Self:
        if (self.target is None) == (self.at is None):
            raise ValueError("give either target or at")
        return self

    def apply(self, game: Game) -> None:
        player, enemy = _find_attacker_and_target(game, self.actor, self.target)
        if not (player.weapon and player.weapon.kind == "ranged" and player.loaded):
            raise CommandError("actor: has no loaded weapon that shoots", "refused")
        at = enemy.position if enemy else self.at or player.position
        game.core.combat.wield(player.handle, False)
        game.core.combat.shoot(player.handle, enemy.handle if enemy else 0, *xyz(at), self.second)
        _turn_to(player, at)


@command("block")
class Block(Command):
    """Raises a player's guard against blows from the front, until it strikes or the time is up."""

    WORK = 30
    FOR_PLAYERS = ("actor", "stance", "seconds")

    actor: ActorRef = names("actor", "The player that blocks.")
    stance: Literal["high", "low", "none"] = Field(
        "high", description="Where the guard is held. `none` lowers it."
    )
    seconds: Seconds = Field(
        1.0,
        description="How long the guard stays up, in seconds. Repeat the command to keep it up.",
    )

    def apply(self, game: Game) -> None:
        player = find_able_player(game, self.actor)
        game.core.combat.guard(
            player.handle, enumeration("STANCE")[self.stance], game.ticks(self.seconds)
        )


@command("morale")
class ShiftMorale(Command):
    """Adds to an NPC's morale. The result has the new `morale`."""

    actor: ActorRef = names("actor", "The NPC whose morale changes.")
    add: float = Field(
        ge=-1, le=1, description="How much morale to add. A negative amount lowers it."
    )

    def apply(self, game: Game) -> dict[str, object]:
        npc = game.actors.find_npc(self.actor)
        game.core.combat.shift_morale(npc.handle, self.add)
        return {"morale": round(game.tables.morale[npc.slot], 3)}


@command("duel")
class Duel(Command):
    """Keeps all others out of the fight between two actors, until one of the two dies. It does not
    make them attack each other."""

    actor: ActorRef = names("actor", "The first duellist.")
    target: ActorRef | None = names(
        "actor", "The second duellist. Without one, the first duellist's duel ends.", None
    )

    def apply(self, game: Game) -> None:
        one = game.actors.find(self.actor, alive=True)
        duels = game.tables.ints("combat_stats.duel")
        other = None if self.target is None else game.actors.find(self.target, "target", alive=True)
        if other is one:
            raise CommandError("target: is the actor itself")
        for duellist in filter(None, (one, other)):
            if rival := game.actors.get(duels[duellist.slot]):
                duels[rival.slot] = duels[duellist.slot] = 0
        if other:
            duels[one.slot], duels[other.slot] = other.handle, one.handle
