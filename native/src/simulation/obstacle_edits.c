#include "simulation/obstacle_edits.h"

#include <string.h>

#include "core/angle.h"
#include "core/group_table.h"
#include "core/world.h"
#include "map/collision.h"
#include "map/map.h"
#include "map/obstacles.h"
#include "movement/obstacle_push.h"
#include "navigation/sliced_path.h"
#include "simulation/map_edits.h"

// Seconds for which an obstacle must stay within PARKED_DRIFT of one place to be parked.
static const f64 PARKING_TIME = 1;
// Metres. A parked obstacle that moves less than this, as in a physics engine, is not parked again.
static const f64 TREMBLE = 0.03;
// After so many changes, each within STREAM_GAP seconds of the last, a game is moving the obstacle
// itself. A change then no longer parks it at once.
static const f64 STREAM_GAP = 0.5;
enum { STREAM_CHANGES = 3 };

// Parking

// The most that any part of the obstacle has moved since it last came to rest.
static f64 drift(const Obstacle *o) {
    return distance(o->at, o->rest_at) + fabs(o->z - o->rest_z) +
           distance(o->facing, o->rest_facing) * length(o->size) / 2;
}

static void note_rest(const World *w, Obstacle *o) {
    o->rest_at = o->at;
    o->rest_facing = o->facing;
    o->rest_z = o->z;
    o->rest_tick = w->clock.tick;
}

static void unpark(World *w, Obstacle *o) {
    if (o->parked) {
        CellRect rect = obstacle_parked_rect(&w->map, o);
        sliced_paths_detach(w);
        o->parked = false;
        map_refresh(w, rect);
        map_cells_changed(w, rect, true);
    }
    note_rest(w, o);
}

static void park(World *w, Obstacle *o) {
    if (o->parked && drift(o) == 0) return;
    unpark(w, o);
    CellRect rect = obstacle_parked_rect(&w->map, o);
    sliced_paths_detach(w);
    o->parked = true;
    obstacle_bar_cells(&w->map, o, rect);
    map_cells_changed(w, rect, false);
}

static void review_parking(World *w, Obstacle *o) {
    f64 moved = drift(o);
    if (moved > PARKED_DRIFT) unpark(w, o);
    else if (w->clock.tick - o->rest_tick >= ticks_in(w, PARKING_TIME) &&
             (moved > TREMBLE || !o->parked))
        park(w, o);
}

// The table

static u32 row_of(const World *w, const Obstacle *o) { return (u32)(o - w->obstacles); }

// NULL if `most` rows of the same sort, named or an engine's, are taken.
static Obstacle *free_row(World *w, bool named, u32 most) {
    u32 *used = &w->used[TABLE_OBSTACLES], row = *used, taken = 0;
    for (u32 i = *used; i--;) {
        const Obstacle *o = &w->obstacles[i];
        if (!obstacle_exists(o)) row = i;
        else taken += (o->handle != 0) == named;
    }
    if (taken >= most || row == OBSTACLE_ROWS) return NULL;
    *used += row == *used;
    w->obstacles[row] = (Obstacle){0};
    return &w->obstacles[row];
}

static void clear_row(World *w, Obstacle *o) {
    unpark(w, o);
    *o = (Obstacle){0};
    obstacle_index_update(w, row_of(w, o));
}

static bool is_size(f64 metres) { return metres > 0 && metres <= MAX_OBSTACLE_SIZE; }

static bool has_valid_shape(const Obstacle *o) {
    return is_size(o->size.x) && is_size(o->size.y) && fabs(length(o->facing) - 1) < 0.01 &&
           is_sane_vec(o->at) && is_sane(o->height) && length(o->velocity) <= MAX_SPEED;
}

// Commands

typedef struct {
    Spot place;
    Vec size, velocity;
    f64 height, heading;
} Change;

