"""Spawns a pack, or says why it cannot be spawned."""

from functools import partial

from ...components.dungeon import Member, Pack
from ...config.loading.faults import quote, unknown
from ...config.schema.dungeon import SIZES, PackSpec, PlacedPacks
from ...config.schema.values import MAX_NAME_BYTES
from ..core import Is
from ..lifecycle.spawning import MAX_PLACEMENT_TRIES
from ..map import spawn_points
from .dungeon import PACK, Dungeon
from .quarters import arrange

# A field, what is wrong with it, and the code of the error.
Refusal = tuple[str, str, str]


def check_pack(dungeon: Dungeon, spec: PackSpec) -> Refusal | None:
    """Why the pack cannot be spawned, or None."""
    return (
        _check_creatures(dungeon, spec) or _check_place(dungeon, spec) or _check_name(dungeon, spec)
    )


def try_spawn_pack(dungeon: Dungeon, spec: PackSpec) -> Refusal | None:
    if not (found := check_pack(dungeon, spec)):
        spawn_pack(dungeon, spec)
    return found


def scatter_packs(dungeon: Dungeon, spec: PlacedPacks) -> Refusal | None:
    """Spawns packs on random free squares of an area."""
    game = dungeon.game
    draw = partial(dungeon.game.random, "spawning")
    if spec.within not in game.places.areas:
        return "within", unknown("area", spec.within or "", game.places.areas), "not_found"
    random_point = spawn_points(
        game, game.places.areas[spec.within], draw, dungeon.squares.side / 4
    )
    for number in range(spec.count):
        for _ in range(MAX_PLACEMENT_TRIES):
            if at := random_point():
                found = try_spawn_pack(dungeon, spec.model_copy(update={"at": at}))
                if not found:
                    break
                if found[0] != "at":
                    return found
        else:
            return "count", f"there is room for only {number} of them there", "refused"
    return None


def _check_creatures(dungeon: Dungeon, spec: PackSpec) -> Refusal | None:
    game, quarters = dungeon.game, 0
    for name in spec.creatures:
        if name not in game.archetypes:
            return "creatures", unknown("type", name, game.archetypes), "not_found"
        archetype = game.archetypes[name]
        if archetype.spec.creature is None or not (
            dungeon.planning.trees[archetype.tree].needed & Is.IN_PACK
        ):
            needs = 'a creature part, and "keep_quarter" in its tree: extend "creature"'
            return "creatures", f"{quote(name)} cannot be in a pack (it needs {needs})", "refused"
        size = archetype.spec.creature.size
        widest = dungeon.squares.side / (2 if size == "whole" else 4)
        if archetype.spec.body.radius > widest:
            hint = f"its radius may be {widest:g} at most"
            return "creatures", f"{quote(name)} is too wide for a {size} square ({hint})", "refused"
        quarters += SIZES[size]
    if quarters > SIZES["whole"]:
        problem = f"the pack is too large for its square: it takes {quarters} quarters of 4"
        return "creatures", problem, "refused"
    if len(game.actors) + len(spec.creatures) > (limit := game.scenario.limits.actors):
        return "creatures", f"the world is full: limits.actors is {limit}", "limit"
    return None


def _check_place(dungeon: Dungeon, spec: PackSpec) -> Refusal | None:
    game = dungeon.game
    if isinstance(spec.at, str) and spec.at not in game.places.nodes:
        return "at", unknown("node", spec.at, game.places.nodes), "not_found"
    square = dungeon.squares.of(game.places.locate(spec.at))
    where = "the square round [{:g}, {:g}]".format(*dungeon.squares.centre(square))
    if not dungeon.squares.is_open(square):
        return "at", f"{where} is off the map, or has a wall, a shut door or a hazard", "refused"
    return None if dungeon.is_vacant(square, None) else ("at", f"{where} is taken", "refused")


def _check_name(dungeon: Dungeon, spec: PackSpec) -> Refusal | None:
    if spec.name in dungeon.named:
        return "name", f"{quote(spec.name)} is taken", "refused"
    for name in spec.member_names():
        if name in dungeon.game.actors.by_name:
            return "name", f"{quote(name)}, for one of its creatures, is taken", "refused"
        if len(name.encode()) > MAX_NAME_BYTES:
            return "name", "is too long to take a number after it", "invalid"
    return None


def spawn_pack(dungeon: Dungeon, spec: PackSpec) -> Pack:
    """Spawns a pack that has passed `check_pack`."""
    game = dungeon.game
    facing = round(spec.heading / 90) % 4
    square = dungeon.squares.of(game.places.locate(spec.at))
    archetypes = [game.archetypes[name] for name in spec.creatures]
    names = iter(spec.member_names())
    places = arrange(
        [archetype.spec.creature for archetype in archetypes if archetype.spec.creature], facing
    )
    members = []
    for archetype, place in zip(archetypes, places, strict=True):
        at = dungeon.quarter_point(square, place)
        npc = dungeon.spawning.spawn(archetype, spec.side, at, 90.0 * facing, next(names, None))
        members.append(Member(npc.handle, place))
    dungeon.ids.last += 1
    while spec.name is None and f"pack-{dungeon.ids.last}" in dungeon.named:
        dungeon.ids.last += 1
    pack = Pack(dungeon.ids.last, spec.name or f"pack-{dungeon.ids.last}", square, facing, members)
    dungeon.track(dungeon.packs.create(pack))
    dungeon.emit(pack, PACK, state="formed")
    # The pack looks round first. The random delay keeps packs that spawn together out of step.
    spread = int(dungeon.random() * dungeon.traits[pack.id].move_ticks)
    dungeon.wait(pack, game.ticks(dungeon.settings.turn_seconds) + spread)
    return pack
