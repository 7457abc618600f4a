"""The step that searches a place."""

from collections.abc import Sequence

from pydantic import Field

from ....config.schema.values import Angle, Gait, Metres, Span
from ....native import separation, unit_vector
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step

# Seconds of slack, so that a last turn is not begun just as time runs out.
NEARLY = 0.05


class Tuning(StepTuning):
    turn: Angle = Field(100.0, description="How far it turns between two looks.")
    pause: Span = Field((1.0, 1.6), description="Seconds that each look lasts.")
    pace: Metres = Field(4.0, description="How far from the place it paces, to `move`.")
    spot_pause: Span = Field(
        (0.6, 1.0), description="Seconds that it spends at each spot of a `hunt`."
    )


@step("investigating", needs=Is.DISTURBED)
class Investigating(Step[Tuning]):
    """Looks about where a disturbance was, and then searches as its pursuit setting says.

    As a child, its state gives `look`, in seconds, and the `behaviour` that follows.
    """

    def start(self, npc: Npc) -> Outcome:
        state, pursuit, lead = npc.state, npc.type.pursuit, npc.disturbance
        state["top"] = not state
        look = state.setdefault("look", pursuit.look_seconds)
        state.setdefault("behaviour", pursuit.strong_calm)
        fact = npc.fact(lead.who)
        state.update(
            doing="look",
            until=npc.now + look,
            seen=[list(npc.position)],
            ahead=list(fact.drift if fact else (0, 0)),
        )
        state["turn"] = self.tuning.turn if npc.random() < 0.5 else -self.tuning.turn
        state["centre"] = list(npc.nearest_way(lead.at))
        npc.keep_at_it(look + pursuit.search_seconds)
        npc.stand()
        if not look:
            return self._begin_behaviour(npc)
        if npc.distance_to(lead.at) > 1:
            npc.look_at(lead.at)
        return self._pause(npc, self.tuning.pause)

    def _pause(self, npc: Npc, span: Sequence[float]) -> Wait:
        return Wait(0, min(npc.random(*span), npc.state["until"] - npc.now))

    def _walk(self, npc: Npc, place: Sequence[float], gait: Gait | None) -> Wait:
        npc.look_ahead()
        npc.go_to(place, gait, within=0.3)
        return Wait(JOURNEY_ENDS, npc.state["until"] - npc.now)

    def _end(self, npc: Npc, reason: str) -> Done:
        if npc.state["top"]:
            npc.dismiss(calm=True)
        return Done(reason)

    def _begin_behaviour(self, npc: Npc) -> Outcome:
        state, lead = npc.state, npc.disturbance
        doing = state["doing"] = state.pop("behaviour")
        state["until"] = npc.now + npc.type.pursuit.search_seconds
        if doing == "forget":
            npc.game.core.perception.forget(npc.handle, lead.who)
        if doing in ("none", "forget"):
            return self._end(npc, "found nothing")
        if doing == "go_to":
            # Right up to the place, and on a little the way that whoever it was had been going.
            (x, y), size = state["ahead"], separation(state["ahead"], (0, 0)) or 1
            beyond = (
                lead.at[0] + x / size * self.tuning.pace,
                lead.at[1] + y / size * self.tuning.pace,
            )
            state["doing"] = "look"
            return self._walk(npc, npc.spot_near(beyond, self.tuning.pace) or npc.position, None)
        return self._next(npc)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        state = npc.state
        if npc.now >= state["until"] - NEARLY:
            return (
                self._begin_behaviour(npc)
                if "behaviour" in state
                else self._end(npc, "found nothing")
            )
        if woke & JOURNEY_ENDS:
            npc.face(npc.heading + state["turn"])
            return self._pause(
                npc, self.tuning.spot_pause if state["doing"] == "hunt" else self.tuning.pause
            )
        return self._next(npc)

    def _next(self, npc: Npc) -> Outcome:
        state, tuning, centre = npc.state, self.tuning, npc.state["centre"]
        match state["doing"]:
            case "wait":
                return npc.act("listen", state["until"] - npc.now, hold=False)
            case "glance":
                state["turn"] = -state["turn"]
                npc.glance(npc.heading + state["turn"])
                return self._pause(npc, tuning.pause)
            case "move":
                x, y = unit_vector(npc.random(0, 360))
                wish = centre[0] + x * tuning.pace, centre[1] + y * tuning.pace
                spot = npc.spot_near(wish, tuning.pace / 2)
                if spot and npc.line_of_sight(npc.position, spot):
                    return self._walk(npc, spot, "walk")
            case "hunt":
                if spot := npc.hiding_spot(
                    centre, npc.type.pursuit.search_radius, state["ahead"], state["seen"]
                ):
                    state["seen"].append(list(spot))
                    return self._walk(npc, spot, None)
        npc.face(npc.heading + state["turn"])
        return self._pause(npc, tuning.pause)
