"""The streamed fields of actors and things. Frames, queries and the docs all come from these."""

from collections.abc import Mapping
from typing import NamedTuple

from ...native import Core, enumeration
from .words import WordList


class Field(NamedTuple):
    """One streamed field. `kind` says how C encodes it."""

    name: str
    kind: str
    # The column to read, or for a constant its word, or the name of a number that C derives.
    source: str
    summary: str
    # For a field of words: the word list that its numbers belong to.
    words: str = "constant"
    # Whether frames have it only for a subscription that asks for it. Such fields come last.
    on_request: bool = False


FIELDS: dict[str, list[Field]] = {
    "actors": [
        Field(
            "id",
            "id",
            "identities.handle",
            "The actor's id. No other actor gets it, unless a saved game is loaded.",
        ),
        Field(
            "name",
            "name",
            "labels.name",
            "The actor's name, which is unique among those present, or nil.",
        ),
        Field("type", "word", "identities.type", "The actor's character type.", "type"),
        Field("side", "word", "identities.side", "The actor's side (faction).", "side"),
        Field("x", "x", "bodies.at", "The x of the actor, in metres to the right."),
        Field("y", "y", "bodies.at", "The y of the actor, in metres down the map."),
        Field("z", "number", "feet", "The height of the actor's feet, in metres."),
        Field(
            "heading",
            "angle",
            "bodies.heading",
            "The way that the actor's body faces, in degrees: 0 is +x, 90 is +y.",
        ),
        Field("look", "angle", "bodies.look", "The way that the actor looks and aims, in degrees."),
        Field(
            "health", "number", "minds.health", "The actor's health, which is 0 when it is dead."
        ),
        Field(
            "alive", "flag", "identities.alive", "True for a living actor, and false for a corpse."
        ),
        Field("step", "word", "acts.step", "The running leaf of the actor's tree, or nil.", "step"),
        Field("gait", "word", "bodies.gait", "The actor's gait: `creep`, `walk` or `run`.", "gait"),
        Field("aimed", "flag", "orders.aimed", "Whether the actor moves with its weapon aimed."),
        Field(
            "mode",
            "word",
            "identities.mode",
            "What carries the actor: `ground`, `link`, `attached`, `airborne` or `flying`.",
            "mode",
        ),
        Field(
            "action",
            "word",
            "acts.action",
            "What to animate: one of the [actions](actions.md), or any name that a scenario, a"
            " plugin or `animate` gives.",
            "action",
        ),
        Field("action_tick", "tick", "acts.action_tick", "The tick at which the `action` began."),
        Field(
            "action_seconds",
            "seconds",
            "acts.action_ticks",
            "The length of the `action` in seconds, or 0 if it has no fixed length.",
        ),
        Field(
            "target", "id", "targeting.target", "The id of the actor that it is fighting, or nil."
        ),
        Field(
            "alert",
            "word",
            "minds.alert",
            "The actor's alert grade: `lull`, `low`, `medium`, `high` or `combat`.",
            "alert",
        ),
        Field(
            "alertness",
            "word",
            "minds.alertness",
            "The actor's alertness level, which is one of `[levels]`.",
            "alertness",
        ),
        Field(
            "weapon_ready",
            "flag",
            "minds.weapon_ready",
            "Whether the actor holds its weapon ready, as its alertness level says.",
        ),
        Field(
            "icon",
            "word",
            "minds.icon",
            "The icon to draw over the actor, from its type's `alertness.icons`, or nil.",
            "icon",
        ),
        Field(
            "detection",
            "number",
            "minds.detection",
            "How near the actor is to recognising an enemy, from 0 to 1.",
        ),
        Field(
            "context",
            "words",
            "minds.context",
            "A list of what a player could do to the actor now: `stealth_kill`,"
            " `execute`, `talk`, `counter`, `dominate` or `mount`.",
            "context",
        ),
        Field(
            "hidden",
            "flag",
            "identities.concealment",
            "Whether `hide`, a buff or an area keeps the actor from being sensed.",
        ),
        Field(
            "weapon",
            "word",
            "targeting.in_hand",
            "The name of the weapon in the actor's hand.",
            "weapon",
        ),
        Field(
            "rounds",
            "whole",
            "fighters.rounds",
            "The rounds left in the weapon's clip, or 0 if it has no clip.",
        ),
        Field(
            "role",
            "word",
            "targeting.role",
            "The actor's role in a fight circle: `turn`, `waiting`, `standing_off` or nil.",
            "role",
        ),
        Field(
            "guard",
            "word",
            "fighters.stance",
            "The actor's guard while it blocks: `high` or `low`. Otherwise nil.",
            "stance",
        ),
        Field("shielded", "flag", "combat_stats.shielded", "Whether the actor's shield is up."),
        Field(
            "cloaked",
            "flag",
            "combat_stats.cloaked",
            "Whether the actor's cloak ability is active.",
        ),
        Field("morale", "number", "combat_stats.morale", "The actor's morale, from 0 to 1."),
        Field(
            "attachment",
            "word",
            "attachments.bond",
            "How the actor is attached to another: `riding`, `ridden`, `carrying`,"
            " `shielded` (by a body), `borne` or nil.",
            "bond",
        ),
        Field(
            "attached_to",
            "id",
            "attachments.partner",
            "The id of the actor that this one is attached to, or nil.",
        ),
        Field(
            "model",
            "word",
            "labels.model",
            "The model that the actor's template names, or nil.",
            "model",
        ),
        Field(
            "on_screen",
            "flag",
            "relevances.on_screen",
            "Whether a player or a camera has the actor in view.",
        ),
        Field(
            "priority",
            "word",
            "relevances.priority",
            "How much the actor is worth drawing: `high`, `medium`, `low` or nil.",
            "priority",
        ),
        Field("band", "optional", "labels.band", "The id of the actor's band, or nil."),
        Field(
            "group",
            "optional",
            "group_members.group",
            "The number of the actor's battle group, or nil.",
        ),
        Field(
            "level",
            "whole",
            "labels.level",
            "The level that the actor spawned with, plus any that it has won.",
        ),
        Field(
            "stance",
            "word",
            "poses.posture",
            "The actor's stance: `stand`, `crouch` or `prone`.",
            "posture",
        ),
        Field(
            "unconscious", "flag", "poses.unconscious", "Whether the actor has been knocked out."
        ),
        Field(
            "exposure",
            "number",
            "exposure",
            "The light that falls on the actor, or the `visibility` that the game gave, from 0 to"
            " 1.",
        ),
        Field(
            "torch",
            "number",
            "poses.torch",
            "The radius of the light that the actor carries, in metres, or 0.",
        ),
        Field(
            "detecting",
            "id",
            "labels.detecting",
            "The id of the player that the NPC is fighting, or else is nearest to recognising; or"
            " nil.",
        ),
        Field(
            "data",
            "data",
            "",
            "The game's own values (the actor's blackboard), as a map. It is sent whole.",
        ),
        Field(
            "velocity_x",
            "x",
            "bodies.velocity",
            "The actor's velocity along x, in metres a second.",
            on_request=True,
        ),
        Field(
            "velocity_y",
            "y",
            "bodies.velocity",
            "The actor's velocity along y, in metres a second.",
            on_request=True,
        ),
        Field(
            "pitch",
            "number",
            "pitch",
            "Degrees above level that the actor aims; below 0 is downward.",
            on_request=True,
        ),
    ],
    "doors": [
        Field("id", "id", "doors.handle", "The door's id, which is unique among things."),
        Field("kind", "constant", "door", "Always `door` for a door."),
        Field("name", "name", "doors.name", "The door's name, which commands use."),
        Field("x", "x", "doors.at", "The x of the door's centre, in metres to the right."),
        Field("y", "y", "doors.at", "The y of the door's centre, in metres down the map."),
        Field("width", "x", "doors.size", "The door's size along x, in metres."),
        Field("height", "y", "doors.size", "The door's size along y, in metres."),
        Field(
            "state",
            "word",
            "doors.state",
            "The door's state: `open`, `closed` or `locked`.",
            "door_state",
        ),
        Field("z", "number", "doors.z", "The height of the floor under the door, in metres."),
    ],
    "projectiles": [
        Field(
            "id", "id", "projectiles.handle", "The projectile's id, which is unique among things."
        ),
        Field("kind", "constant", "projectile", "Always `projectile` for a projectile."),
        Field("x", "x", "projectiles.at", "The x of the projectile, in metres to the right."),
        Field("y", "y", "projectiles.at", "The y of the projectile, in metres down the map."),
        Field("z", "number", "projectiles.z", "The height of the projectile, in metres."),
        Field(
            "heading",
            "angle",
            "projectiles.velocity",
            "The way that the projectile flies, in degrees.",
        ),
        Field("by", "id", "projectiles.shooter", "The id of the actor that shot it."),
        Field("side", "word", "projectiles.side", "The side of the actor that shot it.", "side"),
        Field(
            "weapon", "word", "projectiles.weapon", "The name of the weapon that shot it.", "weapon"
        ),
    ],
    "drops": [
        Field("id", "id", "drops.handle", "The drop's id, which is unique among things."),
        Field("kind", "constant", "drop", "Always `drop` for a drop."),
        Field("x", "x", "drops.at", "The x of the drop, in metres to the right."),
        Field("y", "y", "drops.at", "The y of the drop, in metres down the map."),
        Field(
            "weapon",
            "word",
            "drops.weapon",
            "The name of the dropped weapon, or nil for an item.",
            "weapon",
        ),
        Field(
            "item",
            "word",
            "drops.item",
            "The name of the dropped item, or nil for a weapon.",
            "item",
        ),
        Field("z", "number", "drops.z", "The height of the floor under the drop, in metres."),
    ],
    "groups": [
        Field(
            "id",
            "id",
            "groups.handle",
            "The group's id, which is unique among things.",
        ),
        Field("kind", "constant", "group", "Always `group` for a battle group."),
        Field(
            "group",
            "whole",
            "groups.number",
            "The group's number, which its members, commands and events use.",
        ),
        Field(
            "name", "name", "groups.name", "The group's name, which is unique among groups, or nil."
        ),
        Field("side", "word", "groups.side", "The group's side (faction).", "side"),
        Field("type", "word", "groups.type", "The character type of the group's members.", "type"),
        Field(
            "x",
            "x",
            "groups.centroid",
            "The x of the middle of the members, in metres to the right.",
        ),
        Field(
            "y",
            "y",
            "groups.centroid",
            "The y of the middle of the members, in metres down the map.",
        ),
        Field("heading", "angle", "groups.facing", "The way that the formation faces, in degrees."),
        Field("depth", "x", "groups.size", "The depth of the formation, in metres."),
        Field("width", "y", "groups.size", "The width of the formation, in metres."),
        Field(
            "formation",
            "word",
            "groups.formation",
            "The group's formation: `line`, `column`, `square` or `wedge`.",
            "formation",
        ),
        Field("count", "whole", "groups.count", "How many living members the group has."),
        Field(
            "cut_off",
            "whole",
            "groups.cut_off",
            "How many members terrain has split off from the group.",
        ),
        Field(
            "order_type",
            "word",
            "groups.order_type",
            "The group's role, which decides what it does without orders: `sword`,"
            " `pike`, `missile`, `knight`, `artillery`, `ram`, `tower`, `oil` or"
            " `defend_wall`.",
            "group_role",
        ),
        Field(
            "order",
            "word",
            "groups.order",
            "The group's order: `hold`, `move`, `attack`, `batter`, `fall_back` or `flee`.",
            "group_order",
        ),
        Field("goal_x", "x", "groups.goal", "The x of the group's destination, in metres."),
        Field("goal_y", "y", "groups.goal", "The y of the group's destination, in metres."),
        Field("target", "id", "groups.foe", "The `id` of the group that it is attacking, or nil."),
        Field(
            "locked",
            "id",
            "groups.locked",
            "The `id` of the enemy group that a member last engaged, or nil.",
        ),
        Field(
            "tactic",
            "word",
            "groups.tactic",
            "The tactic that the group's commander has given it, or nil.",
            "tactic",
        ),
        Field("morale", "number", "groups.morale", "The group's morale, from 0 to 1."),
        Field("busy", "flag", "groups.busy", "Whether any member is in melee."),
        Field("siege_engaged", "flag", "groups.siege_engaged", "Whether the group is battering."),
        Field(
            "engine",
            "id",
            "groups.engine",
            "The `id` of the ram or tower that the group pushes, or nil.",
        ),
        Field(
            "blocked",
            "flag",
            "groups.blocked",
            "Whether the group cannot form up where it was sent.",
        ),
        Field("routing", "flag", "groups.routing", "Whether the group has broken and is fleeing."),
        Field("controlled", "flag", "groups.controlled", "Whether a player controls the group."),
        Field("z", "number", "groups.heart_z", "The height of the group's main body, in metres."),
    ],
    "pieces": [
        Field("id", "id", "pieces.handle", "The piece's id, which is unique among things."),
        Field(
            "kind",
            "word",
            "pieces.kind",
            "The kind of piece: `wall`, `gate`, `ram`, `tower` or `ladder`.",
            "piece",
        ),
        Field("x", "x", "pieces.at", "The x of the piece's middle, in metres to the right."),
        Field("y", "y", "pieces.at", "The y of the piece's middle, in metres down the map."),
        Field(
            "heading",
            "angle",
            "pieces.facing",
            "The way that the piece faces, in degrees: outward for a wall or gate, and"
            " otherwise forward.",
        ),
        Field("depth", "x", "pieces.size", "The piece's size along its heading, in metres."),
        Field("width", "y", "pieces.size", "The piece's size across its heading, in metres."),
        Field("height", "number", "pieces.height", "The height of the piece's top, in metres."),
        Field("health", "number", "pieces.health", "The health that the piece has left."),
        Field(
            "full_health", "number", "pieces.full_health", "The health that the piece began with."
        ),
        Field(
            "state",
            "word",
            "pieces.state",
            "The piece's state: `standing`, `destroyed`, `captured` or `docked`.",
            "structure",
        ),
        Field(
            "dockable",
            "flag",
            "pieces.dockable",
            "Whether towers and ladders can dock at the piece.",
        ),
        Field("destroyable", "flag", "pieces.destroyable", "Whether the piece takes damage."),
        Field("oil", "whole", "pieces.oil", "How many pots of oil are left on the piece."),
        Field(
            "group",
            "optional",
            "pieces.group",
            "The number of the group that pushes the piece, or nil.",
        ),
    ],
    "obstacles": [
        Field("id", "id", "obstacles.handle", "The obstacle's id, which is unique among things."),
        Field("kind", "constant", "obstacle", "Always `obstacle` for an obstacle."),
        Field("name", "name", "obstacles.name", "The obstacle's name, which commands use."),
        Field("x", "x", "obstacles.at", "The x of the obstacle's middle, in metres to the right."),
        Field("y", "y", "obstacles.at", "The y of the obstacle's middle, in metres down the map."),
        Field("z", "number", "obstacles.z", "The height of the obstacle's base, in metres."),
        Field(
            "heading",
            "angle",
            "obstacles.facing",
            "The way that the obstacle's length runs, in degrees.",
        ),
        Field("length", "x", "obstacles.size", "The obstacle's size along its heading, in metres."),
        Field("width", "y", "obstacles.size", "The obstacle's size across its heading, in metres."),
        Field(
            "height",
            "number",
            "obstacles.height",
            "The obstacle's size from its base to its top, in metres.",
        ),
        Field(
            "velocity_x",
            "x",
            "obstacles.velocity",
            "The obstacle's velocity along x, in metres a second.",
        ),
        Field(
            "velocity_y",
            "y",
            "obstacles.velocity",
            "The obstacle's velocity along y, in metres a second.",
        ),
    ],
    "lights": [
        Field("id", "id", "lights.handle", "The lamp's id, which is unique among things."),
        Field("kind", "constant", "light", "Always `light` for a lamp."),
        Field("name", "name", "lights.name", "The lamp's name, which commands use."),
        Field("x", "x", "lights.at", "The x of the lamp, in metres to the right."),
        Field("y", "y", "lights.at", "The y of the lamp, in metres down the map."),
        Field("z", "number", "lights.z", "The height of the floor under the lamp, in metres."),
        Field("height", "number", "lights.height", "Metres from that floor up to the lamp."),
        Field(
            "radius",
            "number",
            "lights.radius",
            "Metres at which the lamp's light has faded to nothing.",
        ),
        Field(
            "brightness",
            "number",
            "lights.brightness",
            "The light that the lamp adds right under it, from 0 to 1.",
        ),
        Field("on", "flag", "lights.on", "Whether the lamp is lit."),
    ],
}
THING_TABLES = tuple(FIELDS)[1:]
# The fields that change most often.
FREQUENT_FIELDS = (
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
    """The fields that change most come first, where their bits of a mask take the fewest bytes."""
    return sorted(FIELDS[table], key=lambda field: [*FREQUENT_FIELDS, field.name].index(field.name))


def declare_fields(core: Core, lists: Mapping[str, WordList]) -> None:
    """Tells C which column each streamed field is read from."""
    for table, fields in FIELDS.items():
        bits = {field.name: bit for bit, field in enumerate(packed_order(table))}
        for field in fields:
            words = lists[field.words]
            if field.kind == "constant":
                column, word = None, words.index(field.source)
            elif "." in field.source:
                column, word = field.source, 0
            else:
                column, word = None, enumeration("DERIVED").get(field.source, 0)
            core.replication.add_field(
                table,
                field.name,
                field.kind,
                column,
                words.number,
                word,
                bits[field.name],
                field.on_request,
            )
