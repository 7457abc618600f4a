"""The commands by which a game has a player fight, and those that change a fight."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...config.faults import unknown
from ...config.values import ActorRef, Point, Seconds
from ...native import enumeration
from ..stage import REELING, Actor, Command, CommandError, Stage, command, names


def able_player(stage: Stage, who: ActorRef) -> Actor:
    player = stage.find(who, alive=True)
    if not player.type.player:
        raise CommandError("actor: is not a player (use attack for an NPC)", "refused")
    if (
        player.has(REELING)
        or stage.tables.ints("identities.mode")[player.slot] != enumeration("MODE")["ground"]
    ):
        raise CommandError("actor: is reeling, or off the ground", "refused")
    return player


def _ready_player(
    stage: Stage, who: ActorRef, target: ActorRef | None
) -> tuple[Actor, Actor | None]:
    player = able_player(stage, who)
    enemy = None if target is None else stage.find(target, "target", alive=True)
    if enemy is player:
        raise CommandError("target: is the actor itself")
    tables = stage.tables
    left = max(tables.ready_at[player.slot], tables.steady_until[player.slot]) - stage.tick
    if left > 0 or tables.ints("acts.ends_at")[player.slot]:
        raise CommandError(
            f"actor: is not ready for another {max(left, 1) / stage.rate:.2f} s", "refused"
        )
    return player, enemy


def _turn_to(player: Actor, at: tuple[float, float]) -> None:
    """The game turns a player that it has placed."""
    if not player.stage.tables.placed[player.slot]:
        player.stage.core.movement.aim(
            player.handle, enumeration("AIM")["point"], *at, player.stage.ticks(0.5), False
        )


@command("strike")
class Strike(Command):
    """Has a player make one attack by hand. The result has its `target`, or nil, and its
    `technique`."""

    WORK = 40

    actor: ActorRef = names("actor", "The player.")
    target: ActorRef | None = names(
        "actor", "By default, the nearest in reach in front of it who is no ally.", None
    )
    technique: str | None = Field(
        None, description="One of its type's; by default, drawn by weight."
    )

    def apply(self, stage: Stage) -> dict[str, object]:
        player, enemy = _ready_player(stage, self.actor, self.target)
        techniques, combat = player.type.melee.techniques, stage.core.combat
        usable = [name for name in techniques if techniques[name].branch != "rising"]
        if self.technique is not None and self.technique not in usable:
            raise CommandError(
                f"technique: {unknown('technique', self.technique, usable)}", "not_found"
            )
        combat.wield(player.handle, player.weapon is None or player.weapon.kind == "ranged")
        enemy = enemy or stage.holder_of(combat.melee_victim(player.handle))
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
    """Has a player loose one shot. It reloads by itself."""

    WORK = 40

    actor: ActorRef = names("actor", "The player.")
    target: ActorRef | None = names("actor", "At whom, without leading it.", None)
    at: Point | None = Field(None, description="Or toward a point.")
    second: bool = Field(False, description="Use the second fire mode.")

    @model_validator(mode="after")
    def _one_mark(self) -> Self:
        if (self.target is None) == (self.at is None):
            raise ValueError("give either target or at")
        return self

    def apply(self, stage: Stage) -> None:
        player, enemy = _ready_player(stage, self.actor, self.target)
        if not (player.weapon and player.weapon.kind == "ranged" and player.loaded):
            raise CommandError("actor: has no loaded weapon that shoots", "refused")
        at = enemy.position if enemy else self.at or player.position
        stage.core.combat.wield(player.handle, False)
        stage.core.combat.shoot(player.handle, enemy.handle if enemy else 0, *at, self.second)
        _turn_to(player, at)


@command("block")
class Block(Command):
    """Raises a player's guard against blows from the front, until it strikes or the time is up."""

    WORK = 30

    actor: ActorRef = names("actor", "The player.")
    stance: Literal["high", "low", "none"] = Field(
        "high", description="`high`, `low`, or `none` to lower it."
    )
    seconds: Seconds = Field(1.0, description="Send it again sooner than this to keep it up.")

    def apply(self, stage: Stage) -> None:
        player = able_player(stage, self.actor)
        stage.core.combat.guard(
            player.handle, enumeration("STANCE")[self.stance], stage.ticks(self.seconds)
        )


@command("morale")
class ShiftMorale(Command):
    """Adds to an NPC's morale. The result has the `morale`."""

    actor: ActorRef = names("actor", "Who.")
    add: float = Field(ge=-1, le=1, description="From -1 to 1.")

    def apply(self, stage: Stage) -> dict[str, object]:
        npc = stage.find_npc(self.actor)
        stage.core.combat.shift_morale(npc.handle, self.add)
        return {"morale": round(stage.tables.morale[npc.slot], 3)}


@command("duel")
class Duel(Command):
    """Has all others keep out of the fight between two, until one dies. It sets neither on the
    other."""

    actor: ActorRef = names("actor", "One.")
    target: ActorRef | None = names(
        "actor", "The other. With nobody, the first one's duel ends.", None
    )

    def apply(self, stage: Stage) -> None:
        one, duels = stage.find(self.actor, alive=True), stage.tables.ints("combat_stats.duel")
        other = None if self.target is None else stage.find(self.target, "target", alive=True)
        if other is one:
            raise CommandError("target: is the actor itself")
        for duellist in filter(None, (one, other)):
            if rival := stage.holder_of(duels[duellist.slot]):
                duels[rival.slot] = duels[duellist.slot] = 0
        if other:
            duels[one.slot], duels[other.slot] = other.handle, one.handle
