"""The four behaviours. Each is a pack's event, and sets the time of the next."""

from collections.abc import Callable

from ...components.dungeon import Pack, Square
from .dungeon import Dungeon
from .party import attack_range, look, reaches, sniff
from .squares import directions, distance, in_line, opposite

STEP_CHANCE = 1 / 2
# How many squares out of its way it will go, to get round one that is taken.
DETOUR = 6


def toward_party(dungeon: Dungeon, pack: Pack) -> int:
    assert pack.party is not None
    if pack.party != pack.square:
        return directions(pack.square, pack.party)[0]
    foe = dungeon.game.actors.get(pack.foes[0]) if pack.foes else None
    return directions(dungeon.squares.centre(pack.square), foe.position)[0] if foe else pack.facing


def _ranges(dungeon: Dungeon, pack: Pack) -> list[int]:
    return [attack_range(dungeon, npc) for npc in dungeon.bodies(pack)]


def _in_range(dungeon: Dungeon, pack: Pack) -> bool:
    return pack.party is not None and reaches(pack, pack.party, max(_ranges(dungeon, pack)))


def _next_step(dungeon: Dungeon, pack: Pack, goal: Square) -> int | None:
    """The direction of the way there, though someone may be standing in it."""

    def toll(square: Square) -> int | None:
        if dungeon.shuns(pack, square):
            return None
        near = distance(square, pack.square) == 1
        return DETOUR * (not dungeon.is_vacant(square, pack) if near else square in dungeon.holders)

    if pack.way and pack.way[0] == goal:
        direction = directions(pack.square, pack.way[-1])[0]
        if dungeon.can_step(pack, direction):
            return direction
    shoots, opens_doors = max(_ranges(dungeon, pack)) > 1, dungeon.natures[pack.id].opens_doors
    pack.way = dungeon.squares.way(pack.square, goal, toll, shoots, opens_doors)
    return directions(pack.square, pack.way[-1])[0] if pack.way else None


def _step_toward(dungeon: Dungeon, pack: Pack, goal: Square) -> bool:
    direction = _next_step(dungeon, pack, goal)
    return direction is not None and dungeon.advance(pack, direction)


def wander(dungeon: Dungeon, pack: Pack) -> None:
    if look(dungeon, pack):
        if _in_range(dungeon, pack):
            dungeon.become(pack, "attack", "sees the party, in range")
            return _press(dungeon, pack)
        if not pack.baffled:
            dungeon.become(pack, "approach", "sees the party")
            return _close_in(dungeon, pack, seen=True)
    if pack.baffled:
        pack.baffled = max(pack.baffled - dungeon.natures[pack.id].move_ticks, 0)
    elif (scent := sniff(dungeon, pack)) and distance(pack.square, scent) == 1:
        pack.reason = "smells the party"
        if (direction := directions(pack.square, scent)[0]) != pack.facing:
            return dungeon.turn(pack, direction)
    elif scent and _step_toward(dungeon, pack, scent):
        pack.reason = "smells the party"
        return None
    else:
        pack.reason = "knows of no party"
    heading = dungeon.any_step(pack) if dungeon.draw() < STEP_CHANCE else None
    return dungeon.rest(pack) if heading is None else dungeon.step(pack, heading)


def approach(dungeon: Dungeon, pack: Pack) -> None:
    seen = look(dungeon, pack)
    if not _in_range(dungeon, pack):
        _close_in(dungeon, pack, seen)
    elif seen:
        dungeon.become(pack, "attack", "has the party in range")
        _press(dungeon, pack)
    elif (direction := toward_party(dungeon, pack)) != pack.facing:
        dungeon.turn(pack, direction)  # its last step has left it looking another way
    else:
        _close_in(dungeon, pack, seen)


def _close_in(dungeon: Dungeon, pack: Pack, seen: bool) -> None:
    assert pack.party is not None
    there = pack.party == pack.square
    direction = None if there else _next_step(dungeon, pack, pack.party)
    if direction is not None and dungeon.advance(pack, direction):
        return None
    # It queues behind another pack for as long as it sees what they are both after.
    if direction is not None and (seen or pack.waited < dungeon.patience):
        pack.waited += dungeon.natures[pack.id].move_ticks
        if (facing := toward_party(dungeon, pack)) != pack.facing:
            return dungeon.turn(pack, facing)
        return dungeon.rest(pack)
    dungeon.become(pack, "wander", "found nobody there" if there else "has lost the way")
    pack.baffled = 0 if there else dungeon.patience
    return dungeon.rest(pack)


def attack(dungeon: Dungeon, pack: Pack) -> None:
    seen = look(dungeon, pack)
    assert pack.party is not None
    ranges = _ranges(dungeon, pack)
    if seen and reaches(pack, pack.party, max(ranges)):
        # Those who can only bite are taken closer, with a pause for the others' shots.
        outranged = not reaches(pack, pack.party, min(ranges))
        pause = pack.waited < 2 * dungeon.natures[pack.id].move_ticks
        if not outranged or pause or not _step_toward(dungeon, pack, pack.party):
            _press(dungeon, pack)
    elif not seen and (direction := toward_party(dungeon, pack)) != pack.facing:
        dungeon.turn(pack, direction)
    else:
        dungeon.become(pack, "approach", "is out of range" if seen else "has lost sight of it")
        _close_in(dungeon, pack, seen)


def _press(dungeon: Dungeon, pack: Pack) -> None:
    """The blows are the creatures' own events. The pack only keeps them facing the party."""
    nature, direction = dungeon.natures[pack.id], toward_party(dungeon, pack)
    if direction != pack.facing and not nature.all_sides:
        dungeon.turn(pack, direction)
    else:
        dungeon.wait(pack, nature.move_ticks // 2)
    pack.waited += pack.due - dungeon.game.tick


def flee(dungeon: Dungeon, pack: Pack) -> None:
    look(dungeon, pack)
    assert pack.party is not None
    if len(pack.fled) >= dungeon.settings.flight:
        dungeon.become(pack, "wander", "has got away")
        return dungeon.rest(pack)
    first, second = directions(pack.party, pack.square)
    if in_line(pack.party, pack.square) and dungeon.draw() < 1 / 2:
        second = opposite(second)
    # Never straight back, or it would run to and fro in a dead end.
    back = directions(pack.square, pack.fled[-1])[0] if pack.fled else None
    for direction in (first, second, opposite(first), opposite(second)):
        if direction != back and dungeon.can_step(pack, direction):
            pack.fled.append(pack.square)
            return dungeon.step(pack, direction)
    dungeon.become(pack, "wander", "has nowhere to flee to")
    return dungeon.turn(pack, toward_party(dungeon, pack))


BEHAVIOURS: dict[str, Callable[[Dungeon, Pack], None]] = {
    "wander": wander,
    "approach": approach,
    "attack": attack,
    "flee": flee,
}
