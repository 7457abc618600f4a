"""The commands of a siege."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...config.schema.values import Amount, Point, Whole
from ...native import separation
from ..armies import Group
from ..armies.commands import TOLD, GroupOrder
from ..core import Command, CommandError, Game, command
from ..core.commands import capped_work
from ..lifecycle import Deaths
from . import orders
from .site import Piece, Wall
from .works import SiegeWorks

# Estimates in microseconds: to look at a piece; and after one has fallen, to look at an actor's
# route, and at a cell for what is now joined to what.
PIECE, ROUTE, CELL = 5.0, 0.2, 0.003
HURT = ("wall", "gate", "ram", "tower")


def _of_pieces(game: Game) -> float:
    return capped_work(game, PIECE * game.tables.used("pieces"))


class AboutPiece(Command):
    thing: Whole | None = Field(None, description="The id of the piece or engine.")
    at: Point | None = Field(None, description="Or a point that it is the nearest to.")

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        return super().work(game, fields) + _of_pieces(game)

    def find(self, *kinds: str) -> Piece:
        works = SiegeWorks.current()
        if (self.thing is None) == (self.at is None):
            raise CommandError("give either thing or at")
        pieces = [piece for piece in (*works.walls, *works.engines()) if piece.what in kinds]
        if (at := self.at) is not None:
            pieces.sort(key=lambda one: separation(one.at, at))
        found = next((piece for piece in pieces if self.thing in (None, piece.id)), None)
        if found is None:
            raise CommandError(
                f"{'at' if self.at else 'thing'}: there is no such {' or '.join(kinds)}",
                "not_found",
            )
        return found

    def wall(self, *kinds: str) -> Wall:
        return SiegeWorks.current().walls[self.find(*kinds).number]


def _refuse(piece: Piece, refusal: str | None) -> None:
    if refusal:
        raise CommandError(f"the {piece.what} {piece.id}: {refusal}", "refused")


@command("group_batter")
class GroupBatter(GroupOrder, AboutPiece):
    """Sets any group on a gate, or artillery on a gate or a wall piece, until it is down."""

    def give(self, game: Game, group: Group) -> None:
        piece = self.wall("wall", "gate")
        _refuse(piece, orders.batter_refusal(group, piece))
        orders.batter(group, piece, TOLD)


@command("group_dock")
class GroupDock(GroupOrder, AboutPiece):
    """Has a group put its tower, or else ladders, to a wall piece."""

    def give(self, game: Game, group: Group) -> None:
        piece = self.wall("wall")
        _refuse(piece, orders.dock_refusal(group, piece))
        orders.dock(group, piece, TOLD)


@command("group_pick_up")
class GroupPickUp(GroupOrder, AboutPiece):
    """Sends a group to push a ram or a tower that has been left."""

    def give(self, game: Game, group: Group) -> None:
        engine = self.find("ram", "tower")
        _refuse(engine, orders.pick_up_refusal(group, engine))
        orders.pick_up(group, engine, TOLD)


@command("group_drop")
class GroupDrop(GroupOrder):
    """Has a group leave its ram or tower where it is."""

    def give(self, game: Game, group: Group) -> None:
        if not group.engine:
            raise CommandError("group: it has no ram or tower", "refused")
        SiegeWorks.current().leave_engine(group)


@command("group_throw_down")
class GroupThrowDown(GroupOrder, AboutPiece):
    """Sends a group to the top of some ladders, to throw them down with whoever is on them."""

    def give(self, game: Game, group: Group) -> None:
        ladder = self.find("ladder")
        for site in SiegeWorks.current().sites.values():
            for dock in (dock for dock in site.siege.docks if dock.row == ladder.number):
                orders.throw_down(group, ladder, site.pieces[dock.piece], TOLD)


@command("group_pour")
class GroupPour(GroupOrder):
    """Has a group on a wall pour oil on the enemies at its foot. Its order stands."""

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        return super().work(game, fields) + _of_pieces(game)

    def give(self, game: Game, group: Group) -> None:
        if refusal := orders.pour(group):
            raise CommandError(f"group: {refusal}", "refused")
        Deaths.current().process_deaths()


@command("damage_piece")
class DamagePiece(AboutPiece):
    """Hurts a wall piece, a gate or an engine. The result has the `health` that is left."""

    amount: Amount = Field(description="How much.")

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any]) -> float:
        work, (width, height) = super().work(game, fields), game.size
        if fields["amount"] >= cls.model_construct(**fields).find(*HURT).health:
            work += _of_pieces(game)
            work += capped_work(game, ROUTE * len(game.actors.by_slot) + CELL * width * height)
        return work

    def apply(self, game: Game) -> dict[str, object]:
        piece = self.find(*HURT)
        _refuse(piece, None if piece.destroyable and piece.health else "cannot be destroyed")
        health = piece.health = max(piece.health - self.amount, 0)
        if not piece.health:
            SiegeWorks.current().destroy(piece)
        return {"health": round(health, 3)}
