"""The four pack behaviours. Each runs on a pack's event, and schedules the next event."""

from collections.abc import Callable

from ...components.dungeon import Pack, Square
from .dungeon import Dungeon
from .party import attack_range, look_for_party, nearest_scent, reaches
from .squares import directions, distance, in_line, opposite

# The chance that a wandering pack steps instead of resting.
WANDER_STEP_CHANCE = 1 / 2
# The extra path cost of an occupied square: a pack detours this many squares to avoid one.
OCCUPIED_COST = 6


def toward_party(dungeon: Dungeon, pack: Pack) -> int:
    """The direction of the party from the pack."""
    assert pack.party is not None
    if pack.party != pack.square:
        return directions(pack.square, pack.party)[0]
    foe = dungeon.game.actors.get(pack.foes[0]) if pack.foes else None
    return directions(dungeon.squares.centre(pack.square), foe.position)[0] if foe else pack.facing


def _ranges(dungeon: Dungeon, pack: Pack) -> list[int]:
    return [attack_range(dungeon, npc) for npc in dungeon.actors_of(pack)]


def _in_range(dungeon: Dungeon, pack: Pack) -> bool:
    return pack.party is not None and reaches(pack, pack.party, max(_ranges(dungeon, pack)))


def _next_step(dungeon: Dungeon, pack: Pack, goal: Square) -> int | None:
    """The first direction on the path to the goal. That square may be occupied."""

    def extra_cost(square: Square) -> int | None:
        if dungeon.avoids(pack, square):
            return None
        near = distance(square, pack.square) == 1
        return OCCUPIED_COST * (
            not dungeon.is_vacant(square, pack) if near else square in dungeon.occupants
        )

    if pack.way and pack.way[0] == goal:
        direction = directions(pack.square, pack.way[-1])[0]
        if dungeon.can_step(pack, direction):
            return direction
    shoots = max(_ranges(dungeon, pack)) > 1
    opens_doors = dungeon.traits[pack.id].opens_doors
    pack.way = dungeon.squares.find_path(pack.square, goal, extra_cost, shoots, opens_doors)
    return directions(pack.square, pack.way[-1])[0] if pack.way else None


def _step_toward(dungeon: Dungeon, pack: Pack, goal: Square) -> bool:
    direction = _next_step(dungeon, pack, goal)
    return direction is not None and dungeon.advance(pack, direction)


def wander(dungeon: Dungeon, pack: Pack) -> None:
    """Attacks or approaches a party that it sees, follows a scent, or else steps at random."""
    if look_for_party(dungeon, pack):
        if _in_range(dungeon, pack):
            dungeon.set_behaviour(pack, "attack", "sees the party, in range")
            return _face_party(dungeon, pack)
        if not pack.baffled:
            dungeon.set_behaviour(pack, "approach", "sees the party")
            return _close_in(dungeon, pack, seen=True)
    if pack.baffled:
        pack.baffled = max(pack.baffled - dungeon.traits[pack.id].move_ticks, 0)
    elif (scent := nearest_scent(dungeon, pack)) and distance(pack.square, scent) == 1:
        pack.reason = "smells the party"
        if (direction := directions(pack.square, scent)[0]) != pack.facing:
            return dungeon.turn(pack, direction)
    elif scent and _step_toward(dungeon, pack, scent):
        pack.reason = "smells the party"
        return None
    else:
        pack.reason = "knows of no party"
    heading = dungeon.random_direction(pack) if dungeon.random() < WANDER_STEP_CHANCE else None
    return dungeon.rest(pack) if heading is None else dungeon.step(pack, heading)


def approach(dungeon: Dungeon, pack: Pack) -> None:
    """Goes to where the party last was, and attacks once it is in range."""
    seen = look_for_party(dungeon, pack)
    if not _in_range(dungeon, pack):
        _close_in(dungeon, pack, seen)
    elif seen:
        dungeon.set_behaviour(pack, "attack", "has the party in range")
        _face_party(dungeon, pack)
    elif (direction := toward_party(dungeon, pack)) != pack.facing:
        dungeon.turn(pack, direction)  # its last step has left it looking another way
    else:
        _close_in(dungeon, pack, seen)


def _close_in(dungeon: Dungeon, pack: Pack, seen: bool) -> None:
    """Takes one step toward the party, waits for room, or gives up."""
    assert pack.party is not None
    there = pack.party == pack.square
    direction = None if there else _next_step(dungeon, pack, pack.party)
    if direction is not None and dungeon.advance(pack, direction):
        return None
    # A pack waits behind another pack for as long as it can see the party.
    if direction is not None and (seen or pack.waited < dungeon.patience):
        pack.waited += dungeon.traits[pack.id].move_ticks
        if (facing := toward_party(dungeon, pack)) != pack.facing:
            return dungeon.turn(pack, facing)
        return dungeon.rest(pack)
    dungeon.set_behaviour(pack, "wander", "found nobody there" if there else "has lost the way")
    pack.baffled = 0 if there else dungeon.patience
    return dungeon.rest(pack)


def attack(dungeon: Dungeon, pack: Pack) -> None:
    """Keeps attacking while the party is in sight and in range."""
    seen = look_for_party(dungeon, pack)
    assert pack.party is not None
    ranges = _ranges(dungeon, pack)
    if seen and reaches(pack, pack.party, max(ranges)):
        # A pack with melee creatures moves closer, but pauses for its ranged creatures to shoot.
        outranged = not reaches(pack, pack.party, min(ranges))
        pause = pack.waited < 2 * dungeon.traits[pack.id].move_ticks
        if not outranged or pause or not _step_toward(dungeon, pack, pack.party):
            _face_party(dungeon, pack)
    elif not seen and (direction := toward_party(dungeon, pack)) != pack.facing:
        dungeon.turn(pack, direction)
    else:
        dungeon.set_behaviour(
            pack, "approach", "is out of range" if seen else "has lost sight of it"
        )
        _close_in(dungeon, pack, seen)


def _face_party(dungeon: Dungeon, pack: Pack) -> None:
    """Keeps the pack facing the party. Each creature attacks on its own event."""
    traits = dungeon.traits[pack.id]
    direction = toward_party(dungeon, pack)
    if direction != pack.facing and not traits.sees_all_round:
        dungeon.turn(pack, direction)
    else:
        dungeon.wait(pack, traits.move_ticks // 2)
    pack.waited += pack.due - dungeon.game.tick


def flee(dungeon: Dungeon, pack: Pack) -> None:
    """Steps away from the party, until it has gone far enough or is cornered."""
    look_for_party(dungeon, pack)
    assert pack.party is not None
    if len(pack.fled) >= dungeon.settings.flight:
        dungeon.set_behaviour(pack, "wander", "has got away")
        return dungeon.rest(pack)
    first, second = directions(pack.party, pack.square)
    if in_line(pack.party, pack.square) and dungeon.random() < 1 / 2:
        second = opposite(second)
    # Never straight back, or it would run to and fro in a dead end.
    back = directions(pack.square, pack.fled[-1])[0] if pack.fled else None
    for direction in (first, second, opposite(first), opposite(second)):
        if direction != back and dungeon.can_step(pack, direction):
            pack.fled.append(pack.square)
            return dungeon.step(pack, direction)
    dungeon.set_behaviour(pack, "wander", "has nowhere to flee to")
    return dungeon.turn(pack, toward_party(dungeon, pack))


BEHAVIOURS: dict[str, Callable[[Dungeon, Pack], None]] = {
    "wander": wander,
    "approach": approach,
    "attack": attack,
    "flee": flee,
}
