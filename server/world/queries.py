"""The queries that look across all systems: `why` and `digest`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic import Field

from ...components.causes import Cause
from ...components.plain_data import as_shown
from ...config.schema.values import ActorRef, GroupRef
from ...native import SLOT_BITS
from ...systems.armies import Groups
from ...systems.armies.explain import why_group
from ...systems.combat import explain_combat
from ...systems.core import Actor, CommandError, Game, Query, query
from ...systems.core.conditions import names_of
from ...systems.core.queries import answer_in_pieces, rounded
from ...systems.dungeon import Packs, pack_of
from ...systems.jobs import explain_job
from ...systems.perception import knows
from ...systems.planner import STEPS, Planning, describe_cause, why
from ...systems.targeting import threats
from . import finding, snapshot  # noqa: F401 (finding declares a query)

if TYPE_CHECKING:
    from .world import World


# The ways of learning in which another actor passes on what it knows.
TELLINGS = ("told", "alarm", "ally")


def _told_by(npc: Actor, other: Actor) -> int | None:
    source = npc.game.core.perception.source(npc.handle, other.handle)
    return (source[1] or None) if source and source[0] in TELLINGS else None


def _group_order(npc: Actor, groups: Groups) -> dict[str, Any] | None:
    """The order that a figure follows while it keeps its place in its group."""
    group = groups.by_number.get(npc.game.tables.group[npc.slot])
    if group is None or group.unit.ordered_at is None or npc.planner.entry is None:
        return None
    if npc.planner.stack[0].step != STEPS.ours("keep_formation"):
        return None
    name, order = group.name or f"group {group.number}", group.order.replace("_", " ")
    cause = Cause("order", detail=f"{name} ordered to {order} ({group.unit.reason})")
    return describe_cause(npc.game, cause, group.unit.ordered_at)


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

    Each transition has its `tick`, `from`, `to`, `reason` and `cause`, and the NPC has the `cause`
    of what it is doing now. A cause is nil, or has a `kind`, a `text`, the id of the `actor` that
    caused it, the `tick` at which that happened, the id of the actor that it is `about`, and a
    point `at`. The ids and the point may be nil. Each fact has the id of the actor that the NPC was
    `told_by`, or nil. Each of the `entries` has its `reason`, the entries that it is `within`, and
    whether it is `shut`: kept out by its conditions or a `when`.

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
        plan = why(planning, npc)
        return (
            plan
            | explain_combat(npc)
            | {
                "cause": _group_order(npc, groups) or plan["cause"],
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
                    {"actor": other.id, "name": other.name, "told_by": _told_by(npc, other)}
                    | (knows(npc, other) or {})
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
