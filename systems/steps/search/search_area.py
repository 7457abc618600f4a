"""The step that searches around a disturbance."""

from dataclasses import dataclass, field

from pydantic import Field

from garrison.systems.steps import (
    MOVE_ENDS,
    Angle,
    Done,
    Gait,
    Is,
    Metres,
    Npc,
    Outcome,
    Point,
    Span,
    Step,
    StepTuning,
    Wait,
    Wake,
    distance_between,
    level_with,
    step,
)

# Seconds of slack, so that the NPC does not begin a last turn just as its time runs out.
NEARLY = 0.05


class Tuning(StepTuning):
    turn: Angle = Field(100.0, description="Degrees that the NPC turns between two looks.")
    pause: Span = Field((1.0, 1.6), description="Seconds that each look lasts.")
    pace: Metres = Field(
        4.0,
        description="Metres from the disturbance that the NPC walks, in the behaviours `move` and"
        " `go_to`.",
    )
    spot_pause: Span = Field(
        (0.6, 1.0),
        description="Seconds that the NPC spends at each hiding place, in the behaviour `hunt`.",
    )


@dataclass(slots=True)
class State:
    # What a parent may give: the seconds of the first look, and the behaviour that follows it.
    look: float | None = None
    behaviour: str | None = None
    # With no parent to do it, this step dismisses the disturbance when it ends.
    dismisses: bool = False
    first_look_is_over: bool = False
    phase_ends_at: float = 0.0
    # Degrees that the NPC turns each time, with the sign of the direction that it picked.
    turn: float = 0.0
    centre: Point = (0.0, 0.0)
    # A vector along which the enemy was last seen to move.
    direction: Point = (0.0, 0.0)
    searched: list[Point] = field(default_factory=list)


@step("investigating", needs=Is.DISTURBED)
class Investigating(Step[Tuning, State]):
    """Looks around at a disturbance, and then searches as the type's `pursuit` says. A parent may
    give `look`, in seconds, and the `behaviour` that follows."""

    def start(self, npc: Npc[State]) -> Outcome:
        state, pursuit, disturbance = npc.state, npc.type.pursuit, npc.disturbance
        state.dismisses = state.look is None and state.behaviour is None
        look, at = pursuit.look_seconds if state.look is None else state.look, disturbance.at
        state.behaviour = state.behaviour or pursuit.strong_calm
        state.phase_ends_at = npc.now + look
        state.turn = self.tuning.turn if npc.random() < 0.5 else -self.tuning.turn
        state.centre, state.direction = npc.nearest_way(at), disturbance.direction
        state.searched = [npc.position]
        disturbance.keep_for(look + pursuit.search_seconds)
        npc.stand()
        if not look:
            return self._begin_behaviour(npc)
        if npc.distance_to(at) > 1:
            npc.look_at(at)
        return self._pause(npc, self.tuning.pause)

    def _pause(self, npc: Npc[State], span: Span) -> Wait:
        return Wait(0, min(npc.random(*span), npc.state.phase_ends_at - npc.now))

    def _walk(self, npc: Npc[State], place: Point, gait: Gait | None) -> Wait:
        npc.look_ahead()
        npc.go_to(place, gait, within=0.3)
        return Wait(MOVE_ENDS, npc.state.phase_ends_at - npc.now)

    def _end(self, npc: Npc[State]) -> Done:
        if npc.state.dismisses:
            npc.disturbance.dismiss(calm=True)
        return Done("found nothing")

    def _begin_behaviour(self, npc: Npc[State]) -> Outcome:
        state, pace = npc.state, self.tuning.pace
        state.first_look_is_over = True
        state.phase_ends_at = npc.now + npc.type.pursuit.search_seconds
        if state.behaviour == "forget":
            npc.disturbance.forget_actor()
        if state.behaviour in ("none", "forget"):
            return self._end(npc)
        if state.behaviour == "go_to":
            # The NPC goes a little past the disturbance, the way that the enemy was moving.
            at, (x, y) = npc.disturbance.at, state.direction
            length = distance_between(state.direction, (0, 0)) or 1
            beyond = level_with(at, at[0] + x / length * pace, at[1] + y / length * pace)
            return self._walk(npc, npc.map.search_point(beyond, pace) or npc.position, None)
        return self._next(npc)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, tuning = npc.state, self.tuning
        if npc.now >= state.phase_ends_at - NEARLY:
            return self._end(npc) if state.first_look_is_over else self._begin_behaviour(npc)
        if woke & Wake.ANSWERED:
            return self._hunt(npc)
        if woke & MOVE_ENDS:
            npc.face(npc.heading + state.turn)
            return self._pause(
                npc, tuning.spot_pause if state.behaviour == "hunt" else tuning.pause
            )
        return self._next(npc)

    def _next(self, npc: Npc[State]) -> Outcome:
        state, tuning = npc.state, self.tuning
        match state.behaviour if state.first_look_is_over else "look":
            case "wait":
                return npc.act("listen", state.phase_ends_at - npc.now, hold=False)
            case "glance":
                state.turn = -state.turn
                npc.glance(npc.heading + state.turn)
                return self._pause(npc, tuning.pause)
            case "move":
                wanted = npc.map.point_on_floor(state.centre, npc.random(0, 360), tuning.pace)
                spot = npc.map.search_point(wanted, tuning.pace / 2)
                if spot and npc.line_of_sight(npc.position, spot):
                    return self._walk(npc, spot, "walk")
            case "hunt":
                radius = npc.type.pursuit.search_radius
                given = state.centre, state.direction, radius, state.searched
                return npc.positions.ask("hiding_place", *given) or self._hunt(npc)
        return self._look_round(npc)

    def _hunt(self, npc: Npc[State]) -> Outcome:
        if (place := npc.positions.answer) is None:
            return self._look_round(npc)
        npc.state.searched.append(place.at)
        return self._walk(npc, place.at, None)

    def _look_round(self, npc: Npc[State]) -> Wait:
        npc.face(npc.heading + npc.state.turn)
        return self._pause(npc, self.tuning.pause)
