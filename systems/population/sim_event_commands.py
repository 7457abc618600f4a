"""The commands for sim events and pits."""

from pydantic import Field

from ...components.population import FromSimEvent
from ...config.schema.sim_events import Hazard
from ...config.schema.values import ActorRef, Integer, Weight
from ..core import Command, CommandError, Game, command, look_up, names
from .pits import Pits
from .sim_events import SimEvents


def _check_start(events: SimEvents, name: str, field: str, subject: ActorRef | None) -> int:
    """Refuses a sim event that cannot start. Returns the subject's handle, or 0."""
    game = events.game
    if name in events.runs:
        raise CommandError(f"{field}: is under way", "refused")
    if (left := events.history.rests_until.get(name, 0) - game.tick) > 0:
        raise CommandError(
            f"{field}: is cooling down for another {left / game.rate:.1f} s", "refused"
        )
    if subject is None:
        return 0
    guest = game.actors.find_npc(subject, "subject")
    if any(run.guest == guest.handle for run in events.runs.values()) or isinstance(
        guest.job.source, FromSimEvent
    ):
        raise CommandError("subject: is in another sim event", "refused")
    if game.sides.allied(guest.side, game.scenario.sim_events[name].sides[1]):
        raise CommandError("subject: is an ally of the other party", "refused")
    return guest.handle


class StartCommand(Command):
    """The fields of both commands that start a sim event."""

    subject: ActorRef | None = names(
        "actor",
        "An existing NPC to be the subject's champion. It keeps its own side, is moved to the"
        " fight, and may die.",
        None,
    )
    score: Weight = Field(
        0.0,
        description="A score in the subject's favour, which counts if chance decides the outcome.",
    )


@command("sim_event")
class StartSimEvent(StartCommand):
    """Starts a sim event. The result has the `chance` that the subject wins if no player
    watches."""

    WORK = 500

    sim_event: str = names(
        "sim event", "The name of one of `[sim_events]`, which must have an `at`."
    )

    def apply(self, game: Game, events: SimEvents) -> dict[str, object]:
        if look_up(events.specs, self.sim_event, "sim_event", "sim event").at is None:
            raise CommandError("sim_event: has no place but a pit", "refused")
        events.start(
            self.sim_event,
            self.score,
            _check_start(events, self.sim_event, "sim_event", self.subject),
        )
        return {"chance": round(events.chance(self.sim_event), 6)}


@command("pit")
class StartPit(StartCommand):
    """Starts a fight in a pit. The result has the `tier`, and the `chance` that the subject wins if
    no player watches."""

    WORK = 500

    pit: str = names("pit", "The name of one of `[pits]`.")
    tier: Integer | None = Field(
        None,
        ge=1,
        description="The tier to fight in, counted from 1; by default, the highest that is"
        " unlocked.",
    )

    def apply(self, game: Game, events: SimEvents, pits: Pits) -> dict[str, object]:
        tiers = look_up(game.scenario.pits, self.pit, "pit").tiers
        unlocked = [tier for tier in range(len(tiers)) if not pits.locked_because(self.pit, tier)]
        tier = max(unlocked, default=0) if self.tier is None else self.tier - 1
        if tier >= len(tiers):
            raise CommandError(f"tier: there are only {len(tiers)}")
        if reason := pits.locked_because(self.pit, tier):
            raise CommandError(f"tier: {reason}", "refused")
        if any(run.pit == self.pit for run in events.runs.values()):
            raise CommandError("pit: is under way", "refused")
        name = tiers[tier].sim_event
        events.start(
            name, self.score, _check_start(events, name, "pit", self.subject), self.pit, tier
        )
        return {"tier": tier + 1, "chance": round(events.chance(name), 6)}


@command("hazard")
class ReleaseHazard(Command):
    """Releases a hazard in a pit whose fight a player is watching."""

    WORK = 100

    pit: str = names("pit", "The name of one of `[pits]`.")
    hazard: Hazard = Field(description="The kind of hazard to release.")

    def apply(self, game: Game, events: SimEvents, pits: Pits) -> None:
        look_up(game.scenario.pits, self.pit, "pit")
        for run in events.runs.values():
            if run.pit == self.pit and run.fought_since is not None:
                pits.release_hazard(run, self.hazard)
                return
        raise CommandError("pit: no fight is being watched there", "refused")
