"""Raises armies, has each alliance think ten times a second, and says when a battle is over."""

from collections.abc import Container, Iterable, Iterator
from operator import itemgetter
from typing import Protocol

from ...components.armies import Alliance, Army, Battle, LateArmies
from ...config.loading.faults import ValidationIssue
from ...config.schema.armies import DEFAULT_BATTLE, ArmySpec, GroupSpec
from ...native import SLOT_MASK
from ..core import NOWHERE, Game, System, event, system
from ..core.entities import find_all
from . import orders
from .analyser import Situation, analyse
from .deployment import Muster, Post, call_up, heading_for, posts_behind
from .group import Group
from .groups import Groups
from .routs import keep_running, melt_away, rout
from .vectors import total

OVER = event(
    "battle_over",
    "A battle has ended.",
    battle="Its name.",
    winner="The side of the winning alliance's first army, or nil for a draw.",
    reason="In words.",
)
DECISIONS_A_SECOND = 10
# Each alliance weighs every other, so in a battle of so many or more they take turns.
THINK_AT_ONCE = 12
# Seconds after the last blow of a finished battle, from which its routed leave wherever they are.
AFTERMATH = 60
# A battle with no group left can be asked about for so many seconds, if it is among the last few.
REMEMBERED_FOR, MOST_REMEMBERED = 60, 16
# The alliances with no group left that a battle goes on listing.
MOST_SPENT = 8
# Of the figures that come gradually.
FIGURES_A_TICK = 200


class Theatre(Protocol):
    """Deploys the armies of the battles in one place, which Battles then does not command."""

    def deploy(
        self, army: ArmySpec, unplaced: list[GroupSpec], late: bool
    ) -> tuple[float, list[Post]]:
        """The army's heading, and a post for each. It must change nothing."""

    def take_in(self, army: ArmySpec, groups: list[Group], posts: list[Post]) -> None: ...

    def hosts(self, battle: Battle) -> bool: ...

    def diverts(self, group: Group) -> bool:
        """Whether the place gives a group that is left to itself something to do first."""


