"""The table of target selects. Its order is their priority, whatever order a type lists them in."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from ...config.schema.alertness import LEVELS, SelectTuning
from ..core import Actor, Is


@dataclass(frozen=True, slots=True)
class Select:
    """A select picks an enemy to fight, or listens for causes to follow up, or both."""

    name: str
    summary: str
    # Gives a handle, or 0 to pass.
    pick: Callable[[Actor], int] | None = None
    # The conditions that it may set while it follows something up.
    conditions: int = 0
    stimuli: Collection[str] = ()
    delay: Sequence[float] = (0, 0)
    chain_delay: Sequence[float] = (0, 0)
    chain_limit: int = 0
    valid_in: Collection[str] = LEVELS
    keeps: float = 3.0
    respects_area: bool = True

    def tuned(self, tuning: SelectTuning | None) -> "Select":
        return replace(self, **tuning.model_dump(exclude_none=True)) if tuning else self


_SELECTS = (
    Select(
        "scripted",
        "Whoever the `attack` command named.",
        pick=lambda npc: npc.tracker.scripted,
        respects_area=False,
    ),
    Select(
        "combat_threat",
        "The known enemy with the highest threat score, and the hunt for it once it is lost.",
        pick=lambda npc: npc.game.tables.top_threat[npc.slot],
        conditions=Is.HUNTING,
        stimuli=("lost",),
    ),
    Select(
        "defend_player",
        "Whoever has hurt the player that it follows.",
        pick=lambda npc: npc.tracker.defends_against,
    ),
    Select(
        "buddy_command",
        "Whoever a buddy has been told to attack.",
        pick=lambda npc: npc.tracker.buddy_target,
    ),
    Select(
        "alertness_source",
        "What has alarmed an ally, or what it has been told of.",
        conditions=Is.ALERTED,
        stimuli=("told", "ally_threatened", "ally_damaged"),
        chain_delay=(0.3, 0.9),
        chain_limit=3,
    ),
    Select(
        "disturbance",
        "Something half seen, heard or smelt.",
        conditions=Is.GLIMPSED | Is.DISTURBED,
        stimuli=(
            "glimpse",
            "unimportant",
            "interesting",
            "danger",
            "melee",
            "gunfire",
            "smell",
            "trail",
            "ally_disturbed",
            "distraction",
        ),
        delay=(0.2, 0.4),
        chain_delay=(0.3, 0.9),
        chain_limit=1,
    ),
    Select(
        "dead_body",
        "The body of an ally.",
        conditions=Is.FOUND_BODY | Is.PASSING_BODY,
        stimuli=("body",),
        keeps=60.0,
    ),
    Select(
        "lure",
        "A lure that it is the nearest to have heard.",
        conditions=Is.LURED,
        stimuli=("lure",),
        delay=(0.2, 0.5),
    ),
    Select("bait", "Bait.", conditions=Is.BAITED, stimuli=("bait",), delay=(0.2, 0.8)),
    Select(
        "wait_for_band_member",
        "A member of its band who has fallen behind.",
        conditions=Is.AWAITING_BAND,
        stimuli=("straggler",),
        keeps=1.0,
    ),
)
SELECTS = {select.name: select for select in _SELECTS}
