"""What a combat profile has an NPC do, as its fight stands now."""

from typing import Literal

from ....native import enumeration
from ...core import Is
from ...npc import Npc

Tactic = Literal["none", "stare", "melee", "shoot", "charge", "close", "retreat", "alarm", "beam"]
TACTICS: dict[str, Tactic] = {
    "none": "none",
    "stare": "stare",
    "hold_and_fire": "shoot",
    "slow_fire": "shoot",
    "firing_charge": "charge",
    "heavy_advance": "charge",
    "melee": "melee",
    "regenerating_melee": "melee",
    "phantom_melee": "melee",
    "shielded_melee": "melee",
    "phantom_volley": "close",
    "phantom_advance": "close",
    "run_for_alarm": "alarm",
    "channel_beam": "beam",
}
WITHOUT_A_WEAPON: dict[str, Tactic] = {
    "melee": "melee",
    "retreat": "retreat",
    "run_for_alarm": "alarm",
}
WITHIN = {
    "always": ("short", "medium", "medium_retreat", "long", "long_retreat"),
    "medium_range": ("short", "medium", "medium_retreat"),
    "short_range": ("short",),
}
REELS = list(enumeration("HIT_REACTION"))
# Seconds for which a blow counts as having just been struck.
JUST_PUNCHED = 3.0


def behaviour_of(npc: Npc) -> str:
    return npc.type.combat.behaviours[npc.game.tables.range[npc.slot]]


def hurt_by_target(npc: Npc, within_seconds: float) -> bool:
    game, tables, slot = npc.game, npc.game.tables, npc.slot
    lately = game.tick - tables.hurt_at[slot] <= game.ticks(within_seconds)
    return lately and npc.has(Is.HAS_TARGET) and tables.hurt_by[slot] == tables.target[slot]


def melee_overrides(npc: Npc) -> bool:
    if npc.is_waiting_on("melee"):
        return True
    override, game = npc.type.combat.melee_override, npc.game
    if override != "if_punched":
        return npc.range_case in WITHIN.get(override, ())
    punched_at = game.tables.punched_at[npc.slot]
    return punched_at > 0 and game.tick - punched_at <= game.ticks(JUST_PUNCHED)


def choose_tactic(npc: Npc, must_fight: bool) -> Tactic:
    """With `must_fight` it neither backs off nor runs for a console."""
    weapon = npc.weapon
    shoots = weapon is not None and weapon.kind == "ranged" and npc.loaded
    tactic = _preferred(npc, must_fight, shoots)
    # It does not put a loaded weapon away for one whom it cannot get at.
    return "shoot" if shoots and tactic == "melee" and not npc.can_reach(npc.target_at) else tactic


def _preferred(npc: Npc, must_fight: bool, shoots: bool) -> Tactic:
    combat, weapon = npc.type.combat, npc.weapon
    tactic = TACTICS[behaviour_of(npc)]
    if npc.is_waiting_on("melee"):
        return "melee"
    if melee_overrides(npc):
        if shoots and tactic in ("shoot", "charge"):
            npc.set_timer("melee", combat.override_seconds)
        return "melee"
    if not npc.loaded and tactic in ("shoot", "charge", "melee"):
        tactic = WITHOUT_A_WEAPON[combat.no_weapon]
    if must_fight and tactic in ("alarm", "retreat"):
        tactic = "shoot"
    if tactic not in ("shoot", "charge"):
        return tactic
    target = npc.target if npc.sees_target else None
    if (
        shoots
        and weapon
        and target
        and REELS[npc.game.tables.hit_reaction[target.slot]] in weapon.melee_against
    ):
        npc.set_timer("melee", weapon.melee_seconds)
        return "melee"
    return tactic if shoots else "melee"
