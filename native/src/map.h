// The map: cells, their heights, and the doors and links among them.
#pragma once

#include "plane.h"
#include "tuning.h"

// [python]
enum { MAX_TERRAINS = 256, MAX_MAP_SIDE = 16384 };

// What a cell's terrain and door add up to.
enum CellFlag {
    CELL_SOLID = 1,  // stops a body now
    CELL_BARRED = 2, // no path leads through it
    CELL_OPAQUE = 4,
    CELL_SHUT = 8, // a door that is not open
    CELL_EDGE = 16,
    CELL_HIDING = 32,
    CELL_HARMFUL = 64,
    CELL_UNEVEN = 128 // a neighbour has another height
};

void gar_map_set_terrain(World *w, u8 index, const Terrain *terrain);
// Takes a terrain for each cell, row by row, and a height for each or NULL. Add the doors after.
void gar_map_load(World *w, const u8 *terrains, const f32 *heights);
const u8 *gar_map_terrains(const World *w);
// NULL while the whole map is at height 0.
const f32 *gar_map_heights(const World *w);

// Changes a rectangle of cells, clipped to the map. A terrain of -1 and a NaN height keep the old.
void gar_map_paint(World *w, int column, int row, int columns, int rows, int terrain, f64 height);
// How many actors such a change would move: out of a wall if it is `solid`, or into a fall.
u32 gar_map_displaced(const World *w, int column, int row, int columns, int rows, bool solid,
                      f64 height);
// How many cells of a rectangle stop a body.
u32 gar_map_count_solid(const World *w, int column, int row, int columns, int rows);
// How many cells of a rectangle have any of these flags.
u32 gar_map_count(const World *w, int column, int row, int columns, int rows, u8 flags);
// Writes rows of heights as msgpack lists, to the millimetre, and returns how many bytes that took.
// `out` must have room for 9 for each height and 3 for each row.
size_t gar_pack_heights(const f32 *heights, u32 width, u32 rows, u8 *out);
// Off the map, everything is wall.
u8 gar_map_flags(const World *w, f64 x, f64 y);

f64 gar_map_ground(const World *w, f64 x, f64 y);

// These return the new index, or -1 for a full table or a place off the map.
int gar_door_add(World *w, const char *name, int column, int row, int columns, int rows, u8 state);
int gar_link_add(World *w, f64 x0, f64 y0, f64 x1, f64 y1, u8 kind, u8 rule, f64 cost, u32 ticks);
// For good: its row may be used again.
void gar_link_close(World *w, u32 link);
bool gar_door_set(World *w, u32 door, u8 state);
// -1 where there is no door.
int gar_door_at(const World *w, f64 x, f64 y);
// [/python]

enum { CELL_WALL = CELL_SOLID | CELL_BARRED | CELL_OPAQUE };

typedef struct {
    int x, y;
} Cell;

typedef struct {
    int width, height;
    f64 cell, per_metre, max_step;
    Vec origin;
    u8 *terrain, *flags;
    f32 *heights;
    u8 *raised;          // by tile of a plane: a height in it has at some time been other than 0
    Plane hinders_sight; // opaque or uneven
    Plane hinders_feet;  // anything but plain, level ground
    // A bit for each cell, in rows of `row_words`. A cliff is too high a step to the next cell.
    u64 *solid, *barred, *cliffs_east, *cliffs_south;
    int row_words;
    Terrain terrains[MAX_TERRAINS];
    u8 terrain_flags[MAX_TERRAINS], terrain_rough[MAX_TERRAINS];
    // Each stays true once any such cell has been seen; they only save looking.
    bool has_heights, has_rough, has_harm, has_hiding, has_edges;
} Map;

// Works out the flags again after the doors' table has been loaded.
void map_rebuild(World *w);

// From metres to cells, and back.
static inline Vec map_local(const Map *map, Vec at) {
    return vec((at.x - map->origin.x) * map->per_metre, (at.y - map->origin.y) * map->per_metre);
}

static inline Vec map_metres(const Map *map, Vec local) {
    return along(map->origin, local, map->cell);
}

static inline Cell cell_of(Vec local) { return (Cell){floor_int(local.x), floor_int(local.y)}; }
static inline Cell map_cell(const Map *map, Vec at) { return cell_of(map_local(map, at)); }
static inline bool same_cell(Cell a, Cell b) { return a.x == b.x && a.y == b.y; }

static inline bool map_holds(const Map *map, Cell c) {
    return (unsigned)c.x < (unsigned)map->width && (unsigned)c.y < (unsigned)map->height;
}

static inline size_t map_index(const Map *map, Cell c) {
    return (size_t)c.y * (size_t)map->width + (size_t)c.x;
}

static inline u64 *map_bits(const Map *map, u64 *bits, int row) {
    return bits + (size_t)row * (size_t)map->row_words;
}

// The first place from `x` on whose bit is `wanted`, or `limit`.
static inline int next_bit(const u64 *row, int x, int limit, bool wanted) {
    for (; x < limit; x = (x | 63) + 1) {
        u64 word = (wanted ? row[x >> 6] : ~row[x >> 6]) >> (x & 63);
        if (word) return min_int(x + __builtin_ctzll(word), limit);
    }
    return limit;
}

static inline u8 map_flags(const Map *map, Cell c) {
    if (!map_holds(map, c)) return CELL_WALL;
    return map->flags[map_index(map, c)];
}

static inline f64 map_height(const Map *map, Cell c) {
    bool raised = map->has_heights && map_holds(map, c) &&
                  map->raised[plane_tile(&map->hinders_feet, c.x, c.y)];
    return raised ? map->heights[map_index(map, c)] : 0;
}

static inline f64 map_ground(const Map *map, Vec at) {
    return map->has_heights ? map_height(map, map_cell(map, at)) : 0;
}

// The cell must be on the map.
static inline const Terrain *map_terrain(const Map *map, Cell c) {
    return &map->terrains[map->terrain[map_index(map, c)]];
}

static inline f64 map_cost(const Map *map, Cell c) {
    bool hinders = map->has_rough && map_holds(map, c) && plane_get(&map->hinders_feet, c.x, c.y);
    return hinders ? map_terrain(map, c)->cost : 1;
}

// Whether feet can manage the change of height between two neighbouring cells.
static inline bool map_steps(const Map *map, Cell a, Cell b) {
    return fabs(map_height(map, a) - map_height(map, b)) <= map->max_step;
}
