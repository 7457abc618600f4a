"""A buddy creeps and crouches when its player does."""

from ...components.bands import Buddy
from ...native import enumeration
from ..core import Actor

CREEP, ANY_GAIT = (enumeration("GAIT")[name] for name in ("creep", "auto"))
STAND = enumeration("POSTURE")["stand"]


def copy_player(npc: Actor, buddy: Buddy, player: Actor) -> None:
    tables = npc.game.tables
    _set_creeping(npc, buddy, tables.gait[player.slot] == CREEP)
    _set_posture(npc, buddy, tables.posture[player.slot])


def stop_sneaking(npc: Actor, buddy: Buddy) -> None:
    _set_creeping(npc, buddy, False)
    _set_posture(npc, buddy, STAND)


def _set_creeping(npc: Actor, buddy: Buddy, creeps: bool) -> None:
    """A gait that `force_gait` has set is left alone."""
    if creeps != buddy.creeps:
        forced = npc.game.tables.ints("orders.forced_gait")
        if forced[npc.slot] == (ANY_GAIT if creeps else CREEP):
            forced[npc.slot] = CREEP if creeps else ANY_GAIT
        elif creeps:
            return
        buddy.creeps = creeps


def _set_posture(npc: Actor, buddy: Buddy, posture: int) -> None:
    """With STAND, the buddy goes back to its own stance."""
    game = npc.game
    if posture != STAND:
        if buddy.own_posture is None:
            buddy.own_posture = game.tables.own_posture[npc.slot]
        if game.tables.own_posture[npc.slot] != posture:
            game.core.poses.set_posture(npc.handle, posture, True)
    elif buddy.own_posture is not None:
        game.core.poses.set_posture(npc.handle, buddy.own_posture, True)
        buddy.own_posture = None
