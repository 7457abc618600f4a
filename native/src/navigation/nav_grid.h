// The navigation grid for bodies of one width: where they fit, and which regions connect.
//
// A node stands for the square of cells, as wide as the body, that has the node's cell at its top
// left. A grid is made when it is first needed, and is derived from the map alone.
#pragma once

#include "core/cells.h"
#include "core/memory.h"
#include "core/world_rows.h"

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

// Open nodes side by side in a row, from x0 to x1 inclusive.
typedef struct {
    int x0, x1;
    u32 region;
} Run;

typedef struct NavGrid {
    int cells;
    BitRows open_rows, open_columns;
    BitRows link_exits;
    bool regions_fresh;
    u32 *row_runs;
    LIST(Run) runs;
    LIST(u8) reached; // by region
} NavGrid;

// The agent that a path is for.
typedef struct {
    NavGrid *nav;
    f64 radius;
    u64 link_rules;
    bool hasty; // accepts a longer path if the shortest is slow to find
} Walker;

// The grid for bodies that are so many cells wide. NULL if that is too wide or memory runs out.
NavGrid *nav_grid_for(World *w, int cells);
// Its `nav` is NULL if memory runs out.
Walker actor_walker(World *w, u32 slot);
// Call after a change to the cells from (x0, y0) up to but not including (x1, y1), or to the links.
void nav_grids_refresh(World *w, int x0, int y0, int x1, int y1);
void nav_grids_free(World *w);

// The node may lie one step off the map.
static inline bool nav_is_open(const NavGrid *nav, Cell node) {
    return bit_get(&nav->open_rows, node.x, node.y);
}

// As nav_is_open, for a node that may be anywhere.
static inline bool nav_is_walkable(const Map *map, const NavGrid *nav, Cell node) {
    return map_contains(map, node) && nav_is_open(nav, node);
}

static inline Cell nav_node_at(const Map *map, const NavGrid *nav, Vec at) {
    f64 back = (nav->cells - 1) / 2.0;
    return cell_of(sub(map_local(map, at), vec(back, back)));
}

static inline Vec nav_node_centre(const Map *map, const NavGrid *nav, Cell node) {
    return map_metres(map, vec(node.x + nav->cells / 2.0, node.y + nav->cells / 2.0));
}

// Whether the walker may take this link, and fits at both of its ends.
bool nav_link_usable(const World *w, const Walker *walker, const Link *link);

// Whether two open nodes are connected without links. It makes no search.
bool nav_same_region(World *w, NavGrid *nav, Cell a, Cell b);
// As nav_same_region, but it also follows the links that the walker may use.
bool nav_reaches(World *w, const Walker *walker, Cell from, Cell to);
// Finds the node nearest to `at` that can be reached from `from`. With a NULL `from`, any open
// node.
bool nav_nearest_node(World *w, const Walker *walker, const Cell *from, Vec at, Cell *found);
