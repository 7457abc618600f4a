// Where a mesh's level floors have no opening. Most lines from one storey to another meet such a
// slab, and this finds that with two look-ups in place of a ray cast.
#pragma once

#include "core/base.h"

// The side of a tile, in metres. Tiles start at the map's origin.
enum { SLAB_TILE = 2 };
// Metres. A line must end this far from a slab, whose faces need not be quite level.
static const f32 SLAB_MARGIN = 0.05f;

enum { MAX_SLAB_HEIGHTS = 64 };

typedef struct {
    u32 across, down;
    // The heights at which the most tiles are covered, from the lowest up.
    f32 heights[MAX_SLAB_HEIGHTS];
    u64 *tiles; // a bit for each height at which faces cover all of the tile
} Slabs;

// One of the heights. It has no bit if there is none.
typedef struct {
    f32 z;
    u64 bit;
} Slab;

// A point, with x and y in tiles, and the nearest slabs under and over it.
typedef struct {
    const Slabs *slabs;
    f32 x, y, z;
    Slab nearest[2];
} SlabView;

// The arguments are those of gar_map_set_triangles, and the map's size in metres. False if memory
// runs out.
bool slabs_find(Slabs *slabs, Vec size, const f32 *vertices, const u32 *corners, u32 count);
void slabs_free(Slabs *slabs);

// Off the map, this gives the spare row or column, which has no slabs.
static inline u64 slabs_at(const Slabs *slabs, f32 x, f32 y) {
    u32 column = (u32)(int)x, row = (u32)(int)y;
    column = column < slabs->across ? column : slabs->across;
    row = row < slabs->down ? row : slabs->down;
    return slabs->tiles[row * (slabs->across + 1) + column];
}

// Points are on the map, and have x and y from its origin.
static inline SlabView slabs_view(const Slabs *slabs, const f32 from[3]) {
    SlabView view = {slabs, from[0] / SLAB_TILE, from[1] / SLAB_TILE, .z = from[2]};
    u64 own = slabs_at(slabs, view.x, view.y), under = 0, over = 0;
    for (u64 rest = own; rest; rest &= rest - 1) {
        f32 z = slabs->heights[__builtin_ctzll(rest)];
        under |= z < view.z - SLAB_MARGIN ? rest & -rest : 0;
        over |= z > view.z + SLAB_MARGIN ? rest & -rest : 0;
    }
    int below = 63 - __builtin_clzll(under | 1), above = __builtin_ctzll(over | 1ull << 63);
    view.nearest[0] = (Slab){slabs->heights[below], under & 1ull << below};
    view.nearest[1] = (Slab){slabs->heights[above], over & 1ull << above};
    return view;
}

// True only if the line to a point passes through a slab. It has no branch that is hard to predict.
static inline bool slabs_hide(const SlabView *view, const f32 to[3]) {
    Slab slab = view->nearest[to[2] > view->z];
    f32 needed = fabsf(slab.z - view->z), rise = fabsf(to[2] - view->z);
    f32 share = (f32)min(needed / (rise + 1e-9f), 1);
    u64 met = slabs_at(view->slabs, view->x + share * (to[0] / SLAB_TILE - view->x),
                       view->y + share * (to[1] / SLAB_TILE - view->y));
    return met & slab.bit & -(u64)(rise > needed + SLAB_MARGIN);
}
