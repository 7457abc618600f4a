"""The commands for weapons, items, buffs and traits."""

from collections.abc import Collection

from pydantic import Field

from ...config.faults import quote, unknown
from ...config.values import ActorRef, Seconds, Whole
from ...native import separation
from ..stage import Actor, Command, CommandError, Is, Stage, command, names
from ..targeting import Targeting
from .kits import Kits

# In metres, between centres.
ARMS_LENGTH = 2.0


def _check_known(what: str, name: str, table: Collection[str]) -> None:
    if name not in table:
        raise CommandError(f"{what}: {unknown(what, name, table)}", "not_found")


def _check_carried(stage: Stage, actor: Actor, item: str, field: str) -> None:
    _check_known("item", item, stage.scenario.items)
    if not (actor.own_kit and item in actor.own_kit.items):
        raise CommandError(f"{field}: does not have {quote(item)}", "refused")


def _check_usable(actor: Actor, index: int) -> None:
    weapon = actor.stage.armoury.weapons[index]
    if weapon and weapon.ranks is not None and actor.type.rank not in weapon.ranks:
        raise CommandError(f"actor: a {actor.type.rank} cannot use {quote(weapon.name)}", "refused")


@command("arm")
class Arm(Command):
    """Gives an actor a weapon, fully loaded, in place of the one that it has."""

    WORK = 40

    actor: ActorRef = names("actor", "Who.")
    weapon: str | None = names(
        "weapon", "One of `[parts.weapon]`. With none, it is disarmed.", None
    )

    def apply(self, stage: Stage) -> None:
        actor, armoury = stage.find(self.actor, alive=True), stage.armoury
        if self.weapon is not None:
            _check_known("weapon", self.weapon, armoury.named)
        index = armoury.named.get(self.weapon or "", 0)
        _check_usable(actor, index)
        stage.core.combat.give_weapon(
            actor.handle, index, armoury.skill(actor.breed, armoury.weapons[index])
        )


@command("give")
class Give(Command):
    """Gives an actor an item."""

    WORK = 40

    actor: ActorRef = names("actor", "Who gets it.")
    item: str = names("item", "One of `[items]`.")
    by: ActorRef | None = names("actor", "Who parts with it; by default, nobody.", None)

    def apply(self, stage: Stage) -> None:
        taker, giver = (
            stage.find(self.actor, alive=True),
            None if self.by is None else stage.find(self.by, "by"),
        )
        _check_known("item", self.item, stage.scenario.items)
        if giver:
            _check_carried(stage, giver, self.item, "by")
        Kits.current().hand_over(self.item, giver, taker, "given")


@command("steal")
class Steal(Command):
    """Has an actor take an item from one within 2 m who is not fighting."""

    WORK = 50

    actor: ActorRef = names("actor", "The thief.")
    target: ActorRef = names("actor", "Who has it.")
    item: str = names("item", "Its name.")

    def apply(self, stage: Stage) -> None:
        thief, victim = stage.find(self.actor, alive=True), stage.find(self.target, "target")
        _check_carried(stage, victim, self.item, "target")
        ends = thief.position, victim.position
        if (
            thief is victim
            or separation(*ends) > ARMS_LENGTH
            or not stage.core.map.clear_of_walls(*ends[0], *ends[1], thief.type.body.eye)
        ):
            raise CommandError("target: is out of reach, or is the actor itself", "refused")
        if victim.has(Is.HAS_TARGET) and not victim.has(Is.TARGET_LOST):
            raise CommandError("target: is fighting", "refused")
        Kits.current().hand_over(self.item, victim, thief, "stolen")


@command("drop")
class Drop(Command):
    """Has an actor drop an item, or its weapon. The result has the id of the `thing`."""

    WORK = 30

    actor: ActorRef = names("actor", "Who.")
    item: str | None = names("item", "By default, its weapon.", None)

    def apply(self, stage: Stage) -> dict[str, object]:
        actor = stage.find(self.actor, alive=True)
        if self.item is not None:
            _check_carried(stage, actor, self.item, "actor")
        elif not (actor.weapon and actor.weapon.drops):
            raise CommandError("actor: has no weapon that can be dropped", "refused")
        thing = Kits.current().drop(actor, self.item)
        if thing is None:
            raise CommandError("there is no room for more on the ground", "limit")
        return {"thing": thing}


@command("pick_up")
class PickUp(Command):
    """Has an actor take what lies within 2 m of it. For a weapon, it drops its own."""

    WORK = 50

    actor: ActorRef = names("actor", "Who.")
    thing: Whole = Field(ge=0, lt=1 << 44, description="The id of a `drop`.")

    def apply(self, stage: Stage) -> None:
        actor, row, tables = (
            stage.find(self.actor, alive=True),
            stage.core.combat.drop_row(self.thing),
            stage.tables,
        )
        if row < 0:
            raise CommandError(
                f"thing: nothing with the id {self.thing} lies on the ground", "not_found"
            )
        if separation(actor.position, (tables.drop_x[row], tables.drop_y[row])) > ARMS_LENGTH:
            raise CommandError("thing: is out of reach", "refused")
        _check_usable(actor, tables.drop_weapon[row])
        Kits.current().pick_up(actor, row)


@command("buff")
class AddBuff(Command):
    """Adds a stack of a buff, or ends it. The result has how many `stacks` there are."""

    WORK = 60

    actor: ActorRef = names("actor", "Who.")
    buff: str = names("buff", "One of `[buffs]`.")
    seconds: Seconds | None = Field(
        None, description="By default, the buff's own. 0 ends every stack."
    )

    def apply(self, stage: Stage) -> dict[str, object]:
        actor = stage.find(self.actor, alive=True)
        _check_known("buff", self.buff, stage.scenario.buffs)
        if self.seconds == 0:
            Kits.current().end_buff(actor, self.buff)
            return {"stacks": 0}
        return {"stacks": Kits.current().add_buff(actor, self.buff, self.seconds)}


@command("trait")
class SetTrait(Command):
    """Gives an actor a trait, or takes it away. Its gang or mount comes only at a spawn."""

    WORK = 30

    actor: ActorRef = names("actor", "Who.")
    trait: str = names("trait", "One of `[traits]`.")
    on: bool = Field(True, description="False to take it away.")

    def apply(self, stage: Stage) -> None:
        actor = stage.find(self.actor, alive=True)
        _check_known("trait", self.trait, stage.scenario.traits)
        Kits.current().set_trait(actor, self.trait, self.on)


@command("combatant")
class SetCombatant(Command):
    """Has an NPC fight its enemies, or cower from them."""

    WORK = 30

    actor: ActorRef = names("actor", "Who.")
    on: bool = Field(True, description="False to have it cower.")

    def apply(self, stage: Stage) -> None:
        npc = stage.find_npc(self.actor)
        npc.kit.combatant = self.on
        npc.set_condition(Is.COWERING, False)
        Targeting.current().review(npc)
