#include "core/columns.h"

#include <string.h>

#include "core/world.h"

// clang-format off
#define FORMAT(type) _Generic(*(type *)0, u8: 'B', i8: 'b', u16: 'H', u32: 'I', u64: 'Q', \
                              f32: 'f', Vec: 'V', Name: 'S')
#define LAID_OUT(in_planes, Row, member, table, each, type, name, bound) \
    {#member, #name, FORMAT(type), table, sizeof(type), sizeof(Row), each, in_planes, bound, \
     offsetof(World, member), offsetof(Row, name)},
#define DESCRIBE(...) LAID_OUT(false, __VA_ARGS__)
#define PLANES(...) LAID_OUT(true, __VA_ARGS__)

#define CLOCK(...) DESCRIBE(Clock, clock, TABLE_CLOCK, 1, __VA_ARGS__)
#define IDENTITY(...) DESCRIBE(Identity, identities, TABLE_ACTORS, 1, __VA_ARGS__)
#define BODY(...) DESCRIBE(Body, bodies, TABLE_ACTORS, 1, __VA_ARGS__)
#define ORDER(...) DESCRIBE(Order, orders, TABLE_ACTORS, 1, __VA_ARGS__)
#define PATH_STATE(...) DESCRIBE(PathState, path_states, TABLE_ACTORS, 1, __VA_ARGS__)
#define BLOCKER(...) DESCRIBE(Blocker, blockers, TABLE_ACTORS, BLOCKERS_PER_ACTOR, __VA_ARGS__)
#define TURNING(...) DESCRIBE(Turning, turnings, TABLE_ACTORS, 1, __VA_ARGS__)
#define WAYPOINT(...) PLANES(Waypoint, waypoints, TABLE_ACTORS, WAYPOINTS_PER_ACTOR, __VA_ARGS__)
#define TARGETING(...) DESCRIBE(Targeting, targeting, TABLE_ACTORS, 1, __VA_ARGS__)
#define ACT(...) DESCRIBE(Act, acts, TABLE_ACTORS, 1, __VA_ARGS__)
#define SIGNAL(...) DESCRIBE(Signal, signals, TABLE_ACTORS, 1, __VA_ARGS__)
#define MIND(...) DESCRIBE(Mind, minds, TABLE_ACTORS, 1, __VA_ARGS__)
#define SENSE_REQUEST(...) DESCRIBE(SenseRequest, sense_requests, TABLE_ACTORS, 1, __VA_ARGS__)
#define ATTENTION(...) DESCRIBE(Attention, attentions, TABLE_ACTORS, 1, __VA_ARGS__)
#define HISTORY(...) DESCRIBE(History, histories, TABLE_ACTORS, 1, __VA_ARGS__)
#define SOUND(...) DESCRIBE(Sound, sounds, TABLE_SOUNDS, 1, __VA_ARGS__)
#define SCENT(...) DESCRIBE(Scent, scents, TABLE_SCENTS, 1, __VA_ARGS__)
#define ZONE(...) DESCRIBE(Zone, zones, TABLE_ZONES, 1, __VA_ARGS__)
#define FIGHTER(...) DESCRIBE(Fighter, fighters, TABLE_ACTORS, 1, __VA_ARGS__)
#define COOLDOWN(...) PLANES(Cooldown, cooldowns, TABLE_ACTORS, TECHNIQUES_PER_ACTOR, __VA_ARGS__)
#define COMBAT_STATS(...) DESCRIBE(CombatStats, combat_stats, TABLE_ACTORS, 1, __VA_ARGS__)
#define DROP(...) DESCRIBE(Drop, drops, TABLE_DROPS, 1, __VA_ARGS__)
#define ATTACHMENT(...) DESCRIBE(Attachment, attachments, TABLE_ACTORS, 1, __VA_ARGS__)
#define RELEVANCE(...) DESCRIBE(Relevance, relevances, TABLE_ACTORS, 1, __VA_ARGS__)
#define SPAWNER(...) DESCRIBE(Spawner, spawners, TABLE_SPAWNERS, 1, __VA_ARGS__)
#define CAMERA(...) DESCRIBE(Camera, cameras, TABLE_CAMERAS, 1, __VA_ARGS__)
#define GROUP_MEMBER(...) DESCRIBE(GroupMember, group_members, TABLE_ACTORS, 1, __VA_ARGS__)
#define GROUP(...) DESCRIBE(Group, groups, TABLE_GROUPS, 1, __VA_ARGS__)
#define LEG(...) DESCRIBE(Waypoint, legs, TABLE_GROUPS, LEGS_PER_GROUP, __VA_ARGS__)
#define CRUMB(...) DESCRIBE(Waypoint, crumbs, TABLE_GROUPS, CRUMBS_PER_GROUP, __VA_ARGS__)
#define PIECE(...) DESCRIBE(Piece, pieces, TABLE_PIECES, 1, __VA_ARGS__)
#define OBSTACLE(...) DESCRIBE(Obstacle, obstacles, TABLE_OBSTACLES, 1, __VA_ARGS__)
#define LIGHT(...) DESCRIBE(Light, lights, TABLE_LIGHTS, 1, __VA_ARGS__)
#define POSE(...) DESCRIBE(Pose, poses, TABLE_ACTORS, 1, __VA_ARGS__)
#define GRUDGE(...) DESCRIBE(Grudge, grudges, TABLE_ACTORS, GRUDGES_PER_ACTOR, __VA_ARGS__)
#define WATCH(...) DESCRIBE(Watch, watches, TABLE_ACTORS, 1, __VA_ARGS__)
#define GATE(...) DESCRIBE(GateWord, gates, TABLE_ACTORS, GATE_WORDS, __VA_ARGS__)
#define COVER(...) DESCRIBE(Cover, covers, TABLE_ACTORS, 1, __VA_ARGS__)
#define UNDER_FIRE(...) DESCRIBE(UnderFire, under_fire, TABLE_ACTORS, 1, __VA_ARGS__)
#define CLAIM(...) DESCRIBE(PositionClaim, claims, TABLE_ACTORS, 1, __VA_ARGS__)
#define LOOK(...) PLANES(Look, looks, TABLE_ACTORS, LOOKS_PER_ACTOR, __VA_ARGS__)
#define LABEL(...) DESCRIBE(Label, labels, TABLE_ACTORS, 1, __VA_ARGS__)
#define NAME(type, name, bound) \
    {"labels", #name, FORMAT(type), TABLE_ACTORS, sizeof(type), sizeof(ActorName), 1, false, \
     bound, offsetof(World, names), 0},
