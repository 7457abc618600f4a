"""Keeps actors' traits, items and buffs, and applies their effects on stats."""

from bisect import insort
from collections.abc import Iterable
from operator import itemgetter

from ...components.inventory import BuffTimers, Inventory
from ...native import SLOT_BITS, Limit, enumeration, xyz
from ..core import Actor, Game, Is, System, event, system
from ..planner import Planning
from ..targeting import Targeting

BUFF = event(
    "buff",
    "An actor's buff has gained or lost a stack.",
    buff=(str, "The name of the buff."),
    stacks=(int, "How many stacks of the buff the actor has now."),
)
ITEM = event(
    "item",
    "An item or a weapon has changed hands; `actor` has it now, or is nil if it was dropped.",
    item=(str, "The name of the item or weapon."),
    how=(str, "How it changed hands: `given`, `stolen`, `dropped` or `picked_up`."),
    target=(int | None, "The actor that had it before, or nil."),
)
CATALYSTS = enumeration("CATALYST")
BUFFED = enumeration("CONCEALMENT")["buffed"]
MULTIPLIED_STATS = ("damage", "harm", "interval", "visibility")
LADEN = enumeration("BOND")["carrying"], enumeration("BOND")["shielded"]
MAX_FACTOR = 100.0
# With more timers than this waiting, the stale ones are dropped once a second.
PRUNE_TIMERS_ABOVE = 256


