// The map's cells as the world stores them, and the inline functions that read them.
//
// A level is one or more layers of cells over the same columns, and a Map is one layer. A flat map
// has one. core/surfaces.h chooses between them, and map/map.h writes them.
#pragma once

#include "core/bit_plane.h"
#include "core/tuning.h"

// [python]
enum { MAX_TERRAINS = 256, MAX_MAP_SIDE = 16384, MAX_LAYERS = 32 };
// The height of a cell that has no floor.
enum { NO_FLOOR = -1000000 };

// What a cell's terrain, height and door add up to. The flags below 256 are stored in a byte for
// each cell. Those from 256 to 1 << 30 are looked up from the cell's terrain, so they take no
// memory, but they cannot depend on doors or heights.
typedef uint32_t CellFlags;
enum CellFlag {
    CELL_SOLID = 1,  // stops a body now
    CELL_BARRED = 2, // no path leads through it
    CELL_OPAQUE = 4,
    CELL_SHUT = 8, // a door that is not open
    CELL_EDGE = 16,
    CELL_VOID = 32, // this layer has no floor here; it is also solid and barred
    CELL_HARMFUL = 64,
    CELL_UNEVEN = 128, // a neighbour has another height
    CELL_HIDING = 256
};
// [/python]

enum { CELL_WALL = CELL_SOLID | CELL_BARRED | CELL_OPAQUE };
enum { STORED_CELL_FLAGS = 0xFF };
// Collision ignores a cell that has no flags but these, so they cannot be barriers.
enum { PASSIVE_CELL_FLAGS = CELL_OPAQUE | CELL_HIDING };

// Metres. Two surfaces that are this far apart in height may be floors of different storeys.
static const f64 STOREY = 1.7;

typedef struct {
    int x, y;
} Cell;

// A rectangle of cells, from (x0, y0) up to but not including (x1, y1).
typedef struct {
    int x0, y0, x1, y1;
} CellRect;

typedef struct Map {
    int width, height;
    int layer, layer_count;
    f64 cell, per_metre, max_step;
    Vec origin;
    u8 *terrain, *flags;
    f32 *heights;
    // By BitPlane tile: the height of its cells, or NaN if any of them is uneven. It is small
    // enough to stay in the cache, which `heights` is not. The layers' entries for one tile lie
    // side by side.
    f32 *levels;
    BitPlane hinders_sight; // opaque; or uneven, unless the map is from a mesh
    // On a mesh: a bit for each tile of 8 by 8 cells that has ever had an opaque cell on any layer.
    BitPlane opaque_tiles;
    BitPlane hinders_feet; // anything but plain ground with no cliff beside it
    // A bit for each cell, in rows of `row_words`. A cliff is too high a step to the next cell.
    // `barred` also has the cells under parked obstacles, whose flags do not show them.
    u64 *solid, *barred, *cliffs_east, *cliffs_south;
    int row_words;
    // Each stays true once any layer has had such a cell. They only let code skip a look-up.
    bool has_heights, has_rough, has_harm, has_hiding, has_edges, has_terrain_flags;
    struct Triangles *triangles;     // of a mesh, shared by its layers; NULL for any other map
    struct ObstacleIndex *obstacles; // shared by the layers; NULL while there are none
    f64 base; // the height of a drawn floor, from which its glyphs' heights count
    // Every layer has the same list. Layers need not be in order of height.
    struct Map *layers[MAX_LAYERS];
    Terrain terrains[MAX_TERRAINS];
    CellFlags terrain_flags[MAX_TERRAINS];
    u8 terrain_rough[MAX_TERRAINS];
} Map;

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

// The point of a cell, at least `inset` from its sides, that is nearest to a point. All in cells.
static inline Vec nearest_in_cell(Vec point, Cell c, f64 inset) {
    return vec(clamp(point.x, c.x + inset, c.x + 1 - inset),
               clamp(point.y, c.y + inset, c.y + 1 - inset));
}

static inline bool map_contains(const Map *map, Cell c) {
    return (unsigned)c.x < (unsigned)map->width && (unsigned)c.y < (unsigned)map->height;
}

static inline size_t map_index(const Map *map, Cell c) {
    return (size_t)c.y * (size_t)map->width + (size_t)c.x;
}

static inline u64 *map_bits(const Map *map, u64 *bits, int row) {
    return bits + (size_t)row * (size_t)map->row_words;
}

// The index of the first bit from `x` on that equals `wanted`, or `limit`.
static inline int next_bit(const u64 *row, int x, int limit, bool wanted) {
    for (; x < limit; x = (x | 63) + 1) {
        u64 word = (wanted ? row[x >> 6] : ~row[x >> 6]) >> (x & 63);
        if (word) return min_int(x + __builtin_ctzll(word), limit);
    }
    return limit;
}

// The cell's flags among `wanted`. Off the map, they are those of a wall.
static inline CellFlags map_flags_among(const Map *map, Cell c, CellFlags wanted) {
    if (!map_contains(map, c)) return CELL_WALL & wanted;
    size_t index = map_index(map, c);
    CellFlags flags = map->flags[index];
    if (wanted > STORED_CELL_FLAGS && map->has_terrain_flags)
        flags |= map->terrain_flags[map->terrain[index]] & ~STORED_CELL_FLAGS;
    return flags & wanted;
}

// All of the cell's flags. Where the caller tests only stored ones, the compiler drops the look-up.
static inline CellFlags map_flags(const Map *map, Cell c) {
    return map_flags_among(map, c, UINT32_MAX);
}

static inline f32 *map_level_entry(const Map *map, Cell c) {
    return map->levels + bit_plane_tile(&map->hinders_feet, c.x, c.y) * map->layer_count;
}

// The height of the tile that holds a cell on the map; NaN unless all of it is level.
static inline f32 map_level(const Map *map, Cell c) { return *map_level_entry(map, c); }

static inline f64 map_height(const Map *map, Cell c) {
    if (!map->has_heights || !map_contains(map, c)) return 0;
    f32 level = map_level(map, c);
    return isnan(level) ? map->heights[map_index(map, c)] : level;
}

// The cell must be on the map.
static inline const Terrain *map_terrain(const Map *map, Cell c) {
    return &map->terrains[map->terrain[map_index(map, c)]];
}

// Multiplies the cost of walking through the cell; 1 for plain ground.
static inline f64 map_cost(const Map *map, Cell c) {
    bool hinders =
        map->has_rough && map_contains(map, c) && bit_plane_get(&map->hinders_feet, c.x, c.y);
    return hinders ? map_terrain(map, c)->cost : 1;
}

// Whether a walker can step up or down between two neighbouring cells of one layer.
static inline bool map_steps(const Map *map, Cell a, Cell b) {
    return fabs(map_height(map, a) - map_height(map, b)) <= map->max_step;
}

// How many cells wide a body of this radius is, rounded up.
static inline int body_cells(const Map *map, f64 radius) {
    return max_int(-floor_int(1e-9 - 2 * radius * map->per_metre), 1);
}
