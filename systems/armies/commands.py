"""The commands that raise armies and order their groups."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...components.armies import Army, Draft
from ...config.checks.armies import check_army, role_conflict, why_not_a_figure
from ...config.loading.faults import key_text, quote
from ...config.schema.armies import ArmySpec, FormationName
from ...config.schema.values import ActorRef, Gait, GroupRef, Heading, Integer, Name, Place
from ...native import heading_of
from ..core import COMMANDS, Actor, Command, CommandError, Game, command, names
from . import costs, orders
from .battles import FIGURES_A_TICK, Battles
from .deployment import AT_FIRST, call_up
from .group import Group
from .groups import Groups
from .vectors import middle

TOLD = "was told to by a player"


def set_control(group: Group, player: bool) -> None:
    group.controlled = player
    group.release()


def _foe(group: Group, who: str | int) -> Group:
    foe = group.table.find(who, "target")
    if not group.game.sides.hostile(group.army.side, foe.army.side):
        raise CommandError(f"target: group {foe.number} is not hostile to it", "refused")
    return foe


class AboutGroup(Command):
    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return super().work(game, fields) + costs.of_order(table, fields)


class Gradual(Command):
    """A command for many figures, which a server spreads over ticks by setting `gradually`."""

    gradually: bool = Field(
        False,
        description=f"If true, a few figures join each group at once, and then {FIGURES_A_TICK}"
        " in each tick.",
    )

    @classmethod
    def incremental_form(cls, fields: Mapping[str, Any]) -> dict[str, Any] | None:
        return {**fields, "gradually": True}

    @classmethod
    def next_increment(cls, game: Game, table: Groups) -> dict[str, Any] | None:
        return {"do": COMMANDS.ours("muster")} if table.drafts else None


class GroupOrder(AboutGroup):
    group: GroupRef = names("group", "Its number or name. An order puts it under player control.")

    def apply(self, game: Game, table: Groups) -> None:
        group = table.find(self.group)
        orders.check_obedient(group)
        game.systems.call(self.give, game, group)
        set_control(group, True)

    @abstractmethod
    def give(self, game: Game, group: Group, *systems: Any, **_: Any) -> None: ...


@command("group_move")
class GroupMove(GroupOrder):
    """Marches a group somewhere in formation. It ends in `group_arrived`."""

    to: Place = names("node", "For its middle.")
    heading: Heading | None = Field(None, description="To face there; by default, as it arrives.")
    gait: Gait = Field("walk", description="How fast.")

    def give(self, game: Game, group: Group) -> None:
        orders.move(group, game.places.on_the_map(self.to, "to"), TOLD, self.heading, self.gait)


@command("group_attack")
class GroupAttack(GroupOrder):
    """Sets a group on another, until that one is gone. Shooters stop once it is in range."""

    target: GroupRef = names("group", "A hostile group.")
    gait: Gait | None = Field(None, description="By default it walks, and charges when near.")

    def give(self, game: Game, group: Group) -> None:
        orders.attack(group, _foe(group, self.target), TOLD, self.gait)


@command("group_hold")
class GroupHold(GroupOrder):
    """Has a group stand its ground. Shooters shoot at the nearest enemy in range."""

    heading: Heading | None = Field(None, description="To face; by default, as it does.")

    target: GroupRef | None = names(
        "group", "A hostile group for shooters to aim at instead.", None
    )

    def give(self, game: Game, group: Group) -> None:
        orders.hold(
            group, TOLD, self.heading, None if self.target is None else _foe(group, self.target)
        )


@command("group_fall_back")
class GroupFallBack(GroupOrder):
    """Has a group break off any fight and withdraw, keeping its facing."""

    to: Place | None = names("node", "By default, 25 m straight back.", None)
    gait: Gait = Field("run", description="How fast.")

    def give(self, game: Game, group: Group) -> None:
        to = None if self.to is None else game.places.on_the_map(self.to, "to")
        orders.fall_back(group, TOLD, to, self.gait)


@command("group_form")
class GroupForm(GroupOrder):
    """Changes a group's formation or width. Its order stands."""

    formation: FormationName | None = Field(None, description="By default, as it is.")
    width: Integer | None = Field(
        None, ge=1, le=10_000, description="Figures abreast; by default, as suits the formation."
    )

    def give(self, game: Game, group: Group) -> None:
        orders.form(group, self.formation, self.width)


@command("group_ability")
class GroupAbility(GroupOrder):
    """Has a group use its type's ability. Its order stands."""

    def give(self, game: Game, group: Group) -> None:
        if refusal := orders.ability_refusal(group):
            raise CommandError(f"group: {refusal}", "refused")
        orders.use_ability(group)


@command("group_control")
class GroupControl(AboutGroup):
    """Takes a group for a player, or hands it to its army's commander."""

    group: GroupRef = names("group", "Its number or name.")
    player: bool = Field(description="False hands it to the AI.")

    def apply(self, game: Game, table: Groups) -> None:
        group = table.find(self.group)
        if self.player and not group.controlled and not group.routing:
            orders.hold(group, "has been taken over by a player")
        set_control(group, self.player)


