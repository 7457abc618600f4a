"""The commands that raise armies and order their groups."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...components.armies import Army, Draft
from ...config.checks.armies import check_army, role_conflict, why_not_a_figure
from ...config.loading.faults import key_text, quote
from ...config.schema.armies import DEFAULT_BATTLE, ArmySpec, FormationName
from ...config.schema.values import ActorRef, Gait, GroupRef, Heading, Integer, Name, Place
from ...native import Point, heading_of, xyz, z_of
from ..core import COMMANDS, Actor, Command, CommandError, Game, command, names
from . import costs, orders
from .battles import FIGURES_PER_TICK, Battles
from .deployment import FIRST_BATCH, add_figures
from .group import Group
from .groups import Groups
from .vectors import centroid

PLAYER_ORDER_REASON = "was told to by a player"


def set_control(group: Group, player: bool) -> None:
    """Gives a group to a player, or back to the AI."""
    group.controlled = player
    group.release()


def _find_hostile_group(group: Group, who: str | int) -> Group:
    """Finds the target of an order, and refuses one that is not hostile."""
    foe = group.table.find(who, "target")
    if not group.game.sides.hostile(group.army.side, foe.army.side):
        raise CommandError(f"target: group {foe.number} is not hostile to it", "refused")
    return foe


class GroupCommand(Command):
    """A command for one battle group."""

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return super().work(game, fields) + costs.order_cost(table, fields)


class GradualCommand(Command):
    """A command for many figures, which a server spreads over ticks by setting `gradually`."""

    gradually: bool = Field(
        False,
        description=f"If true, a few figures join each group at once, and the rest follow at"
        f" {FIGURES_PER_TICK} a tick.",
    )

    @classmethod
    def incremental_form(cls, fields: Mapping[str, Any]) -> dict[str, Any] | None:
        return {**fields, "gradually": True}

    @classmethod
    def next_increment(cls, game: Game, table: Groups) -> dict[str, Any] | None:
        return {"do": COMMANDS.ours("muster")} if table.drafts else None


class GroupOrder(GroupCommand):
    """An order from a player. A subclass implements `give`, which may ask for systems."""

    group: GroupRef = names(
        "group", "The number or name of the group. The order puts the group under player control."
    )

    def apply(self, game: Game, table: Groups) -> None:
        group = table.find(self.group)
        orders.check_not_routing(group)
        game.systems.call(self.give, game, group)
        set_control(group, True)

    @abstractmethod
    def give(self, game: Game, group: Group, *systems: Any, **_: Any) -> None: ...


def _destination(group: Group, place: Place) -> Point:
    """A point with no z is on the surface that is nearest in height to the group."""
    places = group.game.places
    if not isinstance(place, str):
        place = places.on_surface(place, z_of(group.at))
    return places.on_the_map(place, "to")


@command("group_move")
class GroupMove(GroupOrder):
    """Marches a group to a place in formation. The move ends with the event `group_arrived`."""

    to: Place = names("node", "Where the group's centre should go.")
    heading: Heading | None = Field(
        None,
        description="The direction to face on arrival, in degrees; by default, the direction of"
        " travel.",
    )
    gait: Gait = Field("walk", description="How fast the group moves.")

    def give(self, game: Game, group: Group) -> None:
        orders.move(
            group,
            _destination(group, self.to),
            PLAYER_ORDER_REASON,
            self.heading,
            self.gait,
        )


@command("group_attack")
class GroupAttack(GroupOrder):
    """Orders a group to attack another until that group is gone. A ranged group stops once the
    target is in range."""

    target: GroupRef = names("group", "The number or name of the hostile group to attack.")
    gait: Gait | None = Field(
        None,
        description="How fast the group moves; by default, it walks and then charges when it is"
        " near.",
    )

    def give(self, game: Game, group: Group) -> None:
        orders.attack(
            group, _find_hostile_group(group, self.target), PLAYER_ORDER_REASON, self.gait
        )


@command("group_hold")
class GroupHold(GroupOrder):
    """Orders a group to stand its ground. A ranged group shoots at the nearest enemy in range."""

    heading: Heading | None = Field(
        None,
        description="The direction to face, in degrees; by default, the group keeps its facing.",
    )

    target: GroupRef | None = names(
        "group",
        "The number or name of a hostile group for a ranged group to shoot at, instead of the"
        " nearest.",
        None,
    )

    def give(self, game: Game, group: Group) -> None:
        orders.hold(
            group,
            PLAYER_ORDER_REASON,
            self.heading,
            None if self.target is None else _find_hostile_group(group, self.target),
        )


@command("group_fall_back")
class GroupFallBack(GroupOrder):
    """Orders a group to break off any fight and withdraw, without turning round."""

    to: Place | None = names(
        "node", "Where the group withdraws to; by default, 25 m straight back.", None
    )
    gait: Gait = Field("run", description="How fast the group withdraws.")

    def give(self, game: Game, group: Group) -> None:
        to = None if self.to is None else _destination(group, self.to)
        orders.fall_back(group, PLAYER_ORDER_REASON, to, self.gait)


@command("group_form")
class GroupForm(GroupOrder):
    """Changes a group's formation or width. The group keeps its current order."""

    formation: FormationName | None = Field(
        None, description="The new formation; by default, the group keeps its current one."
    )
    width: Integer | None = Field(
        None,
        ge=1,
        le=10_000,
        description="How many figures stand side by side; by default, a number that suits the"
        " formation.",
    )

    def give(self, game: Game, group: Group) -> None:
        orders.form(group, self.formation, self.width)


