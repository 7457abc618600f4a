"""Checks that spawners, sets, summons and sim events name things that exist, and can work."""

from collections.abc import Collection, Iterator
from itertools import islice

from ..loading.faults import Key, ValidationIssue, quote
from ..schema.map import WHOLE_MAP
from ..schema.population import Budget, Channel, SpawnerSpec, SpawnSource
from ..schema.scenario import Scenario
from ..schema.sets import SetSpec
from ..schema.sim_events import Pit, SimEvent
from ..schema.values import Record
from .combat import check_names

MAX_SPAWNERS = 262_144


def spawner_name(spec: SpawnerSpec, index: int, copy: int) -> str:
    name = spec.name or f"spawner{index + 1}"
    return name if spec.count == 1 else f"{name}-{copy + 1}"


def spawner_names(scenario: Scenario) -> list[str]:
    names = (
        spawner_name(spec, index, copy)
        for index, spec in enumerate(scenario.spawners)
        for copy in range(spec.count)
    )
    return list(islice(names, MAX_SPAWNERS))


def budget_fault(budget: Budget, scenario: Scenario, others: int = 0) -> str | None:
    wanted, most = budget.ambient + budget.corpses + others, scenario.limits.actors
    return (
        f"has room for {wanted:,} actors in all, which is past limits.actors ({most:,})"
        if wanted > most
        else None
    )