@system("armies")
class Battles(System):
    """The armies' minds."""

    def __init__(self, game: Game, table: Groups) -> None:
        super().__init__(game)
        self.settings = game.scenario.battles
        self.table, self.battles = table, game.index(Battle)
        # The battles that are never freed.
        self._lasting = {DEFAULT_BATTLE, *game.scenario.map.cities}
        self._lasting |= {army.battle for army in game.scenario.armies}
        self._late = game.singleton(LateArmies)
        # By city.
        self.theatres: dict[str, Theatre] = {}
        self.every = game.ticks(1 / DECISIONS_A_SECOND)

    def populate(self) -> list[ValidationIssue]:
        issues: list[ValidationIssue] = []
        for index, spec in enumerate(self.game.scenario.armies):
            if spec.arrives:
                self._late.entries.append(index)
                continue
            muster = self.muster(spec, late=False)
            issues += [(("armies", index, *key), text) for key, text in muster.issues]
            if not muster.issues:
                self.raise_army(spec, muster)
        return issues

    def _bring_on(self) -> None:
        """One that finds no room, or whose names have been taken, tries again."""
        game, table = self.game, self.table
        for index in list(self._late.entries):
            spec = game.scenario.armies[index]
            if (
                game.tick >= game.ticks(spec.arrives)
                and table.has_room(len(spec.groups))
                and len(game.actors) + sum(one.count for one in spec.groups)
                <= game.scenario.limits.actors
                and not any(one.name in table.names() for one in spec.groups)
                and not (muster := self.muster(spec, late=True)).issues
            ):
                self._late.entries.remove(index)
                self.raise_army(spec, muster)

    def is_under_way(self, name: str) -> bool:
        battle = self.battles.get(name)
        return battle is not None and battle.joined and not battle.over

    def _alliances_in(self, name: str) -> list[Alliance]:
        battle = self.battles.get(name)
        return battle.alliances if battle and not battle.over else []

    def armies_in(self, name: str) -> list[Army]:
        return [self.table.armies[at] for own in self._alliances_in(name) for at in own.armies]

    def _alliance_for(self, name: str, side: str) -> int:
        """One past the last, if it has no ally there."""
        alliances = self._alliances_in(name)
        allied = (self.game.sides.allied(side, self.side_of(alliance)) for alliance in alliances)
        return next((index for index, found in enumerate(allied) if found), len(alliances))

    def side_of(self, alliance: Alliance) -> str:
        return self.table.armies[alliance.armies[0]].side

    def muster(self, spec: ArmySpec, late: bool, gradual: bool = False) -> Muster:
        unplaced = [group for group in spec.groups if group.at is None]
        if theatre := self.theatres.get(self.game.scenario.city_of(spec) or ""):
            return Muster(self.table, spec, *theatre.deploy(spec, unplaced, late), gradual)
        heading = heading_for(self.game, spec, self._alliance_for(spec.battle, spec.side))
        posts = posts_behind(self.table, unplaced, spec.at, heading, late)
        return Muster(self.table, spec, heading, posts, gradual)

    def enter(self, army: Army) -> int:
        """Adds an army to its battle. After one that is over, that begins another."""
        place, battle = self._alliance_for(army.battle, army.side), self.battles.get(army.battle)
        index = self.table.add_army(army)
        if battle is None:
            battle = self.battles.create(Battle(army.battle, self.game.tick))
        elif battle.over:
            standing = {group.owner for group in self.table.by_number.values() if not group.routing}
            left = [at for old in battle.alliances for at in old.armies if at in standing]
            battle.alliances, battle.over, battle.joined, battle.winner = [], False, False, None
            for veteran in left:
                self._ally(battle, veteran)
            for situation in self.situations(battle):
                situation.alliance.mustered = situation.strength
            place = self._alliance_for(army.battle, army.side)
        battle.last_blow = self.game.tick
        self._ally(battle, index, place)
        return index

    def _ally(self, battle: Battle, army: int, place: int | None = None) -> None:
        if place is None:
            place = self._alliance_for(battle.name, self.table.armies[army].side)
        if place == len(battle.alliances):
            battle.alliances.append(Alliance([]))
        battle.alliances[place].armies.append(army)
        battle.alliances[place].broken = False

    def alliance_of(self, army: int) -> Alliance | None:
        alliances = self.battles[self.table.armies[army].battle].alliances
        return next((alliance for alliance in alliances if army in alliance.armies), None)

    def raise_army(self, spec: ArmySpec, muster: Muster) -> list[Group]:
        army = self.enter(Army(spec.side, spec.battle, spec.role, spec.commander, muster.heading))
        groups = muster.spawn(army)
        if theatre := self.theatres.get(self.game.scenario.city_of(spec) or ""):
            theatre.take_in(spec, groups, muster.posts)
        if alliance := self.alliance_of(army):
            alliance.mustered += total(group.strength for group in groups)
        return groups

    def call_up(self) -> None:
        """Brings on the next few of the figures that come gradually."""
        drafts, left = self.table.drafts, FIGURES_A_TICK
        while drafts and left > 0:
            draft = drafts[0]
            group = self.table.by_number.get(draft.group & SLOT_MASK)
            if group and group.handle == draft.group:
                alliance = self.alliance_of(group.owner) if draft.places else None
                self.game.core.groups.recount(group.number)
                before = group.strength
                left -= call_up(group, draft, left)
                if alliance:
                    alliance.mustered += group.strength - before
                if draft.places or draft.recruits:
                    return
            del drafts[0]

    def situations(self, battle: Battle, groups: Iterable[Group] | None = None) -> list[Situation]:
        """`groups` saves looking through all, and must include the battle's."""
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
            self.call_up()
        if self._late.entries and self.game.tick % self.game.rate == 0:
            self._bring_on()
        if self.game.tick % self.every or not self.battles:
            return
        for group in list(self.table.by_number.values()):
            if group.routing and group.count:
                alliance, battle = self.alliance_of(group.owner), self.battles[group.army.battle]
                keep_running(group, may_rally=alliance is not None and not alliance.broken)
                peace = self.game.tick - battle.last_blow
                if group.routing and battle.over and peace >= self.game.ticks(AFTERMATH):
                    melt_away(group)
        manned: dict[str, list[Group]] = {}
        for group in self.table.by_number.values():
            manned.setdefault(group.army.battle, []).append(group)
        for battle in find_all(Battle):
            if not battle.over and (battle.joined or battle.name in manned):
                self._fight(battle, manned.get(battle.name, []))
        self._free_battles(manned)
        self._free_armies()

    def _free_battles(self, manned: Container[str]) -> None:
        tick, deserted = self.game.tick, []
        for battle in self.battles.values():
            if battle.name in manned or battle.name in self._lasting:
                battle.deserted_at = None
                continue
            if battle.deserted_at is None:
                battle.deserted_at = tick
            deserted.append((battle.deserted_at, battle.name))
        deserted.sort(key=itemgetter(0))
        for place, (since, name) in enumerate(reversed(deserted)):
            if place >= MOST_REMEMBERED or tick - since >= self.game.ticks(REMEMBERED_FOR):
                self.battles.delete(name)

    def _free_armies(self) -> None:
        armies = self.table.armies
        manned = {group.owner for group in self.table.by_number.values()}
        if len(manned) == len(armies):
            return
        kept = set(manned)
        for battle in self.battles.values():
            spent = [at for at, one in enumerate(battle.alliances) if manned.isdisjoint(one.armies)]
            # Four at a time, since a newcomer's edge of the map goes by how many there are.
            for at in reversed(spent[: max(len(spent) - MOST_SPENT + 3, 0) // 4 * 4]):
                del battle.alliances[at]
            for alliance in battle.alliances:
                # Of a side and role, the first speaks for the alliance; `regroup` joins the last.
                kinds = [((armies[at].side, armies[at].role), at) for at in alliance.armies]
                kept.update(dict(kinds).values(), dict(reversed(kinds)).values())
                alliance.armies = [at for at in alliance.armies if at in kept]
        for number in [number for number in armies if number not in kept]:
            self.table.free_army(number)

    def theatre_of(self, battle: Battle) -> Theatre | None:
        return next((one for one in self.theatres.values() if one.hosts(battle)), None)

    def _fight(self, battle: Battle, groups: list[Group]) -> None:
        game, situations = self.game, self.situations(battle, groups)
        battle.joined |= any(one.groups and one.foes for one in situations)
        for one in situations:
            for group in one.groups:
                battle.last_blow = max(battle.last_blow, group.struck_at, group.shot_at)
        collapsed = [
            one
            for one in situations
            if battle.joined
            and not one.alliance.broken
            and one.strength <= self.settings.collapse * min(one.alliance.mustered, one.against)
        ]
        for one in collapsed:
            self.break_alliance(one)
        left = [one for one in situations if not one.alliance.broken]
        pressing = any(one.alliance.attacks and one.led for one in left)
        # Groups left to themselves may never close, and no player is there to make them.
        pressing |= any(one.groups and one.foes for one in left) and not any(
            group.controlled for one in left for group in one.groups
        )
        if collapsed and not any(one.groups and one.foes for one in self.situations(battle)):
            self.end(battle, left[0].alliance if left else None, "an army has broken")
        elif self.theatre_of(battle):
            return  # Sieges commands its armies, and says when it is won
        elif pressing and game.tick - battle.last_blow >= game.ticks(self.settings.stalemate):
            self.end(battle, None, "neither can get at the other")
        elif not collapsed:
            turns = len(left) // THINK_AT_ONCE + 1
            for one in left[game.tick // self.every % turns :: turns]:
                analyse(one)

    def break_alliance(self, situation: Situation) -> None:
        situation.alliance.broken = True
        for group in situation.groups:
            rout(group, "its side has routed")

    def end(self, battle: Battle, winner: Alliance | None, reason: str) -> None:
        battle.over, battle.winner = True, self.side_of(winner) if winner else None
        for situation in self.situations(battle):
            situation.alliance.objectives = {}
            for group in situation.led:
                group.release()
                orders.hold(group, "the battle is over")
        fields = {"battle": battle.name, "winner": battle.winner, "reason": reason}
        self.game.events.emit(OVER, NOWHERE, fields)

    def faults(self) -> Iterator[str]:
        for group in self.table.by_number.values():
            if self.table.armies.get(group.owner) is not group.army:
                yield f"group {group.number} belongs to an army that has been freed"
            if group.routing and (group.tactic or group.order != "flee"):
                yield f"group {group.number} is routing, and has been given an order"
