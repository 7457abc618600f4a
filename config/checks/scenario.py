"""Checks that a scenario's parts agree with each other: its names, its types and its script."""

import math
from collections.abc import Collection, Iterable, Iterator

from ..loading.faults import Key, ValidationIssue, quote, unknown
from ..loading.inheritance import validate
from ..loading.vocabulary import Vocabulary
from ..schema.characters import CharacterType
from ..schema.dungeon import check_spells
from ..schema.jobs import SpawnOptions
from ..schema.map import CLIMBER_LINK_RULE, WHOLE_MAP
from ..schema.scenario import ActorSpec, Scenario
from ..schema.trees import Entry, flatten
from ..schema.values import MAX_NAME_BYTES
from .armies import check_armies
from .combat import check_fighter, check_inventory_names, check_names
from .jobs import check_data, check_job
from .population import PopulationChecks
from .script import check_script, known_names
from .trees import check_entries

MAX_BODY_CELLS = 32
MAX_SIDES = 256
MAX_LINK_RULES = 64


class Checks:
    """`types` and `trees` include invalid ones, so that using one is not a second fault."""

    def __init__(
        self,
        scenario: Scenario,
        vocabulary: Vocabulary,
        types: Collection[str],
        trees: Collection[str],
    ) -> None:
        self.scenario, self.vocabulary, self.types, self.trees = scenario, vocabulary, types, trees
        self.areas = [WHOLE_MAP, *scenario.map.areas]
        self.named: dict[str, ActorSpec] = {}

    def all(self, entries: Iterable[tuple[Key, Entry]] = ()) -> Iterator[ValidationIssue]:
        """`entries` are those of the trees, each with the key at which it is written."""
        scenario = self.scenario
        for name, character in scenario.types.items():
            yield from self._type(character, ("types", name))
        yield from self._steps()
        yield from self._sides()
        yield from self._links()
        yield from self._places()
        yield from check_inventory_names(scenario)
        yield from check_armies(scenario, self.types)
        total = sum(actor.count for actor in scenario.actors)
        total += sum(group.count for army in scenario.armies for group in army.groups)
        if total > scenario.limits.actors:
            yield (
                ("actors",),
                f"{total:,} actors is past limits.actors ({scenario.limits.actors:,})",
            )
            return
        yield from self._names()
        for index, actor in enumerate(scenario.actors):
            yield from self._actor(actor, ("actors", index))
            if actor.band_size > 1 and actor.leader:
                yield ("actors", index, "band_size"), "cannot go with a leader"
        for key, spawn_options in scenario.spawn_options():
            yield from self._spawn_options(spawn_options, key)
        yield from PopulationChecks(scenario, self.types).all()
        yield from check_data(scenario)
        known = known_names(scenario, self.named, self.types)
        yield from check_entries(scenario, entries, self.vocabulary, known)
        yield from check_script(scenario, self.vocabulary, known)

    def _type(self, character: CharacterType, key: Key) -> Iterator[ValidationIssue]:
        if character.player and character.tree:
            yield (*key, "player"), 'a player has no tree (extend "player", or leave this out)'
        elif not character.player and not character.tree:
            yield key, 'has no tree (give it one, or extend a type such as "soldier")'
        elif character.tree and character.tree not in self.trees:
            yield (*key, "tree"), unknown("tree", character.tree, self.trees)
        tree = self.scenario.trees.get(character.tree or "")
        for entry in flatten(tree.entries if tree and not character.player else []):
            if reason := self.vocabulary.steps[entry.step].unfit(character):
                yield key, f'cannot run "{entry.label}" in the tree "{character.tree}": {reason}'
                break
        for index, name in enumerate(character.targeting.selects):
            if name not in self.vocabulary.selects:
                where = (*key, "targeting", "selects", index)
                yield where, unknown("target select", name, self.vocabulary.selects)
        for name in character.targeting.tuning:
            if name not in self.vocabulary.selects:
                yield (
                    (*key, "targeting", "tuning", name),
                    unknown("target select", name, self.vocabulary.selects),
                )
        radius = character.body.radius
        yield from check_fighter(self.scenario, character, key)
        yield from check_spells(character.creature, self.scenario.parts.get("weapon", {}), key)
        if math.ceil(2 * radius / self.scenario.map.cell) > MAX_BODY_CELLS:
            yield (*key, "body"), f"is over {MAX_BODY_CELLS} cells wide (make map.cell larger)"

    def _steps(self) -> Iterator[ValidationIssue]:
        issues: list[ValidationIssue] = []
        for name, tuning in self.scenario.steps.items():
            if step := self.vocabulary.steps.get(name):
                validate(step.tuning, tuning, ("steps", name), issues)
            else:
                yield ("steps", name), unknown("step", name, self.vocabulary.steps)
        yield from issues

    def _sides(self) -> Iterator[ValidationIssue]:
        if len(self.scenario.side_names()) > MAX_SIDES:
            yield ("sides",), f"there is room for {MAX_SIDES} sides"
        relations: dict[frozenset[str], str] = {}
        for name, side in self.scenario.sides.items():
            for relation in ("allied", "neutral"):
                for index, other in enumerate(getattr(side, relation)):
                    key = ("sides", name, relation, index)
                    if other == name:
                        yield key, "a side is always allied with itself (leave it out)"
                    elif relations.setdefault(frozenset((name, other)), relation) != relation:
                        yield key, f"{name} and {other} cannot be both allied and neutral"

    def _links(self) -> Iterator[ValidationIssue]:
        links = self.scenario.map.links
        for name, link in links.items():
            for index, user in enumerate(link.types or []):
                if user not in self.types:
                    yield ("map", "links", name, "types", index), unknown("type", user, self.types)
        if len({CLIMBER_LINK_RULE, *(link.rule for link in links.values())}) > MAX_LINK_RULES:
            yield ("map", "links"), f"at most {MAX_LINK_RULES} different sets of users are allowed"

    def _places(self) -> Iterator[ValidationIssue]:
        scenario = self.scenario
        if scenario.senses.weather not in scenario.weathers:
            yield (
                ("senses", "weather"),
                unknown("weather", scenario.senses.weather, scenario.weathers),
            )
        for name, way_out in scenario.map.exits.items():
            key = "map", "exits", name
            area = way_out.area or name
            yield from check_names("area", [area], scenario.map.areas, (*key, "area"))
            yield from check_names("type", way_out.types or (), self.types, (*key, "types"))
        alarmed = [name for name, area in scenario.map.areas.items() if area.alarm]
        for name, node in scenario.map.nodes.items():
            if node.area is not None and node.area not in alarmed:
                yield (
                    ("map", "nodes", name, "area"),
                    unknown("area with an alarm", node.area, alarmed),
                )

    def _names(self) -> Iterator[ValidationIssue]:
        for index, actor in enumerate(self.scenario.actors):
            for name in filter(None, actor.names() if actor.name else []):
                if name in self.named:
                    yield ("actors", index, "name"), f"{quote(name)} is taken (names are unique)"
                    break
                if len(name.encode()) > MAX_NAME_BYTES:
                    yield ("actors", index, "name"), "is too long to take a number after it"
                    break
                self.named[name] = actor

    def _spawn_options(self, actor: SpawnOptions, key: Key) -> Iterator[ValidationIssue]:
        nodes = self.scenario.map.nodes
        cells = (
            [name for name in nodes if "confinement" in nodes[name].tags]
            if actor.confinement
            else []
        )
        if actor.confinement is not None and actor.confinement not in cells:
            yield (*key, "confinement"), unknown("confinement node", actor.confinement, cells)
        posts = (
            [name for name in nodes if "archer" in nodes[name].tags] if actor.archer_post else []
        )
        if actor.archer_post is not None and actor.archer_post not in posts:
            yield (*key, "archer_post"), unknown("archer node", actor.archer_post, posts)
        yield from check_names("trait", actor.traits, self.scenario.traits, (*key, "traits"))
        yield from check_names("item", actor.items, self.scenario.items, (*key, "items"))
        for field in ("patrol", "work", "menace", "pursuit_area"):
            yield from check_names("area", [getattr(actor, field)], self.areas, (*key, field))
        yield from check_job(self.scenario, actor, key, self.areas)

    def _actor(self, actor: ActorSpec, key: Key) -> Iterator[ValidationIssue]:
        if actor.type not in self.types:
            yield (*key, "type"), unknown("type", actor.type, self.types)
        if (actor.at is None) == (actor.within is None):
            yield (*key, "at"), "give either at = [x, y], or within = an area"
        yield from check_names("area", [actor.within], self.areas, (*key, "within"))
        if actor.band not in self.scenario.formations:
            yield (*key, "band"), unknown("formation", actor.band, self.scenario.formations)
        if actor.leader is None:
            return
        leader = self.named.get(actor.leader)
        if leader is None:
            yield (*key, "leader"), unknown("actor", actor.leader, self.named)
        elif leader is actor:
            yield (
                (*key, "leader"),
                "a band cannot lead itself (give its leader an entry of its own)",
            )
        elif leader.leader is not None:
            yield (*key, "leader"), "a leader cannot itself follow (name the head of the band)"
        elif leader.side != actor.side:
            yield (*key, "leader"), f"is on the side {quote(leader.side)}, and a band has one side"
