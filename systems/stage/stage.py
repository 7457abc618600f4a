"""One world's shared state, and how a system finds an actor in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self, cast

import esper
import xxhash

from ...components import Agenda, Area, Census, Node
from ...config import Grid, Scenario
from ...config.faults import Complaint, quote, unknown
from ...config.maps import ANY_CLIMBER
from ...config.population import Budget
from ...config.population_checks import spawner_names
from ...config.trees import PLAYER_TREE
from ...native import SLOT_BITS, SLOT_MASK, Cell, Core, Limit, Point, enumeration
from .actor import Actor, Breed, Components
from .armoury import Armoury
from .commands import CommandError
from .conditions import Is
from .events import Events, Names
from .fields import declare_fields
from .tuning import type_tuning, world_settings
from .words import word_lists

RELATIONS = enumeration("RELATION")


class Stage:
    """Make it, and use it, only while its esper world is the current one."""

    def __init__(self, scenario: Scenario, grid: Grid, actor_class: type[Actor]) -> None:
        self.scenario = scenario
        self.rate = scenario.world.rate
        self.size = grid.width, grid.height
        self._actor_class = actor_class
        ground = scenario.map
        self.core = Core(
            scenario.limits.actors,
            self.size,
            ground.cell,
            ground.origin,
            ground.max_step,
            world_settings(scenario, self.ticks),
        )
        self.tables = self.core.tables
        self.tables.ints("clock.seed")[0] = scenario.world.seed
        self.tick = 0  # as in the clock's column, which is slower to read
        self.words = word_lists(self.core)
        self.events = Events(self.core, Names(self.words["line"].words, spawner_names(scenario)))
        declare_fields(self.core, self.words)

        self.systems: dict[str, System] = {}
        self._mourners: list[System] = []
        self.actors: list[Actor | None] = []
        self.by_id: dict[int, Actor] = {}
        self.by_name: dict[str, Actor] = {}
        self.nodes: dict[str, Node] = {}
        self.nodes_tagged: dict[str, list[Node]] = {}
        self.clusters: dict[str, list[Node]] = {}
        self.areas: dict[str, Area] = {}
        self.agenda = Agenda()
        population = scenario.population
        self.census = Census(
            population.enabled,
            variables=dict(scenario.variables),
            first_hour=population.hour,
            difficulty=population.difficulty,
        )
        esper.create_entity(self.agenda, self.census)
        self.origins = [duties for _, duties in scenario.duties()]

        rules = [link.rule for link in ground.links.values()] + [ANY_CLIMBER] * bool(ground.cities)
        self.link_rules = list(dict.fromkeys(rules))
        self.side_link_rules = [0] * Limit.SIDES
        self.breeds = {name: self._breed(name) for name in scenario.types}
        self._tunings = {
            name: type_tuning(breed.spec, scenario.world, self.ticks)
            | {"link_rules": breed.link_rules}
            for name, breed in self.breeds.items()
        }
        for breed in self.breeds.values():
            self.tune(breed)
        self.armoury = Armoury(self)
        self._relate_sides()

    def employ(self, systems: dict[str, "System"]) -> None:
        self.systems = systems
        self._mourners = [one for one in systems.values() if type(one).lose is not System.lose]
        # The words that there are by now come from the scenario, and stay.
        numbers_used = self.core.replication.numbers_used
        talks = [breed.spec.talk for breed in self.breeds.values()]
        line_ticks = self.ticks(max((max(t.same_line, t.any_line) for t in talks), default=0))
        self.words["side"].free_unused(self._sides_used)
        self.words["action"].free_unused(partial(numbers_used, "actions"))
        # The events that wait in C name their lines by number.
        self.words["line"].free_unused(
            partial(numbers_used, "lines", line_ticks), before=self.events.gather
        )

    def ticks(self, seconds: float) -> int:
        """At least one."""
        ticks = int(seconds * self.rate + 0.5)
        return ticks if ticks > 0 else 1

    @property
    def budget(self) -> Budget:
        return self.scenario.budgets.get(self.census.budget or "", self.scenario.budget)

    @property
    def is_full(self) -> bool:
        return len(self.by_id) >= self.scenario.limits.actors

    def advance(self) -> None:
        self.tick = self.tables.tick[0] = self.tick + 1

    def draw(self, stream: str) -> float:
        """From 0 up to 1, from a system's own stream."""
        streams = self.agenda.streams
        state = streams.get(stream)
        if state is None:
            state = xxhash.xxh64_intdigest(stream.encode(), self.scenario.world.seed)
        number, streams[stream] = self.core.actors.draw(state)
        return number

    def _breed(self, name: str) -> Breed:
        spec = self.scenario.types[name]
        rules = sum(
            1 << bit
            for bit, (ladder, types, _) in enumerate(self.link_rules)
            if (spec.body.climbs or not ladder) and (types is None or name in types)
        )
        return Breed(name, self.words["type"].index(name), spec, spec.tree or PLAYER_TREE, rules)

    def tune(self, breed: Breed, **tuning: object) -> None:
        """Lets a system add its own numbers to those that C has for a type."""
        self._tunings[breed.name] |= tuning
        self.core.set_type(breed.index, self._tunings[breed.name])

    def _relate_sides(self) -> None:
        for name in self.scenario.side_names():
            self.side_index(name)
        self._allies = set()
        self._neutrals = set()
        for name, side in self.scenario.sides.items():
            for relation in ("allied", "neutral"):
                for other in getattr(side, relation):
                    self.core.relate(
                        self.side_index(name), self.side_index(other), RELATIONS[relation]
                    )
            self._allies |= {frozenset((name, other)) for other in side.allied}
            self._neutrals |= {frozenset((name, other)) for other in side.neutral}
            self.core.perception.set_side_acuity(self.side_index(name), side.senses.model_dump())

    def allied(self, side: str, other: str) -> bool:
        return side == other or frozenset((side, other)) in self._allies

    def hostile(self, side: str, other: str) -> bool:
        return not self.allied(side, other) and frozenset((side, other)) not in self._neutrals

    def relation(self, one: Actor, other: Actor) -> str:
        sides = one.side, other.side
        return (
            "allied"
            if self.allied(*sides)
            else "neutral"
            if frozenset(sides) in self._neutrals
            else "hostile"
        )

    def check_side(self, *names: str) -> None:
        if not self.words["side"].has_room_for(*names, spare=0):
            raise CommandError(f"side: there is room for only {Limit.SIDES} sides at once", "limit")

    def side_index(self, name: str) -> int:
        """A new name makes a new side, which is hostile to all others."""
        sides = self.words["side"]
        if name not in sides.indexes:
            sides.index(name)
            self._open_links_to(name)
        return sides.indexes[name]

    def restore_sides(self, saved: Mapping[str, int]) -> None:
        self.words["side"].restore(saved)
        for name in saved:
            self._open_links_to(name)

    def _open_links_to(self, side: str) -> None:
        index, rules = self.words["side"].indexes[side], enumerate(self.link_rules)
        allowed = sum(1 << bit for bit, (*_, users) in rules if users is None or side in users)
        self.side_link_rules[index] = allowed
        self.core.set_link_rules(index, allowed)

    def _sides_used(self) -> bytearray:
        used, indexes = self.core.replication.numbers_used("sides"), self.words["side"].indexes
        for system in self.systems.values():
            for side in system.sides_held():
                if side in indexes:
                    used[indexes[side]] = 1
        return used

    def links_open_to(self, actor: Actor) -> int:
        rules = actor.breed.link_rules & self.side_link_rules[self.tables.side[actor.slot]]
        mount = actor.partner if actor.has(Is.RIDING) else None
        return rules & mount.breed.link_rules if mount else rules

    def can_reach(self, actor: Actor, point: Sequence[float]) -> bool:
        radius, links = actor.breed.spec.body.radius, self.links_open_to(actor)
        return self.core.navigation.reaches(*actor.position, point[0], point[1], radius, links)

    def enrol(self, handle: int, breed: Breed, name: str | None, components: Components) -> Actor:
        actor = self._actor_class(self, handle, breed, components)
        while len(self.actors) <= actor.slot:
            self.actors.append(None)
        self.actors[actor.slot] = self.by_id[handle >> SLOT_BITS] = actor
        if name:
            self.by_name[name] = actor
        return actor

    def strike_off(self, actor: Actor) -> None:
        name = self.by_name and actor.name
        self.core.actors.remove(actor.handle)
        if self.events.watches_native:
            self.events.gather()  # while a script can still tell who it was
        if name:
            del self.by_name[name]
        del self.by_id[actor.handle >> SLOT_BITS]
        self.actors[actor.slot] = None
        esper.delete_entity(actor.entity, immediate=True)

    def report_loss(self, actor: Actor) -> None:
        for system in self._mourners:
            system.lose(actor)

    def at(self, slot: int) -> Actor:
        """For a slot that a pass has just listed."""
        actor = self.actors[slot]
        assert actor is not None
        return actor

    def holder_of(self, handle: int) -> Actor | None:
        """None for nobody, and for one who has been removed."""
        actor = self.actors[handle & SLOT_MASK] if handle else None
        return actor if actor is not None and actor.handle == handle else None

    def present(self) -> Iterator[Actor]:
        """Everyone, by slot. Never for use in a tick."""
        return (actor for actor in self.actors if actor is not None)

    def find(self, who: str | int, field: str = "actor", alive: bool = False) -> Actor:
        actor = self.by_name.get(who) if isinstance(who, str) else self.by_id.get(who)
        if actor is None:
            known = self.by_name if isinstance(who, str) else ()
            raise CommandError(f"{field}: {unknown('actor', who, known)}", "not_found")
        if alive and not actor.alive:
            raise CommandError(f"{field}: {quote(who)} is dead", "refused")
        return actor

    def find_player(self, who: str | int, field: str) -> Actor:
        player = self.find(who, field, alive=True)
        if not player.type.player:
            raise CommandError(f"{field}: {quote(who)} is not a player", "refused")
        return player

    def breed_named(self, name: str) -> Breed:
        if name not in self.breeds:
            raise CommandError(f"type: {unknown('type', name, self.breeds)}", "not_found")
        return self.breeds[name]

    def find_npc(self, who: str | int, field: str = "actor") -> Actor:
        """One who is alive, and has a brain."""
        npc = self.find(who, field, alive=True)
        if npc.type.player:
            raise CommandError(f"{field}: {quote(who)} is a player, and has no brain", "refused")
        return npc

    def is_open(self, at: Sequence[float]) -> bool:
        return not self.core.map.flags(at[0], at[1]) & Cell.SOLID

    def on_the_map(self, place: Point | str, field: str = "at") -> Point:
        point = self.locate(place, field)
        column, row = self.scenario.map.cell_of(point)
        if not (0 <= column < self.size[0] and 0 <= row < self.size[1]):
            raise CommandError(f"{field}: [{point[0]:g}, {point[1]:g}] is off the map", "refused")
        return point

    def locate(self, place: Point | str, field: str = "at") -> Point:
        if not isinstance(place, str):
            return place
        if place not in self.nodes:
            raise CommandError(f"{field}: {unknown('node', place, self.nodes)}", "not_found")
        return self.nodes[place].at


class System(esper.Processor):
    """One line of the schedule."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage

    def connect(self) -> None:
        """Called once every system has been made."""

    def populate(self) -> list[Complaint]:
        """Brings in what the scenario starts with, and says what there was no room for."""
        return []

    def lose(self, actor: Actor) -> None:
        """Called when an actor has died, and before one is removed or changes side."""

    def sides_held(self) -> Iterable[str]:
        """The sides that it will need again, though no actor or group may have them now."""
        return ()

    def saved(self) -> Any:
        """Its own part of a snapshot: plain data and components. None if it has none."""

    def fill(self, saved: Any) -> None:
        """Takes that back, with each component as a map of its fields."""

    def faults(self) -> Iterable[str]:
        """For the audit, after each tick. It must change nothing."""
        return ()

    def restored(self) -> None:
        """Called once a snapshot has filled the world."""

    @classmethod
    def current(cls) -> Self:
        """This system in the current world."""
        return cast(Self, esper.get_processor(cls))
