"""The commands for weapons, items, buffs and traits."""

from collections.abc import Collection

from pydantic import Field

from ...config.loading.faults import quote, unknown
from ...config.schema.values import ActorRef, Integer, Seconds
from ...native import separation
from ..core import Actor, Command, CommandError, Game, Is, command, names
from ..targeting import Targeting
from .inventory import Inventories

# In metres, between centres.
ARMS_LENGTH = 2.0


def _check_known(what: str, name: str, table: Collection[str]) -> None:
    if name not in table:
        raise CommandError(f"{what}: {unknown(what, name, table)}", "not_found")


def _check_carried(game: Game, actor: Actor, item: str, field: str) -> None:
    _check_known("item", item, game.scenario.items)
    if not (actor.own_inventory and item in actor.own_inventory.items):
        raise CommandError(f"{field}: does not have {quote(item)}", "refused")


def _check_usable(actor: Actor, index: int) -> None:
    weapon = actor.game.weapon_table.weapons[index]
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

    def apply(self, game: Game) -> None:
        actor, weapon_table = game.actors.find(self.actor, alive=True), game.weapon_table
        if self.weapon is not None:
            _check_known("weapon", self.weapon, weapon_table.named)
        index = weapon_table.named.get(self.weapon or "", 0)
        _check_usable(actor, index)
        game.core.combat.give_weapon(
            actor.handle, index, weapon_table.skill(actor.archetype, weapon_table.weapons[index])
        )


@command("give")
class Give(Command):
    """Gives an actor an item."""

    WORK = 40

    actor: ActorRef = names("actor", "Who gets it.")
    item: str = names("item", "One of `[items]`.")
    by: ActorRef | None = names("actor", "Who parts with it; by default, nobody.", None)

    def apply(self, game: Game, inventories: Inventories) -> None:
        taker, giver = (
            game.actors.find(self.actor, alive=True),
            None if self.by is None else game.actors.find(self.by, "by"),
        )
        _check_known("item", self.item, game.scenario.items)
        if giver:
            _check_carried(game, giver, self.item, "by")
        inventories.transfer_item(self.item, giver, taker, "given")


@command("steal")
class Steal(Command):
    """Has an actor take an item from one within 2 m who is not fighting."""

    WORK = 50

    actor: ActorRef = names("actor", "The thief.")
    target: ActorRef = names("actor", "Who has it.")
    item: str = names("item", "Its name.")

    def apply(self, game: Game, inventories: Inventories) -> None:
        thief, victim = (
            game.actors.find(self.actor, alive=True),
            game.actors.find(self.target, "target"),
        )
        _check_carried(game, victim, self.item, "target")
        ends = thief.position, victim.position
        if (
            thief is victim
            or separation(*ends) > ARMS_LENGTH
            or not game.core.map.clear_of_walls(*ends[0], *ends[1], thief.type.body.eye)
        ):
            raise CommandError("target: is out of reach, or is the actor itself", "refused")
        if victim.has(Is.HAS_TARGET) and not victim.has(Is.TARGET_LOST):
            raise CommandError("target: is fighting", "refused")
        inventories.transfer_item(self.item, victim, thief, "stolen")


@command("drop")
class Drop(Command):
    """Has an actor drop an item, or its weapon. The result has the id of the `thing`."""

    WORK = 30

    actor: ActorRef = names("actor", "Who.")
    item: str | None = names("item", "By default, its weapon.", None)

    def apply(self, game: Game, inventories: Inventories) -> dict[str, object]:
        actor = game.actors.find(self.actor, alive=True)
        if self.item is not None:
            _check_carried(game, actor, self.item, "actor")
        elif not (actor.weapon and actor.weapon.drops):
            raise CommandError("actor: has no weapon that can be dropped", "refused")
        thing = inventories.drop(actor, self.item)
        if thing is None:
            raise CommandError("there is no room for more on the ground", "limit")
        return {"thing": thing}


@command("pick_up")
class PickUp(Command):
    """Has an actor take what lies within 2 m of it. For a weapon, it drops its own."""

    WORK = 50

    actor: ActorRef = names("actor", "Who.")
    thing: Integer = Field(ge=0, lt=1 << 44, description="The id of a `drop`.")

    def apply(self, game: Game, inventories: Inventories) -> None:
        actor, row, tables = (
            game.actors.find(self.actor, alive=True),
            game.core.combat.drop_row(self.thing),
            game.tables,
        )
        if row < 0:
            raise CommandError(
                f"thing: nothing with the id {self.thing} lies on the ground", "not_found"
            )
        if separation(actor.position, (tables.drop_x[row], tables.drop_y[row])) > ARMS_LENGTH:
            raise CommandError("thing: is out of reach", "refused")
        _check_usable(actor, tables.drop_weapon[row])
        inventories.pick_up(actor, row)


@command("buff")
class AddBuff(Command):
    """Adds a stack of a buff, or ends it. The result has how many `stacks` there are."""

    WORK = 60

    actor: ActorRef = names("actor", "Who.")
    buff: str = names("buff", "One of `[buffs]`.")
    seconds: Seconds | None = Field(
        None, description="By default, the buff's own. 0 ends every stack."
    )

    def apply(self, game: Game, inventories: Inventories) -> dict[str, object]:
        actor = game.actors.find(self.actor, alive=True)
        _check_known("buff", self.buff, game.scenario.buffs)
        if self.seconds == 0:
            inventories.end_buff(actor, self.buff)
            return {"stacks": 0}
        return {"stacks": inventories.add_buff(actor, self.buff, self.seconds)}


@command("trait")
class SetTrait(Command):
    """Gives an actor a trait, or takes it away. Its gang or mount comes only at a spawn."""

    WORK = 30

    actor: ActorRef = names("actor", "Who.")
    trait: str = names("trait", "One of `[traits]`.")
    on: bool = Field(True, description="False to take it away.")

    def apply(self, game: Game, inventories: Inventories) -> None:
        actor = game.actors.find(self.actor, alive=True)
        _check_known("trait", self.trait, game.scenario.traits)
        inventories.set_trait(actor, self.trait, self.on)


@command("combatant")
class SetCombatant(Command):
    """Has an NPC fight its enemies, or cower from them."""

    WORK = 30

    actor: ActorRef = names("actor", "Who.")
    on: bool = Field(True, description="False to have it cower.")

    def apply(self, game: Game, targeting: Targeting) -> None:
        npc = game.actors.find_npc(self.actor)
        npc.inventory.combatant = self.on
        npc.set_condition(Is.COWERING, False)
        targeting.review(npc)
