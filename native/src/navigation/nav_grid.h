// The navigation grid for bodies of one width: where they fit, on each layer.
//
// A node stands for the square of cells, as wide as the body, that has the node's cell at its top
// left. The rest of the square may lie on other layers. A grid is made when it is first needed, and
// is derived from the map alone.
#pragma once

#include <stdlib.h>

#include "core/memory.h"
#include "core/surfaces.h"
#include "core/world_rows.h"
#include "map/collision.h"
#include "map/map.h"

// Rows of bits, with a spare row and a spare word on every side.
typedef struct {
    u64 *words;
    int stride, rows;
} BitRows;

static inline size_t bit_rows_words(const BitRows *bits) {
    return (size_t)bits->stride * (size_t)(bits->rows + 2);
}

// False if memory runs out.
bool bit_rows_make(BitRows *bits, int length, int rows);
void bit_rows_free(BitRows *bits);

static inline u64 *bit_row(const BitRows *bits, int row) {
    return bits->words + (size_t)(row + 1) * (size_t)bits->stride + 1;
}

static inline bool bit_get(const BitRows *bits, int along, int row) {
    return bit_row(bits, row)[along >> 6] >> (along & 63) & 1;
}

static inline void bit_set(BitRows *bits, int along, int row, bool on) {
    u64 *word = &bit_row(bits, row)[along >> 6], bit = 1ull << (along & 63);
    *word = on ? *word | bit : *word & ~bit;
}

typedef struct {
    Cell cell;
    int layer;
} NavNode;

typedef struct NavGrid {
    int cells;
    CellFlags barriers; // CELL_BARRED, with CELL_SHUT for bodies that open no doors
    BitRows open[MAX_LAYERS];
    BitRows open_columns;   // for jump point search, so only on a map of one layer
    struct NavGraph *graph; // made when it is first needed
} NavGrid;

// In metres: the highest drop that a body takes, and the widest gap that it jumps.
typedef struct {
    f64 drop, jump;
} Leaps;

static inline bool can_leap(Leaps leaps) { return leaps.drop > 0 || leaps.jump > 0; }

// Standing bodies that a path must go round. `reach` is the distance between centres at which the
// walker would touch one.
typedef struct {
    struct {
        Spot centre;
        f64 reach;
    } items[BLOCKERS_PER_ACTOR];
    int count;
} Blockers;

// Whether a straight walk runs into one. A walk that leads away from one does not.
bool blockers_meet_walk(const Blockers *blockers, Spot from, Spot to);

// The agent that a path is for.
typedef struct {
    NavGrid *nav;
    f64 radius;
    u64 link_rules;
    Leaps leaps;
    const Blockers *blockers; // only in navigation/detours.h
} Walker;

// The grid for bodies that are so many cells wide. NULL if that is too wide or memory runs out.
NavGrid *nav_grid_for(World *w, int cells, CellFlags barriers);
// Its place in World.nav_grids.
static inline int nav_grid_index(int cells, CellFlags barriers) {
    return 2 * cells + ((barriers & CELL_SHUT) != 0);
}
// The flags of the cells that no path of such a body leads through.
CellFlags path_barriers(const World *w, bool stops_at_doors);
// A walker that uses neither links nor leaps. Its `nav` is NULL as for nav_grid_for.
Walker plain_walker(World *w, f64 radius);
// Its `nav` is NULL if memory runs out. A figure in a battle group makes no leaps.
Walker actor_walker(World *w, u32 slot);
// Reads a rectangle of cells again, on every layer. Returns the nodes that may have changed.
CellRect nav_grid_refresh(const Map *map, NavGrid *nav, CellRect rect);
// Accepts NULL. It leaves the graph alone.
void nav_grid_free(NavGrid *nav);

static inline Collider path_collider(f64 radius) {
    return (Collider){.radius = radius, .barriers = CELL_BARRED};
}

static inline Collider walker_collider(const Walker *walker) {
    return (Collider){.radius = walker->radius, .barriers = walker->nav->barriers};
}

// The costs of steps are whole numbers, so that ties are exact.
enum { STRAIGHT = 1 << 16, DIAGONAL = 92682 };
static const f64 ROOT_TWO = 1.4142135623730951;

static inline i64 octile(int across, int down) {
    int fewer = min_int(abs(across), abs(down)), more = max_int(abs(across), abs(down));
    return (i64)fewer * DIAGONAL + (i64)(more - fewer) * STRAIGHT;
}

// North is toward lower y.
enum RectSide { SIDE_EAST, SIDE_SOUTH, SIDE_WEST, SIDE_NORTH, RECT_SIDES };

static inline Cell cell_toward(Cell c, int side, int steps) {
    return (Cell){c.x + steps * ((side == SIDE_EAST) - (side == SIDE_WEST)),
                  c.y + steps * ((side == SIDE_SOUTH) - (side == SIDE_NORTH))};
}

// On layer 0. The node may lie one step off the map.
static inline bool nav_is_open(const NavGrid *nav, Cell node) {
    return bit_get(&nav->open[0], node.x, node.y);
}

// Whether a node is open, wherever it may be.
static inline bool nav_is_walkable(const Map *map, const NavGrid *nav, NavNode node) {
    return map_contains(map, node.cell) &&
           bit_get(&nav->open[node.layer], node.cell.x, node.cell.y);
}

// The layer of the open node that a body steps on to from this one, or -1. It can always step back.
static inline int nav_step(const Map *map, const NavGrid *nav, NavNode from, int side) {
    const Map *layer = map->layers[from.layer], *next = layer;
    Cell to = cell_toward(from.cell, side, 1);
    if (map->has_heights && !map_steps(layer, from.cell, to)) {
        if (!map_contains(map, to) || !(next = map_step_to(layer, from.cell, to))) return -1;
        if (map_step_to(next, to, from.cell) != layer) return -1;
    }
    return bit_get(&nav->open[next->layer], to.x, to.y) ? next->layer : -1;
}

// The cell of the node whose centre is nearest to a point.
static inline Cell nav_cell_at(const Map *map, const NavGrid *nav, Vec at) {
    f64 back = (nav->cells - 1) / 2.0;
    return cell_of(sub(map_local(map, at), vec(back, back)));
}

static inline Vec nav_node_centre(const Map *map, const NavGrid *nav, Cell node) {
    return map_metres(map, vec(node.x + nav->cells / 2.0, node.y + nav->cells / 2.0));
}

// The height of one cell in the square of an open node.
f64 nav_height_within(const Map *map, NavNode node, Cell offset);
// The centre of an open node, on the ground.
Spot nav_node_spot(const Map *map, const NavGrid *nav, NavNode node);

// Finds an open node for a body at `at`. A wide body beside a wall may need a neighbouring node,
// but never gets one beyond the wall, or on another floor.
bool nav_node_beside(const Map *map, const NavGrid *nav, Spot at, NavNode *found);

// Finds the nodes at the ends of a link. False if it is closed, or if a body has no room at an end.
bool nav_link_ends(const Map *map, const NavGrid *nav, const Link *link, NavNode *entry,
                   NavNode *exit);
// Whether the walker may take this link, and fits at both of its ends.
bool nav_link_usable(const World *w, const Walker *walker, const Link *link);
// A lower bound on the cost of any path that uses a link, in the units of `octile`.
i64 nav_min_cost_by_link(const World *w, const Walker *walker, Cell start, Cell goal);
