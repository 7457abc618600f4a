"""The queries that look across all systems: `why` and `digest`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic import Field

from ...components.plain_data import as_shown
from ...config.schema.values import ActorRef, GroupRef
from ...native import SLOT_BITS
from ...systems.armies import Groups
from ...systems.armies.explain import why_group
from ...systems.combat import explain_combat
from ...systems.core import CommandError, Game, Query, query
from ...systems.core.conditions import names_of
from ...systems.core.queries import answer_in_pieces, rounded
from ...systems.dungeon import Packs, pack_of
from ...systems.jobs import explain_job
from ...systems.perception import knows
from ...systems.planner import Planning, why
from ...systems.targeting import threats
from . import finding, snapshot  # noqa: F401 (finding declares a query)

if TYPE_CHECKING:
    from .world import World


@query("why")
class WhyQuery(Query):
    """Explains what an NPC or a battle group is doing.

    For an NPC: its `stack` of steps, each higher entry that `refused` and why, its `threats`, its
    last transitions (`history`), its `tree` and `entry`, all of the tree's `entries`, the target
    `select` in force and the selects that are `waiting`, the `disturbance` that it is acting on,
    the `alarm` level that it knows of, all that it knows (`facts`), and the `path` that it has yet
    to walk. For its fight: the `range` case, the `behaviour`, its `ring_place` and the weights of
    its `techniques`. It also has its `traits`, `tags`, `items` and `buffs`, its `pack` as the
    `packs` query gives it, the names of the `conditions` that are set, and the fields of the
    `components` that plugins have given it. It has its `data`, its `job` with any `schedule`, and
    the ids of the actors that it holds `grudges` against.

    For a group: who it is `led_by`, its `objective`, its `tactic` with that tactic's `state`, every
    tactic's `bids`, its `order` and the `reason`, its `target`, the predicted `outcomes`, its
    `usage`, `spawn_row`, `timers` and `members`.
    """

    actor: ActorRef | None = Field(
        None, description="The NPC's name or id. Give either this or `group`."
    )
    group: GroupRef | None = Field(
        None, description="The group's name or number. Give either this or `actor`."
    )

    def apply(self, game: Game, planning: Planning, groups: Groups, packs: Packs) -> Any:
        if self.group is not None and self.actor is None:
            return why_group(groups.find(self.group))
        if self.actor is None or self.group is not None:
            raise CommandError("give either actor or group")
        npc = game.actors.find(self.actor)
        disturbance = npc.alertness.disturbance
        return (
            why(planning, npc)
            | explain_combat(npc)
            | {
                "pack": pack_of(packs.dungeon, npc),
                "conditions": names_of(game.tables.conditions[npc.slot] | npc.flags),
                "components": {
                    declared.name: as_shown(component)
                    for declared, component in npc.plugin_components()
                },
                "data": dict(npc.data_values),
                "job": explain_job(npc),
                "grudges": [handle >> SLOT_BITS for handle in game.sides.grudges(npc)],
                "select": npc.tracker.select,
                "disturbance": disturbance
                and {
                    "cause": disturbance.cause,
                    "at": rounded([disturbance.at])[0],
                    "target": disturbance.who >> SLOT_BITS or None,
                    "chain": disturbance.chain,
                },
                "waiting": sorted(npc.tracker.pending or ()),
                "alarm": npc.alertness.alarm,
                "threats": threats(npc),
                "facts": [
                    {"actor": other.id, "name": other.name} | (knows(npc, other) or {})
                    for fact in game.core.perception.enemies(npc.slot)
                    + game.core.perception.friends(npc.slot)
                    if (other := game.actors.get(fact.who))
                ],
                "path": rounded(game.core.movement.way(npc.handle)),
            }
        )


@query("digest")
class DigestQuery(Query):
    """A hex string that covers the whole state of the world."""

    def apply(self, game: Game) -> Any:
        try:
            return snapshot.digest(game)
        except snapshot.SnapshotError as error:
            raise CommandError(str(error), "refused") from None


def packed_answer(world: "World", message: dict[str, Any]) -> Iterator[bytes]:
    """The answer as msgpack, in pieces, so that a server can run ticks between them.

    It shows the world as of the first piece, and only that piece may raise CommandError. A
    piece may be empty.
    """
    with world._entered():
        pieces = answer_in_pieces(world._game, message)
        piece = next(pieces, None)
    while piece is not None:
        yield piece
        with world._entered():
            piece = next(pieces, None)
