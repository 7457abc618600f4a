// The sizes of the tables, and the named values that their columns hold.
#pragma once

// [python]
enum { FACTS_PER_ACTOR = 16, WAYPOINTS_PER_ACTOR = 8, TECHNIQUES_PER_ACTOR = 16 };
enum { MAX_WEAPONS = 4096, MAX_SKILLS = 16384, ENDLESS_CLIPS = 65535, UNHASTENED = 256 };
enum { MAX_TYPES = 1024, MAX_SIDES = 256, MAX_DOORS = 65536, MAX_LINKS = 8192 };
// In place of a link's number: a drop or a jump to the next waypoint.
enum { LEAP_LINK = MAX_LINKS + 1 };
enum { MAX_SPAWNERS = 262144, MAX_CAMERAS = 1024, MAX_PREDICATES = 4096, MAX_BANDS = 8 };
enum { MAX_SOUNDS = 65536, MAX_SCENTS = 65536, MAX_ZONES = 65535, LEVELS = 11 };
enum { MAX_PIECES = 16384, MAX_GROUPS = 4096, LEGS_PER_GROUP = 16, CRUMBS_PER_GROUP = 24 };
// The other rows of the obstacles' table are for siege engines. In metres, and metres a second.
enum { MAX_OBSTACLES = 4096, OBSTACLE_ROWS = MAX_OBSTACLES + 1024 };
enum { MAX_OBSTACLE_SIZE = 100, MAX_OBSTACLE_SPEED = 100 };
enum { MAX_LIGHTS = 16384, MAX_LIGHT_RADIUS = 100 }; // metres
enum { BLOCKERS_PER_ACTOR = 8 };
// One tree has at most 64 different `when` gates for each of these words.
enum { GRUDGES_PER_ACTOR = 4, GATE_WORDS = 4 };
enum { LOOKS_PER_ACTOR = 8 };