// Returns whether the result is valid.
static bool apply_change(const World *w, Obstacle *o, Change change, f64 near) {
    if (!isnan(change.place.at.x)) {
        if (!map_contains(&w->map, map_cell(&w->map, change.place.at))) return false;
        o->at = change.place.at;
        o->z = (f32)spot_meant(&w->map, o->at, change.place.z, near).z;
    }
    if (!isnan(change.size.x)) {
        if (!is_size(change.height)) return false;
        o->size = change.size, o->height = (f32)change.height;
    }
    if (is_sane(change.heading)) o->facing = angle_vector(change.heading);
    if (!isnan(change.velocity.x)) o->velocity = change.velocity;
    return has_valid_shape(o) && length(o->velocity) <= MAX_OBSTACLE_SPEED;
}

static void settle_after_change(World *w, Obstacle *o) {
    obstacle_index_update(w, row_of(w, o));
    if (o->changes >= STREAM_CHANGES) review_parking(w, o);
    else if (length(o->velocity) * PARKING_TIME > PARKED_DRIFT) unpark(w, o);
    else park(w, o);
}

int gar_obstacle_add(World *w, const char *name, f64 x, f64 y, f64 z, f64 length, f64 width,
                     f64 height, f64 heading, f64 vx, f64 vy) {
    Change change = {spot(vec(x, y), z), vec(length, width), vec(vx, vy), height, heading};
    Obstacle made = {.facing = vec(1, 0), .changed_at = w->clock.tick}, *o;
    if (isnan(x) || !apply_change(w, &made, change, NAN)) return -1;
    if (!(o = free_row(w, true, MAX_OBSTACLES))) return -1;
    *o = made;
    o->handle = ++w->clock.last_thing_id << SLOT_BITS | row_of(w, o);
    strncpy(o->name.text, name, NAME_BYTES - 1);
    settle_after_change(w, o);
    return (int)row_of(w, o);
}

static void count_change(const World *w, Obstacle *o) {
    u32 since = w->clock.tick - o->changed_at;
    if (since > ticks_in(w, STREAM_GAP)) o->changes = 0;
    else if (since && o->changes < STREAM_CHANGES) o->changes++;
    o->changed_at = w->clock.tick;
}

bool gar_obstacle_change(World *w, u32 row, f64 x, f64 y, f64 z, f64 length, f64 width, f64 height,
                         f64 heading, f64 vx, f64 vy) {
    if (row >= w->used[TABLE_OBSTACLES] || !w->obstacles[row].handle) return false;
    Change change = {spot(vec(x, y), z), vec(length, width), vec(vx, vy), height, heading};
    Obstacle *o = &w->obstacles[row], changed = *o;
    if (!apply_change(w, &changed, change, o->z)) return false;
    // The cells that it bars follow from its size, so they must be freed while it has the old one.
    if (!same(changed.size, o->size) || changed.height != o->height) unpark(w, o);
    else if (same(changed.at, o->at) && same(changed.facing, o->facing) && changed.z == o->z &&
             same(changed.velocity, o->velocity))
        return true;
    apply_change(w, o, change, o->z);
    count_change(w, o);
    settle_after_change(w, o);
    return true;
}

void gar_obstacle_remove(World *w, u32 row) {
    if (row < w->used[TABLE_OBSTACLES] && w->obstacles[row].handle)
        clear_row(w, &w->obstacles[row]);
}

// Siege engines

// The obstacle of a ram or a tower, which is made if it has none. NULL if the table is full.
static Obstacle *obstacle_of(World *w, Piece *piece) {
    Obstacle *o = piece->obstacle ? &w->obstacles[piece->obstacle - 1] : NULL;
    if (o && o->piece == piece->handle && !o->handle) return o;
    if (!is_size(piece->size.x) || !is_size(piece->size.y)) return NULL;
    if (!(o = free_row(w, false, OBSTACLE_ROWS - MAX_OBSTACLES))) return NULL;
    piece->obstacle = (u16)(row_of(w, o) + 1);
    *o = (Obstacle){.piece = piece->handle,
                    .size = piece->size,
                    .z = (f32)spot_given(w, piece->at.x, piece->at.y, NAN).z};
    return o;
}

