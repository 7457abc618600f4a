"""The abilities that an attacker uses beside its weapon."""

from ....native import Point, heading_of, separation, unit_vector
from ...core import event
from ...npc import Npc
from .tactics import behaviour_of

ABILITY = event(
    "ability", "An NPC has used one.", ability="`cloak`, `teleport`, `volley`, `beam` or `leap`."
)
# Seconds that each holds its user.
CAST_SECONDS, BLINK_SECONDS = 0.6, 0.4
# Seconds that a beam goes on once something has come in its way.
BLOCKED_BEAM = 1.0
BEHIND = 1.3  # metres
TURNS = (0, 40, -40, 80, -80, 120, -120, 160, -160)
CALLED_FOR_BY = {
    "volley": ("phantom_volley",),
    "cloak": ("phantom_volley", "phantom_advance"),
    "approach": ("phantom_volley",),
    "escape": ("phantom_melee",),
}


def _may(npc: Npc, use: str) -> bool:
    """An ability that none of its behaviours calls for is used at any range."""
    callers = CALLED_FOR_BY[use]
    timer = "teleport" if use in ("approach", "escape") else use
    phantom = any(behaviour.startswith("phantom") for behaviour in npc.type.combat.behaviours)
    called_for = _breaks_off_by(npc, *callers) if use == "escape" else behaviour_of(npc) in callers
    return (called_for or not phantom) and not npc.is_waiting_on(timer)


def _breaks_off_by(npc: Npc, behaviour: str) -> bool:
    """A throw may have flung it out of the range at which it was fighting."""
    flung = npc.range_case == "medium_retreat" and npc.type.combat.short == behaviour
    return flung or behaviour_of(npc) == behaviour


def _used(npc: Npc, ability: str, cooldown: float, seconds: float) -> bool:
    npc.set_timer(ability, cooldown)
    npc.emit(ABILITY, ability=ability)
    npc.act(ability, seconds)
    return True


def _landing(npc: Npc, heading: float, distance: float) -> Point | None:
    """A free place so far from its target, in sight of it, that it could have walked to."""
    at, radius = npc.target_at, npc.type.body.radius
    for share in (1, 0.6) if distance > 2 * BEHIND else (1,):
        for turn in TURNS:
            x, y = unit_vector(heading + turn)
            place = at[0] + x * distance * share, at[1] + y * distance * share
            if (
                npc.game.core.actors.has_room(*place, radius)
                and npc.line_of_sight(place, at)
                and npc.can_reach(place)
            ):
                return place
    return None


def _teleport(npc: Npc, place: Point | None, cooldown: float) -> bool:
    if place is None:
        return False
    x, y = npc.target_at
    npc.game.core.actors.place(
        npc.handle, *place, heading_of(x - place[0], y - place[1]), 0, 0, False
    )
    return _used(npc, "teleport", cooldown, BLINK_SECONDS)


def break_off(npc: Npc) -> bool:
    """Teleports or leaps away after quick damage or a throw, and returns whether it did."""
    tables, teleport = npc.game.tables, npc.type.abilities.teleport
    if not tables.punished[npc.slot] or npc.game.tick < tables.steady_until[npc.slot]:
        return False
    tables.punished[npc.slot] = False
    if "beam_until" in npc.state:
        return False
    if teleport and _may(npc, "escape"):
        place = _landing(npc, npc.bearing_to(npc.target_at) + 180, teleport.distance)
        return _teleport(npc, place, teleport.cooldown)
    leaps = _breaks_off_by(npc, "shielded_melee") and npc.perform("evade")
    if leaps:
        npc.emit(ABILITY, ability="leap")
    return leaps


def use_ability(npc: Npc, stymied: bool = False) -> bool:
    """Uses the first that is called for, and returns whether there was one. One who is `stymied`
    cannot walk to its target."""
    abilities, tables, target = npc.type.abilities, npc.game.tables, npc.target
    if target is None or not npc.sees_target or npc.game.tick < tables.steady_until[npc.slot]:
        return False
    away, teleport = separation(npc.position, npc.target_at), abilities.teleport
    volley, conjure = abilities.volley, npc.game.core.combat.shoot_with
    if (
        volley
        and (_may(npc, "volley") or (stymied and not npc.is_waiting_on("volley")))
        and away <= volley.shot.reach
        and conjure(npc.handle, target.handle, npc.game.weapon_table.index(volley.shot))
    ):
        return _used(npc, "volley", volley.cooldown, CAST_SECONDS)
    if (cloak := abilities.cloak) and _may(npc, "cloak") and away > cloak.beyond:
        npc._systems.inventories.cloak(npc, cloak.seconds)
        return _used(npc, "cloak", cloak.cooldown, CAST_SECONDS)
    if teleport and _may(npc, "approach") and away > teleport.distance:
        facing = heading_of(tables.heading_x[target.slot], tables.heading_y[target.slot])
        return _teleport(
            npc, _landing(npc, facing + 180, BEHIND + target.type.body.radius), teleport.cooldown
        )
    return False


def channel(npc: Npc, called_for: bool, stymied: bool = False) -> bool:
    """Starts a beam or keeps it up, and returns whether it is channelling."""
    beam, state, target = npc.type.abilities.beam, npc.state, npc.target
    if beam is None or target is None:
        return False
    if "beam_until" in state:
        blocked = npc.sees_target and not npc.game.core.combat.beam(
            npc.handle, target.handle, beam.range, beam.damage * (npc.now - state["beam_at"])
        )
        state["beam_at"] = npc.now
        if blocked:
            state["beam_until"] = min(state["beam_until"], npc.now + BLOCKED_BEAM)
        if npc.now < state["beam_until"] and (stymied or npc.range_case != "short"):
            return True
        del state["beam_until"]
        npc.set_timer("beam", beam.rest)
        npc.act("idle", 0, hold=False)
        return False
    wanted = called_for or (
        "channel_beam" not in npc.type.combat.behaviours and npc.range_case != "short"
    )
    if (
        not wanted
        or npc.is_waiting_on("beam")
        or not npc.sees_target
        or npc.distance_to(npc.target_at) > beam.range
    ):
        return False
    state["beam_until"], state["beam_at"] = npc.now + beam.seconds, npc.now
    return _used(npc, "beam", beam.rest, beam.seconds)
