"""A reload in its plainest form: save, restore under the edits, and refit actors one at a time.

Stored journals and recordings were made this way, so the server's reload must give the same world.
"""

import dataclasses

from garrison.server import World
from garrison.systems.core.commands import run_deferred
from garrison.systems.planner import Planning
from garrison.systems.planner.blackboards import Blackboards
from garrison.systems.services import Services


def slowly_reloaded(world, scenario):
    after = World._restore(world.save(), False, scenario)
    _refit_actors(world._game, after)
    return after


def _weapon_numbers(old, new):
    """By a weapon's old number: the new number of the weapon with its name, or 0."""
    by_name = {
        weapon.name: number
        for number, weapon in reversed(list(enumerate(new.weapon_table.weapons)))
        if weapon
    }
    by_name |= new.weapon_table.named
    return [by_name.get(weapon.name, 0) if weapon else 0 for weapon in old.weapon_table.weapons]


def _default_weapon(game, actor):
    """The weapon that the actor's type gives it, which may differ in a battle group."""
    own = actor.type.weapon
    in_ranks = own and own.in_ranks and game.tables.group[actor.slot]
    return (
        game.weapon_table.weapons[game.weapon_table.named[own.in_ranks or ""]]
        if own and in_ranks
        else own
    )


def _rearm(previous, actor, numbers):
    """A type's own weapon follows the edited type. A picked-up weapon is matched by name."""
    old, new, slot = previous.game, actor.game, actor.slot
    weapon = (
        _default_weapon(new, actor)
        if previous.weapon == _default_weapon(old, previous)
        else new.weapon_table.weapons[numbers[old.tables.weapon[slot]]]
    )
    number = new.weapon_table.index(weapon) if weapon else 0
    held = old.tables.in_hand[slot] == old.tables.weapon[slot] or not previous.weapon
    new.tables.weapon[slot] = number
    new.tables.in_hand[slot] = (
        number if held and number else new.weapon_table.index(actor.type.sidearm)
    )
    new.tables.ints("fighters.skill")[slot] = new.weapon_table.skill(actor.archetype, weapon)
    if weapon and (
        not previous.weapon
        or (weapon.name, weapon.clip, weapon.clips)
        != (previous.weapon.name, previous.weapon.clip, previous.weapon.clips)
    ):
        new.core.combat.give_weapon(
            actor.handle, number, new.weapon_table.skill(actor.archetype, weapon)
        )


def _add_new_data(previous, actor):
    """The actor takes the keys that its type has gained, unless it has them already."""
    gained = {key: value for key, value in actor.type.data.items() if key not in previous.type.data}
    if gained:
        actor.game.systems.build(Blackboards).replace(actor, gained | dict(actor.data_values))


def _is_stale(tree, frame):
    """Whether the frame runs a nested entry that has gone, or has changed its step."""
    if frame.entry is None:
        return False
    return frame.entry not in tree.nested or tree.nested[frame.entry].step.name != frame.step


def _replan(planning, actor, restart):
    """Stops the running steps if `restart` is set, or if their entry has gone or changed step."""
    planner, tree = actor.planner, planning.trees[actor.archetype.tree]
    entry = tree.entries.get(planner.entry or "")
    planner.switched_off = {
        name: why
        for name, why in (planner.switched_off or {}).items()
        if name in tree.labels and not why.startswith("it raised")
    } or None
    if planner.entry is not None and (
        restart
        or entry is None
        or entry.step.name != planner.stack[0].step
        or any(_is_stale(tree, frame) for frame in planner.stack[1:])
    ):
        planning.stacks.note(actor, planner.entry, None, "the scenario was reloaded")
        stand_in = dataclasses.replace(
            next(iter(tree.entries.values())), step=planning.stacks.stand_in(planner.stack[0].step)
        )
        planning.stacks.unwind(actor, stand_in, 0, "the scenario was reloaded")
    planner.asks_at = actor.game.tables.wake_at[actor.slot] = 0


def _refit_actors(old, after):
    """Brings each actor's health, weapons, services and plan into line with its edited type."""
    scenario = after._game.scenario
    new, numbers = after._game, _weapon_numbers(old, after._game)
    edited = {
        name
        for name, archetype in old.archetypes.items()
        if name in new.archetypes
        and new.archetypes[name].spec.model_dump() != archetype.spec.model_dump()
    }
    tactics = [
        {
            name: (archetype.spec.weapon, archetype.spec.combat, archetype.spec.abilities)
            for name, archetype in game.archetypes.items()
        }
        for game in (old, new)
    ]
    with after._entered():
        planning, services = new.systems.build(Planning), new.systems.build(Services)
        floats = new.tables.floats
        for previous, actor in zip(old.actors, new.actors, strict=True):
            name, spec = actor.archetype.name, actor.type
            services.fit(actor)
            _rearm(previous, actor, numbers)
            _replan(planning, actor, name in edited and tactics[0][name] != tactics[1][name])
            if name in edited:
                _add_new_data(previous, actor)
                new.tables.health[actor.slot] = previous.health * spec.health / previous.type.health
                floats("clock.most_visible")[0] = max(
                    floats("clock.most_visible")[0], spec.stimuli.visibility
                )
                floats("clock.keenest_ear")[0] = max(
                    floats("clock.keenest_ear")[0], spec.hearing.keenness
                )
        for table in ("projectiles", "drops"):
            column = new.tables.ints(f"{table}.weapon")
            for row in range(new.tables.used(table)):
                if column[row]:
                    column[row] = numbers[column[row]] or new.weapon_table.index(
                        next(iter(scenario.types.values())).sidearm
                    )
        new.environment.variables = dict(scenario.variables) | new.environment.variables
        run_deferred(new)
