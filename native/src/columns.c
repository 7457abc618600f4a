#include "columns.h"

#include <string.h>

#include "facts.h"
#include "groups.h"

// clang-format off
#define FORMAT(type) _Generic(*(type *)0, u8: 'B', i8: 'b', u16: 'H', u32: 'I', u64: 'Q', \
                              f32: 'f', Vec: 'V', Name: 'S')
#define DESCRIBE(Row, member, sheet, each, type, name, bound) \
    {#member, #name, FORMAT(type), sheet, sizeof(type), sizeof(Row), each, bound, \
     offsetof(World, member), offsetof(Row, name)},

#define CLOCK(...) DESCRIBE(Clock, clock, SHEET_CLOCK, 1, __VA_ARGS__)
#define IDENTITY(...) DESCRIBE(Identity, identities, SHEET_ACTORS, 1, __VA_ARGS__)
#define BODY(...) DESCRIBE(Body, bodies, SHEET_ACTORS, 1, __VA_ARGS__)
#define ORDER(...) DESCRIBE(Order, orders, SHEET_ACTORS, 1, __VA_ARGS__)
#define TRIP(...) DESCRIBE(Trip, trips, SHEET_ACTORS, 1, __VA_ARGS__)
#define WAYPOINT(...) DESCRIBE(Waypoint, waypoints, SHEET_ACTORS, WAYPOINTS_PER_ACTOR, __VA_ARGS__)
#define FOCUS(...) DESCRIBE(Focus, focuses, SHEET_ACTORS, 1, __VA_ARGS__)
#define ACT(...) DESCRIBE(Act, acts, SHEET_ACTORS, 1, __VA_ARGS__)
#define SIGNAL(...) DESCRIBE(Signal, signals, SHEET_ACTORS, 1, __VA_ARGS__)
#define MIND(...) DESCRIBE(Mind, minds, SHEET_ACTORS, 1, __VA_ARGS__)
#define STIR(...) DESCRIBE(Stir, stirs, SHEET_ACTORS, 1, __VA_ARGS__)
#define HEED(...) DESCRIBE(Heed, heeds, SHEET_ACTORS, 1, __VA_ARGS__)
#define LEDGER(...) DESCRIBE(Ledger, ledgers, SHEET_ACTORS, 1, __VA_ARGS__)
#define SOUND(...) DESCRIBE(Sound, sounds, SHEET_SOUNDS, 1, __VA_ARGS__)
#define SCENT(...) DESCRIBE(Scent, scents, SHEET_SCENTS, 1, __VA_ARGS__)
#define ZONE(...) DESCRIBE(Zone, zones, SHEET_ZONES, 1, __VA_ARGS__)
#define ARMS(...) DESCRIBE(Arms, arms, SHEET_ACTORS, 1, __VA_ARGS__)
#define COOLING(...) DESCRIBE(Cooling, coolings, SHEET_ACTORS, TECHNIQUES_PER_ACTOR, __VA_ARGS__)
#define VIGOUR(...) DESCRIBE(Vigour, vigours, SHEET_ACTORS, 1, __VA_ARGS__)
#define DROP(...) DESCRIBE(Drop, drops, SHEET_DROPS, 1, __VA_ARGS__)
#define ATTACHMENT(...) DESCRIBE(Attachment, attachments, SHEET_ACTORS, 1, __VA_ARGS__)
#define PRESENCE(...) DESCRIBE(Presence, presences, SHEET_ACTORS, 1, __VA_ARGS__)
#define SPAWNER(...) DESCRIBE(Spawner, spawners, SHEET_SPAWNERS, 1, __VA_ARGS__)
#define CAMERA(...) DESCRIBE(Camera, cameras, SHEET_CAMERAS, 1, __VA_ARGS__)
#define FIGURE(...) DESCRIBE(Figure, figures, SHEET_ACTORS, 1, __VA_ARGS__)
#define GROUP(...) DESCRIBE(Group, groups, SHEET_GROUPS, 1, __VA_ARGS__)
#define LEG(...) DESCRIBE(Waypoint, legs, SHEET_GROUPS, LEGS_PER_GROUP, __VA_ARGS__)
#define CRUMB(...) DESCRIBE(Waypoint, crumbs, SHEET_GROUPS, CRUMBS_PER_GROUP, __VA_ARGS__)
#define PIECE(...) DESCRIBE(Piece, pieces, SHEET_PIECES, 1, __VA_ARGS__)
#define LABEL(...) DESCRIBE(Label, labels, SHEET_ACTORS, 1, __VA_ARGS__)
#define FACT(...) DESCRIBE(Fact, facts, SHEET_ACTORS, FACTS_PER_ACTOR, __VA_ARGS__)
#define DOOR(...) DESCRIBE(Door, doors, SHEET_DOORS, 1, __VA_ARGS__)
#define LINK(...) DESCRIBE(Link, links, SHEET_LINKS, 1, __VA_ARGS__)
#define PROJECTILE(...) DESCRIBE(Projectile, projectiles, SHEET_PROJECTILES, 1, __VA_ARGS__)

