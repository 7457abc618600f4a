"""Runs the siege of each city."""

from collections.abc import Iterator
from functools import partial

from ...components.armies import Battle
from ...components.siege import Siege
from ...config.schema.armies import ArmySpec, GroupSpec
from ...native import xyz
from ..armies import Battles, Dispatch, Group
from ..armies.analyser import Situation
from ..armies.deployment import Post, formation_size, heading_for, lay_out_army
from ..core import Game, System, system
from ..core.entities import find_all
from . import attacker, defender, deployment, dispatch, entries, influence
from .site import Site
from .works import SiegeWorks

# The attacker holds the victory point while it outnumbers the defender there by this much.
HOLD_ODDS = 3
# A beat is one decision. Slow work runs on one beat of each cycle.
BEATS_PER_CYCLE = 10


class CityBattleground:
    """The Battleground of one city: deploys its armies, and hands out their engines."""

    def __init__(self, site: Site, battles: Battles) -> None:
        self.site = site
        self.game = site.game
        self._battles = battles

    def deploy(
        self, army: ArmySpec, unplaced: list[GroupSpec], late: bool
    ) -> tuple[float, list[Post]]:
        table = self._battles.table
        if (
            army.at is not None
            or army.heading is not None
            or not (self.site.siege.nodes and self.site.siege.lanes)
        ):
            heading = heading_for(self.game, army, 0)
            return heading, lay_out_army(table, unplaced, army.at, heading, late)
        attacks = army.role == "attacker"
        heading = self.site.siege.lanes[0].heading + (0 if attacks else 180)
        if late:
            return heading, lay_out_army(table, unplaced, None, heading, late)
        posts_for = deployment.deploy_attacker if attacks else deployment.deploy_defender
        return heading, posts_for(self.site, table, unplaced)

    def on_army_spawned(self, army: ArmySpec, groups: list[Group], posts: list[Post]) -> None:
        site = self.site
        works = self.site.works
        siege = self.site.siege
        if not self._battles.is_under_way(army.battle):
            siege.battle = army.battle
            siege.began_at = self.game.tick
            siege.ended_at = None
            siege.held = 0.0
            siege.sides[army.role or ""] = army.side
        if any(post.spec.equipment for post in posts):
            works.remove_idle_engines()
        for group, post in zip(groups, posts, strict=True):
            if post.spec.equipment and (
                engine := works.build(post.spec.equipment, post.at, post.heading)
            ):
                works.assign_crew(group, engine)
            if army.role == "defender":
                group.army.refuge = siege.victory
                if self.game.core.map.ground(*xyz(post.at)) >= site.city.height - 0.01:
                    defender.post_on_wall(site, group, formation_size(group.table, post.spec)[1])

    def hosts(self, battle: Battle) -> bool:
        return self.site.siege.battle == battle.name and "attacker" in self.site.siege.sides

    def redirects(self, group: Group) -> bool:
        return dispatch.batter_if_shut_out(self.site, group)


@system("sieges")
class Sieges(System):
    """Commands the attackers and the defenders of each city, and says who has won."""

    def __init__(
        self, game: Game, works: SiegeWorks, battles: Battles, group_dispatch: Dispatch
    ) -> None:
        super().__init__(game)
        self.sites, self.battles = works.sites, battles
        group_dispatch.handlers |= {
            name: partial(one, works) for name, one in dispatch.HANDLERS.items()
        }
        self.battles.battlegrounds |= {
            name: CityBattleground(site, battles) for name, site in self.sites.items()
        }

    def process(self) -> None:
        for siege in find_all(Siege):
            site = self.sites[siege.city]
            battle = self.battles.battles.get(siege.battle or "")
            if battle is None:
                continue
            due = self.game.tick % self.battles.every == 0
            if due and not battle.over and "attacker" in siege.sides:
                self._command(site, battle)
            if not battle.over:
                siege.ended_at = None
            elif siege.ended_at is None:
                siege.ended_at = self.game.tick
            if siege.assaults and battle.over:
                for entry in [entry for entry in siege.entries if not entry.open]:
                    entries.close(site, entry)
                siege.assaults = []

    def _command(self, site: Site, battle: Battle) -> None:
        """Runs one beat of the attacker's and the defender's commanders."""
        battles = self.battles
        beat = (self.game.tick - site.siege.began_at) // battles.every
        siege = site.siege
        by_role = {one.role: one for one in battles.situations(battle) if not one.alliance.broken}
        if (attackers := by_role.get("attacker")) is None:
            return
        defenders = by_role.get("defender")
        if beat % BEATS_PER_CYCLE == 7 or not siege.onward:
            influence.update_force_influence(site, attackers.groups, attackers.foes)
        if beat % BEATS_PER_CYCLE == 9 or not siege.onward:
            influence.update_routes(site)
        attacker.attack(site, attackers, beat)
        if defenders and beat % 5 == 2:
            defender.steady_near_victory_point(site, defenders)
        if defenders and defenders.commanded and beat % 5 == 3:
            defender.defend(site, defenders)
        if beat % BEATS_PER_CYCLE == 0:
            self._check_victory(site, battle, attackers, defenders)

    def _check_victory(
        self, site: Site, battle: Battle, attackers: Situation, defenders: Situation | None
    ) -> None:
        """Ends a siege whose victory point has been held, or whose time has run out."""
        battles, siege = self.battles, site.siege
        own, foes = site.head_count(
            "attacker",
            siege.victory,
            self.game.core.map.ground(*xyz(site.victory)),
            site.settings.hold_radius,
        )
        cycle_seconds = BEATS_PER_CYCLE * battles.every / self.game.rate
        siege.held = (
            siege.held + cycle_seconds
            if own and own >= HOLD_ODDS * foes
            else max(siege.held - cycle_seconds, 0.0)
        )
        if siege.held >= site.settings.hold:
            if defenders:
                battles.rout_alliance(defenders)
            battles.end(battle, attackers.alliance, "the victory point has been held")
        elif self.game.tick - siege.began_at >= self.game.ticks(site.settings.time_limit):
            battles.rout_alliance(attackers)
            battles.end(battle, defenders.alliance if defenders else None, "time has run out")

    def sides_held(self) -> Iterator[str]:
        for site in self.sites.values():
            yield from site.siege.sides.values()

    def faults(self) -> Iterator[str]:
        for site in self.sites.values():
            ways = {entry.id: entry for entry in site.siege.entries}
            groups = [
                one
                for one in self.battles.table.by_number.values()
                if one.army.battle == site.siege.battle and one.army.role == "attacker"
            ]
            for way in ways.values():
                queue = [one for one in entries.assigned_to(way, groups) if one.tactic == "storm"]
                if len(queue) > entries.CAPACITY[way.kind]:
                    yield f"a {way.kind} has a longer queue than it can use"
            for group in groups:
                entry = ways.get(group.unit.state.get("entry", 0))
                if "entry" in group.unit.state and entry is None:
                    yield f"group {group.number} is waiting on a closed entry point"
                elif entry and group.tactic == "storm" and not entries.can_use(group, entry):
                    yield f"group {group.number} is queued at a {entry.kind} that it cannot use"
