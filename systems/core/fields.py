"""The streamed fields of actors and things. Frames, queries and the docs all come from these."""

from collections.abc import Mapping
from typing import NamedTuple

from ...native import Core
from .words import WordList


class Field(NamedTuple):
    name: str
    kind: str
    # The column to read, or for a constant its word.
    source: str
    summary: str
    words: str = "constant"


FIELDS: dict[str, list[Field]] = {
    "actors": [
        Field("id", "id", "identities.handle", "Never reused."),
        Field("name", "name", "labels.name", "Unique among those present, or nil."),
        Field("type", "word", "identities.type", "Its character type.", "type"),
        Field("side", "word", "identities.side", "Its side.", "side"),
        Field("x", "x", "bodies.at", "Metres to the right."),
        Field("y", "y", "bodies.at", "Metres down."),
        Field("z", "number", "bodies.z", "The height of its feet."),
        Field("heading", "angle", "bodies.heading", "Where its body faces: 0 is +x, 90 is +y."),
        Field("look", "angle", "bodies.look", "Where it looks and aims."),
        Field("health", "number", "minds.health", "0 when dead."),
        Field("alive", "flag", "identities.alive", "False for a corpse."),
        Field("step", "word", "acts.step", "The running leaf of its tree, or nil.", "step"),
        Field("gait", "word", "bodies.gait", "`creep`, `walk` or `run`.", "gait"),
        Field("aimed", "flag", "orders.aimed", "Whether it moves with its weapon aimed."),
        Field(
            "mode",
            "word",
            "identities.mode",
            "`ground`, `link`, `attached`, `airborne` or `flying`: what carries it.",
            "mode",
        ),
        Field(
            "action",
            "word",
            "acts.action",
            "What to animate: `idle`, `move`, `strike`, `shoot`, `die`, `climb`, `jump`,"
            " `teleport`, `fall`, `reload`, `block`, `recoil`, `stunned`, `down`, `get_up`,"
            " `thrown`, `executed`, `fly`, or a name from a move, a step or from `animate`.",
            "action",
        ),
        Field("action_tick", "tick", "acts.action_tick", "When that began."),
        Field("action_seconds", "seconds", "acts.action_ticks", "Its length; 0 if it has none."),
        Field("target", "id", "targeting.target", "Whom it is fighting, or nil."),
        Field(
            "alert",
            "word",
            "minds.alert",
            "How roused it is: `lull`, `low`, `medium`, `high` or `combat`.",
            "alert",
        ),
        Field(
            "alertness",
            "word",
            "minds.alertness",
            "What it is doing about it: one of `[levels]`.",
            "alertness",
        ),
        Field("weapon_ready", "flag", "minds.weapon_ready", "As that level has it."),
        Field(
            "icon",
            "word",
            "minds.icon",
            "What to draw overhead, as its profile has it, or nil.",
            "icon",
        ),
        Field(
            "detection",
            "number",
            "minds.detection",
            "How near it is to recognising an enemy, from 0 to 1.",
        ),
        Field(
            "context",
            "words",
            "minds.context",
            "A list of what a player could do to it now.",
            "context",
        ),
        Field(
            "hidden",
            "flag",
            "identities.concealment",
            "Whether `hide` or an area keeps it from being sensed.",
        ),
        Field("weapon", "word", "targeting.in_hand", "The name of what it has in hand.", "weapon"),
        Field(
            "rounds", "whole", "fighters.rounds", "Left in its weapon's clip; 0 if that has none."
        ),
        Field(
            "role",
            "word",
            "targeting.role",
            "In a fight circle: `turn`, `waiting`, `standing_off` or nil.",
            "role",
        ),
        Field(
            "guard",
            "word",
            "fighters.stance",
            "While it blocks: `high` or `low`; otherwise nil.",
            "stance",
        ),
        Field("shielded", "flag", "combat_stats.shielded", "Whether its shield is up."),
        Field("cloaked", "flag", "combat_stats.cloaked", "Whether it is."),
        Field("morale", "number", "combat_stats.morale", "From 0 to 1."),
        Field(
            "attachment",
            "word",
            "attachments.bond",
            "`riding`, `ridden`, `carrying`, `shielded` (by a body), `borne` or nil.",
            "bond",
        ),
        Field("attached_to", "id", "attachments.partner", "The other of the two, or nil."),
        Field("model", "word", "labels.model", "As its template has it, or nil.", "model"),
        Field(
            "on_screen",
            "flag",
            "relevances.on_screen",
            "Whether a player or a camera has it in view.",
        ),
        Field(
            "priority",
            "word",
            "relevances.priority",
            "How well it is worth drawing: `high`, `medium`, `low` or nil.",
            "priority",
        ),
        Field("band", "optional", "labels.band", "The id that its band shares, or nil."),
        Field(
            "group", "optional", "group_members.group", "The number of its battle group, or nil."
        ),
        Field("level", "whole", "labels.level", "As given at spawn, with any that it has won."),
    ],
    "doors": [
        Field("id", "id", "doors.handle", "Unique among things."),
        Field("kind", "constant", "door", "`door`."),
        Field("name", "name", "doors.name", "What commands call it."),
        Field("x", "x", "doors.at", "Of its centre."),
        Field("y", "y", "doors.at", "Of its centre."),
        Field("width", "x", "doors.size", "Metres along x."),
        Field("height", "y", "doors.size", "Metres along y."),
        Field("state", "word", "doors.state", "`open`, `closed` or `locked`.", "door_state"),
    ],
    "projectiles": [
        Field("id", "id", "projectiles.handle", "Unique among things."),
        Field("kind", "constant", "projectile", "`projectile`."),
        Field("x", "x", "projectiles.at", "Metres to the right."),
        Field("y", "y", "projectiles.at", "Metres down."),
        Field("z", "number", "projectiles.z", "Metres up."),
        Field("heading", "angle", "projectiles.velocity", "The way that it flies."),
        Field("by", "id", "projectiles.shooter", "The actor who shot it."),
        Field("side", "word", "projectiles.side", "That actor's side.", "side"),
        Field("weapon", "word", "projectiles.weapon", "What it came from.", "weapon"),
    ],
    "drops": [
        Field("id", "id", "drops.handle", "Unique among things."),
        Field("kind", "constant", "drop", "`drop`."),
        Field("x", "x", "drops.at", "Metres to the right."),
        Field("y", "y", "drops.at", "Metres down."),
        Field("weapon", "word", "drops.weapon", "Its name, or nil for an item.", "weapon"),
        Field("item", "word", "drops.item", "Its name, or nil for a weapon.", "item"),
    ],
    "groups": [
        Field("id", "id", "groups.handle", "Unique among things, and never reused."),
        Field("kind", "constant", "group", "`group`."),
        Field(
            "group", "whole", "groups.number", "Its slot: what figures, commands and events use."
        ),
        Field("name", "name", "groups.name", "Unique among groups, or nil."),
        Field("side", "word", "groups.side", "Its side.", "side"),
        Field("type", "word", "groups.type", "Of its figures.", "type"),
        Field("x", "x", "groups.centroid", "Of the middle of its figures."),
        Field("y", "y", "groups.centroid", "The same."),
        Field("heading", "angle", "groups.facing", "The way that its formation faces."),
        Field("depth", "x", "groups.size", "Of its formation."),
        Field("width", "y", "groups.size", "The same."),
        Field(
            "formation",
            "word",
            "groups.formation",
            "`line`, `column`, `square` or `wedge`.",
            "formation",
        ),
        Field("count", "whole", "groups.count", "Its living figures."),
        Field("cut_off", "whole", "groups.cut_off", "Those of them that terrain has split off."),
        Field(
            "order_type",
            "word",
            "groups.order_type",
            "What it does when left to itself.",
            "group_role",
        ),
        Field(
            "order",
            "word",
            "groups.order",
            "`hold`, `move`, `attack`, `batter`, `fall_back` or `flee`.",
            "group_order",
        ),
        Field("goal_x", "x", "groups.goal", "Where it is bound."),
        Field("goal_y", "y", "groups.goal", "The same."),
        Field("target", "id", "groups.foe", "The `id` of the group that it is attacking, or nil."),
        Field(
            "locked",
            "id",
            "groups.locked",
            "That of the one that its figures last took on, or nil.",
        ),
        Field(
            "tactic", "word", "groups.tactic", "What its commander has it doing, or nil.", "tactic"
        ),
        Field("morale", "number", "groups.morale", "From 0 to 1."),
        Field("busy", "flag", "groups.busy", "Whether any figure is in melee."),
        Field("siege_engaged", "flag", "groups.siege_engaged", "Whether it is battering."),
        Field("engine", "id", "groups.engine", "The ram or tower that it pushes, or nil."),
        Field("blocked", "flag", "groups.blocked", "Whether it cannot form up where it was sent."),
        Field("routing", "flag", "groups.routing", "Whether it is."),
        Field("controlled", "flag", "groups.controlled", "Whether a player has it."),
    ],
    "pieces": [
        Field("id", "id", "pieces.handle", "Unique among things."),
        Field(
            "kind", "word", "pieces.kind", "`wall`, `gate`, `ram`, `tower` or `ladder`.", "piece"
        ),
        Field("x", "x", "pieces.at", "Of its middle."),
        Field("y", "y", "pieces.at", "The same."),
        Field("heading", "angle", "pieces.facing", "Outward for a wall or gate; else forward."),
        Field("depth", "x", "pieces.size", "Along that."),
        Field("width", "y", "pieces.size", "Across it."),
        Field("height", "number", "pieces.height", "Of its top."),
        Field("health", "number", "pieces.health", "What is left."),
        Field("full_health", "number", "pieces.full_health", "What it began with."),
        Field(
            "state",
            "word",
            "pieces.state",
            "`standing`, `destroyed`, `captured` or `docked`.",
            "structure",
        ),
        Field(
            "dockable", "flag", "pieces.dockable", "Whether towers and ladders can be put to it."
        ),
        Field("destroyable", "flag", "pieces.destroyable", "Whether it takes damage."),
        Field("oil", "whole", "pieces.oil", "Pots left on it."),
        Field(
            "group", "optional", "pieces.group", "The number of the group that pushes it, or nil."
        ),
    ],
}
THING_SHEETS = tuple(FIELDS)[1:]
BUSIEST = (
    "x",
    "y",
    "heading",
    "look",
    "action",
    "action_tick",
    "action_seconds",
    "step",
    "health",
    "morale",
    "detection",
    "target",
    "role",
    "gait",
)


def packed_order(table: str) -> list[Field]:
    """Those that change most come first, where their bits of a mask take the fewest bytes."""
    return sorted(FIELDS[table], key=lambda field: [*BUSIEST, field.name].index(field.name))


def declare_fields(core: Core, lists: Mapping[str, WordList]) -> None:
    for table, fields in FIELDS.items():
        bits = {field.name: bit for bit, field in enumerate(packed_order(table))}
        for field in fields:
            words = lists[field.words]
            if field.kind == "constant":
                column, word = None, words.index(field.source)
            else:
                column, word = field.source, 0
            core.replication.add_field(
                table, field.name, field.kind, column, words.number, word, bits[field.name]
            )
