"""Takes actors out of a world for another, brings them in, and takes back those that were refused.

Nothing here speaks to the other world. A server does, and journals what it learns.
"""

from collections.abc import Sequence
from typing import Any

import esper

from ...components.inventory import Inventory
from ...components.travel import Arrivals, Departure, Departures
from ...native import Point, as_list, enumeration, xyz
from ..bands import Bands
from ..core import Actor, CommandError, Game, event
from ..inventory import Inventories
from ..lifecycle import Deaths, Knockouts, Spawning
from ..movement import Mounts
from ..planner import Blackboards
from .admitting import (
    check_party,
    components_of,
    entry_points,
    free_point,
    vacant_place,
    weapon_number,
)
from .packing import describe, party_of
from .party import Kit, Party, Traveller, pack_party, unpack_party

TRANSFERRED = event(
    "transferred",
    "An actor leaves for another world. Its `removed` follows.",
    name=(str | None, "The actor's name, or nil."),
    world=(str, "The name of the world that it goes to."),
    exit=(str | None, "The name of the exit that it took, or nil."),
)
TRANSFERRED_IN = event(
    "transferred_in",
    "An actor has come from another world, just after its `spawned`.",
    name=(str | None, "The actor's name, or nil."),
    world=(str, "The name of the world that it came from."),
    was=(int, "The id that it had there."),
)
TRANSFER_FAILED = event(
    "transfer_failed",
    "An actor could not be delivered, and is back where it left, with a new id.",
    name=(str | None, "The actor's name, or nil."),
    world=(str, "The name of the world that it was to go to."),
    was=(int, "The id that it had when it left."),
    code=(str, "The code of the error."),
    error=(str, "Why it was not delivered."),
)
POSTURES, AWARENESS, LEARNT = map(enumeration, ("POSTURE", "AWARENESS", "LEARNT"))
REMEMBERED_ARRIVALS = 256
USUAL_FORMATION = "mob"


def departures_of(game: Game) -> Departures | None:
    return esper.try_component(game.entity, Departures)


