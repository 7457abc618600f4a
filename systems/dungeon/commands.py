"""The commands that bring packs in, freeze them and bump them."""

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
from .forming import form, objection
from .packs import Packs
from .squares import distance


def _chosen(dungeon: Dungeon, name: str | None) -> list[Pack]:
    if name is not None:
        return [look_up(dungeon.named, name, "pack")]
    dungeon.planning.stagger(len(dungeon.places))
    return list(dungeon.packs.values())


class OnPacks(Command):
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
        if found := objection(dungeon, self):
            raise CommandError(f"{found[0]}: {found[1]}", found[2])
        game.sides.check_room(self.side)
        pack = form(dungeon, self)
        return {"pack": pack.name, "ids": [npc.id for npc in dungeon.bodies(pack)]}


@command("freeze_pack")
class FreezePack(OnPacks):
    """Holds a pack's events. Its creatures stand still, and can be hurt."""

    pack: str | None = names("pack", "Its name. By default, every pack.", None)
    seconds: Seconds | None = Field(None, description="By default, until `thaw_pack`.")

    def apply(self, game: Game, packs: Packs) -> None:
        ticks = None if self.seconds is None else game.ticks(self.seconds)
        for pack in _chosen(packs.dungeon, self.pack):
            packs.freeze(pack, ticks)


@command("thaw_pack")
class ThawPack(OnPacks):
    """Lets a frozen pack go on, each event with the time that it had left."""

    pack: str | None = names("pack", "Its name. By default, every pack.", None)

    def apply(self, game: Game, packs: Packs) -> None:
        for pack in _chosen(packs.dungeon, self.pack):
            if pack.frozen:
                packs.thaw(pack)


@command("bump_pack")
class BumpPack(Command):
    """Says that an enemy has walked into a pack. The result says whether that has `provoked` it."""

    WORK = 40

    pack: str = names("pack", "Its name.")
    by: ActorRef = names("actor", "Who, on its square or the next.")

    def apply(self, game: Game, packs: Packs) -> dict[str, object]:
        dungeon, by = packs.dungeon, game.actors.find(self.by, "by", alive=True)
        pack = look_up(dungeon.named, self.pack, "pack")
        if game.sides.relation(dungeon.body(pack.members[0]), by) != "hostile":
            raise CommandError(f"by: {quote(self.by)} is no enemy of the pack", "refused")
        square = dungeon.squares.of(by.position)
        if all(distance(square, held) > 1 for held in (pack.square, pack.leaving) if held):
            raise CommandError(f"by: {quote(self.by)} is not next to the pack", "refused")
        return {"provoked": not pack.frozen and reactions.bump(dungeon, pack, by)}