// Steering and avoidance move only bodies on the ground.
enum Mode { MODE_GROUND, MODE_LINK, MODE_ATTACHED, MODE_AIRBORNE, MODE_FLYING, MODES };
enum Gait { GAIT_CREEP, GAIT_WALK, GAIT_RUN, GAIT_AUTO, GAITS };
// What the wire calls `stance`. Here, Stance is that of a guard in melee.
enum Posture { POSTURE_STAND, POSTURE_CROUCH, POSTURE_PRONE, POSTURES };
enum Alert { ALERT_LULL, ALERT_LOW, ALERT_MEDIUM, ALERT_HIGH, ALERT_COMBAT, ALERTS };
enum Awareness {
    AWARENESS_FORGOTTEN,
    AWARENESS_WEAK,
    AWARENESS_STRONG,
    AWARENESS_DEFINITE,
    AWARENESSES
};
enum Sense {
    SENSE_SIGHT,
    SENSE_HIT,
    SENSE_TOLD,
    SENSE_GLIMPSE,
    SENSE_HEARING,
    SENSE_SMELL,
    SENSES
};
// How an NPC came to know of another actor. The senses come first, in their order. REVEALED: it is
// kept told. ALLY: from an ally's alarm. WITNESS: of an attack on an ally. BUMP: into its pack.
enum Learnt {
    LEARNT_UNKNOWN,
    LEARNT_SIGHT,
    LEARNT_HIT,
    LEARNT_REVEALED,
    LEARNT_GLIMPSE,
    LEARNT_HEARING,
    LEARNT_SMELL,
    LEARNT_TOLD,
    LEARNT_COMMAND,
    LEARNT_ALARM,
    LEARNT_ALLY,
    LEARNT_WITNESS,
    LEARNT_BUMP,
    LEARNTS
};
// Whether an enemy counts as a threat. NONE: never recognised, or too long ago. THREAT: known for
// sure. LOST: no longer where it was. SHUNNED: given up on.
enum Standing { STANDING_NONE, STANDING_THREAT, STANDING_LOST, STANDING_SHUNNED, STANDINGS };
// What can disturb an NPC that is not fighting, from the least urgent to the most.
enum Stimulus {
    STIMULUS_NONE,
    STIMULUS_ALLY_NOISE,
    STIMULUS_ALLY_DISTURBED,
    STIMULUS_BODY,
    STIMULUS_TRAIL,
    STIMULUS_UNIMPORTANT,
    STIMULUS_INTERESTING,
    STIMULUS_SMELL,
    STIMULUS_GLIMPSE,
    STIMULUS_FALL,
    STIMULUS_DANGER,
    STIMULUS_MELEE,
    STIMULUS_ALLY_THREATENED,
    STIMULUS_ALLY_DAMAGED,
    STIMULUS_GUNFIRE,
    STIMULUS_SHOT,
    STIMULUS_KILLING,
    STIMULI
};
enum Loudness {
    SOUND_UNIMPORTANT,
    SOUND_INTERESTING,
    SOUND_DANGER,
    SOUND_MELEE,
    SOUND_GUNFIRE,
    SOUNDS
};
enum AlarmLevel {
    ALARM_EMPTY,
    ALARM_LOW,
    ALARM_HIGH,
    ALARM_HIGH_WAVE_2,
    ALARM_HIGH_WAVE_3,
    ALARMS
};
// Why nobody can sense an actor.
enum Concealment { CONCEALMENT_HIDDEN = 1, CONCEALMENT_SHELTERED = 2, CONCEALMENT_BUFFED = 4 };
// What a player could do to an NPC.
enum Context {
    CONTEXT_STEALTH_KILL = 1,
    CONTEXT_EXECUTE = 2,
    CONTEXT_TALK = 4,
    CONTEXT_COUNTER = 8,
    CONTEXT_DOMINATE = 16,
    CONTEXT_MOUNT = 32
};
// An NPC's role in the fight circle of its target. TURN holds an attack token.
enum Role { ROLE_NONE, ROLE_TURN, ROLE_WAITING, ROLE_STANDING_OFF, ROLES };
// How an NPC moves when it engages. HOLD: to its weapon's range. CHARGE: up to the target, shooting
// as it goes. CLOSE: up to the target, without attacking. RUN_DOWN: as CLOSE, with a wide turn.
// STAY: not at all. COVER: to its cover, where it ducks and rises.
enum Style {
    STYLE_HOLD,
    STYLE_CHARGE,
    STYLE_CLOSE,
    STYLE_RUN_DOWN,
    STYLE_STAY,
    STYLE_ORBIT,
    STYLE_COVER,
    STYLES
};

