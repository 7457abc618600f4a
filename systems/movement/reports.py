"""Puts a player where a row of a report says, with no model, and checks a player's own moves."""

from functools import lru_cache
from math import nan
from typing import Any

from ...native import as_list, enumeration
from ...native.actors import TRUSTED, move_limits
from ..core import Actor, CommandError, Game

MAX_SPEED = 1000.0  # metres a second
ROW = (
    *("actor", "x", "y", "z", "heading", "velocity_x", "velocity_y"),
    *("gait", "stance", "pitch", "visibility", "teleport"),
)
# How many values of a row the quick way reads, and how many a row usually has.
QUICK, USUAL = ROW.index("teleport"), ROW.index("gait")
GAITS: dict[str | None, int] = {
    None if name == "auto" else name: number for name, number in enumeration("GAIT").items()
}
POSTURES, REPORTED = enumeration("POSTURE"), enumeration("REPORTED")
NO_GAIT, TAKEN_OVER = GAITS[None], REPORTED["taken_over"]
PADDING: list[Any] = [None] * QUICK
_are_numbers = frozenset((float, int, type(None))).issuperset
_limits = lru_cache(maxsize=8)(move_limits)


def limits_of(game: Game, leeway: float = 1.0) -> object:
    rules = game.scenario.players
    return _limits(rules.speed_share * leeway, rules.burst_seconds, rules.jump)


def _is_pose(stance: Any, pitch: Any, visibility: Any, limits: object) -> bool:
    return (
        (stance is None or stance in POSTURES)
        and _are_numbers((type(pitch), type(visibility)))
        and (pitch is None or -90 <= pitch <= 90)
        and (visibility is None or (0 <= visibility <= 1 and limits is TRUSTED))
    )


def _set_pose(actor: Actor, stance: Any, pitch: Any, visibility: Any) -> None:
    poses = actor.game.core.poses
    if pitch is not None:
        poses.set_lift_and_pitch(actor.handle, nan, pitch)
    if stance is not None:
        poses.set_posture(actor.handle, POSTURES[stance], True)
    if visibility is not None:
        poses.set_visibility(actor.handle, visibility)


def place_quickly(game: Game, row: Any, limits: object) -> Actor | None:
    """Applies an ordinary row, and returns its actor. For any other row it changes nothing and
    returns None: the command `place` then deals with it, or says what is wrong."""
    if type(row) is not list or len(row) > QUICK:
        return None
    pose, gait = None, NO_GAIT
    try:
        if len(row) == USUAL:
            who, x, y, z, heading, vx, vy = row
        else:
            who, x, y, z, heading, vx, vy, named, *pose = row + PADDING[len(row) :]
            gait = GAITS[named]
            if not _is_pose(pose[0], pose[1], pose[2], limits):
                return None
        actor = game.actors.by_id[who] if type(who) is int else game.actors.by_name[who]
        # C takes NaN to mean that a value was left out.
        if z != z or heading != heading:
            return None
        if not _are_numbers((type(x), type(y), type(z), type(heading), type(vx), type(vy))):
            return None
        z, heading = nan if z is None else z, nan if heading is None else heading
        report = game.core.actors.report
        outcome = report(actor.handle, x, y, z, heading, vx or 0.0, vy or 0.0, gait, limits)
    except (KeyError, TypeError, OverflowError):
        return None
    if outcome:
        if outcome != TAKEN_OVER:
            return None
        actor.end_move_order("replaced")
    if pose:
        _set_pose(actor, *pose)
    return actor


def place_checked(
    actor: Actor,
    pose: tuple[float, float, float, float],
    velocity: tuple[float, float],
    gait: str | None,
    limits: object,
) -> None:
    """Raises CommandError unless the player could have got there. `pose` is x, y, z and heading."""
    outcome = actor.game.core.actors.report(actor.handle, *pose, *velocity, GAITS[gait], limits)
    if outcome == TAKEN_OVER:
        actor.end_move_order("replaced")
    elif outcome:
        why = {
            REPORTED["held"]: "actor: is dead, down, held or off the ground, and cannot move",
            REPORTED["too_fast"]: "at: is too far: the move is faster than the actor can run",
            REPORTED["blocked"]: "at: is beyond a wall, a shut door or too high a step",
        }.get(outcome, "actor: is not a player")
        raise CommandError(f"{why}; it stays at {as_list(actor.position, 3)}", "refused")
