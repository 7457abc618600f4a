#include "map.h"

#include <string.h>

#include "motion.h"
#include "travel.h"
#include "world.h"

// The first cell of each range is included and the last is not.
typedef struct {
    int x0, y0, x1, y1;
} Patch;

static Patch clip(const Map *map, int column, int row, int columns, int rows) {
    return (Patch){(int)clamp(column, 0, map->width), (int)clamp(row, 0, map->height),
                   (int)clamp((f64)column + columns, 0, map->width),
                   (int)clamp((f64)row + rows, 0, map->height)};
}

static Patch door_patch(const Map *map, const Door *door) {
    return clip(map, door->column, door->row, door->columns, door->rows);
}

static u8 terrain_flags(const Terrain *terrain) {
    return (u8)((terrain->blocked ? CELL_SOLID | CELL_BARRED : 0) |
                (terrain->opaque ? CELL_OPAQUE : 0) | (terrain->edge ? CELL_EDGE : 0) |
                (terrain->hiding ? CELL_HIDING : 0) |
                (terrain->harm > 0 ? CELL_HARMFUL | CELL_BARRED : 0));
}

static bool is_uneven(const Map *map, Cell c) {
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            Cell near = {c.x + dx, c.y + dy};
            if (map_holds(map, near) && map_height(map, near) != map_height(map, c)) return true;
        }
    }
    return false;
}

static void set_flags(Map *map, Cell c, u8 flags) {
    bool rough = map_terrain(map, c)->cost != 1;
    // Writing only what differs leaves the pages of open ground untouched.
    if (map->flags[map_index(map, c)] != flags) map->flags[map_index(map, c)] = flags;
    plane_set(&map->hinders_sight, c.x, c.y, flags & (CELL_OPAQUE | CELL_UNEVEN));
    plane_set(&map->hinders_feet, c.x, c.y, rough || flags & ~(CELL_OPAQUE | CELL_HIDING));
    map->has_rough |= rough;
    map->has_harm |= (flags & CELL_HARMFUL) != 0;
    map->has_hiding |= (flags & CELL_HIDING) != 0;
    map->has_edges |= (flags & CELL_EDGE) != 0;
}

static void shut_door(Map *map, const Door *door, Patch within) {
    if (door->state == DOOR_OPEN) return;
    u8 shut = CELL_SOLID | CELL_OPAQUE | CELL_SHUT | (door->state == DOOR_LOCKED ? CELL_BARRED : 0);
    Patch own = door_patch(map, door);
    for (int y = greater_int(own.y0, within.y0); y < lesser_int(own.y1, within.y1); y++) {
        for (int x = greater_int(own.x0, within.x0); x < lesser_int(own.x1, within.x1); x++) {
            set_flags(map, (Cell){x, y}, map_flags(map, (Cell){x, y}) | shut);
        }
    }
}

static void refresh(World *w, Patch patch) {
    Map *map = &w->map;
    for (int y = patch.y0; y < patch.y1; y++) {
        for (int x = patch.x0; x < patch.x1; x++) {
            Cell c = {x, y};
            u8 uneven = map->has_heights && is_uneven(map, c) ? CELL_UNEVEN : 0;
            set_flags(map, c, terrain_flags(map_terrain(map, c)) | uneven);
        }
    }
    for (u32 door = 0; door < w->used[SHEET_DOORS]; door++) shut_door(map, &w->doors[door], patch);
}

static void ways_changed(World *w, Patch patch) {
    layers_refresh(w, patch.x0, patch.y0, patch.x1, patch.y1);
    travel_forget_routes(w);
}

void map_rebuild(World *w) {
    refresh(w, (Patch){0, 0, w->map.width, w->map.height});
    layers_refresh(w, 0, 0, w->map.width, w->map.height);
}

void gar_map_set_terrain(World *w, u8 index, const Terrain *terrain) {
    w->map.terrains[index] = *terrain;
    w->map.terrains[index].cost = clamp(terrain->cost, 1, 100);
}

// Writing only what differs leaves the pages of level ground untouched.
static void set_height(Map *map, Cell c, f32 height) {
    if (map->heights[map_index(map, c)] == height) return;
    map->heights[map_index(map, c)] = height;
    map->raised[plane_tile(&map->hinders_feet, c.x, c.y)] = true;
}

void gar_map_load(World *w, const u8 *terrains, const f32 *heights) {
    Map *map = &w->map;
    size_t cells = (size_t)map->width * (size_t)map->height;
    memcpy(map->terrain, terrains, cells);
    map->has_heights = heights != NULL;
    for (int y = 0; heights && y < map->height; y++) {
        for (int x = 0; x < map->width; x++, heights++)
            set_height(map, (Cell){x, y}, is_sane(*heights) ? *heights : 0);
    }
    map_rebuild(w);
}

const u8 *gar_map_terrains(const World *w) { return w->map.terrain; }
const f32 *gar_map_heights(const World *w) { return w->map.has_heights ? w->map.heights : NULL; }

