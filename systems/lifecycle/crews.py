"""Forms a scenario's bands up again, in whatever order their members respawn."""

import esper

from ...components.lifecycle import Crew, Crews
from ...config.schema.scenario import ActorSpec
from ..bands import Bands
from ..core import Actor, Game


def crew_of(actor: Actor) -> int:
    """The id of the actor's crew, or 0."""
    crew = esper.try_component(actor.entity, Crew)
    return crew.id if crew else 0


class CrewKeeper:
    """The part of spawning that remembers who started in a band with whom."""

    def __init__(self, game: Game, bands: Bands) -> None:
        self._game, self._bands = game, bands
        self._crews = game.singleton(Crews)

    def enrol(self, actor: Actor, crew: int = 0, leader: str | None = None) -> int:
        """Adds an actor to a crew: this one, or that of a named leader, or a new one."""
        crews = self._crews
        crew = crew or crews.led_by.get(leader or "") or len(crews.members) + 1
        if leader:
            crews.led_by[leader] = crew
        crews.members.setdefault(crew, []).append(actor.handle)
        esper.add_component(actor.entity, Crew(crew))
        return crew

    def rejoin(self, actor: Actor, spec: ActorSpec, crew: int) -> None:
        """Puts an actor that has respawned back in its band. A leader gathers its followers."""
        game, mates = self._game, self._free_members(crew)
        if crew:
            self.enrol(actor, crew)
        leader = game.actors.by_name.get(spec.leader or "")
        promotes = game.scenario.formations[spec.band].succession == "promote"
        if leader and leader.alive and leader.side == spec.side:
            self._bands.join(actor, leader, spec.band)
        elif mates and (promotes or not spec.leader):
            head = next((one for one in mates if game.tables.band[one.slot]), mates[0])
            for one in (*mates, actor):
                if one is not head and not game.tables.band[one.slot]:
                    self._bands.join(one, head, spec.band)
        self._gather(actor, self._free_members(self._crews.led_by.get(actor.name or "", 0)))

    def _gather(self, leader: Actor, followers: list[Actor]) -> None:
        game = self._game
        followers = [one for one in followers if one.side == leader.side]
        # A stand-in leaves last, so that nobody is promoted in its place.
        for follower in sorted(followers, key=lambda one: not one.band.leader):
            self._bands.leave(follower)
        for follower in followers:
            self._bands.join(follower, leader, game.scenario.actors[follower.job.origin or 0].band)

    def _free_members(self, crew: int) -> list[Actor]:
        """The living members that have not been given to another side, band or battle group."""
        game, handles = self._game, self._crews.members.get(crew, [])
        handles[:] = filter(game.actors.get, handles)
        return [
            one
            for one in map(game.actors.get, handles)
            if one
            and one.alive
            and one.job.origin is not None
            and one.side == game.scenario.actors[one.job.origin].side
            and not game.tables.group[one.slot]
            and not self._follows_a_stranger(one, handles)
        ]

    def _follows_a_stranger(self, member: Actor, crew: list[int]) -> bool:
        leader = self._game.actors.get(member.band.leader)
        return leader is not None and leader.alive and leader.handle not in crew
