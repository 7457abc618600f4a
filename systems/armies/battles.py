"""Spawns armies, runs each alliance's AI ten times a second, and ends battles."""

from collections.abc import Container, Iterable, Iterator
from operator import itemgetter
from typing import Protocol

from ...components.armies import Alliance, Army, Battle, LateArmies
from ...config.loading.faults import ValidationIssue
from ...config.schema.armies import DEFAULT_BATTLE, ArmySpec, GroupSpec
from ...native import SLOT_MASK
from ..core import NOWHERE, Game, System, event, system
from ..core.entities import find_all
from . import orders, under_fire
from .analyser import Situation, analyse
from .deployment import Deployment, Post, add_figures, heading_for, lay_out_army
from .group import Group
from .groups import Groups
from .routs import despawn_routed, rout, update_routing
from .vectors import total

BATTLE_OVER = event(
    "battle_over",
    "A battle has ended.",
    battle=(str, "The name of the battle."),
    winner=(str | None, "The side of the winning alliance's first army, or nil for a draw."),
    reason=(str, "Why the battle ended, in words."),
)
DECISIONS_A_SECOND = 10
# Each alliance considers every other one, so in a battle with this many or more they take turns.
STAGGER_FROM_ALLIANCES = 12
# This long after the last blow of a finished battle, its routing figures despawn where they are.
DESPAWN_ROUTED_SECONDS = 60
# A battle with no group left stays in queries for this long, if it is one of the latest few.
KEEP_EMPTY_BATTLE_SECONDS = 60
MAX_EMPTY_BATTLES = 16
# How many alliances with no group left a battle keeps in its list.
MAX_EMPTY_ALLIANCES = 8
# How many waiting figures join their groups in one tick.
FIGURES_PER_TICK = 200


class Battleground(Protocol):
    """A place with its own rules, such as a city.

    It deploys the armies that fight there. Battles does not command those armies.
    """

    def deploy(
        self, army: ArmySpec, unplaced: list[GroupSpec], late: bool
    ) -> tuple[float, list[Post]]:
        """Returns the army's heading and a post for each unplaced group. Changes nothing."""

    def on_army_spawned(self, army: ArmySpec, groups: list[Group], posts: list[Post]) -> None:
        """Called after the army's groups have spawned at their posts."""

    def hosts(self, battle: Battle) -> bool:
        """Whether the battle is fought here."""

    def redirects(self, group: Group) -> bool:
        """May give an order to a group that has no commander. Returns whether it did."""