@command("group_ability")
class GroupAbility(GroupOrder):
    """Orders a group to use its type's ability. The group keeps its current order."""

    def give(self, game: Game, group: Group) -> None:
        if refusal := orders.ability_refusal(group):
            raise CommandError(f"group: {refusal}", "refused")
        orders.use_ability(group)


@command("group_control")
class GroupControl(GroupCommand):
    """Puts a group under player control, or hands it back to its army's commander."""

    group: GroupRef = names("group", "The number or name of the group.")
    player: bool = Field(
        description="True gives the group to a player, and false gives it to the AI."
    )

    def apply(self, game: Game, table: Groups) -> None:
        group = table.find(self.group)
        if self.player and not group.controlled and not group.routing:
            orders.hold(group, "has been taken over by a player")
        set_control(group, self.player)


@command("regroup")
class Regroup(GradualCommand):
    """Puts NPCs of one type and side into a new or an existing group. The result has the number of
    the `group`."""

    actors: list[ActorRef] = Field(
        min_length=1,
        max_length=10_000,
        description="The ids or names of the NPCs to put in the group.",
    )
    into: GroupRef | None = names(
        "group",
        "The number or name of the group to join; by default, a new group under player control.",
        None,
    )
    name: Name | None = Field(
        None, description="A name for the new group. It cannot be given with `into`."
    )

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return costs.regroup_cost(table, len(fields["actors"]), fields.get("gradually") is True)

    def _check(self, table: Groups, figures: list[Actor], into: Group | None) -> None:
        game = table.game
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
        self._check(table, figures, group)
        if self.gradually and table.waiting() + len(figures) > (
            limit := game.scenario.limits.actors
        ):
            raise CommandError(f"too many are waiting to join: limits.actors is {limit}", "limit")
        if group is None:
            table.check_room(1)
            group = self._new_group(battles, figures)
        orders.check_not_routing(group)
        if self.gradually:
            draft = Draft(group.handle, recruits=[one.handle for one in reversed(figures)])
            add_figures(group, draft, FIRST_BATCH)
            if draft.recruits:
                table.drafts.append(draft)
        else:
            table.enlist(group, figures)
        return {"group": group.number}

    def _new_group(self, battles: Battles, figures: list[Actor]) -> Group:
        """Makes the group in the first figure's army, or its side's latest army, or a new army."""
        game = battles.game
        first = figures[0]
        tables = game.tables
        table = battles.table
        old = table.by_number.get(tables.group[first.slot])
        heading = heading_of(
            *(old.facing if old else (tables.heading_x[first.slot], tables.heading_y[first.slot]))
        )
        own_armies = [at for at, army in table.armies.items() if army.side == first.side]
        if old or own_armies:
            army = old.owner if old else own_armies[-1]
        else:
            army = battles.enter(Army(first.side, DEFAULT_BATTLE, None, "ai", heading))
        at = centroid(figure.position for figure in figures)
        at = game.core.navigation.nearest_free(*xyz(at), first.type.body.radius) or first.position
        group = table.form(army, first.archetype, at, heading, self.name)
        group.controlled = True
        if old:
            group.morale = old.morale
            group.might = old.might
            group.unit.ability_at = old.unit.ability_at
        return group


@command("raise_army")
class RaiseArmy(GradualCommand, ArmySpec):
    """Adds an army, as an entry of `[[armies]]` would. The result has the numbers of its
    `groups`."""

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return costs.raise_army_cost(table, fields["groups"], fields.get("gradually") is True)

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
        deployment = battles.plan_deployment(self, late, self.gradually)
        for key, message in deployment.issues:
            raise CommandError(f"{key_text(key)}: {message}", "refused")
        return {"groups": [group.number for group in battles.raise_army(self, deployment)]}


@command("muster")
class AddWaitingFigures(Command):
    """Adds the next few of the figures that are joining their groups `gradually`. The result has
    the number still `waiting`."""

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return costs.add_figures_cost(table, FIGURES_PER_TICK)

    def apply(self, game: Game, battles: Battles) -> dict[str, Any]:
        battles.add_waiting_figures()
        return {"waiting": battles.table.waiting()}