#define FACT(...) DESCRIBE(Fact, facts, TABLE_ACTORS, FACTS_PER_ACTOR, __VA_ARGS__)
#define FACT_HEIGHT(...) DESCRIBE(FactHeight, fact_heights, TABLE_ACTORS, FACTS_PER_ACTOR, __VA_ARGS__)
#define FACT_SOURCE(...) DESCRIBE(FactSource, fact_sources, TABLE_ACTORS, FACTS_PER_ACTOR, __VA_ARGS__)
#define DOOR(...) DESCRIBE(Door, doors, TABLE_DOORS, 1, __VA_ARGS__)
#define LINK(...) DESCRIBE(Link, links, TABLE_LINKS, 1, __VA_ARGS__)
#define PROJECTILE(...) DESCRIBE(Projectile, projectiles, TABLE_PROJECTILES, 1, __VA_ARGS__)

static const Column COLUMNS[] = {
    CLOCK_COLUMNS(CLOCK) IDENTITY_COLUMNS(IDENTITY) BODY_COLUMNS(BODY) ORDER_COLUMNS(ORDER)
    TURNING_COLUMNS(TURNING) BLOCKER_COLUMNS(BLOCKER)
    PATH_STATE_COLUMNS(PATH_STATE) WAYPOINT_COLUMNS(WAYPOINT) TARGETING_COLUMNS(TARGETING) ACT_COLUMNS(ACT)
    SIGNAL_COLUMNS(SIGNAL) MIND_COLUMNS(MIND) NAME_COLUMNS(NAME) LABEL_COLUMNS(LABEL) FACT_COLUMNS(FACT)
    DOOR_COLUMNS(DOOR) LINK_COLUMNS(LINK) PROJECTILE_COLUMNS(PROJECTILE) SENSE_REQUEST_COLUMNS(SENSE_REQUEST)
    ATTENTION_COLUMNS(ATTENTION) HISTORY_COLUMNS(HISTORY) SOUND_COLUMNS(SOUND) SCENT_COLUMNS(SCENT)
    ZONE_COLUMNS(ZONE) FIGHTER_COLUMNS(FIGHTER) COOLDOWN_COLUMNS(COOLDOWN) COMBAT_STATS_COLUMNS(COMBAT_STATS)
    DROP_COLUMNS(DROP) ATTACHMENT_COLUMNS(ATTACHMENT) RELEVANCE_COLUMNS(RELEVANCE)
    SPAWNER_COLUMNS(SPAWNER) CAMERA_COLUMNS(CAMERA) GROUP_MEMBER_COLUMNS(GROUP_MEMBER) GROUP_COLUMNS(GROUP)
    WAYPOINT_COLUMNS(LEG) WAYPOINT_COLUMNS(CRUMB) PIECE_COLUMNS(PIECE) FACT_HEIGHT_COLUMNS(FACT_HEIGHT)
    OBSTACLE_COLUMNS(OBSTACLE) LIGHT_COLUMNS(LIGHT) POSE_COLUMNS(POSE) GRUDGE_COLUMNS(GRUDGE)
    COVER_COLUMNS(COVER) UNDER_FIRE_COLUMNS(UNDER_FIRE) CLAIM_COLUMNS(CLAIM) LOOK_COLUMNS(LOOK)
    WATCH_COLUMNS(WATCH) GATE_COLUMNS(GATE) FACT_SOURCE_COLUMNS(FACT_SOURCE)
};
// clang-format on