class Travel:
    def __init__(
        self,
        game: Game,
        spawning: Spawning,
        deaths: Deaths,
        bands: Bands,
        mounts: Mounts,
        inventories: Inventories,
        blackboards: Blackboards,
        knockouts: Knockouts,
    ) -> None:
        self.game, self._spawning, self._deaths, self._bands = game, spawning, deaths, bands
        self._mounts, self._inventories = mounts, inventories
        self._blackboards, self._knockouts = blackboards, knockouts
        # Set when a party leaves, and cleared by the server that sends it on.
        self.has_news = False

    # Leaving

    def pack(self, actor: Actor, at: Any, chases: int | None = None) -> tuple[list[Actor], bytes]:
        """Who would go, and their record. It changes nothing. Raises CommandError."""
        departures, most = departures_of(self.game), self.game.scenario.limits.transfers
        if departures and len(departures.waiting) >= most:
            raise CommandError(f"limits.transfers ({most:,}) are under way already", "limit")
        party = party_of(actor, self._bands)
        return party, pack_party(
            at if isinstance(at, str) else as_list(at), describe(party), chases
        )

    def leave(
        self, actor: Actor, world: str, at: Any, exit: str | None = None, chases: int | None = None
    ) -> Departure:
        """Raises CommandError, and has then changed nothing."""
        party, packed = self.pack(actor, at, chases)
        ids, names = [one.id for one in party], [one.name for one in party]
        departure = Departure(world, packed, ids, names)
        departures = self.game.singleton(Departures)
        departures.last, self.has_news = departures.last + 1, True
        departures.waiting[departures.last] = departure
        for one, name in zip(party, names, strict=True):
            one.emit(TRANSFERRED, name=name, world=world, exit=exit)
        # A leader goes last, so that nobody is promoted in its place.
        for one in sorted(party, key=lambda one: not one.band.leader):
            self._deaths.remove(one)
        return departure

    # Arriving

    def check(self, packed: bytes) -> tuple[Party, list[Point]]:
        """It changes nothing. Raises CommandError, with words that go after this world's name."""
        try:
            party = unpack_party(packed)
        except CommandError as error:
            raise CommandError(f"cannot take it: {error.message}", error.code) from None
        check_party(self.game, party)
        return party, entry_points(self.game, party)

    def arrive(self, packed: bytes, source: str) -> list[int]:
        """Gives the new ids. Raises CommandError as `check` does, and has then changed nothing."""
        party, points = self.check(packed)
        actors = self._bring_in(party, points)
        latest = self.game.singleton(Arrivals).handles
        for actor, one in zip(actors, party.travellers, strict=True):
            actor.emit(TRANSFERRED_IN, name=one.name, world=source, was=one.id)
            latest[f"{one.id} {source}"] = actor.handle
        if target := self.game.actors.get(latest.get(f"{party.chases} {source}", 0)):
            self._go_on_chasing(actors, target)
        while len(latest) > REMEMBERED_ARRIVALS:
            del latest[next(iter(latest))]
        return [actor.id for actor in actors]

    def check_return(self, departure: Departure) -> tuple[Party, list[Point]]:
        """As `check`, for actors that come back to where they left."""
        game, party = self.game, unpack_party(departure.party)
        check_party(game, party)
        return party, [
            free_point(game, one, game.places.locate(one.at)) for one in party.travellers
        ]

    def take_back(self, departure: Departure, code: str, error: str) -> list[int]:
        """As `arrive`."""
        party, points = self.check_return(departure)
        actors = self._bring_in(party, points)
        for actor, one in zip(actors, party.travellers, strict=True):
            fields = {"name": one.name, "world": departure.world, "was": one.id}
            actor.emit(TRANSFER_FAILED, **fields, code=code, error=error)
        return [actor.id for actor in actors]

    def _bring_in(self, party: Party, points: Sequence[Point]) -> list[Actor]:
        game, travellers = self.game, party.travellers
        actors = list(map(self._spawn, travellers, points))
        for actor, one in zip(actors, travellers, strict=True):
            if one.unconscious:
                self._knockouts.set_conscious(actor, False)
        for actor, one in zip(actors, travellers, strict=True):
            leader = None if one.leader is None else actors[one.leader]
            if leader and leader is not actor and not game.tables.band[actor.slot]:
                known = one.formation in game.scenario.formations
                self._bands.join(actor, leader, (known and one.formation) or USUAL_FORMATION)
            if one.partner is not None and one.bond and actors[one.partner] is not actor:
                self._mounts.join(actor, actors[one.partner], one.bond)
        return actors

    def _spawn(self, one: Traveller, near: Point) -> Actor:
        game, archetype = self.game, self.game.archetypes[one.type]
        at = vacant_place(game, near, archetype.spec.body.radius)
        # What a trait brings along, such as a gang, is in the party if it is still alive.
        captains = len(game.census.captains)
        actor = self._spawning.spawn(archetype, one.side, at, one.heading, one.name)
        del game.census.captains[captains:]
        handle, tables = actor.handle, game.tables
        game.core.actors.set_health(handle, one.health)
        tables.level[actor.slot] = one.level
        game.core.poses.set_posture(handle, POSTURES[one.stance], True)
        game.core.poses.set_torch(handle, one.torch)
        self._arm(actor, one)
        if one.kit or actor.own_inventory:
            self._inventories.restore(actor, self._inventory(one.kit) if one.kit else Inventory())
        self._blackboards.replace(actor, one.values)
        for component in components_of(one):
            esper.add_component(actor.entity, component)
        return actor

    def _arm(self, actor: Actor, one: Traveller) -> None:
        game, table = self.game, self.game.weapon_table
        number = weapon_number(game, actor.archetype, one.weapon) or 0
        weapon = table.weapons[number]
        if number != game.tables.weapon[actor.slot]:
            table.give(actor, number)
        if weapon and weapon.clip:
            game.tables.rounds[actor.slot] = min(one.rounds, weapon.clip)
            if weapon.clips is not None:
                game.tables.clips[actor.slot] = min(one.clips, weapon.clips)

    def _inventory(self, kit: Kit) -> Inventory:
        def end(seconds: float) -> int:
            return self.game.tick + self.game.ticks(seconds)

        return Inventory(
            traits=list(kit.traits),
            items=dict(kit.items),
            buffs={name: list(map(end, left)) for name, left in kit.buffs.items()},
            timers={name: end(left) for name, left in kit.timers.items()},
            combatant=kit.combatant,
            tags=list(kit.tags),
        )

    def _go_on_chasing(self, chasers: list[Actor], target: Actor) -> None:
        game = self.game
        if not target.alive or game.tables.concealment[target.slot]:
            return
        fact = *xyz(target.position), AWARENESS["definite"], LEARNT["revealed"], 0, game.tick
        for npc in chasers:
            if not npc.type.player and game.sides.relation(npc, target) == "hostile":
                game.core.perception.tell(npc.handle, target.handle, *fact)
