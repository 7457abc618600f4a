"""Has an NPC see through lures, thrown stones and the like when they keep coming."""

from ...components.perception import Disturbance
from ...native import Point, distance_between, xyz
from ..core import Actor
from ..perception import Alerting, say

LOUD = ("danger", "melee", "gunfire")
DECOY_CAUSES = ("lure", "distraction", "interesting", *LOUD)
# Seconds. Noises closer together than this are one trick. A racket is one while it goes on.
SAME_TRICK, SAME_RACKET = 4.0, 15.0
# Metres. A noise this far from its maker was thrown there.
THROWN_BEYOND = 3.0
STARE_SECONDS = 4.0


def _is_decoy(npc: Actor, disturbance: Disturbance) -> bool:
    if disturbance.cause in ("lure", "distraction"):
        return True
    if disturbance.cause == "danger":
        return not disturbance.who  # or it is a shot, which is traced back only roughly
    maker = npc.game.actors.get(disturbance.who)
    return not disturbance.who or (
        maker is not None
        and distance_between(maker.position, disturbance.at) > THROWN_BEYOND
        and npc.game.sides.relation(npc, maker) == "hostile"
    )


def _thrower_at(npc: Actor, disturbance: Disturbance) -> Point:
    """Roughly where the trick came from. If the game has not said whose it is, it is taken to be
    the nearest hostile player's that could have thrown it. With none, the NPC searches where it
    stands."""
    game, at = npc.game, disturbance.at
    thrower = game.actors.get(disturbance.who or disturbance.thrower)
    if thrower is None:
        near = map(game.actors.at, game.core.actors.near(*xyz(at), npc.type.alertness.throw_range))
        players = [
            one for one in near if one.type.player and game.sides.relation(npc, one) == "hostile"
        ]
        thrower = min(players, key=lambda one: distance_between(one.position, at), default=None)
    if thrower is None or game.tables.concealment[thrower.slot]:
        return npc.position
    return game.core.perception.guess_origin(npc.handle, *xyz(thrower.position)) or npc.position


def see_through(alerting: Alerting, npc: Actor, disturbance: Disturbance) -> Disturbance | None:
    """What the NPC makes of a disturbance. It falls for the first few decoys, only stares at the
    next, and after that goes for the thrower. None if it has already dealt with this one."""
    profile, alertness, game = npc.archetype.spec.alertness, npc.alertness, npc.game
    if not profile.fooled or not _is_decoy(npc, disturbance):
        return disturbance
    since = game.tick - alertness.decoyed_at
    if since > game.ticks(profile.wary_seconds):
        alertness.decoys = 0
    if disturbance.lure:
        is_new = disturbance.lure > alertness.last_lure
        alertness.last_lure = max(alertness.last_lure, disturbance.lure)
    elif disturbance.cause in LOUD:
        is_new = not alertness.decoys or since >= game.ticks(SAME_RACKET)
        alertness.decoyed_at = game.tick
    else:
        is_new = not alertness.decoys or since >= game.ticks(SAME_TRICK)
    if is_new:
        alertness.decoys, alertness.decoyed_at = alertness.decoys + 1, game.tick
    if alertness.decoys <= profile.fooled:
        return disturbance
    if not is_new:
        return disturbance if disturbance.cause in LOUD and since > game.rate else None
    alerting.make_wary(npc)
    say(npc, "wary")
    if alertness.decoys == profile.fooled + 1:
        return Disturbance("distraction", disturbance.at, 0, game.tick, seconds=STARE_SECONDS)
    return Disturbance("thrower", _thrower_at(npc, disturbance), 0, game.tick)
