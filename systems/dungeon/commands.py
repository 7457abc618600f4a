"""The commands that bring packs in, freeze them and bump them."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...components.packs import Pack
from ...config.loading.faults import quote
from ...config.schema.dungeon import PackSpec
from ...config.schema.values import ActorRef, Seconds
from ..core import Command, CommandError, Game, capped_work, command, look_up, names
from ..planner import Planning
from . import reactions
from .forming import form, objection
from .packs import Packs
from .squares import distance


def _chosen(name: str | None) -> list[Pack]:
    dungeon = Packs.current().dungeon
    if name is not None:
        return [look_up(dungeon.named, name, "pack")]
    Planning.current().stagger(len(dungeon.places))
    return list(dungeon.packs.values())


class OnPacks(Command):
    WORK = 60

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        everyone = fields.get("pack") is None
        return cls.WORK + capped_work(game, 4 * len(Packs.current().dungeon.places) * everyone)


@command("spawn_pack")
class SpawnPack(PackSpec, Command):
    """Adds a pack on a free square. The result has its name as `pack`, and its creatures' `ids`."""

    WORK = 350

    def apply(self, game: Game) -> dict[str, object]:
        dungeon = Packs.current().dungeon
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

    def apply(self, game: Game) -> None:
        ticks = None if self.seconds is None else game.ticks(self.seconds)
        for pack in _chosen(self.pack):
            Packs.current().freeze(pack, ticks)


@command("thaw_pack")
class ThawPack(OnPacks):
    """Lets a frozen pack go on, each event with the time that it had left."""

    pack: str | None = names("pack", "Its name. By default, every pack.", None)

    def apply(self, game: Game) -> None:
        for pack in _chosen(self.pack):
            if pack.frozen:
                Packs.current().thaw(pack)


@command("bump_pack")
class BumpPack(Command):
    """Says that an enemy has walked into a pack. The result says whether that has `provoked` it."""

    WORK = 40

    pack: str = names("pack", "Its name.")
    by: ActorRef = names("actor", "Who, on its square or the next.")

    def apply(self, game: Game) -> dict[str, object]:
        dungeon, by = Packs.current().dungeon, game.actors.find(self.by, "by", alive=True)
        pack = look_up(dungeon.named, self.pack, "pack")
        if game.sides.relation(dungeon.body(pack.members[0]), by) != "hostile":
            raise CommandError(f"by: {quote(self.by)} is no enemy of the pack", "refused")
        square = dungeon.squares.of(by.position)
        if all(distance(square, held) > 1 for held in (pack.square, pack.leaving) if held):
            raise CommandError(f"by: {quote(self.by)} is not next to the pack", "refused")
        return {"provoked": not pack.frozen and reactions.bump(dungeon, pack, by)}
