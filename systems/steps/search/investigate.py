"""The steps that go to where something happened, and then search there."""

from collections.abc import Sequence

from pydantic import Field

from ....config.schema.values import Gait, Metres, Seconds
from ....native import Wake, unit_vector
from ...core import Is
from ...npc import JOURNEY_ENDS, Npc
from ...planner import Done, Outcome, Push, Step, StepTuning, Wait, step
from .reactions import is_only_a_friend

CALM = ("lull", "low")
WEAK = ("glimpse", "trail")
# Seconds between two looks at whether the one who made the noise has come into view.
FRIEND_CHECK = 0.4
# Seconds that one who knows of an enemy spends looking about, before it searches.
FIRST_LOOK = 2.0


class Tuning(StepTuning):
    gait: Gait | None = Field(None, description="By default, as its alert has it.")
    longest: Seconds = Field(60.0, description="After which it searches wherever it has got to.")
    spread: Metres = Field(
        4.0, description="How far from the place it may stop, to keep apart from others."
    )
    wary_distance: Metres = Field(
        6.0, description="How far it keeps from a `danger` while it first looks."
    )


@step("investigate", needs=Is.DISTURBED)
class Investigate(Step[Tuning]):
    """Goes to a disturbance."""

    def start(self, npc: Npc) -> Outcome:
        npc.state["until"] = npc.now + self.tuning.longest
        return self._set_out(npc)

    def _set_out(self, npc: Npc) -> Outcome:
        lead, state = npc.disturbance, npc.state
        state["roused"] = state.get("roused") or npc.alert not in CALM
        place = npc.spot_near(npc.nearest_way(self._place(npc)), self.tuning.spread)
        if place is None:
            return self._search(npc)
        npc.keep_at_it(state["until"] - npc.now)
        npc.look_ahead()
        npc.go_to(
            place,
            self.tuning.gait or ("run" if lead.cause == "trail" and state["roused"] else None),
            within=0.3,
        )
        return self._on_the_way(npc)

    def _on_the_way(self, npc: Npc) -> Wait:
        maker, left = npc.game.actors.get(npc.disturbance.who), npc.state["until"] - npc.now
        friendly = maker is not None and npc.game.sides.relation(npc, maker) != "hostile"
        return Wait(JOURNEY_ENDS | Wake.DISTURBED, min(left, FRIEND_CHECK) if friendly else left)

    def _place(self, npc: Npc) -> Sequence[float]:
        lead = npc.disturbance
        if lead.cause != "danger":
            return lead.at
        x, y = unit_vector(npc.bearing_to(lead.at))
        return lead.at[0] - x * self.tuning.wary_distance, lead.at[
            1
        ] - y * self.tuning.wary_distance

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if "searching" in npc.state:
            return Done("has noticed something more")
        if is_only_a_friend(npc):
            npc.dismiss()
            return Done("it was only a friend")
        if woke & Wake.DISTURBED:
            npc.state["until"] = npc.now + self.tuning.longest
            return self._set_out(npc)
        if woke & JOURNEY_ENDS or npc.now >= npc.state["until"] - FRIEND_CHECK / 2:
            return self._search(npc)
        return self._on_the_way(npc)

    def _search(self, npc: Npc) -> Outcome:
        pursuit, weak = npc.type.pursuit, npc.disturbance.cause in WEAK
        case = f"{'weak' if weak else 'strong'}_{'roused' if npc.state['roused'] else 'calm'}"
        return search(npc, pursuit.look_seconds, getattr(pursuit, case))

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        npc.dismiss(calm=True)
        return done


def search(npc: Npc, look: float, behaviour: str) -> Push:
    """The parent is resumed if something more is noticed meanwhile."""
    npc.state["searching"] = True
    return Push("investigating", {"look": look, "behaviour": behaviour}, Wait(Wake.DISTURBED))


@step("find_alertness_source", needs=Is.ALERTED)
class FindAlertnessSource(Investigate):
    """Goes to what alarmed an ally, or what an alarm told of."""

    def start(self, npc: Npc) -> Outcome:
        if not npc.pursues():
            return search(npc, FIRST_LOOK, "none")
        npc.say("coming")
        return super().start(npc)

    def _search(self, npc: Npc) -> Outcome:
        return search(npc, FIRST_LOOK, npc.type.pursuit.strong_roused)


@step("find_perceived_opponent", needs=Is.HUNTING)
class FindPerceivedOpponent(Investigate):
    """Hunts from where the enemy was last known, or does what its type says on losing one."""

    def start(self, npc: Npc) -> Outcome:
        lead, lost = npc.disturbance, npc.type.pursuit.lost
        npc.say("lost_target")
        if lost == "find_alarm":
            npc.run_for_alarm(lead.who, lead.at)
        if lost != "keep_looking":
            npc.dismiss(calm=lost == "return_to_job")
            return Done("does not look for those that it loses")
        return super().start(npc) if npc.pursues() else search(npc, FIRST_LOOK, "none")

    def _search(self, npc: Npc) -> Outcome:
        return search(npc, 0, npc.type.pursuit.strong_roused)
