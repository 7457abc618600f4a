"""The commands for sim events and pits."""

from pydantic import Field

from ...config.schema.sim_events import Hazard
from ...config.schema.values import ActorRef, Weight, Whole
from ..core import Command, CommandError, Game, command, look_up, names
from . import pits
from .sim_events import SimEvents


def _check_start(game: Game, name: str, field: str, subject: ActorRef | None) -> int:
    """Returns the subject's handle, or 0."""
    census = game.census
    if name in census.contests:
        raise CommandError(f"{field}: is under way", "refused")
    if (left := census.rests_until.get(name, 0) - game.tick) > 0:
        raise CommandError(
            f"{field}: is cooling down for another {left / game.rate:.1f} s", "refused"
        )
    if subject is None:
        return 0
    guest = game.actors.find_npc(subject, "subject")
    if (
        any(contest.guest == guest.handle for contest in census.contests.values())
        or (guest.job.source or [""])[0] == "sim_event"
    ):
        raise CommandError("subject: is in another sim event", "refused")
    if game.sides.allied(guest.side, game.scenario.sim_events[name].sides[1]):
        raise CommandError("subject: is an ally of the other party", "refused")
    return guest.handle


class Start(Command):
    subject: ActorRef | None = names(
        "actor",
        "An NPC to be the subject's champion, with its own side. It is brought there, and may die.",
        None,
    )
    score: Weight = Field(0.0, description="In the subject's favour, if chance decides.")


@command("sim_event")
class StartSimEvent(Start):
    """Starts a sim event. The result has the `chance` that the subject wins unwatched."""

    WORK = 500

    sim_event: str = names("sim event", "One of `[sim_events]`, with an `at`.")

    def apply(self, game: Game) -> dict[str, object]:
        contests = SimEvents.current()
        if look_up(contests.specs, self.sim_event, "sim_event", "sim event").at is None:
            raise CommandError("sim_event: has no place but a pit", "refused")
        contests.start(
            self.sim_event,
            self.score,
            _check_start(game, self.sim_event, "sim_event", self.subject),
        )
        return {"chance": round(contests.chance(self.sim_event), 6)}


@command("pit")
class StartPit(Start):
    """Starts a fight in a pit. The result has the `tier`, and the `chance` that the subject wins
    unwatched."""

    WORK = 500

    pit: str = names("pit", "One of `[pits]`.")
    tier: Whole | None = Field(
        None, ge=1, description="From 1; by default, the highest that is unlocked."
    )

    def apply(self, game: Game) -> dict[str, object]:
        tiers, contests = look_up(game.scenario.pits, self.pit, "pit").tiers, SimEvents.current()
        unlocked = [
            tier for tier in range(len(tiers)) if not pits.locked_because(game, self.pit, tier)
        ]
        tier = max(unlocked, default=0) if self.tier is None else self.tier - 1
        if tier >= len(tiers):
            raise CommandError(f"tier: there are only {len(tiers)}")
        if reason := pits.locked_because(game, self.pit, tier):
            raise CommandError(f"tier: {reason}", "refused")
        if any(contest.pit == self.pit for contest in game.census.contests.values()):
            raise CommandError("pit: is under way", "refused")
        name = tiers[tier].sim_event
        contests.start(
            name, self.score, _check_start(game, name, "pit", self.subject), self.pit, tier
        )
        return {"tier": tier + 1, "chance": round(contests.chance(name), 6)}


@command("hazard")
class LooseHazard(Command):
    """Looses a hazard in a pit whose fight is being watched."""

    WORK = 100

    pit: str = names("pit", "One of `[pits]`.")
    hazard: Hazard = Field(description="`riot`, `arrows`, `oil`, `gas` or `beasts`.")

    def apply(self, game: Game) -> None:
        look_up(game.scenario.pits, self.pit, "pit")
        for name, contest in game.census.contests.items():
            if contest.pit == self.pit and contest.fought_since is not None:
                pits.loose(game, list(game.scenario.sim_events).index(name), contest, self.hazard)
                return
        raise CommandError("pit: no fight is being watched there", "refused")