const Column *gar_column(u32 index) { return index < COUNT_OF(COLUMNS) ? &COLUMNS[index] : NULL; }

char *gar_column_data(World *w, const Column *column) {
    char *rows = (char *)w + column->array_offset;
    // The clock is the only table that a world holds, rather than points to.
    if (column->table != TABLE_CLOCK) memcpy(&rows, rows, sizeof(char *));
    return rows + column->offset;
}

u32 gar_table_used(const World *w, u8 table) { return table < TABLES ? w->used[table] : 0; }

u32 gar_table_capacity(const World *w, u8 table) {
    switch (table) {
    case TABLE_ACTORS:
    case TABLE_DROPS:
    case TABLE_PROJECTILES: return w->capacity;
    case TABLE_DOORS: return MAX_DOORS;
    case TABLE_LINKS: return MAX_LINKS;
    case TABLE_SOUNDS: return MAX_SOUNDS;
    case TABLE_SCENTS: return MAX_SCENTS;
    case TABLE_ZONES: return MAX_ZONES;
    case TABLE_SPAWNERS: return MAX_SPAWNERS;
    case TABLE_CAMERAS: return MAX_CAMERAS;
    case TABLE_GROUPS: return MAX_GROUPS + 1;
    case TABLE_PIECES: return MAX_PIECES;
    case TABLE_OBSTACLES: return OBSTACLE_ROWS;
    case TABLE_LIGHTS: return MAX_LIGHTS;
    case TABLE_CLOCK: return 1;
    default: return 0;
    }
}

static size_t values_in(const World *w, const Column *column) {
    return (size_t)w->used[column->table] * column->each;
}

// The bytes from one row's values to the next row's, and from one value of a row to its next.
typedef struct {
    size_t row, value;
} Strides;

static Strides strides_of(const World *w, const Column *column) {
    size_t stride = column->stride;
    return column->in_planes ? (Strides){stride, stride * gar_table_capacity(w, column->table)}
                             : (Strides){stride * column->each, stride};
}

void gar_column_read(World *w, const Column *column, char *out) {
    const char *data = gar_column_data(w, column);
    Strides strides = strides_of(w, column);
    for (size_t row = 0, rows = w->used[column->table]; row < rows; row++) {
        for (size_t i = 0; i < column->each; i++, out += column->size)
            memcpy(out, data + row * strides.row + i * strides.value, column->size);
    }
}

bool gar_table_resize(World *w, u8 table, u32 used) {
    if (table >= TABLES || used > gar_table_capacity(w, table)) return false;
    w->used[table] = used;
    return true;
}

static bool is_allowed(const Column *column, const char *bytes) {
    union {
        u64 whole;
        f32 number;
        Vec pair;
        Name name;
    } value = {0};
    memcpy(&value, bytes, column->size);
    switch (column->format) {
    case 'f': return is_sane(value.number);
    case 'V': return is_sane_vec(value.pair);
    case 'S': return value.name.text[NAME_BYTES - 1] == 0;
    default: return !column->bound || value.whole < column->bound;
    }
}

bool gar_column_write(World *w, const Column *column, const char *values, size_t bytes) {
    if (bytes != values_in(w, column) * column->size) return false;
    char *data = gar_column_data(w, column);
    Strides strides = strides_of(w, column);
    for (size_t row = 0, rows = w->used[column->table]; row < rows; row++) {
        for (size_t i = 0; i < column->each; i++, values += column->size) {
            if (!is_allowed(column, values)) return false;
            // Writing only what differs leaves the pages of an unused column untouched.
            char *own = data + row * strides.row + i * strides.value;
            if (memcmp(own, values, column->size)) memcpy(own, values, column->size);
        }
    }
    return true;
}