@system("armies")
class Battles(System):
    """Spawns armies, runs their commanders, and decides when each battle is over."""

    def __init__(self, game: Game, table: Groups) -> None:
        super().__init__(game)
        self.settings = game.scenario.battles
        self.table = table
        self.battles = game.index(Battle)
        # The battles that are never freed.
        self._permanent = {DEFAULT_BATTLE, *game.scenario.map.cities}
        self._permanent |= {army.battle for army in game.scenario.armies}
        self._late = game.singleton(LateArmies)
        # By city name. Sieges fills it in.
        self.battlegrounds: dict[str, Battleground] = {}
        self.every = game.ticks(1 / DECISIONS_A_SECOND)

    def populate(self) -> list[ValidationIssue]:
        issues: list[ValidationIssue] = []
        for index, spec in enumerate(self.game.scenario.armies):
            if spec.arrives:
                self._late.entries.append(index)
                continue
            deployment = self.plan_deployment(spec, late=False)
            issues += [(("armies", index, *key), text) for key, text in deployment.issues]
            if not deployment.issues:
                self.raise_army(spec, deployment)
        return issues

    def _spawn_late_armies(self) -> None:
        """Spawns the late armies that are due. One with no room, or a name in use, tries again."""
        game, table = self.game, self.table
        for index in list(self._late.entries):
            spec = game.scenario.armies[index]
            if (
                game.tick >= game.ticks(spec.arrives)
                and table.has_room(len(spec.groups))
                and len(game.actors) + sum(one.count for one in spec.groups)
                <= game.scenario.limits.actors
                and not any(one.name in table.names() for one in spec.groups)
                and not (deployment := self.plan_deployment(spec, late=True)).issues
            ):
                self._late.entries.remove(index)
                self.raise_army(spec, deployment)

    def is_under_way(self, name: str) -> bool:
        battle = self.battles.get(name)
        return battle is not None and battle.joined and not battle.over

    def _alliances_in(self, name: str) -> list[Alliance]:
        battle = self.battles.get(name)
        return battle.alliances if battle and not battle.over else []

    def armies_in(self, name: str) -> list[Army]:
        return [self.table.armies[at] for own in self._alliances_in(name) for at in own.armies]

    def _alliance_for(self, name: str, side: str) -> int:
        """The index of the side's alliance, or the next free index if it has no ally there."""
        alliances = self._alliances_in(name)
        allied = (self.game.sides.allied(side, self.side_of(alliance)) for alliance in alliances)
        return next((index for index, found in enumerate(allied) if found), len(alliances))

    def side_of(self, alliance: Alliance) -> str:
        return self.table.armies[alliance.armies[0]].side

    def plan_deployment(self, spec: ArmySpec, late: bool, gradual: bool = False) -> Deployment:
        """Works out where an army's figures would stand. Changes nothing."""
        unplaced = [group for group in spec.groups if group.at is None]
        if battleground := self.battlegrounds.get(self.game.scenario.city_of(spec) or ""):
            return Deployment(self.table, spec, *battleground.deploy(spec, unplaced, late), gradual)
        heading = heading_for(self.game, spec, self._alliance_for(spec.battle, spec.side))
        front = spec.at and self.game.places.locate(spec.at)
        posts = lay_out_army(self.table, unplaced, front, heading, late)
        return Deployment(self.table, spec, heading, posts, gradual)

    def enter(self, army: Army) -> int:
        """Adds an army to its battle, and returns its number. A finished battle starts again."""
        place = self._alliance_for(army.battle, army.side)
        battle = self.battles.get(army.battle)
        index = self.table.add_army(army)
        if battle is None:
            battle = self.battles.create(Battle(army.battle, self.game.tick))
        elif battle.over:
            standing = {group.owner for group in self.table.by_number.values() if not group.routing}
            left = [at for old in battle.alliances for at in old.armies if at in standing]
            battle.alliances = []
            battle.over = False
            battle.joined = False
            battle.winner = battle.reason = battle.ended_at = None
            for survivor in left:
                self._join_alliance(battle, survivor)
            for situation in self.situations(battle):
                situation.alliance.mustered = situation.strength
            place = self._alliance_for(army.battle, army.side)
        battle.last_blow = self.game.tick
        self._join_alliance(battle, index, place)
        return index

    def _join_alliance(self, battle: Battle, army: int, place: int | None = None) -> None:
        if place is None:
            place = self._alliance_for(battle.name, self.table.armies[army].side)
        if place == len(battle.alliances):
            battle.alliances.append(Alliance([]))
        battle.alliances[place].armies.append(army)
        battle.alliances[place].broken = False

    def alliance_of(self, army: int) -> Alliance | None:
        alliances = self.battles[self.table.armies[army].battle].alliances
        return next((alliance for alliance in alliances if army in alliance.armies), None)

    def raise_army(self, spec: ArmySpec, deployment: Deployment) -> list[Group]:
        """Spawns an army from a deployment that has no issues."""
        army = self.enter(
            Army(spec.side, spec.battle, spec.role, spec.commander, deployment.heading)
        )
        groups = deployment.spawn(army)
        if battleground := self.battlegrounds.get(self.game.scenario.city_of(spec) or ""):
            battleground.on_army_spawned(spec, groups, deployment.posts)
        if alliance := self.alliance_of(army):
            alliance.mustered += total(group.strength for group in groups)
        return groups

    def add_waiting_figures(self) -> None:
        """Adds the next few waiting figures to their groups."""
        drafts, left = self.table.drafts, FIGURES_PER_TICK
        while drafts and left > 0:
            draft = drafts[0]
            group = self.table.by_number.get(draft.group & SLOT_MASK)
            if group and group.handle == draft.group:
                alliance = self.alliance_of(group.owner) if draft.places else None
                self.game.core.groups.recount(group.number)
                before = group.strength
                left -= add_figures(group, draft, left)
                if alliance:
                    alliance.mustered += group.strength - before
                if draft.places or draft.recruits:
                    return
            del drafts[0]

    def situations(self, battle: Battle, groups: Iterable[Group] | None = None) -> list[Situation]:
        """Each alliance's view of the battle.

        Pass `groups` to avoid a scan of every group. It must include all of the battle's groups.
        """
        places = {army: at for at, own in enumerate(battle.alliances) for army in own.armies}
        standing: list[list[Group]] = [[] for _ in battle.alliances]
        for group in self.table.by_number.values() if groups is None else groups:
            if group.owner in places and group.count and not group.routing:
                standing[places[group.owner]].append(group)
        sides = [self.side_of(alliance) for alliance in battle.alliances]
        strengths = [total(group.strength for group in groups) for groups in standing]
        made = []
        for at, alliance in enumerate(battle.alliances):
            hostile = [
                other
                for other, side in enumerate(sides)
                if self.game.sides.hostile(sides[at], side)
            ]
            foes = [group for other in hostile for group in standing[other]]
            against = total(strengths[other] for other in hostile)
            made.append(
                Situation(self.table, battle, alliance, standing[at], foes, strengths[at], against)
            )
        return made

    def process(self) -> None:
        if self.table.drafts:
            self.add_waiting_figures()
        if self._late.entries and self.game.tick % self.game.rate == 0:
            self._spawn_late_armies()
        if self.game.tick % self.every or not self.battles:
            return
        for group in list(self.table.by_number.values()):
            if (group.shooter or group.unit.answer) and group.count:
                under_fire.update(group)
            if group.routing and group.count:
                alliance = self.alliance_of(group.owner)
                battle = self.battles[group.army.battle]
                update_routing(group, may_rally=alliance is not None and not alliance.broken)
                quiet_ticks = self.game.tick - battle.last_blow
                if (
                    group.routing
                    and battle.over
                    and quiet_ticks >= self.game.ticks(DESPAWN_ROUTED_SECONDS)
                ):
                    despawn_routed(group)
        active: dict[str, list[Group]] = {}
        for group in self.table.by_number.values():
            active.setdefault(group.army.battle, []).append(group)
        for battle in find_all(Battle):
            if not battle.over and (battle.joined or battle.name in active):
                self._update_battle(battle, active.get(battle.name, []))
        self._free_battles(active)
        self._free_armies()

    def _free_battles(self, active: Container[str]) -> None:
        """Deletes the battles that have had no group for long enough."""
        tick, empty = self.game.tick, []
        for battle in self.battles.values():
            if battle.name in active or battle.name in self._permanent:
                battle.deserted_at = None
                continue
            if battle.deserted_at is None:
                battle.deserted_at = tick
            empty.append((battle.deserted_at, battle.name))
        empty.sort(key=itemgetter(0))
        for place, (since, name) in enumerate(reversed(empty)):
            if place >= MAX_EMPTY_BATTLES or tick - since >= self.game.ticks(
                KEEP_EMPTY_BATTLE_SECONDS
            ):
                self.battles.delete(name)

    def _free_armies(self) -> None:
        """Frees the armies that have no group, unless their alliance still needs them."""
        armies = self.table.armies
        active = {group.owner for group in self.table.by_number.values()}
        if len(active) == len(armies):
            return
        kept = set(active)
        for battle in self.battles.values():
            empty = [at for at, one in enumerate(battle.alliances) if active.isdisjoint(one.armies)]
            # Remove four at a time: a new alliance's edge of the map is its index modulo 4.
            for at in reversed(empty[: max(len(empty) - MAX_EMPTY_ALLIANCES + 3, 0) // 4 * 4]):
                del battle.alliances[at]
            for alliance in battle.alliances:
                # Keep the first and the last army of each side and role. The alliance takes its
                # side and role from the first, and `regroup` joins the last.
                kinds = [((armies[at].side, armies[at].role), at) for at in alliance.armies]
                kept.update(dict(kinds).values(), dict(reversed(kinds)).values())
                alliance.armies = [at for at in alliance.armies if at in kept]
        for number in [number for number in armies if number not in kept]:
            self.table.free_army(number)

    def battleground_of(self, battle: Battle) -> Battleground | None:
        return next((one for one in self.battlegrounds.values() if one.hosts(battle)), None)

    def _update_battle(self, battle: Battle, groups: list[Group]) -> None:
        """Routs collapsed alliances, and then ends the battle or runs its commanders."""
        game = self.game
        situations = self.situations(battle, groups)
        battle.joined |= any(one.groups and one.foes for one in situations)
        for one in situations:
            for group in one.groups:
                battle.last_blow = max(battle.last_blow, group.struck_at, group.shot_at)
        collapsed = [
            one
            for one in situations
            if battle.joined
            and not one.alliance.broken
            and one.strength
            <= self.settings.collapse * min(one.alliance.mustered, one.enemy_strength)
        ]
        for one in collapsed:
            self.rout_alliance(one)
        left = [one for one in situations if not one.alliance.broken]
        should_be_fighting = any(one.alliance.attacks and one.commanded for one in left)
        # Groups with no commander may never meet, unless a player is there to move them.
        should_be_fighting |= any(one.groups and one.foes for one in left) and not any(
            group.controlled for one in left for group in one.groups
        )
        if collapsed and not any(one.groups and one.foes for one in self.situations(battle)):
            self.end(battle, left[0].alliance if left else None, "an army has broken")
        elif self.battleground_of(battle):
            return  # Sieges commands its armies, and says when it is won
        elif should_be_fighting and game.tick - battle.last_blow >= game.ticks(
            self.settings.stalemate
        ):
            self.end(battle, None, "neither can get at the other")
        elif not collapsed:
            turns = len(left) // STAGGER_FROM_ALLIANCES + 1
            for one in left[game.tick // self.every % turns :: turns]:
                analyse(one)

    def rout_alliance(self, situation: Situation) -> None:
        situation.alliance.broken = True
        for group in situation.groups:
            rout(group, "its side has routed")

    def end(self, battle: Battle, winner: Alliance | None, reason: str) -> None:
        battle.over, battle.reason, battle.ended_at = True, reason, self.game.tick
        battle.winner = self.side_of(winner) if winner else None
        for situation in self.situations(battle):
            situation.alliance.objectives = {}
            for group in situation.commanded:
                group.release()
                orders.hold(group, "the battle is over")
        fields = {"battle": battle.name, "winner": battle.winner, "reason": reason}
        self.game.events.emit(BATTLE_OVER, NOWHERE, fields)

    def faults(self) -> Iterator[str]:
        for group in self.table.by_number.values():
            if self.table.armies.get(group.owner) is not group.army:
                yield f"group {group.number} belongs to an army that has been freed"
            if group.routing and (group.tactic or group.order != "flee"):
                yield f"group {group.number} is routing, and has been given an order"
