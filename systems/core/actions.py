"""Every action (animation) that Garrison's own code and content stream.

It is a list for animators, and no limit: a game, a scenario or a plugin may play any other name.
"""

from typing import NamedTuple


class Action(NamedTuple):
    summary: str
    # Whether it lasts for as long as some state does, so that its clip should repeat or hold.
    loops: bool
    # Whether the server moves the body while it plays.
    moves: bool


def _alike(loops: bool, moves: bool, **summaries: str) -> dict[str, Action]:
    return {name: Action(summary, loops, moves) for name, summary in summaries.items()}


_LOOPS_IN_PLACE = _alike(
    loops=True,
    moves=False,
    idle="Stands, crouches or lies as its `stance` says.",
    stunned="Sways, stunned.",
    down="Lies where it was knocked down.",
    unconscious="Lies knocked out.",
    cower="Cowers.",
    guard="Stands guard over an ally that is down.",
    lurk="Lies in wait.",
    beam="Channels a beam at its target.",
    work="Works at a node that names no action.",
    menace="Threatens prisoners.",
    capture="Takes a battle node.",
    examine="Kneels by a body that it has found.",
    feed="Eats bait.",
    use_console="Works a console that names no action.",
    hammer="Hammers at an anvil or a bench.",
    saw="Saws wood.",
    chop="Chops wood.",
    scrub="Scrubs a floor.",
    tell_tale="Tells a tale to a circle of listeners.",
    listen="Sits and listens.",
    knead="Kneads dough.",
    sell="Tends a stall or a bar.",
    drink="Sits and drinks.",
    sit="Sits.",
    sleep="Lies asleep.",
)
_LOOPS_MOVING = _alike(
    loops=True,
    moves=True,
    move="Creeps, walks or runs, as its `gait` and its `stance` say.",
    climb="Climbs a ladder or a siege tower.",
    fall="Falls, or flies from a push.",
    fly="Flies.",
    borne="Is ridden or carried.",
)
_ONCE_MOVING = _alike(
    loops=False,
    moves=True,
    jump="Jumps a gap, or drops from a ledge.",
    teleport="Vanishes, and appears somewhere else.",
    strike="Strikes a plain blow. Some techniques step in as they do.",
    shoot="Shoots. A player, or an NPC that charges, may keep moving.",
    position="Steps in, before a blow.",
    feint="Steps in, to draw a reaction.",
    manoeuvre="Steps aside or back in a fight.",
    evade="Springs away from a blow or a shot.",
    leap="Leaps far back.",
    lunge="Lunges forward with a blow.",
    pounce="Pounces on its prey.",
    sweep="Strikes low. In a combination, it steps in.",
    overhead="Strikes from above. In a combination, it steps in.",
)
_ONCE_IN_PLACE = _alike(
    loops=False,
    moves=False,
    die="Dies. The corpse keeps this action.",
    reload="Reloads its weapon.",
    block="Takes a blow on its guard.",
    recoil="Staggers from a hit.",
    get_up="Gets up from the ground.",
    thrown="Is held for a throw.",
    executed="Is being executed.",
    throw="Takes hold of its enemy, and throws it.",
    backhand="Strikes at an enemy beside or behind it.",
    shove="Shoves its enemy.",
    trip="Trips its enemy.",
    kick="Kicks.",
    thrust="Thrusts its weapon.",
    rising_cut="Strikes as it gets up.",
    smash="Strikes a heavy blow from above.",
    slam="Strikes a blow that cannot be blocked.",
    crush="Crushes an enemy that is down.",
    heave="Throws its enemies off as it gets up.",
    bite="Bites.",
    telegraph="Shows that it is about to attack.",
    taunt="Taunts its enemy.",
    cheer="Cheers.",
    give_up="Gives up a chase.",
    check_body="Checks the body of an enemy that it has killed.",
    draw="Draws its weapon.",
    swap="Takes its other weapon in hand.",
    pick_up="Picks a weapon up.",
    cloak="Cloaks itself.",
    volley="Looses a volley.",
    steal="Steals from its enemy.",
    cast="Casts a spell.",
    startle="Starts at the sight of an enemy.",
    stand_down="Calms down after a search.",
    inspect="Looks at a lure on the ground.",
    fear="Shows fear, as its morale drops.",
    fury="Shows fury, as its morale jumps.",
    enraged="Shows rage at what one of its traits hates.",
    terrified="Shows terror at what one of its traits fears.",
    beckon="Beckons the player that it leads.",
    shift_weight="Shifts its weight, while idle.",
    stretch="Stretches, while idle.",
    pull_lever="Pulls the lever of a console.",
    light_lamp="Lights a lamp.",
    shut_door="Shuts a door.",
    wave="Waves.",
    roar="Roars, as a boss does between two phases.",
    stealth_kill="A player kills an unaware NPC.",
    knock_out="A player knocks an unaware NPC out.",
    execute="A player executes a wounded NPC.",
    talk="Talks to another actor.",
    counter="A player counters a blow.",
    dominate="A player dominates an NPC.",
    mount="Gets on a mount.",
)
ACTIONS = dict(sorted((_LOOPS_IN_PLACE | _LOOPS_MOVING | _ONCE_MOVING | _ONCE_IN_PLACE).items()))
