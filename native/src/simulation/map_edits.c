#include "simulation/map_edits.h"

#include <string.h>

#include "core/events.h"
#include "core/world.h"
#include "map/air_graph.h"
#include "map/free_cells.h"
#include "map/map.h"
#include "movement/off_ground.h"
#include "movement/placing.h"
#include "movement/replanning.h"
#include "navigation/graph_building.h"
#include "navigation/map_copy.h"

void map_cells_changed(World *w, CellRect rect, bool may_open) {
    navigation_refresh(w, rect);
    replan_for_cells(w, rect, may_open);
}

static void link_changed(World *w, u32 row) {
    navigation_refresh(w, (CellRect){0});
    replan_for_link(w, row);
}

// Puts a body that a wall has displaced on the open ground nearest to a place, and raises `pushed`.
static void eject(World *w, u32 slot, Spot place) {
    placing_land(w, slot, place, true);
    set_condition(w, slot, IS_OBSTRUCTED, w->identities[slot].alive);
    event_emit(w, EVENT_PUSHED, w->identities[slot].handle, 0, w->bodies[slot].z);
}

// Moves bodies out of solid cells, and on to the new heights. The rectangle is in cells, and
// excludes x1 and y1.
static void evict(World *w, int x0, int y0, int x1, int y1) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        const Identity *identity = &w->identities[slot];
        Body *body = &w->bodies[slot];
        Cell c = map_cell(&w->map, body->at);
        // The ground slopes toward the rectangle from the cells round it.
        if (!identity->handle || c.x < x0 - 1 || c.x > x1 || c.y < y0 - 1 || c.y > y1) continue;
        if (identity->mode == MODE_LINK || identity->mode == MODE_FLYING) continue;
        const Map *map = identity->mode == MODE_GROUND
                             ? layer_of(w, slot)
                             : map_layer_under(&w->map, body->at, body->z);
        bool inside = c.x >= x0 && c.x < x1 && c.y >= y0 && c.y < y1;
        if (inside && map_flags(map, c) & CELL_SOLID) {
            eject(w, slot, spot_of(w, slot));
        } else if (inside && identity->alive && !body->placed && identity->mode != MODE_ATTACHED &&
                   body->z - map_ground(map, body->at) > map->max_step) {
            gar_push(w, identity->handle, 0, 0, 1); // the ground under it is lower now
        } else if (identity->mode == MODE_GROUND) {
            body->z = (f32)map_ground(map, body->at);
        }
    }
}

void map_rebuild(World *w) {
    map_refresh(w, (CellRect){0, 0, w->map.width, w->map.height});
    navigation_refresh(w, (CellRect){0, 0, w->map.width, w->map.height});
}

void gar_map_load(World *w, const u8 *terrains, const f32 *heights) {
    sliced_paths_detach(w);
    if (!map_own_cells(w, true, heights != NULL)) return;
    map_set_all_cells(&w->map, terrains, heights);
    map_rebuild(w);
}

static bool share(World *w, SharedMemory **own, SharedMemory *other) {
    sliced_paths_detach(w);
    bool joined = shared_join(own, other);
    map_point_at_cells(w);
    return joined;
}

bool gar_map_share_terrains(World *w, const World *other) {
    return share(w, &w->terrain_memory, other->terrain_memory);
}

bool gar_map_share_heights(World *w, const World *other) {
    return share(w, &w->height_memory, other->height_memory);
}

void gar_map_paint(World *w, int layer, int column, int row, int columns, int rows, int terrain,
                   f64 height) {
    Map *map = map_layer_by_index(w, layer);
    if (!map) return;
    CellRect rect = map_clip(map, column, row, columns, rows);
    sliced_paths_detach(w);
    if (!map_own_cells(w, terrain >= 0, is_sane(height))) return;
    map_set_cells(map, rect, terrain, height);
    CellRect wider =
        map_clip(map, rect.x0 - 1, rect.y0 - 1, rect.x1 - rect.x0 + 2, rect.y1 - rect.y0 + 2);
    map_refresh(w, wider);
    bool only_blocks = terrain >= 0 && map->terrain_flags[(u8)terrain] & CELL_BARRED;
    map_cells_changed(w, wider, !only_blocks);
    evict(w, rect.x0, rect.y0, rect.x1, rect.y1);
}

// A mesh has no floor inside a wall, so the nearest surface to a body there is the top of that
// wall.
static void keep_on_own_floor(World *w, u32 slot) {
    const Map *map = &w->map;
    Spot place = spot_of(w, slot), beside;
    f64 ground = spot_ground(map, place);
    if (has_floors(map) && ground - place.z > map->max_step &&
        nearest_free_cell(map, place, type_of(w, slot)->is.radius, &beside) &&
        spot_ground(map, beside) < ground - map->max_step)
        eject(w, slot, beside);
    else if (ground > NO_FLOOR) w->bodies[slot].z = (f32)ground;
}

