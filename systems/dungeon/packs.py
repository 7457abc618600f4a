"""Runs the timeline of packs, and keeps each pack in step with its members."""

from collections.abc import Iterator

from ...components.dungeon import Pack, Square
from ...config.loading.faults import ValidationIssue
from ...native import SLOT_MASK, Wake
from ..core import Actor, Game, Is, System, system
from ..core.entities import find_all
from ..inventory import Inventories
from . import attacks, reactions
from .behaviours import BEHAVIOURS
from .dungeon import PACK, Dungeon
from .forming import scatter_packs, try_spawn_pack
from .squares import distance

# Orders that take a creature out of its pack.
CALLED_AWAY = Is.HAS_ERRAND | Is.IN_BAND | Is.GUIDING | Is.HAS_NODE | Is.RIDING | Is.ATTACHED
# The chance that a pack flees after one of its creatures steals.
THIEF_FLEE_CHANCE = 3 / 4
# The ticks between two checks of whether a step is over.
STEP_POLL_TICKS = 2


@system("packs")
class Packs(System):
    """Runs the pack and creature events that are due in this tick."""

    ignores_corpses = True

    def __init__(self, game: Game, dungeon: Dungeon, inventories: Inventories) -> None:
        super().__init__(game)
        self._inventories = inventories
        self.dungeon = dungeon

    def populate(self) -> list[ValidationIssue]:
        issues: list[ValidationIssue] = []
        for index, spec in enumerate(self.game.scenario.packs):
            if found := (scatter_packs if spec.within else try_spawn_pack)(self.dungeon, spec):
                issues.append((("packs", index, found[0]), found[1]))
        return issues

    def process(self) -> None:
        dungeon, tick = self.dungeon, self.game.tick
        for number, handle in dungeon.timeline.due(tick):
            # An earlier event of this tick may have moved this one, or ended its pack.
            if not handle:
                if (pack := dungeon.packs.get(number)) and pack.due == tick:
                    self._decide(pack)
            elif (place := dungeon.places.get(handle)) and place[1].due == tick:
                attacks.act(dungeon, *place)

    def _decide(self, pack: Pack) -> None:
        """Runs a pack's event: its reactions first, and then its behaviour."""
        dungeon, tick = self.dungeon, self.game.tick
        if pack.frozen:
            return self.thaw(pack)
        late = self._gather_members(pack)
        if not pack.members:
            return None
        reactions.react_to_hits(dungeon, pack)
        reactions.react_to_contact(dungeon, pack)
        if dungeon.squares.is_dangerous(pack.square):
            reactions.avoid_danger(dungeon, pack)
        if pack.due != tick:
            return None
        if pack.leaving:
            if late and pack.waited < dungeon.patience:
                pack.waited += STEP_POLL_TICKS
                return dungeon.wait(pack, STEP_POLL_TICKS)
            dungeon.release_old_square(pack)
            if dungeon.teleport(pack):
                return None
        if not reactions.step_aside(dungeon, pack):
            BEHAVIOURS[pack.behaviour](dungeon, pack)
        return None

    def _gather_members(self, pack: Pack) -> bool:
        """Calls members back to their posts and drops strays. Returns whether any is on its way."""
        dungeon, late = self.dungeon, False
        for npc in dungeon.actors_of(pack):
            if npc.has(CALLED_AWAY):
                dungeon.dismiss(npc)
        absent = [member for member in pack.members if not dungeon.is_at_post(pack, member)]
        if not absent:
            return False
        bodies = [dungeon.actor_of(member) for member in absent]
        squares = [dungeon.squares.of(npc.position) for npc in bodies]
        if len(absent) == len(pack.members) and self._has_been_moved(pack, squares):
            dungeon.move_to(pack, squares[0])
        for npc, square in zip(bodies, squares, strict=True):
            if distance(square, pack.square) > dungeon.settings.stray:
                dungeon.dismiss(npc)
            elif self.game.tables.travelling[npc.slot]:
                late = True
            else:
                npc.signal(Wake.ORDERS)
                late |= square != pack.square
        return late

    def _has_been_moved(self, pack: Pack, squares: list[Square]) -> bool:
        """Whether all members are on one other free square, which the pack should then take."""
        dungeon, square = self.dungeon, squares[0]
        stepping = square == pack.leaving and pack.waited < dungeon.patience
        leaning = any(member.lean for member in pack.members) and distance(square, pack.square) == 1
        return (
            square != pack.square
            and not (stepping or leaning)
            and squares.count(square) == len(squares)
            and dungeon.squares.is_open(square)
            and dungeon.is_vacant(square, pack)
        )

    # Called by the members' step

    def on_member_woken(self, pack: Pack, woke: int) -> None:
        """Reacts to the wake bits of one member."""
        if pack.frozen:
            return
        if woke & Wake.HURT:
            reactions.react_to_hits(self.dungeon, pack)
        if woke & (Wake.TARGET | Wake.SIGHTED) and pack.behaviour == "wander" and not pack.baffled:
            self.dungeon.decide_soon(pack)

    def steal(self, pack: Pack, thief: Actor, victim: Actor) -> bool:
        """Takes a random item from the victim. False if there is nothing to take."""
        carried = victim.own_inventory.items if victim.own_inventory else {}
        items = [item for item in sorted(carried) for _ in range(carried[item])]
        if not items:
            return False
        item = items[int(self.dungeon.random() * len(items))]
        self._inventories.transfer_item(item, victim, thief, "stolen")
        if self.dungeon.random() < THIEF_FLEE_CHANCE:
            reactions.start_fleeing(self.dungeon, pack, victim, "has stolen something")
        return True

    def on_died(self, actor: Actor) -> None:
        self.dismiss(actor)

    on_removed = on_leaving_side = on_died

    def dismiss(self, actor: Actor) -> None:
        """Removes an actor from its pack, if it has one. A death may make the rest flee."""
        if actor.handle not in self.dungeon.places:
            return
        game = self.game
        pack = self.dungeon.places[actor.handle][0]
        self.dungeon.dismiss(actor)
        if not actor.alive and not pack.frozen:
            killer = game.actors.get(game.tables.hurt_by[actor.slot])
            reactions.check_morale(self.dungeon, pack, killer, "has lost one of its own")

    # Freezing

    def freeze(self, pack: Pack, ticks: int | None) -> None:
        """Pauses the pack for this many ticks, or with None until it is thawed."""
        dungeon, now = self.dungeon, self.game.tick
        if not pack.frozen:
            # A script runs before the events of its tick, which must not be lost.
            pack.frozen = True
            pack.held = max(pack.due - now, 1)
            for member in pack.members:
                member.held = member.due and max(member.due - now, 1)
                member.victim = 0
                dungeon.timeline.set(pack, member, 0)
                dungeon.actor_of(member).signal(Wake.ORDERS)
            dungeon.emit(pack, PACK, state="frozen")
        dungeon.timeline.set(pack, None, now + ticks if ticks else 0)

    def thaw(self, pack: Pack) -> None:
        dungeon = self.dungeon
        dungeon.wait(pack, pack.held)
        pack.frozen, pack.held = False, 0
        for member in pack.members:
            if member.held:
                dungeon.wait(pack, member.held, member)
            member.held = 0
            member.hurt_at = self.game.tables.hurt_at[member.handle & SLOT_MASK]
            dungeon.actor_of(member).signal(Wake.ORDERS)
        dungeon.emit(pack, PACK, state="thawed")

    # Snapshots and the audit

    def on_restored(self) -> None:
        for pack in find_all(Pack):
            self.dungeon.track(pack)

    def faults(self) -> Iterator[str]:
        dungeon, game = self.dungeon, self.game
        events, held = [], []
        for pack in dungeon.packs.values():
            yield from self._faults_of(pack)
            events += [(pack.due, (pack.id, 0))]
            events += [(member.due, (pack.id, member.handle)) for member in pack.members]
            held += [(square, pack.id) for square in (pack.square, pack.leaving) if square]
        if sorted(dungeon.timeline) != sorted(entry for entry in events if entry[0]):
            yield "the timeline of packs differs from a recount"
        if sorted(held) != sorted((square, pack.id) for square, pack in dungeon.occupants.items()):
            yield "two packs hold one square, or a square is held by none that is there"
        marked = dungeon.pack_ids[: len(game.actors.by_slot)].tolist()
        if len(marked) - marked.count(0) != len(dungeon.places):
            yield "the count of creatures in packs differs from a recount"

    def _faults_of(self, pack: Pack) -> Iterator[str]:
        game, taken = self.game, 0
        bodies = [game.actors.get(member.handle) for member in pack.members]
        if not all(npc and npc.alive and npc.has(Is.IN_PACK) for npc in bodies):
            yield f"the pack {pack.name} has a member that is dead or gone"
        elif len({npc.side for npc in bodies if npc}) != 1:
            yield f"the pack {pack.name} is not of one side"
        if not pack.frozen and pack.due <= game.tick:
            yield f"the pack {pack.name} has no event to come"
        for member in pack.members:
            if taken & member.quarters:
                yield f"two of the pack {pack.name} share a quarter"
            if (member.due > game.tick) != (pack.behaviour == "attack" and not pack.frozen):
                yield f"a creature of the pack {pack.name} has lost its event, or kept it too long"
            taken |= member.quarters