void gar_map_paint(World *w, int column, int row, int columns, int rows, int terrain, f64 height) {
    Map *map = &w->map;
    Patch patch = clip(map, column, row, columns, rows);
    map->has_heights |= is_sane(height) && height != 0;
    for (int y = patch.y0; y < patch.y1; y++) {
        for (int x = patch.x0; x < patch.x1; x++) {
            if (terrain >= 0) map->terrain[map_index(map, (Cell){x, y})] = (u8)terrain;
            if (is_sane(height)) set_height(map, (Cell){x, y}, (f32)height);
        }
    }
    Patch wider =
        clip(map, patch.x0 - 1, patch.y0 - 1, patch.x1 - patch.x0 + 2, patch.y1 - patch.y0 + 2);
    refresh(w, wider);
    ways_changed(w, wider);
    motion_evict(w, patch.x0, patch.y0, patch.x1, patch.y1);
}

u32 gar_map_count(const World *w, int column, int row, int columns, int rows, u8 flags) {
    Patch patch = clip(&w->map, column, row, columns, rows);
    u32 count = 0;
    for (int y = patch.y0; y < patch.y1; y++) {
        for (int x = patch.x0; x < patch.x1; x++) {
            count += (map_flags(&w->map, (Cell){x, y}) & flags) != 0;
        }
    }
    return count;
}

u8 gar_map_flags(const World *w, f64 x, f64 y) {
    return map_flags(&w->map, map_cell(&w->map, vec(x, y)));
}

f64 gar_map_ground(const World *w, f64 x, f64 y) { return map_ground(&w->map, vec(x, y)); }

int gar_door_add(World *w, const char *name, int column, int row, int columns, int rows, u8 state) {
    Patch patch = clip(&w->map, column, row, columns, rows);
    u32 index = w->used[SHEET_DOORS];
    if (index == MAX_DOORS || state >= DOOR_STATES) return -1;
    if (patch.x1 <= patch.x0 || patch.y1 <= patch.y0) return -1;
    Door *door = &w->doors[index];
    *door = (Door){
        .handle = ++w->clock.last_thing_id << SLOT_BITS | index,
        .at = map_metres(&w->map, vec((patch.x0 + patch.x1) / 2.0, (patch.y0 + patch.y1) / 2.0)),
        .size = scale(vec(patch.x1 - patch.x0, patch.y1 - patch.y0), w->map.cell),
        .column = (u16)patch.x0,
        .row = (u16)patch.y0,
        .columns = (u16)(patch.x1 - patch.x0),
        .rows = (u16)(patch.y1 - patch.y0),
        .state = state,
    };
    strncpy(door->name.text, name, NAME_BYTES - 1);
    w->used[SHEET_DOORS]++;
    shut_door(&w->map, door, patch);
    ways_changed(w, patch);
    return (int)index;
}

bool gar_door_set(World *w, u32 index, u8 state) {
    if (index >= w->used[SHEET_DOORS] || state >= DOOR_STATES) return false;
    Door *door = &w->doors[index];
    bool lock_turns = (door->state == DOOR_LOCKED) != (state == DOOR_LOCKED);
    Patch patch = door_patch(&w->map, door);
    door->state = state;
    refresh(w, patch);
    if (lock_turns) ways_changed(w, patch);
    if (state != DOOR_OPEN) motion_evict(w, patch.x0, patch.y0, patch.x1, patch.y1);
    return true;
}

int gar_door_at(const World *w, f64 x, f64 y) {
    Cell c = map_cell(&w->map, vec(x, y));
    for (u32 index = 0; index < w->used[SHEET_DOORS]; index++) {
        const Door *door = &w->doors[index];
        if (c.x >= door->column && c.x < door->column + door->columns && c.y >= door->row &&
            c.y < door->row + door->rows) {
            return (int)index;
        }
    }
    return -1;
}

int gar_link_add(World *w, f64 x0, f64 y0, f64 x1, f64 y1, u8 kind, u8 rule, f64 cost, u32 ticks) {
    const Map *map = &w->map;
    u32 index = 0;
    while (index < w->used[SHEET_LINKS] && !w->links[index].closed) index++;
    if (index == MAX_LINKS || kind >= LINK_KINDS || rule >= 64) return -1;
    if (!map_holds(map, map_cell(map, vec(x0, y0)))) return -1;
    if (!map_holds(map, map_cell(map, vec(x1, y1)))) return -1;
    w->links[index] = (Link){.entry = vec(x0, y0),
                             .exit = vec(x1, y1),
                             .cost = (f32)clamp(cost, 0.01, 1e6),
                             .ticks = ticks,
                             .kind = kind,
                             .rule = rule};
    w->used[SHEET_LINKS] += index == w->used[SHEET_LINKS];
    ways_changed(w, (Patch){0, 0, 0, 0});
    return (int)index;
}

void gar_link_close(World *w, u32 index) {
    if (index >= w->used[SHEET_LINKS]) return;
    w->links[index].closed = true;
    motion_drop_from_link(w, index);
    ways_changed(w, (Patch){0, 0, 0, 0});
}
