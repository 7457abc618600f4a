"""The commands that spawn, freeze and bump packs."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...components.dungeon import Pack
from ...config.loading.faults import quote
from ...config.schema.dungeon import PackSpec
from ...config.schema.values import ActorRef, Seconds
from ..core import Command, CommandError, Game, capped_work, command, look_up, names
from . import reactions
from .dungeon import Dungeon
from .forming import check_pack, spawn_pack
from .packs import Packs
from .squares import distance


def _selected_packs(dungeon: Dungeon, name: str | None) -> list[Pack]:
    """The named pack, or all packs. With all, their creatures' planners wake over several ticks."""
    if name is not None:
        return [look_up(dungeon.named, name, "pack")]
    dungeon.planning.stagger(len(dungeon.places))
    return list(dungeon.packs.values())


class PacksCommand(Command):
    """A command for one pack, or for all packs."""

    WORK = 60

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], packs: Packs) -> float:
        everyone = fields.get("pack") is None
        return cls.WORK + capped_work(game, 4 * len(packs.dungeon.places) * everyone)


@command("spawn_pack")
class SpawnPack(PackSpec, Command):
    """Adds a pack on a free square. The result has its name as `pack`, and its creatures' `ids`."""

    WORK = 350

    def apply(self, game: Game, packs: Packs) -> dict[str, object]:
        dungeon = packs.dungeon
        if found := check_pack(dungeon, self):
            raise CommandError(f"{found[0]}: {found[1]}", found[2])
        game.sides.check_room(self.side)
        pack = spawn_pack(dungeon, self)
        return {"pack": pack.name, "ids": [npc.id for npc in dungeon.actors_of(pack)]}


@command("freeze_pack")
class FreezePack(PacksCommand):
    """Pauses a pack's timers. Its creatures stand still, and can be hurt."""

    pack: str | None = names(
        "pack", "The name of the pack to freeze; by default, every pack.", None
    )
    seconds: Seconds | None = Field(
        None,
        description="How long the pack stays frozen, in seconds; by default, until `thaw_pack`.",
    )

    def apply(self, game: Game, packs: Packs) -> None:
        ticks = None if self.seconds is None else game.ticks(self.seconds)
        for pack in _selected_packs(packs.dungeon, self.pack):
            packs.freeze(pack, ticks)


@command("thaw_pack")
class ThawPack(PacksCommand):
    """Lets a frozen pack go on. Each of its timers continues with the time that it had left."""

    pack: str | None = names("pack", "The name of the pack to thaw; by default, every pack.", None)

    def apply(self, game: Game, packs: Packs) -> None:
        for pack in _selected_packs(packs.dungeon, self.pack):
            if pack.frozen:
                packs.thaw(pack)


@command("bump_pack")
class BumpPack(Command):
    """Tells a pack that an enemy has walked into it. The result says whether that `provoked` an
    attack."""

    WORK = 40

    pack: str = names("pack", "The name of the pack that was bumped.")
    by: ActorRef = names(
        "actor", "The enemy that bumped the pack. It must be on the pack's square or the next one."
    )

    def apply(self, game: Game, packs: Packs) -> dict[str, object]:
        dungeon = packs.dungeon
        by = game.actors.find(self.by, "by", alive=True)
        pack = look_up(dungeon.named, self.pack, "pack")
        if game.sides.relation(dungeon.actor_of(pack.members[0]), by) != "hostile":
            raise CommandError(f"by: {quote(self.by)} is no enemy of the pack", "refused")
        square = dungeon.squares.of(by.position)
        if all(distance(square, held) > 1 for held in (pack.square, pack.leaving) if held):
            raise CommandError(f"by: {quote(self.by)} is not next to the pack", "refused")
        return {"provoked": not pack.frozen and reactions.bump(dungeon, pack, by)}