@command("regroup")
class Regroup(Gradual):
    """Puts NPCs of one type and side into a group, new or old. The result has its `group`."""

    actors: list[ActorRef] = Field(min_length=1, max_length=10_000, description="Who.")
    into: GroupRef | None = names("group", "By default a new one, under player control.", None)
    name: Name | None = Field(None, description="For a new one.")

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return costs.of_regrouping(table, len(fields["actors"]), fields.get("gradually") is True)

    def _check(self, game: Game, table: Groups, figures: list[Actor], into: Group | None) -> None:
        archetype, side = (
            (into.troops.archetype, into.army.side)
            if into
            else (figures[0].archetype, figures[0].side)
        )
        sides, groups = game.tables.side, game.tables.group
        index = game.words["side"].indexes[side]
        routing = {number for number, group in table.by_number.items() if group.routing}
        for figure in figures:
            if figure.archetype is not archetype or sides[figure.slot] != index:
                wanted = f"{archetype.name} of {side}"
                message = f"a group has one type and side, and {figure.id} is no {wanted}"
                raise CommandError(f"actors: {message}", "refused")
            if groups[figure.slot] in routing:
                raise CommandError(f"actors: {figure.id} is routing", "refused")
        if reason := why_not_a_figure(game.scenario, archetype.name):
            raise CommandError(f"actors: {reason}", "refused")
        if self.name is not None and (into or self.name in table.names()):
            reason = "is only for a new group" if into else f"{quote(self.name)} is taken"
            raise CommandError(f"name: {reason}", "refused")

    def apply(self, game: Game, battles: Battles) -> dict[str, Any]:
        table = battles.table
        figures = list(dict.fromkeys(game.actors.find_npc(who, "actors") for who in self.actors))
        group = None if self.into is None else table.find(self.into, "into")
        self._check(game, table, figures, group)
        if self.gradually and table.waiting() + len(figures) > (
            most := game.scenario.limits.actors
        ):
            raise CommandError(f"too many are waiting to join: limits.actors is {most}", "limit")
        if group is None:
            table.check_room(1)
            group = self._form(game, battles, figures)
        orders.check_obedient(group)
        if self.gradually:
            draft = Draft(group.handle, recruits=[one.handle for one in reversed(figures)])
            call_up(group, draft, AT_FIRST)
            if draft.recruits:
                table.drafts.append(draft)
        else:
            table.enlist(group, figures)
        return {"group": group.number}

    def _form(self, game: Game, battles: Battles, figures: list[Actor]) -> Group:
        """In the army that the first was in; or else its side's latest, or a new one."""
        first, tables, table = figures[0], game.tables, battles.table
        old = table.by_number.get(tables.group[first.slot])
        heading = heading_of(
            *(old.facing if old else (tables.heading_x[first.slot], tables.heading_y[first.slot]))
        )
        kin = [at for at, army in table.armies.items() if army.side == first.side]
        if old or kin:
            army = old.owner if old else kin[-1]
        else:
            army = battles.enter(Army(first.side, "battle", None, "ai", heading))
        at = middle(figure.position for figure in figures)
        at = game.core.navigation.nearest_free(*at, first.type.body.radius) or first.position
        group = table.form(army, first.archetype, at, heading, self.name)
        group.controlled = True
        if old:
            group.morale = old.morale
            group.might = old.might
            group.unit.ability_at = old.unit.ability_at
        return group


@command("raise_army")
class RaiseArmy(Gradual, ArmySpec):
    """Adds an army, as an entry of `[[armies]]` would. The result has its `groups`, by number."""

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return costs.of_raising(table, fields["groups"], fields.get("gradually") is True)

    def apply(self, game: Game, battles: Battles) -> dict[str, Any]:
        table, scenario = battles.table, game.scenario
        if self.arrives:
            raise CommandError("arrives: is for a scenario; this army comes at once")
        late = battles.is_under_way(self.battle)
        for key, message in check_army(
            scenario, self, (), game.archetypes, set(table.names()), late
        ):
            raise CommandError(f"{key_text(key)}: {message}", "refused")
        for other in battles.armies_in(self.battle):
            if fault := role_conflict(scenario, self, other.side, other.role):
                raise CommandError(f"role: {fault}", "refused")
        table.check_room(len(self.groups))
        figures = table.waiting() + sum(group.count for group in self.groups)
        if len(game.actors) + figures > scenario.limits.actors:
            raise CommandError(
                f"the world is full: limits.actors is {scenario.limits.actors}", "limit"
            )
        game.sides.check_room(self.side)
        muster = battles.muster(self, late, self.gradually)
        for key, message in muster.issues:
            raise CommandError(f"{key_text(key)}: {message}", "refused")
        return {"groups": [group.number for group in battles.raise_army(self, muster)]}


@command("muster")
class MusterMore(Command):
    """Brings on the next of those who come `gradually`. The result has the number `waiting`."""

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return costs.of_calling_up(table, FIGURES_A_TICK)

    def apply(self, game: Game, battles: Battles, table: Groups) -> dict[str, Any]:
        battles.call_up()
        return {"waiting": table.waiting()}