enum CoverPhase { COVER_GOING, COVER_DOWN, COVER_UP, COVER_PHASES };
// A state in which a body ignores its orders.
enum HitReaction {
    HIT_REACTION_NONE,
    HIT_REACTION_RECOIL,
    HIT_REACTION_STUNNED,
    HIT_REACTION_DOWN,
    HIT_REACTION_RISING,
    HIT_REACTION_THROWN,
    HIT_REACTION_THROWING,
    HIT_REACTION_EXECUTED,
    HIT_REACTION_UNCONSCIOUS,
    HIT_REACTIONS
};
enum Stance { STANCE_NONE, STANCE_HIGH, STANCE_LOW, STANCES };
enum RangeCase {
    RANGE_LONG,
    RANGE_MEDIUM,
    RANGE_SHORT,
    RANGE_MEDIUM_RETREAT,
    RANGE_LONG_RETREAT,
    RANGES
};
// Movement that is added to an NPC's order. It never leads on to a dangerous edge.
enum Footwork {
    FOOTWORK_SLIDING = 1,
    FOOTWORK_DODGING = 2,
    FOOTWORK_SIDLING = 4,
    FOOTWORK_COMMITTED = 8
};
// An actor's part in an attachment. A `borne` or `ridden` actor is moved by its partner.
enum Bond { BOND_NONE, BOND_RIDING, BOND_RIDDEN, BOND_CARRYING, BOND_SHIELDED, BOND_BORNE, BONDS };
enum Priority { PRIORITY_NONE, PRIORITY_LOW, PRIORITY_MEDIUM, PRIORITY_HIGH, PRIORITIES };
enum Catalyst { CATALYST_FIRE = 1, CATALYST_BEASTS = 2 };
// Why an NPC's alert needs a decision.
enum AlertTrigger {
    TRIGGER_ENEMY = 1,
    TRIGGER_STARTLED = 2,
    TRIGGER_HIT = 4,
    TRIGGER_NOTICED = 8,
    TRIGGER_DECAY = 16,
    TRIGGER_REVIEW = 32,
    TRIGGER_RECOGNISING = 64 // it is about to recognise an enemy, so all else can wait
};
enum OrderKind {
    ORDER_STAND,
    ORDER_GO,
    ORDER_APPROACH,
    ORDER_ENGAGE,
    ORDER_FOLLOW,
    ORDER_DESIRE,
    ORDER_CIRCLE,
    ORDER_RANK,
    ORDERS
};
enum GroupRole {
    GROUP_ROLE_SWORD,
    GROUP_ROLE_PIKE,
    GROUP_ROLE_MISSILE,
    GROUP_ROLE_KNIGHT,
    GROUP_ROLE_ARTILLERY,
    GROUP_ROLE_RAM,
    GROUP_ROLE_TOWER,
    GROUP_ROLE_OIL,
    GROUP_ROLE_DEFEND_WALL,
    GROUP_ROLES
};
enum GroupOrder {
    GROUP_ORDER_HOLD,
    GROUP_ORDER_MOVE,
    GROUP_ORDER_ATTACK,
    GROUP_ORDER_BATTER,
    GROUP_ORDER_FALL_BACK,
    GROUP_ORDER_FLEE,
    GROUP_ORDERS
};
enum Formation { FORMATION_LINE, FORMATION_COLUMN, FORMATION_SQUARE, FORMATION_WEDGE, FORMATIONS };
// How a group member gets to its place: straight, along its group's trail, by a link, or by a path.
enum Way { WAY_PLACE, WAY_CRUMB, WAY_LINK, WAY_PATH, WAYS };
// Why a group needs a decision.
enum GroupWake {
    GROUP_WAKE_DECIDE = 1,
    GROUP_WAKE_REPLAN = 2,
    GROUP_WAKE_STRUCK = 4,
    GROUP_WAKE_SHOT = 8,
    GROUP_WAKE_BOGGED = 16,
    GROUP_WAKE_ARRIVED = 32,
    GROUP_WAKE_BLOCKED = 64,
    GROUP_WAKE_BROKEN = 128,
    GROUP_WAKE_EMPTY = 256
};
enum RouteState { ROUTE_NONE, ROUTE_WAITING, ROUTE_DIRECT, ROUTE_PATH, ROUTE_FAILED, ROUTES };
// Why an actor that has a route stands still. ASKING: bodies block it, and it has asked for a way
// round. BLOCKED: it waits for them to move. QUEUED: it waits for its turn at a door or a link.
// FORESEEN: as ASKING, but the bodies are still some way off, so it walks on.
enum Holdup { HOLDUP_NONE, HOLDUP_FORESEEN, HOLDUP_ASKING, HOLDUP_BLOCKED, HOLDUP_QUEUED, HOLDUPS };
enum AimKind { AIM_NONE, AIM_DIRECTION, AIM_POINT, AIMS };
enum DoorState { DOOR_OPEN, DOOR_CLOSED, DOOR_LOCKED, DOOR_STATES };
enum LinkKind { LINK_LADDER, LINK_JUMP, LINK_TELEPORTER, LINK_TOWER, LINK_KINDS };
enum PieceKind { PIECE_WALL, PIECE_GATE, PIECE_RAM, PIECE_TOWER, PIECE_LADDER, PIECE_KINDS };
enum StructureState {
    STRUCTURE_STANDING,
    STRUCTURE_DESTROYED,
    STRUCTURE_CAPTURED,
    STRUCTURE_DOCKED,
    STRUCTURE_STATES
};

