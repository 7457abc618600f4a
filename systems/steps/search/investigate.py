"""The step that goes to a disturbance, and then searches there."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Done,
    Gait,
    Is,
    Metres,
    Npc,
    Outcome,
    Push,
    Seconds,
    Step,
    StepTuning,
    Wait,
    Wake,
    step,
)

CALM_ALERTS = ("lull", "low")
WEAK_CAUSES = ("glimpse", "trail")
# The NPC knows that these places are only a guess, so it does not stop there to look.
HUNTED_CAUSES = ("shot", "killing", "thrower")
# Seconds between two checks on whether a friend that made the noise has come into view.
FRIEND_CHECK = 0.4
# Seconds for which a search goes on before news can move it, so that the NPC does not dither.
LEAST_SEARCH = 1.0


class Tuning(StepTuning):
    gait: Gait | None = Field(
        None,
        description="The gait on the way to the disturbance. By default, the NPC's alert decides.",
    )
    longest: Seconds = Field(
        60.0, description="Seconds after which the NPC searches wherever it has got to."
    )
    spread: Metres = Field(
        4.0,
        description="Metres from the disturbance within which the NPC may stop, to keep apart"
        " from other searchers.",
    )
    wary_distance: Metres = Field(
        6.0, description="Metres that the NPC keeps from a `danger` for its first look."
    )


@dataclass(slots=True)
class State:
    searches_at: float = 0.0
    # Whether the NPC's alert was above `low` at any time that it set out.
    roused: bool = False
    searching: bool = False
    has_news: bool = False


@step("investigate", needs=Is.DISTURBED)
class Investigate(Step[Tuning, State]):
    """Goes to a disturbance, and then pushes `investigating` to search there."""

    def start(self, npc: Npc[State]) -> Outcome:
        return self._set_out(npc)

    def _set_out(self, npc: Npc[State]) -> Outcome:
        state, disturbance = npc.state, npc.disturbance
        state.searches_at = npc.now + self.tuning.longest
        state.roused = state.roused or npc.alert not in CALM_ALERTS
        goal = disturbance.at
        if disturbance.cause == "danger":
            goal = npc.map.point_on_floor(goal, npc.bearing_to(goal), -self.tuning.wary_distance)
        disturbance.keep_for(state.searches_at - npc.now)
        asked = npc.positions.ask("search_spot", npc.nearest_way(goal), None, self.tuning.spread)
        return asked or self._go(npc)

    def _go(self, npc: Npc[State]) -> Outcome:
        state, disturbance, place = npc.state, npc.disturbance, npc.positions.answer
        if place is None:
            return self.on_arrival(npc)
        npc.look_ahead()
        hurries = state.roused and disturbance.cause == "trail"
        npc.go_to(place.at, self.tuning.gait or ("run" if hurries else None), within=0.3)
        return self._on_the_way(npc, disturbance.actor)

    def _on_the_way(self, npc: Npc[State], maker: Npc | None) -> Wait:
        seconds = npc.state.searches_at - npc.now
        if maker and npc.relation_to(maker) != "hostile":
            seconds = min(seconds, FRIEND_CHECK)
        return Wait(MOVE_ENDS | Wake.DISTURBED, seconds)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state = npc.state
        if state.searching:
            if (rest := state.searches_at + LEAST_SEARCH - npc.now) > npc.time_step / 2:
                state.has_news = True
                return Wait(0, rest)
            return Done("has noticed something more")
        disturbance = npc.disturbance
        if disturbance.is_harmless:
            disturbance.dismiss()
            return Done("it was only a friend")
        if woke & Wake.ANSWERED:
            return self._go(npc)
        if woke & Wake.DISTURBED:
            return self._set_out(npc)
        if woke & MOVE_ENDS or npc.now >= state.searches_at - FRIEND_CHECK / 2:
            return self.on_arrival(npc)
        return self._on_the_way(npc, disturbance.actor)

    def on_arrival(self, npc: Npc[State]) -> Outcome:
        pursuit, roused = npc.type.pursuit, npc.state.roused
        if npc.disturbance.cause in WEAK_CAUSES:
            behaviour = pursuit.weak_roused if roused else pursuit.weak_calm
        else:
            behaviour = pursuit.strong_roused if roused else pursuit.strong_calm
        hunts = npc.disturbance.cause in HUNTED_CAUSES
        return self.search(npc, 0.0 if hunts else pursuit.look_seconds, behaviour)

    def search(self, npc: Npc[State], look_seconds: float, behaviour: str) -> Push:
        """This step is resumed if the NPC notices something more during the search."""
        npc.state.searching, npc.state.searches_at = True, npc.now
        search = {"look": look_seconds, "behaviour": behaviour}
        return Push("investigating", search, meanwhile=Wait(Wake.DISTURBED))

    def child_ended(self, npc: Npc[State], done: Done) -> Outcome:
        if npc.state.has_news:
            return Done("has noticed something more")
        npc.disturbance.dismiss(calm=True)
        return done
