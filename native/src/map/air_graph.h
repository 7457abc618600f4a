// The open air of a level as a coarse graph, along which sound and smell go round corners.
//
// The map is cut into blocks about a metre wide. A pocket is the air above one connected piece of
// ground in a block. Pockets are linked where their ground joins, and also over fences and drops.
// Shut doors are pockets of their own.
//
// A block is worked out when a search first needs it, from the level alone. So the graph is a cache
// that cannot change a result. Only the main thread may use it.
#pragma once

#include "core/memory.h"
#include "core/surfaces.h"

#define NO_POCKET UINT32_MAX
enum { AIR_BUCKETS = 1 << 14 };
// For air_openings.h. A tile is a square of blocks.
enum { AIR_TILE_BLOCKS = 4, AIR_PLANES_PER_TILE = 4 };
// Metres. Air does not cross under a ceiling that leaves less room than this.
static const f64 AIR_LEAST_GAP = 0.2;

typedef struct {
    u64 cells;       // a bit for each cell of its block, in rows of 8
    f32 x, y, z;     // its middle, on the ground; x and y from the map's origin
    f32 ceiling;     // NaN until it is needed
    u16 column, row; // of the cell at its middle
    u32 first_link;  // NO_POCKET until its links are worked out
    u16 link_count;
    u8 layer;
    bool door;
    // What the search with the number `search` has found. See air_path.c.
    u32 search, parent;
    f32 length, gain;
    bool settled;
} Pocket;

typedef struct {
    u16 x, y;
    u32 first, count; // of its pockets; `first` is NO_POCKET until they are worked out
    u32 next;         // in its bucket, from 1
} AirBlock;

typedef struct {
    f32 key;
    u32 pocket;
} OpenPocket;

// Whether air can cross one level plane in one tile.
typedef struct {
    int plane;
    u16 x, y;
    bool valid, open;
} AirOpening;

typedef struct AirGraph {
    int side; // of a block, in cells
    u32 searches;
    LIST(Pocket) pockets;
    LIST(u32) links;
    LIST(AirBlock) blocks;
    LIST(OpenPocket) open;
    u32 buckets[AIR_BUCKETS];
    AirOpening (*openings)[AIR_PLANES_PER_TILE]; // by bucket, on a level with floors
} AirGraph;

static inline u32 air_bucket(int x, int y) { return (u32)(x + y * 131) % AIR_BUCKETS; }

static inline AirOpening *air_openings_of(AirGraph *graph, int tile_x, int tile_y) {
    return graph->openings[air_bucket(tile_x, tile_y)];
}

// The height at which the air above a cell begins, or NO_FLOOR if it has none.
f64 air_floor(const Map *layer, Cell c);

// Call it before each search. It empties a graph that has grown large. NULL if memory runs out.
AirGraph *air_graph_prepare(World *w);
void air_graph_free(World *w);
// Drops what depends on the cells from (x0, y0) up to but not including (x1, y1).
void air_graph_forget(World *w, int x0, int y0, int x1, int y1);

// The next two can move `pockets` and `links` in memory.
// The pocket that a position is in, or NO_POCKET inside a wall.
u32 air_pocket_at(World *w, Spot at);
// Works out a pocket's links, which it must not have yet.
void air_link_pocket(World *w, u32 pocket);
