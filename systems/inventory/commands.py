"""The commands for weapons, items, buffs and traits."""

from typing import Self

from pydantic import Field

from ...config.loading.faults import quote
from ...config.schema.values import ActorRef, Integer, Seconds
from ...native import is_within, xyz
from ..core import Actor, Command, CommandError, Game, Is, command, look_up, names
from ..core.players import check_not_a_player
from ..targeting import Targeting
from .inventory import Inventories

# In metres, between centres.
REACH = 2.0


def _check_carried(game: Game, actor: Actor, item: str, field: str) -> None:
    look_up(game.scenario.items, item, "item")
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

    actor: ActorRef = names("actor", "The actor to arm.")
    weapon: str | None = names(
        "weapon",
        "The weapon's name, from `[parts.weapon]`. Without one, the actor is disarmed.",
        None,
    )

    def apply(self, game: Game) -> None:
        actor = game.actors.find(self.actor, alive=True)
        named = game.weapon_table.named
        index = 0 if self.weapon is None else look_up(named, self.weapon, "weapon")
        _check_usable(actor, index)
        game.weapon_table.give(actor, index)


@command("give")
class Give(Command):
    """Gives an actor an item."""

    WORK = 40

    actor: ActorRef = names("actor", "The actor that gets the item.")
    item: str = names("item", "The item's name, from `[items]`.")
    by: ActorRef | None = names(
        "actor", "The actor that gives the item up. By default, a new item is made.", None
    )

    def apply(self, game: Game, inventories: Inventories) -> None:
        taker = game.actors.find(self.actor, alive=True)
        giver = None if self.by is None else game.actors.find(self.by, "by")
        look_up(game.scenario.items, self.item, "item")
        if giver:
            _check_carried(game, giver, self.item, "by")
        inventories.transfer_item(self.item, giver, taker, "given")


@command("steal")
class Steal(Command):
    """Has an actor take an item from another that is within 2 m and is not fighting."""

    WORK = 50
    FOR_PLAYERS = ("actor", "target", "item")

    actor: ActorRef = names("actor", "The actor that steals.")
    target: ActorRef = names("actor", "The actor that has the item.")
    item: str = names("item", "The name of the item.")

    @staticmethod
    def _check_reach(game: Game, thief: Actor, victim: Actor) -> None:
        ends = thief.position, victim.position
        if (
            thief is victim
            or not is_within(*ends, REACH)
            or not game.core.map.clear_of_walls(*xyz(ends[0]), *xyz(ends[1]), thief.type.body.eye)
        ):
            raise CommandError("target: is out of reach, or is the actor itself", "refused")

    def for_player(self, game: Game, player: Actor) -> Self:
        """Reach comes first, or a player could learn from afar what an actor carries."""
        check_not_a_player(game, self.target)
        self._check_reach(game, player, game.actors.find(self.target, "target"))
        return self

    def apply(self, game: Game, inventories: Inventories) -> None:
        thief = game.actors.find(self.actor, alive=True)
        victim = game.actors.find(self.target, "target")
        _check_carried(game, victim, self.item, "target")
        self._check_reach(game, thief, victim)
        if victim.has(Is.HAS_TARGET) and not victim.has(Is.TARGET_LOST):
            raise CommandError("target: is fighting", "refused")
        inventories.transfer_item(self.item, victim, thief, "stolen")


@command("drop")
class Drop(Command):
    """Has an actor drop an item, or its weapon. The result has the id of the `thing`."""

    WORK = 30
    FOR_PLAYERS = ("actor", "item")

    actor: ActorRef = names("actor", "The actor that drops it.")
    item: str | None = names(
        "item", "The name of the item to drop. By default, the actor drops its weapon.", None
    )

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
    """Has an actor pick up a drop that lies within 2 m. To take a weapon, it drops its own."""

    WORK = 50
    FOR_PLAYERS = ("actor", "thing")

    actor: ActorRef = names("actor", "The actor that picks it up.")
    thing: Integer = Field(ge=0, lt=1 << 44, description="The id of a `drop`.")

    def _find(self, game: Game) -> tuple[int, tuple[float, float]]:
        """The drop's row, and where it lies."""
        row, tables = game.core.combat.drop_row(self.thing), game.tables
        if row < 0:
            raise CommandError(
                f"thing: nothing with the id {self.thing} lies on the ground", "not_found"
            )
        return row, game.places.from_row(tables.drop_x, tables.drop_y, tables.drop_z, row)

    def for_player(self, game: Game, player: Actor) -> Self:
        """One answer for a drop that is absent or out of reach, so that a player learns nothing."""
        if game.core.combat.drop_row(self.thing) >= 0:
            lies_at = self._find(game)[1]
            line = *xyz(player.position), *xyz(lies_at), player.type.body.eye
            if is_within(player.position, lies_at, REACH) and game.core.map.clear_of_walls(*line):
                return self
        raise CommandError("thing: there is no such drop within reach", "not_found")

    def apply(self, game: Game, inventories: Inventories) -> None:
        actor = game.actors.find(self.actor, alive=True)
        row, lies_at = self._find(game)
        if not is_within(actor.position, lies_at, REACH):
            raise CommandError("thing: is out of reach", "refused")
        _check_usable(actor, game.tables.drop_weapon[row])
        inventories.pick_up(actor, row)


@command("buff")
class AddBuff(Command):
    """Adds a stack of a buff, or ends the buff. The result has how many `stacks` there are."""

    WORK = 60

    actor: ActorRef = names("actor", "The actor that gets the buff.")
    buff: str = names("buff", "The buff's name, from `[buffs]`.")
    seconds: Seconds | None = Field(
        None,
        description="How long the stack lasts, in seconds. By default, the buff's own time."
        " 0 ends every stack.",
    )

    def apply(self, game: Game, inventories: Inventories) -> dict[str, object]:
        actor = game.actors.find(self.actor, alive=True)
        look_up(game.scenario.buffs, self.buff, "buff")
        if self.seconds == 0:
            inventories.end_buff(actor, self.buff)
            return {"stacks": 0}
        return {"stacks": inventories.add_buff(actor, self.buff, self.seconds)}


@command("trait")
class SetTrait(Command):
    """Gives an actor a trait, or takes it away. A trait's gang or mount comes only when an actor
    spawns with it."""

    WORK = 30

    actor: ActorRef = names("actor", "The actor whose traits change.")
    trait: str = names("trait", "The trait's name, from `[traits]`.")
    on: bool = Field(True, description="True gives the trait, and false takes it away.")

    def apply(self, game: Game, inventories: Inventories) -> None:
        actor = game.actors.find(self.actor, alive=True)
        look_up(game.scenario.traits, self.trait, "trait")
        inventories.set_trait(actor, self.trait, self.on)


@command("combatant")
class SetCombatant(Command):
    """Has an NPC fight its enemies, or cower from them."""

    WORK = 30

    actor: ActorRef = names("actor", "The NPC to change.")
    on: bool = Field(True, description="True has the NPC fight, and false has it cower.")

    def apply(self, game: Game, targeting: Targeting) -> None:
        npc = game.actors.find_npc(self.actor)
        npc.inventory.combatant = self.on
        npc.set_condition(Is.COWERING, False)
        targeting.review(npc)
