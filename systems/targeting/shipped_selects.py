"""The target selects that we ship, the highest first."""

from ..core import Actor, Is
from .buddy_leash import buddy_threat
from .selects import select


@select("scripted")
class ScriptedSelect:
    """Picks the actor that the `attack` command named."""

    respects_area = False

    @staticmethod
    def pick(npc: Actor) -> Actor | None:
        return npc.game.actors.get(npc.tracker.scripted) if npc.tracker.scripted else None


@select("combat_threat")
class CombatThreatSelect:
    """Picks the known enemy with the highest threat score, and hunts for it once it is lost."""

    conditions = Is.HUNTING
    stimuli = ("lost",)

    @staticmethod
    def pick(npc: Actor) -> Actor | None:
        if buddy := npc.band.buddy:
            return buddy_threat(npc, buddy)
        return npc.game.actors.get(npc.game.tables.top_threat[npc.slot])


@select("defend_player")
def defend_player(npc: Actor) -> Actor | None:
    """Picks the actor that has hurt the player that the NPC follows."""
    return npc.game.actors.get(npc.tracker.defends_against) if npc.tracker.defends_against else None


@select("buddy_command")
def buddy_command(npc: Actor) -> Actor | None:
    """Picks the actor that the `buddy` command told the NPC to attack."""
    return npc.game.actors.get(npc.tracker.buddy_target) if npc.tracker.buddy_target else None


@select("alertness_source")
class AlertnessSourceSelect:
    """Responds to what has alarmed an ally, or to what the NPC has been told of."""

    conditions = Is.ALERTED
    stimuli = ("told", "ally_threatened", "ally_damaged")
    chain_delay = (0.3, 0.9)
    chain_limit = 3


@select("disturbance")
class DisturbanceSelect:
    """Responds to something that the NPC has half seen, heard or smelt."""

    conditions = Is.GLIMPSED | Is.DISTURBED
    stimuli = (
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
        "shot",
        "killing",
        "thrower",
    )
    delay = (0.2, 0.4)
    chain_delay = (0.3, 0.9)
    chain_limit = 1


@select("dead_body")
class DeadBodySelect:
    """Responds to the body of an ally."""

    conditions = Is.FOUND_BODY | Is.PASSING_BODY
    stimuli = ("body",)
    keeps = 60.0


@select("lure")
class LureSelect:
    """Responds to a lure, if the NPC is the nearest free one that has heard it."""

    conditions = Is.LURED
    stimuli = ("lure",)
    delay = (0.2, 0.5)


@select("bait")
class BaitSelect:
    """Responds to bait that lies near the NPC."""

    conditions = Is.BAITED
    stimuli = ("bait",)
    delay = (0.2, 0.8)


@select("out_of_place")
class OutOfPlaceSelect:
    """Responds to a lamp that has been put out, or to an open door that should be shut. Every type
    whose sensors have the interpreter `out_of_place` uses it."""

    conditions = Is.OUT_OF_PLACE
    stimuli = ("out_of_place",)
    delay = (0.5, 1.2)


@select("wait_for_band_member")
class WaitForBandMemberSelect:
    """Responds to a member of the NPC's band that has fallen behind."""

    conditions = Is.AWAITING_BAND
    stimuli = ("straggler",)
    keeps = 1.0