class PopulationChecks:
    def __init__(self, scenario: Scenario, types: Collection[str]) -> None:
        self.scenario, ground = scenario, scenario.map
        areas = [WHOLE_MAP, *ground.areas]
        alarmed = [name for name, area in ground.areas.items() if area.alarm]
        mounts = [
            name for name in types if name not in scenario.types or scenario.types[name].rideable
        ]
        weapons = scenario.parts.get("weapon", {})
        # For each key that holds a name: what kind of thing it names, and the valid names.
        self.tables: dict[str, tuple[str, Collection[str]]] = {
            **dict.fromkeys(("type", "beasts"), ("type", types)),
            **dict.fromkeys(("mount", "rides"), ("rideable type", mounts)),
            **dict.fromkeys(("area", "within"), ("area", areas)),
            **dict.fromkeys(("node", "assemble"), ("node", ground.nodes)),
            **dict.fromkeys(("scenario", "next"), ("spawn scenario", scenario.spawn_scenarios)),
            **dict.fromkeys(("category", "categories"), ("category", scenario.categories)),
            **dict.fromkeys(("weapon", "arrows"), ("weapon", weapons)),
            **dict.fromkeys(("when", "unlocked_by"), ("variable", scenario.variables)),
            "alarm_area": ("area with an alarm", alarmed),
            "template": ("template", scenario.templates),
            "channel": ("channel", scenario.channels),
            "predicate": ("predicate", scenario.predicates),
            "removal": ("removal", scenario.removals),
            "band": ("formation", scenario.formations),
            "ambush": ("set", scenario.sets),
            "summon": ("summon", scenario.summons),
            "sim_event": ("sim event", scenario.sim_events),
            "closet": ("door", ground.doors),
            "oil": ("glyph", ground.legend),
            "buffs": ("buff", scenario.buffs),
            "items": ("item", scenario.items),
            "traits": ("trait", scenario.traits),
        }

    def _names(self, value: object, key: Key) -> Iterator[ValidationIssue]:
        """Checks every name in the value, at any depth."""
        if isinstance(value, Record):
            for field, inner in value:
                if field in self.tables and inner:
                    names = [inner] if isinstance(inner, str) else inner
                    yield from check_names(
                        self.tables[field][0], names, self.tables[field][1], (*key, field)
                    )
                elif field not in ("results", "rewards", "route"):
                    yield from self._names(inner, (*key, field))
        elif isinstance(value, dict | list):
            for at, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from self._names(inner, (*key, at))

    def all(self) -> Iterator[ValidationIssue]:
        scenario = self.scenario
        for table in (
            "templates",
            "channels",
            "spawners",
            "spawn_scenarios",
            "overrides",
            "sets",
            "summons",
            "sim_events",
            "pits",
            "traits",
        ):
            yield from self._names(getattr(scenario, table), (table,))
        mounts = self.tables["mount"]
        for index, actor in enumerate(scenario.actors):
            yield from check_names(mounts[0], [actor.mount], mounts[1], ("actors", index, "mount"))
        for name, character in scenario.types.items():
            yield from check_names(mounts[0], character.rides, mounts[1], ("types", name, "rides"))
        budgets: dict[Key, Budget] = {
            ("budgets", name): budget for name, budget in scenario.budgets.items()
        }
        for key, budget in (budgets | {("budget",): scenario.budget}).items():
            if budget != Budget() and (fault := budget_fault(budget, scenario)):
                yield key, fault
        for name, template in scenario.templates.items():
            yield from self._npc_type(template.type, ("templates", name, "type"))
        for name, channel in scenario.channels.items():
            yield from self._channel(channel, ("channels", name))
        yield from self._spawners()
        for name, spec in scenario.sets.items():
            yield from self._set(spec, ("sets", name))
        for name, sim_event in scenario.sim_events.items():
            yield from self._sim_event(sim_event, ("sim_events", name))
        for name, pit in scenario.pits.items():
            yield from self._pit(pit, ("pits", name))

    def _npc_type(self, name: str | None, key: Key) -> Iterator[ValidationIssue]:
        if (character := self.scenario.types.get(name or "")) and character.player:
            yield key, f"{quote(name)} is a player, and has no brain"

    def _channel(self, channel: Channel, key: Key) -> Iterator[ValidationIssue]:
        templates = self.scenario.templates
        if not channel.templates and not channel.tables:
            yield key, "resolves to nothing: it lists no template"
        for index, table in enumerate(channel.tables):
            if not table.templates:
                yield (*key, "tables", index), "resolves to nothing: it lists no template"
        listed = [templates.get(choice.template) for choice in channel.templates]
        if (
            listed
            and not channel.tables
            and all(template and template.locked for template in listed)
        ):
            yield key, "resolves to nothing: all its templates are locked"

    def _spawn_source(self, source: SpawnSource, key: Key) -> Iterator[ValidationIssue]:
        yield from self._npc_type(source.type, (*key, "type"))
        scenario, channel = self.scenario, self.scenario.channels.get(source.channel or "")
        choices = (
            [*channel.templates, *(one for table in channel.tables for one in table.templates)]
            if channel
            else []
        )
        sideless = any(
            not scenario.templates[one.template].side
            for one in choices
            if one.template in scenario.templates
        )
        if not source.side and (source.type or (channel and not channel.side and sideless)):
            yield key, "needs a side"

    def _spawners(self) -> Iterator[ValidationIssue]:
        spawners, taken = self.scenario.spawners, set[str]()
        if sum(spec.count for spec in spawners) > MAX_SPAWNERS:
            yield ("spawners",), f"there is room for only {MAX_SPAWNERS:,}"
            return
        for index, spec in enumerate(spawners):
            key = ("spawners", index)
            yield from self._spawn_source(spec, key)
            if (spec.at is None) == (spec.within is None) or (spec.count != 1 and spec.at):
                yield (
                    (*key, "at"),
                    "give either at = [x, y], or within = an area and perhaps a count",
                )
            names = {spawner_name(spec, index, copy) for copy in range(spec.count)}
            if names & taken:
                yield (*key, "name"), f"{quote(min(names & taken))} is taken (names are unique)"
            taken |= names

    def _set(self, spec: SetSpec, key: Key) -> Iterator[ValidationIssue]:
        if spec.assemble and not spec.band:
            yield (*key, "assemble"), "needs a band"
        for index, role in enumerate(spec.roles):
            where = (*key, "roles", index)
            yield from self._spawn_source(role, where)
            if role.node and role.count > 1:
                yield (*where, "count"), "a node has room for one"
            if role.borrow and not (role.type and role.node and spec.seconds and not spec.band):
                yield (
                    (*where, "borrow"),
                    "needs a type and a node, in a set with seconds and no band",
                )

    def _hostile(self, one: str, other: str) -> bool:
        sides = self.scenario.sides
        return one != other and not any(
            second in (*sides[first].allied, *sides[first].neutral)
            for first, second in ((one, other), (other, one))
            if first in sides
        )

    def _sim_event(self, sim_event: SimEvent, key: Key) -> Iterator[ValidationIssue]:
        for index, one in enumerate(sim_event.participants):
            yield from self._npc_type(one.type, (*key, "participants", index, "type"))
        for party in ("subject", "other"):
            champions = [
                one
                for one in sim_event.participants
                if (one.party, one.role) == (party, "champion")
            ]
            if [(one.count, one.chance) for one in champions] != [(1, 1)]:
                yield (
                    (*key, "participants"),
                    f"the party {quote(party)} needs one champion, who is sure to come",
                )
        if not self._hostile(*sim_event.sides):
            yield (*key, "sides"), "must be hostile to each other"
        if sim_event.automatic and sim_event.at is None:
            yield (*key, "automatic"), "needs at"

    def _pit(self, pit: Pit, key: Key) -> Iterator[ValidationIssue]:
        sim_events = [self.scenario.sim_events.get(tier.sim_event) for tier in pit.tiers]
        fighting = dict.fromkeys(
            side for sim_event in sim_events if sim_event for side in sim_event.sides
        )
        if not all(self._hostile(pit.third_side, side) for side in fighting):
            yield (*key, "third_side"), "must be hostile to both parties"
        if (
            self.scenario.parts.get("weapon", {}).get(pit.arrows, {"kind": "ranged"}).get("kind")
            != "ranged"
        ):
            yield (*key, "arrows"), "should be a weapon that shoots"
        if pit.spectators:
            yield from self._spawn_source(pit.spectators, (*key, "spectators"))
            side = pit.spectators.side
            for other in (*fighting, pit.third_side):
                if side and self._hostile(side, other):
                    yield (
                        (*key, "spectators"),
                        f"must not be hostile to {quote(other)} (see [sides])",
                    )