// The actions that C starts. Python adds words of its own after these.
enum Action {
    ACTION_IDLE,
    ACTION_MOVE,
    ACTION_STRIKE,
    ACTION_SHOOT,
    ACTION_DIE,
    ACTION_CLIMB,
    ACTION_JUMP,
    ACTION_TELEPORT,
    ACTION_FALL,
    ACTION_RELOAD,
    ACTION_BLOCK,
    ACTION_RECOIL,
    ACTION_STUNNED,
    ACTION_DOWN,
    ACTION_GET_UP,
    ACTION_THROWN,
    ACTION_FLY,
    ACTION_EXECUTED,
    ACTION_UNCONSCIOUS,
    ACTIONS
};

// Why a planner is woken.
enum Wake {
    WAKE_TIME = 1,
    WAKE_CONDITIONS = 2,
    WAKE_ARRIVED = 4,
    WAKE_STUCK = 8,
    WAKE_IN_REACH = 16,
    WAKE_NO_LINE = 32,
    WAKE_TRAIL_ENDS = 64,
    WAKE_SIGHTED = 128,
    WAKE_TARGET = 256,
    WAKE_HURT = 512,
    WAKE_DISPLACED = 1024,
    WAKE_ORDERS = 2048,
    WAKE_DISTURBED = 4096,
    WAKE_TACTICS = 8192,
    WAKE_RISING = 16384,
    WAKE_STRIKE = 32768,
    WAKE_ANSWERED = 65536
};

// The condition bits that C sets or reads. Python owns the rest.
enum Condition {
    IS_HAS_TARGET = 1,
    IS_AFRAID = 2,
    IS_OBSTRUCTED = 4,
    IS_TARGET_LOST = 8,
    IS_HOPELESS = 16,
    IS_OUT_OF_BOUNDS = 32,
    IS_WAITING = 64,
    IS_STANDING_OFF = 128,
    IS_RECOILING = 256,
    IS_FLOORED = 512,
    IS_GRAPPLING = 1024,
    IS_FALLING = 2048,
    IS_SHAKEN = 4096,
    IS_JOLTED = 8192,
    IS_TAUNTING = 16384,
    IS_FAR = 32768,
    IS_STRAYED = 65536,
    IS_IN_GROUP = 131072,
    IS_PROVOKED = 262144,
    IS_COWERING = 524288,
    IS_PINNED = 1048576,
    IS_HAS_COVER = 2097152
};

// The events that C raises.
enum EventKind {
    EVENT_SPOTTED,
    EVENT_LOST,
    EVENT_ATTACK,
    EVENT_HIT,
    EVENT_PUSHED,
    EVENT_LANDED,
    EVENT_SPAWNED,
    EVENT_DIED,
    EVENT_REMOVED,
    EVENT_ALERTNESS,
    EVENT_TECHNIQUE,
    EVENT_BLOCKED,
    EVENT_DODGED,
    EVENT_THROWN,
    EVENT_SHOT,
    EVENT_IMPACT,
    EVENT_GRUDGE,
    EVENT_KINDS
};

// How damage was done.
enum DamageKind {
    DAMAGE_OTHER,
    DAMAGE_MELEE,
    DAMAGE_SHOT,
    DAMAGE_BLAST,
    DAMAGE_BEAM,
    DAMAGE_FALL,
    DAMAGE_GROUND,
    DAMAGE_EXECUTION
};

// The inputs of an NPC's `when` gates that change by themselves. EXPIRED stands for any other.
enum WatchedInput {
    WATCH_HEALTH = 1,
    WATCH_HEALTH_SHARE = 2,
    WATCH_HOUR = 4,
    WATCH_TARGET_DISTANCE = 8,
    WATCH_EXPIRED = 16
};
// [/python]
