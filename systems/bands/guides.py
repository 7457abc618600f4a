"""Starts and ends the task of a guide. The guide's steps do the leading."""

from pydantic import Field

from ...components.jobs import GuideTask
from ...config.schema.values import ActorRef, Name, Place
from ...native import SLOT_BITS
from ..core import Actor, Command, CommandError, Game, Is, command, event, names
from ..jobs import Jobs
from ..planner import Planning
from .bands import Bands

GUIDE = event(
    "guide",
    "The state of an NPC that guides a player has changed.",
    target=(int, "The player that is being guided."),
    state=(str, "The guide's new state: `leading`, `waiting`, `returning`, `arrived` or `failed`."),
)


@command("lead")
class Lead(Command):
    """Has an NPC guide a player to a place, which becomes the NPC's post."""

    WORK = 60

    actor: ActorRef = names("actor", "The NPC that guides.")
    player: ActorRef = names("actor", "The player to guide.")
    to: Place = names("node", "Where the guide leads the player.")
    lines: list[Name] = Field(
        [],
        max_length=200,
        description="The keys of the lines that the guide says on the way, in order, while"
        " the player keeps up.",
    )

    def apply(self, game: Game, planning: Planning, bands: Bands, jobs: Jobs) -> None:
        npc = game.actors.find_npc(self.actor)
        player = game.actors.find_player(self.player, "player")
        to = game.places.on_the_map(self.to, "to", npc)
        if not planning.has_entry_for(npc, Is.GUIDING):
            raise CommandError("actor: its tree has no entry that would lead", "refused")
        if not npc.can_reach(to):
            raise CommandError("to: there is no way there", "refused")
        if not all(map(game.words["line"].has_room_for, self.lines)):
            raise CommandError("lines: there is no room for more", "limit")
        task = npc.job.task
        if isinstance(task, GuideTask) and (task.player, task.to) == (player.handle, to):
            return
        if npc.band.leader:
            bands.leave(npc)
        jobs.set_aside(npc)
        npc.job.task = GuideTask(player.handle, to, list(self.lines))
        npc.set_condition(Is.HAS_NODE | Is.ASSEMBLING, False)
        npc.set_condition(Is.GUIDING, True)
        planning.reset(npc, "has a player to lead")


def end_guiding(guide: Actor, how: str) -> None:
    """Ends the guide's task with this `state` in its event. Its position becomes its post."""
    job = guide.job
    assert isinstance(job.task, GuideTask)
    guide.emit(GUIDE, target=job.task.player >> SLOT_BITS, state=how)
    job.post, job.spot, job.task = guide.position, None, None
    guide.set_condition(Is.GUIDING | Is.HAS_ROUTE | Is.HAS_PATROL | Is.HAS_WORK, False)
