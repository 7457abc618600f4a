"""The commands of a siege."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...config.schema.values import Amount, Integer, Point
from ...native import separation
from ..armies import Group, Groups
from ..armies.commands import PLAYER_ORDER_REASON, GroupOrder
from ..core import Command, CommandError, Game, command
from ..core.commands import capped_work
from ..lifecycle import Deaths
from . import orders
from .site import Piece, Wall
from .works import SiegeWorks

# Estimates in microseconds. To look at one piece:
PIECE_COST = 5.0
# After a piece falls, to check one actor's route, and to recompute one cell's region:
ROUTE_COST = 0.2
CELL_COST = 0.003
DAMAGEABLE_KINDS = ("wall", "gate", "ram", "tower")


def _piece_scan_cost(game: Game) -> float:
    return capped_work(game, PIECE_COST * game.tables.used("pieces"))


class PieceCommand(Command):
    """A command for one wall piece, gate or engine, given by its id or by a point."""

    thing: Integer | None = Field(
        None, description="The id of the wall piece, gate or engine. Give either this or `at`."
    )
    at: Point | None = Field(
        None,
        description="A point: the nearest piece or engine of the right kind is used. Give either"
        " this or `thing`.",
    )

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], *systems: Any, **_: Any) -> float:
        return super().work(game, fields) + _piece_scan_cost(game)

    def find(self, works: SiegeWorks, *kinds: str) -> Piece:
        if (self.thing is None) == (self.at is None):
            raise CommandError("give either thing or at")
        pieces = [piece for piece in (*works.walls, *works.engines()) if piece.kind_name in kinds]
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


def _raise_if_refused(piece: Piece, refusal: str | None) -> None:
    if refusal:
        raise CommandError(f"the {piece.kind_name} {piece.id}: {refusal}", "refused")


@command("group_batter")
class GroupBatter(GroupOrder, PieceCommand):
    """Orders a group to attack a gate or a wall piece until it falls. Only artillery can attack a
    wall piece."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        piece = self.wall(works, "wall", "gate")
        _raise_if_refused(piece, orders.batter_refusal(group, piece))
        orders.batter(group, piece, PLAYER_ORDER_REASON)


@command("group_dock")
class GroupDock(GroupOrder, PieceCommand):
    """Orders a group to put its tower against a wall piece, or ladders if it has no tower."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        piece = self.wall(works, "wall")
        _raise_if_refused(piece, orders.dock_refusal(group, piece))
        orders.dock(group, piece, PLAYER_ORDER_REASON)


@command("group_pick_up")
class GroupPickUp(GroupOrder, PieceCommand):
    """Sends a group to push a ram or a tower that has no crew."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        engine = self.find(works, "ram", "tower")
        _raise_if_refused(engine, orders.pick_up_refusal(group, engine))
        orders.pick_up(group, engine, PLAYER_ORDER_REASON)


@command("group_drop")
class GroupDrop(GroupOrder):
    """Orders a group to leave its ram or tower where it is."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        if not group.engine:
            raise CommandError("group: it has no ram or tower", "refused")
        works.leave_engine(group)


@command("group_throw_down")
class GroupThrowDown(GroupOrder, PieceCommand):
    """Sends a group to the top of some ladders to throw them down, with any figures on them."""

    def give(self, game: Game, group: Group, works: SiegeWorks) -> None:
        ladder = self.find(works, "ladder")
        for site in works.sites.values():
            for dock in (dock for dock in site.siege.docks if dock.row == ladder.number):
                orders.throw_down(group, ladder, site.pieces[dock.piece], PLAYER_ORDER_REASON)


@command("group_pour")
class GroupPour(GroupOrder):
    """Orders a group on a wall to pour oil on the enemies below. The group keeps its current
    order."""

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], table: Groups) -> float:
        return super().work(game, fields, table) + _piece_scan_cost(game)

    def give(self, game: Game, group: Group, works: SiegeWorks, deaths: Deaths) -> None:
        if refusal := orders.pour(works, group):
            raise CommandError(f"group: {refusal}", "refused")
        deaths.process_deaths()


@command("damage_piece")
class DamagePiece(PieceCommand):
    """Damages a wall piece, a gate, a ram or a tower. The result has the `health` that is left."""

    amount: Amount = Field(description="How much health to take away.")

    @classmethod
    def work(cls, game: Game, fields: Mapping[str, Any], works: SiegeWorks) -> float:
        work = super().work(game, fields)
        width, height = game.size
        if fields["amount"] >= cls.model_construct(**fields).find(works, *DAMAGEABLE_KINDS).health:
            work += _piece_scan_cost(game)
            work += capped_work(
                game, ROUTE_COST * len(game.actors.by_slot) + CELL_COST * width * height
            )
        return work

    def apply(self, game: Game, works: SiegeWorks) -> dict[str, object]:
        piece = self.find(works, *DAMAGEABLE_KINDS)
        _raise_if_refused(
            piece, None if piece.destroyable and piece.health else "cannot be destroyed"
        )
        health = piece.health = max(piece.health - self.amount, 0)
        if not piece.health:
            works.destroy(piece)
        return {"health": round(health, 3)}
