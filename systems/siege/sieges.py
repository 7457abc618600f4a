"""Runs the siege of each city."""

from collections.abc import Iterator
from functools import partial

from ...components.armies import Battle
from ...components.siege import Siege
from ...config.schema.armies import ArmySpec, GroupSpec
from ..armies import Battles, Dispatch, Group
from ..armies.analyser import Situation
from ..armies.deployment import Post, block_of, heading_for, posts_behind
from ..core import Game, System, system
from ..core.entities import find_all
from . import attacker, defender, deployment, dispatch, entries, influence
from .site import Site
from .works import SiegeWorks

# The attacker holds the victory point with this many to one.
ODDS = 3
BEATS = 10


class CityTheatre:
    def __init__(self, site: Site, battles: Battles) -> None:
        self.site, self.game, self._battles = site, site.game, battles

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
            return heading, posts_behind(table, unplaced, army.at, heading, late)
        attacks = army.role == "attacker"
        heading = self.site.siege.lanes[0].heading + (0 if attacks else 180)
        if late:
            return heading, posts_behind(table, unplaced, None, heading, late)
        posts_for = deployment.for_attack if attacks else deployment.for_defence
        return heading, posts_for(self.site, table, unplaced)

    def take_in(self, army: ArmySpec, groups: list[Group], posts: list[Post]) -> None:
        site, works, siege = self.site, self.site.works, self.site.siege
        if not self._battles.is_under_way(army.battle):
            siege.battle, siege.began_at, siege.held = army.battle, self.game.tick, 0.0
            siege.sides[army.role or ""] = army.side
        if any(post.spec.equipment for post in posts):
            works.scrap_idle()
        for group, post in zip(groups, posts, strict=True):
            if post.spec.equipment and (
                engine := works.build(post.spec.equipment, post.at, post.heading)
            ):
                works.take_up(group, engine)
            if army.role == "defender":
                group.army.refuge = siege.victory
                if self.game.core.map.ground(*post.at) >= site.city.height - 0.01:
                    defender.post_on_wall(site, group, block_of(group.table, post.spec)[1])

    def hosts(self, battle: Battle) -> bool:
        return self.site.siege.battle == battle.name and "attacker" in self.site.siege.sides

    def diverts(self, group: Group) -> bool:
        return dispatch.hack_a_way_in(self.site, group)


@system("sieges")
class Sieges(System):
    """Commands the attackers and the defenders of each city, and says who has won."""

    def __init__(self, game: Game, works: SiegeWorks, battles: Battles, groups: Dispatch) -> None:
        super().__init__(game)
        self.sites, self.battles = works.sites, battles
        groups.handlers |= {name: partial(one, works) for name, one in dispatch.HANDLERS.items()}
        self.battles.theatres |= {
            name: CityTheatre(site, battles) for name, site in self.sites.items()
        }

    def process(self) -> None:
        for siege in find_all(Siege):
            site, battle = self.sites[siege.city], self.battles.battles.get(siege.battle or "")
            if battle is None:
                continue
            due = self.game.tick % self.battles.every == 0
            if due and not battle.over and "attacker" in siege.sides:
                self._command(site, battle)
            if siege.assaults and battle.over:
                for entry in [entry for entry in siege.entries if not entry.open]:
                    entries.close(site, entry)
                siege.assaults = []

    def _command(self, site: Site, battle: Battle) -> None:
        battles = self.battles
        beat, siege = (self.game.tick - site.siege.began_at) // battles.every, site.siege
        by_role = {one.role: one for one in battles.situations(battle) if not one.alliance.broken}
        if (attackers := by_role.get("attacker")) is None:
            return
        defenders = by_role.get("defender")
        if beat % BEATS == 7 or not siege.onward:
            influence.weigh_forces(site, attackers.groups, attackers.foes)
        if beat % BEATS == 9 or not siege.onward:
            influence.find_ways(site)
        attacker.attack(site, attackers, beat)
        if defenders and beat % 5 == 2:
            defender.hearten(site, defenders)
        if defenders and defenders.led and beat % 5 == 3:
            defender.defend(site, defenders)
        if beat % BEATS == 0:
            self._judge(site, battle, attackers, defenders)

    def _judge(
        self, site: Site, battle: Battle, attackers: Situation, defenders: Situation | None
    ) -> None:
        """Ends a siege whose victory point has been held, or whose time has run out."""
        battles, siege = self.battles, site.siege
        own, foes = site.heads(
            "attacker",
            siege.victory,
            self.game.core.map.ground(*site.victory),
            site.settings.hold_radius,
        )
        second = BEATS * battles.every / self.game.rate
        siege.held = (
            siege.held + second if own and own >= ODDS * foes else max(siege.held - second, 0.0)
        )
        if siege.held >= site.settings.hold:
            if defenders:
                battles.break_alliance(defenders)
            battles.end(battle, attackers.alliance, "the victory point has been held")
        elif self.game.tick - siege.began_at >= self.game.ticks(site.settings.time_limit):
            battles.break_alliance(attackers)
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
                queue = [one for one in entries.given_to(way, groups) if one.tactic == "storm"]
                if len(queue) > entries.CAPACITY[way.kind]:
                    yield f"a {way.kind} has a longer queue than it can use"
            for group in groups:
                entry = ways.get(group.unit.state.get("entry", 0))
                if "entry" in group.unit.state and entry is None:
                    yield f"group {group.number} is waiting on a closed entry point"
                elif entry and group.tactic == "storm" and not entries.can_use(group, entry):
                    yield f"group {group.number} is queued at a {entry.kind} that it cannot use"