// An engine that has a crew is never parked, or the crew's own path would go round it.
static void follow_engine(World *w, Obstacle *o, const Piece *piece) {
    const Group *crew = group_by_number(w, piece->group);
    bool docked = piece->state == STRUCTURE_DOCKED;
    o->at = piece->at;
    o->facing = normalize_or(piece->facing, vec(1, 0));
    o->velocity = crew ? clamp_length(crew->velocity, MAX_OBSTACLE_SPEED) : vec(0, 0);
    if (crew) o->z = crew->anchor_z;
    else if (docked) o->z = (f32)spot_ground(&w->map, spot(o->at, o->z));
    // A docked tower's `height` is that of its wall, above the map's zero.
    f32 height = docked ? piece->height - o->z : piece->height;
    if (crew || height != o->height) unpark(w, o);
    o->height = height;
    obstacle_index_update(w, row_of(w, o));
    if (!crew) park(w, o);
}

void gar_obstacles_follow_engines(World *w) {
    if (!w->used[TABLE_PIECES]) return;
    for (Obstacle *o = w->obstacles; o < w->obstacles + w->used[TABLE_OBSTACLES]; o++) {
        const Piece *piece = o->piece ? &w->pieces[slot_of(o->piece)] : NULL;
        if (piece && (piece->handle != o->piece || piece->obstacle != row_of(w, o) + 1))
            clear_row(w, o);
    }
    for (Piece *piece = w->pieces; piece < w->pieces + w->used[TABLE_PIECES]; piece++) {
        bool solid = piece->handle && (piece->kind == PIECE_RAM || piece->kind == PIECE_TOWER);
        bool is_new = !piece->obstacle;
        Obstacle *o = solid ? obstacle_of(w, piece) : NULL;
        if (!o) continue;
        follow_engine(w, o, piece);
        const Group *crew = group_by_number(w, piece->group);
        if (is_new && crew) obstacles_place_crew(w, crew);
    }
}

// The tick

// Moves an obstacle over the ground, until the middle of its leading edge meets a wall, a shut
// door, a ledge or the edge of the map. Returns false if it has met one.
static bool roll(const World *w, Obstacle *o) {
    Box box = obstacle_box(o);
    Vec way = normalize_or(o->velocity, o->facing);
    f64 span = length(o->size), stride = length(o->velocity) * w->dt;
    f64 lead = span * box_chord(&box, o->at, along(o->at, way, span), 0).leaves;
    Spot from = spot(o->at, o->z);
    Vec wanted = along(o->at, way, lead + stride);
    Vec front = collision_raycast_for(&w->map, from, wanted, 0, CELL_SOLID).at;
    if (!same(front, wanted)) stride = max(distance(front, o->at) - lead, 0);
    Spot to = collision_raycast_for(&w->map, from, along(o->at, way, stride), 0, CELL_SOLID);
    o->at = to.at;
    o->z = (f32)to.z;
    return same(front, wanted);
}

static void update_named(World *w, Obstacle *o) {
    if (is_zero(o->velocity)) {
        o->z = (f32)spot_ground(&w->map, spot(o->at, o->z));
    } else {
        if (!roll(w, o)) o->velocity = vec(0, 0);
        obstacle_index_update(w, row_of(w, o));
    }
    review_parking(w, o);
}

void gar_obstacles_update(World *w) {
    gar_obstacles_follow_engines(w);
    if (!w->map.obstacles) return;
    for (Obstacle *o = w->obstacles; o < w->obstacles + w->used[TABLE_OBSTACLES]; o++) {
        if (o->handle) update_named(w, o);
    }
    obstacle_index_tighten(w);
    obstacles_push(w);
}

bool obstacles_restore(World *w) {
    for (u32 row = 0; row < w->used[TABLE_OBSTACLES]; row++) {
        const Obstacle *o = &w->obstacles[row];
        if (!obstacle_exists(o)) continue;
        if (!has_valid_shape(o) || !(length(o->rest_facing) < 2)) return false;
        if (o->parked && drift(o) > PARKED_DRIFT) return false;
        if (o->handle && !is_size(o->height)) return false;
        if (o->handle ? o->piece || slot_of(o->handle) != row
                      : slot_of(o->piece) >= w->used[TABLE_PIECES])
            return false;
    }
    for (u32 row = 0; row < w->used[TABLE_OBSTACLES]; row++) obstacle_index_update(w, row);
    return true;
}
