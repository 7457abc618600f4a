"""Brings each actor's health, weapons, services and plan into line with an edited scenario."""

import dataclasses
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from typing import Any

from ...components.planner import Frame, Planner
from ...config.pacing import pause_point
from ...config.schema.characters import CharacterType
from ...config.schema.weapons import Weapon
from ...systems.core import Actor, Game
from ...systems.core.commands import run_deferred
from ...systems.planner import STEPS, Planning
from ...systems.planner.blackboards import Blackboards
from ...systems.planner.entry import Entry
from ...systems.planner.tree import Tree
from ...systems.services import Services
from .twins import Twins

RELOADED = "the scenario was reloaded"
# The numbers of an actor's weapon, sidearm and skill, and whether the weapon comes with full clips.
_Arms = tuple[int, int, int, bool]
# A type's tree, whether it has services, and whether its NPCs choose again. Then, if it was edited:
# its old health, its new health, and the `data` that it has gained.
_Fit = tuple[Tree, bool, bool, tuple[float, float, dict[str, Any]] | None]


def _tactics(spec: CharacterType) -> object:
    return spec.weapon, spec.combat, spec.abilities


def _weapon_numbers(old: Game, new: Game) -> list[int]:
    """By a weapon's old number: the new number of the weapon with its name, or 0."""
    by_name = {
        weapon.name: number
        for number, weapon in reversed(list(enumerate(new.weapon_table.weapons)))
        if weapon
    }
    by_name |= new.weapon_table.named
    return [by_name.get(weapon.name, 0) if weapon else 0 for weapon in old.weapon_table.weapons]


def _type_numbered(game: Game, number: int) -> CharacterType:
    return game.archetypes[game.words["type"].words[number]].spec


def _default_weapon(game: Game, spec: CharacterType, in_group: bool) -> Weapon | None:
    """The weapon that a type gives its actors, which may differ in a battle group."""
    own = spec.weapon
    if own and own.in_ranks and in_group:
        return game.weapon_table.weapons[game.weapon_table.named[own.in_ranks]]
    return own


def _is_stale(tree: Tree, frame: Frame) -> bool:
    """Whether the frame runs a nested entry that has gone, or has changed its step."""
    if frame.entry is None:
        return False
    return frame.entry not in tree.nested or tree.nested[frame.entry].step.name != frame.step


def _has_lost_its_place(tree: Tree, planner: Planner) -> bool:
    """Whether a running entry has gone, or has changed its step."""
    entry, stack = tree.entries.get(planner.entry or ""), planner.stack
    if entry is None or entry.step.name != stack[0].step:
        return True
    return len(stack) > 1 and any(map(partial(_is_stale, tree), stack[1:]))


def _still_off(tree: Tree, switched_off: dict[str, str]) -> dict[str, str] | None:
    return {
        name: why
        for name, why in switched_off.items()
        if name in tree.labels and not why.startswith("it raised")
    } or None