void gar_map_settle(World *w) {
    const Map *map = &w->map;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->identities[slot].handle && w->identities[slot].mode == MODE_GROUND)
            keep_on_own_floor(w, slot);
    }
    evict(w, 0, 0, map->width, map->height);
    replan_for_cells(w, (CellRect){0, 0, map->width, map->height}, true);
    for (Drop *drop = w->drops; drop < w->drops + w->used[TABLE_DROPS]; drop++) {
        Spot place = spot(drop->at, drop->z);
        if (!drop->handle) continue;
        if (spot_flags(map, place) & CELL_SOLID && !nearest_free_cell(map, place, 0, &place))
            continue;
        drop->at = place.at;
        drop->z = (f32)spot_ground(map, place);
    }
}

int gar_door_add(World *w, const char *name, int column, int row, int columns, int rows, f64 z,
                 u8 state) {
    CellRect rect = map_clip(&w->map, column, row, columns, rows);
    u32 index = w->used[TABLE_DOORS];
    if (index == MAX_DOORS || state >= DOOR_STATES) return -1;
    if (rect.x1 <= rect.x0 || rect.y1 <= rect.y0) return -1;
    sliced_paths_detach(w);
    Vec first = map_metres(&w->map, vec(rect.x0 + 0.5, rect.y0 + 0.5));
    Door *door = &w->doors[index];
    *door = (Door){
        .handle = ++w->clock.last_thing_id << SLOT_BITS | index,
        .at = map_metres(&w->map, vec((rect.x0 + rect.x1) / 2.0, (rect.y0 + rect.y1) / 2.0)),
        .size = scale(vec(rect.x1 - rect.x0, rect.y1 - rect.y0), w->map.cell),
        .z = (f32)spot_meant(&w->map, first, z, NAN).z,
        .column = (u16)rect.x0,
        .row = (u16)rect.y0,
        .columns = (u16)(rect.x1 - rect.x0),
        .rows = (u16)(rect.y1 - rect.y0),
        .state = state,
    };
    strncpy(door->name.text, name, NAME_BYTES - 1);
    w->used[TABLE_DOORS]++;
    air_graph_forget(w, rect.x0, rect.y0, rect.x1, rect.y1);
    map_shut_door(&w->map, door, rect);
    map_cells_changed(w, rect, false);
    return (int)index;
}

bool gar_door_set(World *w, u32 index, u8 state) {
    if (index >= w->used[TABLE_DOORS] || state >= DOOR_STATES) return false;
    Door *door = &w->doors[index];
    bool lock_changes = (door->state == DOOR_LOCKED) != (state == DOOR_LOCKED);
    CellRect rect = map_door_rect(&w->map, door);
    if (lock_changes) sliced_paths_detach(w);
    else sliced_paths_detach_for_door(w);
    door->state = state;
    map_refresh(w, rect);
    if (lock_changes) {
        map_cells_changed(w, rect, state != DOOR_LOCKED);
    } else {
        navigation_refresh_door(w, rect);
        replan_for_door(w, rect, state == DOOR_OPEN);
    }
    if (state != DOOR_OPEN) evict(w, rect.x0, rect.y0, rect.x1, rect.y1);
    return true;
}

int gar_link_add(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, u8 kind, u8 rule,
                 f64 cost, u32 ticks) {
    const Map *map = &w->map;
    u32 index = 0;
    while (index < w->used[TABLE_LINKS] && !w->links[index].closed) index++;
    if (index == MAX_LINKS || kind >= LINK_KINDS || rule >= 64) return -1;
    if (!map_contains(map, map_cell(map, vec(x0, y0)))) return -1;
    if (!map_contains(map, map_cell(map, vec(x1, y1)))) return -1;
    sliced_paths_detach(w);
    w->links[index] = (Link){.entry = vec(x0, y0),
                             .exit = vec(x1, y1),
                             .entry_z = (f32)spot_given(w, x0, y0, z0).z,
                             .exit_z = (f32)spot_given(w, x1, y1, z1).z,
                             .cost = (f32)clamp(cost, 0.01, 1e6),
                             .ticks = ticks,
                             .kind = kind,
                             .rule = rule};
    w->used[TABLE_LINKS] += index == w->used[TABLE_LINKS];
    link_changed(w, index);
    return (int)index;
}

void gar_link_close(World *w, u32 index) {
    if (index >= w->used[TABLE_LINKS]) return;
    sliced_paths_detach(w);
    w->links[index].closed = true;
    drop_from_link(w, index);
    link_changed(w, index);
}
