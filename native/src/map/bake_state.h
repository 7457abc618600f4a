// What the stages of baking hand to each other. See map/bake.h.
#pragma once

#include <stdlib.h>

#include "core/cells.h"
#include "core/memory.h"
#include "map/bake_types.h"

#define NO_TILE UINT32_MAX

// A stretch of a column in which a body has no room. Solids of one column are `headroom` apart.
typedef struct {
    f32 low, high;
    // Of its gentle faces that look up: their highest point, and the height at the cell's centre.
    f32 ground_high, ground;
    f32 underside; // the height at the centre of its highest gentle face that looks down
    f32 lowest_up; // the lowest point of a gentle face that looks up
    u32 next;      // the solid above it, or 0
    i8 facing[2];  // along x and y: 1 if a steep face looks forward, and 2 if one looks back
} Solid;

// A cell that will be in some layer.
typedef struct {
    f32 height;
    u32 column; // its index in a layer
    u32 solid;
    u32 group; // each stage's own way of grouping tiles
    u8 kind;   // a BakedCell
    u8 layer;
    bool flipped; // its face looks down
    bool spare;   // a wall that is left out if no layer is free, since another is just below it
} Tile;

typedef LIST(Tile) Tiles;

typedef struct {
    BakeSettings settings;
    u32 columns;
    u32 *lowest_solid;  // by column; 0 for none
    LIST(Solid) solids; // the first is not used
    // Column by column, from the lowest up. Those of column c start at first_tile[c].
    Tiles tiles;
    u32 *first_tile;
    bool out_of_memory;
} Bake;

// Zeroed memory to `free`. NULL, with `out_of_memory` set, if there is none.
static inline void *bake_allocate(Bake *bake, size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) bake->out_of_memory = true;
    return memory;
}

// The four sides of a column come first, then its corners. Side s is opposite side s ^ 2.
enum { EAST, SOUTH, WEST, NORTH, SIDES, SIDES_AND_CORNERS = 8 };

// The column beside this one, or NO_TILE at the edge of the map.
static inline u32 bake_beside(const Bake *bake, u32 column, int side) {
    static const int ACROSS[] = {1, 0, -1, 0, 1, -1, -1, 1}, DOWN[] = {0, 1, 0, -1, 1, 1, -1, -1};
    u32 width = (u32)bake->settings.width;
    u32 x = column % width + ACROSS[side], y = column / width + DOWN[side];
    return x < width && y < (u32)bake->settings.height ? y * width + x : NO_TILE;
}

// The ground on that side that is within a step of this tile, or NO_TILE.
static inline u32 bake_step(const Bake *bake, u32 tile, int side) {
    const Tile *tiles = bake->tiles.items;
    u32 column = bake_beside(bake, tiles[tile].column, side);
    if (column == NO_TILE) return NO_TILE;
    for (u32 t = bake->first_tile[column]; t < bake->first_tile[column + 1]; t++) {
        if (tiles[t].kind == BAKED_GROUND &&
            fabs((f64)tiles[t].height - tiles[tile].height) <= bake->settings.max_step)
            return t;
    }
    return NO_TILE;
}

// The least height between two cells of a column, so that a walker is never nearer the wrong one.
static inline f64 bake_spacing(const Bake *bake) {
    return min(2 * bake->settings.max_step + 0.1, bake->settings.headroom);
}