@system("buffs")
class Inventories(System):
    """Ends the buffs and cloaks whose time is up."""

    def __init__(self, game: Game, planning: Planning, targeting: Targeting) -> None:
        super().__init__(game)
        self._planning = planning
        self._targeting = targeting
        self._timers, tables = game.singleton(BuffTimers), game.tables
        self._factors = {name: tables.floats(f"combat_stats.{name}") for name in MULTIPLIED_STATS}
        self._haste = tables.ints("orders.haste")
        self._concealed_until = tables.ints("clock.concealed_until")
        self._fearless = tables.ints("combat_stats.fearless")
        self._cloaked = tables.ints("combat_stats.cloaked")
        self._catalysts = tables.ints("combat_stats.catalysts")
        self._greets = tables.ints("combat_stats.greets")

    def process(self) -> None:
        game, ends = self.game, self._timers.ends
        while ends and ends[0][0] <= game.tick:
            if actor := game.actors.get(ends.pop(0)[1]):
                self.refresh(actor)
        if game.tick % game.rate == 0 and len(ends) > PRUNE_TIMERS_ABOVE:
            ends[:] = [end for end in dict.fromkeys(ends) if self._is_timer_live(*end)]

    def _is_timer_live(self, tick: int, handle: int) -> bool:
        """False if the actor has gone, or the buff or cloak that was to end then was renewed."""
        actor = self.game.actors.get(handle)
        if actor is None or (inventory := actor.own_inventory) is None:
            return False
        return inventory.timers.get("cloaked") == tick or any(
            tick in one for one in inventory.buffs.values()
        )

    def equip(self, actor: Actor, traits: Iterable[str], items: Iterable[str]) -> None:
        """Gives traits and items to an actor that has just spawned."""
        for item in items:
            self._add_items(actor, item, 1)
        for trait in traits:
            self.set_trait(actor, trait, True)

    def restore(self, actor: Actor, brought: Inventory) -> None:
        """Gives an actor that has just spawned what it had in another world, and nothing else."""
        own = actor.inventory
        for name in (*own.traits, *brought.traits):
            self.set_trait(actor, name, name in brought.traits)
        own.items, own.buffs, own.timers = brought.items, brought.buffs, brought.timers
        own.tags, own.combatant = brought.tags, brought.combatant
        ends = {end for stacks in own.buffs.values() for end in stacks}
        for end in sorted(ends | {own.timers.get("cloaked", 0)} - {0}):
            self._refresh_now_and_at(actor, end)

    def set_greets(self, npc: Actor, on: bool) -> None:
        self._greets[npc.slot] = on

    def set_trait(self, actor: Actor, name: str, on: bool) -> None:
        specs, traits = self.game.scenario.traits, actor.inventory.traits
        if on == (name in traits):
            return
        if on:
            traits.append(name)
            for item in specs[name].items:
                self._add_items(actor, item, 1)
        else:
            traits.remove(name)
        causes = {
            cause
            for trait in traits
            for cause in (*specs[trait].enraged_by, *specs[trait].terrified_by)
        }
        self._catalysts[actor.slot] = sum(CATALYSTS.get(cause, 0) for cause in causes)
        self._planning.give_orders(actor)

    def react_to_catalyst(self, npc: Actor, cause: str, cooldown: float) -> None:
        """Terrifies or enrages the NPC, if one of its traits names this cause."""
        specs = self.game.scenario.traits
        traits = [specs[name] for name in npc.own_inventory.traits] if npc.own_inventory else []
        if npc.timer_running(f"catalyst {cause}"):
            return
        if any(cause in trait.terrified_by for trait in traits):
            npc.inventory.catalyst = "terrified"
            self.game.core.combat.shift_morale(npc.handle, -1)
        elif any(cause in trait.enraged_by for trait in traits):
            npc.inventory.catalyst = "enraged"
            self.game.core.combat.shift_morale(npc.handle, 1)
            self.add_buff(npc, "enraged")
        else:
            return
        npc.set_timer(f"catalyst {cause}", cooldown)
        npc.set_condition(Is.JOLTED, False)
        npc.set_condition(Is.CATALYSED, True)

    def add_buff(self, actor: Actor, name: str, seconds: float | None = None) -> int:
        """Adds a stack, and returns how many stacks of the buff the actor has."""
        game, spec = self.game, self.game.scenario.buffs[name]
        end = game.tick + game.ticks(spec.seconds if seconds is None else seconds)
        buffs = actor.inventory.buffs
        ends = buffs[name] = sorted([*buffs.get(name, ()), end])[-spec.stacks :]
        actor.emit(BUFF, buff=name, stacks=len(ends))
        self._refresh_now_and_at(actor, end)
        return len(ends)

    def end_buff(self, actor: Actor, name: str) -> None:
        if actor.own_inventory and name in actor.own_inventory.buffs:
            actor.own_inventory.buffs[name] = [0]
            self.refresh(actor)

    def set_frenzy(self, actor: Actor, share: float) -> None:
        actor.inventory.frenzy = share
        self.refresh(actor)

    def cloak(self, actor: Actor, seconds: float) -> None:
        actor.set_timer("cloaked", seconds)
        self._refresh_now_and_at(actor, actor.inventory.timers["cloaked"])

    def _refresh_now_and_at(self, actor: Actor, tick: int) -> None:
        insort(self._timers.ends, (tick, actor.handle), key=itemgetter(0))
        self.refresh(actor)
        if self._factors["visibility"][actor.slot] < 1:
            self._concealed_until[0] = max(self._concealed_until[0], tick)

    def refresh(self, actor: Actor) -> None:
        """Drops the stacks that have ended, and writes the actor's multipliers to C."""
        game, inventory, slot = self.game, actor.inventory, actor.slot
        factors = dict.fromkeys((*MULTIPLIED_STATS, "speed"), 1.0) | {
            "damage": 1 + inventory.frenzy
        }
        for name in sorted(inventory.buffs):
            left = [end for end in inventory.buffs[name] if end > game.tick]
            if len(left) < len(inventory.buffs[name]):
                actor.emit(BUFF, buff=name, stacks=len(left))
            inventory.buffs[name] = left
            for factor in factors:
                for _ in left:
                    factors[factor] = min(
                        factors[factor] * getattr(game.scenario.buffs[name], factor),
                        MAX_FACTOR,
                    )
        inventory.buffs = {name: ends for name, ends in inventory.buffs.items() if ends}
        specs = [game.scenario.buffs[name] for name in inventory.buffs]
        cloak = actor.type.abilities.cloak
        self._cloaked[slot] = cloaked = actor.timer_running("cloaked")
        factors["visibility"] *= cloak.visibility if cloak and cloaked else 1
        for name, column in self._factors.items():
            column[slot] = factors[name]
        if game.tables.bond[slot] in LADEN:
            factors["speed"] *= actor.type.speed.laden
        self._haste[slot] = round(factors["speed"] * Limit.UNHASTENED)
        self._fearless[slot] = any(spec.fearless for spec in specs)
        concealment = game.tables.concealment
        forgets = any(spec.forgets for spec in specs)
        if forgets != bool(concealment[slot] & BUFFED):
            concealment[slot] ^= BUFFED
            if forgets:
                self._targeting.forget(actor)

    def _add_items(self, actor: Actor, item: str, count: int) -> None:
        items = actor.inventory.items
        items[item] = items.get(item, 0) + count
        if not items[item]:
            del items[item]

    def transfer_item(self, item: str, giver: Actor | None, taker: Actor, how: str) -> None:
        if giver:
            self._add_items(giver, item, -1)
        self._add_items(taker, item, 1)
        taker.emit(ITEM, item=item, how=how, target=giver and giver.id)
        if buff := self.game.scenario.items[item].buff:
            self.add_buff(taker, buff)

    def drop(self, actor: Actor, item: str | None) -> int | None:
        """Drops an item, or else the weapon. Returns the drop's id, or None if there is no room."""
        game, combat, weapon = self.game, self.game.core.combat, actor.weapon
        row = (
            combat.drop_item(*xyz(actor.position), game.words["item"].index(item))
            if item
            else combat.drop_weapon(actor.handle)
        )
        if row < 0:
            return None
        if item:
            self._add_items(actor, item, -1)
        game.events.emit(
            ITEM,
            actor.position,
            {"item": item or (weapon and weapon.name), "how": "dropped", "target": actor.id},
        )
        return game.tables.drop_handle[row] >> SLOT_BITS

    def pick_up(self, actor: Actor, row: int) -> None:
        game = self.game
        weapon = game.weapon_table.weapons[game.tables.drop_weapon[row]]
        item = game.tables.ints("drops.item")[row]
        game.core.combat.pick_up(
            actor.handle, row, game.weapon_table.skill(actor.archetype, weapon)
        )
        if weapon:
            actor.emit(ITEM, item=weapon.name, how="picked_up", target=None)
        else:
            self.transfer_item(game.words["item"].words[item], None, actor, "picked_up")

    def on_died(self, corpse: Actor) -> None:
        """The dead drop their items, and lose their buffs. A player keeps its items."""
        if (inventory := corpse.own_inventory) is None:
            return
        for item, count in list(inventory.items.items()) if not corpse.type.player else ():
            for _ in range(count):
                self.drop(corpse, item)
        inventory.buffs, inventory.timers = {name: [0] for name in inventory.buffs}, {}
        self.refresh(corpse)
