"""The commands of a siege."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...config.schema.values import Amount, Integer, Point
from ...native import separation
from ..armies import Group, Groups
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
    thing: Integer | None = Field(None, description="The id of the piece or engine.")
    at: Point | None = Field(None, description="Or a point that it is the nearest to.")

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], *systems: Any, **_: Any) -> float:
        return super().work(game, fields) + _of_pieces(game)

    def find(self, works: SiegeWorks, *kinds: str) -> Piece:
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

    def wall(self, works: SiegeWorks, *kinds: str) -> Wall:
        return works.walls[self.find(works, *kinds).number]


def _refuse(piece: Piece, refusal: str | None) -> None:
    if refusal:
        raise CommandError(f"the {piece.what} {piece.id}: {refusal}", "refused")


@command("group_batter")
class GroupBatter(GroupOrder, AboutPiece):
    """Sets any group on a gate, or artillery on a gate or a wall piece, until it is down."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        piece = self.wall(works, "wall", "gate")
        _refuse(piece, orders.batter_refusal(group, piece))
        orders.batter(group, piece, TOLD)


@command("group_dock")
class GroupDock(GroupOrder, AboutPiece):
    """Has a group put its tower, or else ladders, to a wall piece."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        piece = self.wall(works, "wall")
        _refuse(piece, orders.dock_refusal(group, piece))
        orders.dock(group, piece, TOLD)


@command("group_pick_up")
class GroupPickUp(GroupOrder, AboutPiece):
    """Sends a group to push a ram or a tower that has been left."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        engine = self.find(works, "ram", "tower")
        _refuse(engine, orders.pick_up_refusal(group, engine))
        orders.pick_up(group, engine, TOLD)


@command("group_drop")
class GroupDrop(GroupOrder):
    """Has a group leave its ram or tower where it is."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        if not group.engine:
            raise CommandError("group: it has no ram or tower", "refused")
        works.leave_engine(group)


@command("group_throw_down")
class GroupThrowDown(GroupOrder, AboutPiece):
    """Sends a group to the top of some ladders, to throw them down with whoever is on them."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        ladder = self.find(works, "ladder")
        for site in works.sites.values():
            for dock in (dock for dock in site.siege.docks if dock.row == ladder.number):
                orders.throw_down(group, ladder, site.pieces[dock.piece], TOLD)


@command("group_pour")
class GroupPour(GroupOrder):
    """Has a group on a wall pour oil on the enemies at its foot. Its order stands."""

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return super().work(game, fields, table) + _of_pieces(game)

    def give(self, game: Game, group: Group, works: SiegeWorks, deaths: Deaths) -> None:
        if refusal := orders.pour(works, group):
            raise CommandError(f"group: {refusal}", "refused")
        deaths.process_deaths()


@command("damage_piece")
class DamagePiece(AboutPiece):
    """Hurts a wall piece, a gate or an engine. The result has the `health` that is left."""

    amount: Amount = Field(description="How much.")

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], works: SiegeWorks) -> float:
        work, (width, height) = super().work(game, fields), game.size
        if fields["amount"] >= cls.model_construct(**fields).find(works, *HURT).health:
            work += _of_pieces(game)
            work += capped_work(game, ROUTE * len(game.actors.by_slot) + CELL * width * height)
        return work

    def apply(self, game: Game, works: SiegeWorks) -> dict[str, object]:
        piece = self.find(works, *HURT)
        _refuse(piece, None if piece.destroyable and piece.health else "cannot be destroyed")
        health = piece.health = max(piece.health - self.amount, 0)
        if not piece.health:
            works.destroy(piece)
        return {"health": round(health, 3)}