static const Column COLUMNS[] = {
    CLOCK_COLUMNS(CLOCK) IDENTITY_COLUMNS(IDENTITY) BODY_COLUMNS(BODY) ORDER_COLUMNS(ORDER)
    TRIP_COLUMNS(TRIP) WAYPOINT_COLUMNS(WAYPOINT) FOCUS_COLUMNS(FOCUS) ACT_COLUMNS(ACT)
    SIGNAL_COLUMNS(SIGNAL) MIND_COLUMNS(MIND) LABEL_COLUMNS(LABEL) FACT_COLUMNS(FACT)
    DOOR_COLUMNS(DOOR) LINK_COLUMNS(LINK) PROJECTILE_COLUMNS(PROJECTILE) STIR_COLUMNS(STIR)
    HEED_COLUMNS(HEED) LEDGER_COLUMNS(LEDGER) SOUND_COLUMNS(SOUND) SCENT_COLUMNS(SCENT)
    ZONE_COLUMNS(ZONE) ARMS_COLUMNS(ARMS) COOLING_COLUMNS(COOLING) VIGOUR_COLUMNS(VIGOUR)
    DROP_COLUMNS(DROP) ATTACHMENT_COLUMNS(ATTACHMENT) PRESENCE_COLUMNS(PRESENCE)
    SPAWNER_COLUMNS(SPAWNER) CAMERA_COLUMNS(CAMERA) FIGURE_COLUMNS(FIGURE) GROUP_COLUMNS(GROUP)
    WAYPOINT_COLUMNS(LEG) WAYPOINT_COLUMNS(CRUMB) PIECE_COLUMNS(PIECE)
};
// clang-format on

const Column *gar_column(u32 index) { return index < COUNT_OF(COLUMNS) ? &COLUMNS[index] : NULL; }

char *gar_column_data(World *w, const Column *column) {
    char *rows = (char *)w + column->table_offset;
    // The clock is the only table that a world holds, rather than points to.
    if (column->sheet != SHEET_CLOCK) memcpy(&rows, rows, sizeof rows);
    return rows + column->offset;
}

u32 gar_sheet_used(const World *w, u8 sheet) { return sheet < SHEETS ? w->used[sheet] : 0; }

u32 gar_sheet_capacity(const World *w, u8 sheet) {
    switch (sheet) {
    case SHEET_ACTORS:
    case SHEET_DROPS:
    case SHEET_PROJECTILES: return w->capacity;
    case SHEET_DOORS: return MAX_DOORS;
    case SHEET_LINKS: return MAX_LINKS;
    case SHEET_SOUNDS: return MAX_SOUNDS;
    case SHEET_SCENTS: return MAX_SCENTS;
    case SHEET_ZONES: return MAX_ZONES;
    case SHEET_SPAWNERS: return MAX_SPAWNERS;
    case SHEET_CAMERAS: return MAX_CAMERAS;
    case SHEET_GROUPS: return MAX_GROUPS + 1;
    case SHEET_PIECES: return MAX_PIECES;
    case SHEET_CLOCK: return 1;
    default: return 0;
    }
}

static size_t values_in(const World *w, const Column *column) {
    return (size_t)w->used[column->sheet] * column->each;
}

void gar_column_read(World *w, const Column *column, char *out) {
    const char *data = gar_column_data(w, column);
    for (size_t i = 0, count = values_in(w, column); i < count; i++) {
        memcpy(out + i * column->size, data + i * column->stride, column->size);
    }
}

bool gar_sheet_resize(World *w, u8 sheet, u32 used) {
    if (sheet >= SHEETS || used > gar_sheet_capacity(w, sheet)) return false;
    w->used[sheet] = used;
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
    size_t count = values_in(w, column);
    if (bytes != count * column->size) return false;
    char *data = gar_column_data(w, column);
    for (size_t i = 0; i < count; i++) {
        if (!is_allowed(column, values + i * column->size)) return false;
        memcpy(data + i * column->stride, values + i * column->size, column->size);
    }
    return true;
}

// Searches are scaled by these, so one that is far too long would leave the grid.
static bool is_direction(Vec way) { return length(way) < 2; }

bool gar_restore_finish(World *w) {
    if (w->clock.keenest_ear < 0 || w->clock.most_visible < 0) return false;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        const Identity *identity = &w->identities[slot];
        if (!identity->handle && !identity->alive) continue;
        if (!identity->handle || slot_of(identity->handle) != slot) return false;
        if (!type_of(w, slot)->cells) return false;
        if (w->figures[slot].group && !group_numbered(w, w->figures[slot].group)) return false;
        const Mind *mind = &w->minds[slot];
        if (mind->enemies + mind->friends > FACTS_PER_ACTOR) return false;
        if (mind->bounds > w->shapes.count || w->ledgers[slot].alarm_zone > w->shapes.count)
            return false;
        FOR_FACTS(fact, w, slot) {
            if (slot_of(fact->who) >= actor_slots(w)) return false;
        }
        if (!map_holds(&w->map, map_cell(&w->map, w->bodies[slot].at))) return false;
        if (!is_direction(w->bodies[slot].look) || !is_direction(w->bodies[slot].heading))
            return false;
    }
    for (u32 row = 0; row < w->used[SHEET_GROUPS]; row++) {
        const Group *group = &w->groups[row];
        if (group->handle && (slot_of(group->handle) != row || group->number != row)) return false;
    }
    w->roll_taken = false;
    w->first_free = w->first_free_projectile = w->first_free_drop = 0;
    grid_spoil(&w->grid);
    map_rebuild(w);
    return true;
}