class Refit:
    """Making one compares the two games' types. It reads no state, so it can be done ahead."""

    def __init__(self, old: Game, new: Game) -> None:
        self._old, self._new = old, new
        self._edited: set[str] = set()
        # The types whose NPCs must choose again, since they fight in another way.
        self._restarted: set[str] = set()
        for name in old.archetypes.keys() & new.archetypes.keys():
            pause_point()
            was, spec = old.archetypes[name].spec, new.archetypes[name].spec
            if was.model_dump() != spec.model_dump():
                self._edited.add(name)
                if _tactics(was) != _tactics(spec):
                    self._restarted.add(name)
        # What `undo` puts back. Flat lists, since a tuple for each NPC would take too long.
        self._asked: list[Any] = []
        self._stopped: list[Any] = []

    def apply(self, twins: Twins | None = None) -> None:
        """Call it in the new world, once that has the old one's state, which `twins` may borrow."""
        old, new = self._old, self._new
        numbers = _weapon_numbers(old, new)
        self._fit_actors(numbers, twins.own if twins and twins.borrows else lambda actor: None)
        for table in ("projectiles", "drops"):
            column = new.tables.ints(f"{table}.weapon")
            for row in range(new.tables.used(table)):
                if column[row]:
                    column[row] = numbers[column[row]] or new.weapon_table.index(
                        next(iter(new.scenario.types.values())).sidearm
                    )
        new.environment.variables = dict(new.scenario.variables) | new.environment.variables
        run_deferred(new)

    def undo(self) -> None:
        """Puts the planners back as they were, for an old world that has lent them and goes on."""
        stopped, asked = iter(self._stopped), iter(self._asked)
        for planner in stopped:
            planner.entry, planner.stack, planner.history, planner.causes = islice(stopped, 4)
        for planner in asked:
            planner.asks_at, planner.switched_off = islice(asked, 2)

    def _fit_actors(self, numbers: list[int], own: Callable[[Actor], None]) -> None:
        """The server stands still for this, so all that a type decides is worked out only once."""
        old, new = self._old.tables, self._new.tables
        services = self._new.systems.build(Services)
        fit_of, arms_of = cache(self._fit_of), cache(partial(self._arms_of, numbers))
        stop, asked = self._stopping(own), self._asked
        weapons, in_hand, skills = new.weapon, new.in_hand, new.ints("fighters.skill")
        groups, wake_at, healths = new.group, new.wake_at, new.health
        columns = (
            old.handle,
            old.ints("identities.type"),
            old.weapon,
            old.in_hand,
            old.group,
            old.health,
        )
        before = (column[: old.used("actors")].tolist() for column in columns)
        for actor, handle, was, had, held, group, health in zip(
            self._new.actors.by_slot, *before, strict=False
        ):
            if actor is None or actor.handle != handle:
                continue
            slot, kind = actor.slot, actor.archetype.name
            tree, has_services, restarts, edit = fit_of(was, kind)
            if (actor.services is None) is has_services:
                services.fit(actor)

            weapon, sidearm, skill, is_new = arms_of(was, kind, had, not group, not groups[slot])
            weapons[slot], skills[slot] = weapon, skill
            in_hand[slot] = weapon if weapon and (held == had or not had) else sidearm
            if is_new:
                self._new.core.combat.give_weapon(handle, weapon, skill)

            planner = actor.planner
            asked += planner, planner.asks_at, planner.switched_off
            if planner.switched_off is not None:
                planner.switched_off = _still_off(tree, planner.switched_off)
            if planner.entry is not None and (restarts or _has_lost_its_place(tree, planner)):
                stop(actor)
            actor.planner.asks_at = wake_at[slot] = 0

            if edit:
                was_full, full, gained = edit
                if gained:  # a key that the actor has already keeps its value
                    own(actor)
                    data = gained | dict(actor.data_values)
                    self._new.systems.build(Blackboards).replace(actor, data)
                healths[slot] = health * full / was_full

    def _fit_of(self, old_type: int, kind: str) -> _Fit:
        """Call it only for a type that has an actor: it also raises the bounds of the senses."""
        new, edit = self._new, None
        was, spec = _type_numbered(self._old, old_type), new.archetypes[kind].spec
        if kind in self._edited:
            visible, keenest = map(new.tables.floats, ("clock.most_visible", "clock.keenest_ear"))
            visible[0] = max(visible[0], spec.stimuli.visibility)
            keenest[0] = max(keenest[0], spec.hearing.keenness)
            gained = {key: value for key, value in spec.data.items() if key not in was.data}
            edit = was.health, spec.health, gained
        tree = new.systems.build(Planning).trees[new.archetypes[kind].tree]
        return tree, bool(spec.services) and not spec.player, kind in self._restarted, edit

    def _arms_of(
        self,
        numbers: list[int],
        old_type: int,
        kind: str,
        had: int,
        was_alone: bool,
        is_alone: bool,
    ) -> _Arms:
        """A type's own weapon follows the edited type. A picked-up weapon is matched by name."""
        old, new, table = self._old, self._new, self._new.weapon_table
        previous, archetype = old.weapon_table.weapons[had], new.archetypes[kind]
        weapon = (
            _default_weapon(new, archetype.spec, not is_alone)
            if previous == _default_weapon(old, _type_numbered(old, old_type), not was_alone)
            else table.weapons[numbers[had]]
        )
        is_new = weapon is not None and (
            previous is None
            or (weapon.name, weapon.clip, weapon.clips)
            != (previous.name, previous.clip, previous.clips)
        )
        number, sidearm = table.index(weapon) if weapon else 0, table.index(archetype.spec.sidearm)
        return number, sidearm, table.skill(archetype, weapon), is_new

    def _stopping(self, own: Callable[[Actor], None]) -> Callable[[Actor], None]:
        """Gives a function that stops an NPC's steps."""
        planning, stopped = self._new.systems.build(Planning), self._stopped
        note, unwind = planning.stacks.note, planning.stacks.unwind
        with_stop = {name for name, step in STEPS.items() if step._has_stop}

        @cache
        def stand_in(tree: str, step: str) -> Entry:
            first = next(iter(planning.trees[tree].entries.values()))
            return dataclasses.replace(first, step=planning.stacks.stand_in(step))

        def stop(actor: Actor) -> None:
            planner = actor.planner
            stack, history, causes = planner.stack, planner.history, planner.causes
            for frame in stack:
                if frame.node is not None or frame.step in with_stop:
                    own(actor)
                    break
            else:  # nothing but the planner will change
                stopped.extend((planner, planner.entry, stack, history, causes))
                planner.stack, planner.history = stack[:], history[:]
                planner.causes = None if causes is None else causes[:]
            note(actor, planner.entry, None, RELOADED)
            unwind(actor, stand_in(actor.archetype.tree, stack[0].step), 0, RELOADED)

        return stop
