#include "navigation/jump_point_search.h"

#include "navigation/astar.h"
#include "navigation/nav_grid.h"

// A diagonal jump ends, and goes on the open list, once its estimate is this much worse than its
// origin's. Otherwise one jump on open ground would scan the whole map.
static const i64 DIAGONAL_SLACK = 4 * STRAIGHT;

// Scans one row, 64 nodes at a time, for the next node that is a start or has a forced neighbour.
// Returns -1 if a wall comes first.
static int scan(const BitRows *open, const BitRows *sought, int row, int from, int way) {
    const u64 *here = bit_row(open, row), *wanted = bit_row(sought, row);
    const u64 *above = here - open->stride, *below = here + open->stride;
    int start = from + way;
    u64 ahead = way > 0 ? ~0ull << (start & 63) : ~0ull >> (63 - (start & 63));
    for (int i = start >> 6;; i += way, ahead = ~0ull) {
        u64 above_behind = way > 0 ? above[i] << 1 | above[i - 1] >> 63 : 0;
        u64 below_behind = way > 0 ? below[i] << 1 | below[i - 1] >> 63 : 0;
        if (way < 0 && i >= 0) {
            above_behind = above[i] >> 1 | above[i + 1] << 63;
            below_behind = below[i] >> 1 | below[i + 1] << 63;
        }
        u64 stops = ~here[i] | wanted[i] | (above[i] & ~above_behind) | (below[i] & ~below_behind);
        stops &= ahead;
        if (!stops) continue;
        int bit = way > 0 ? __builtin_ctzll(stops) : 63 - __builtin_clzll(stops);
        return here[i] >> bit & 1 ? i * 64 + bit : -1;
    }
}

typedef struct {
    Search *search;
    const NavGrid *nav;
    Cell origin; // the node being expanded
    i64 cost;
} Jump;

static void land(const Jump *jump, Cell c, int came_x, int came_y) {
    i64 cost = jump->cost + octile(c.x - jump->origin.x, c.y - jump->origin.y);
    Node *node =
        search_open(jump->search, c, jump->origin, cost, search_heuristic(jump->search, c));
    if (node) node->came_x = (i8)came_x, node->came_y = (i8)came_y;
}

static void jump_across(const Jump *jump, Cell from, int way) {
    const NavGrid *nav = jump->nav;
    jump->search->scans++;
    int x = scan(&nav->open[0], &jump->search->sought_rows, from.y, from.x, way);
    if (x >= 0) land(jump, (Cell){x, from.y}, way, 0);
}

static void jump_down(const Jump *jump, Cell from, int way) {
    const NavGrid *nav = jump->nav;
    jump->search->scans++;
    int y = scan(&nav->open_columns, &jump->search->sought_columns, from.x, from.y, way);
    if (y >= 0) land(jump, (Cell){from.x, y}, 0, way);
}

static void jump_diagonally(const Jump *jump, int dx, int dy) {
    const NavGrid *nav = jump->nav;
    const Search *search = jump->search;
    i64 allowed = search_heuristic(search, jump->origin) + DIAGONAL_SLACK;
    for (Cell c = jump->origin;;) {
        if (!nav_is_open(nav, (Cell){c.x + dx, c.y}) || !nav_is_open(nav, (Cell){c.x, c.y + dy})) {
            return;
        }
        c = (Cell){c.x + dx, c.y + dy};
        if (!nav_is_open(nav, c)) return;
        allowed -= DIAGONAL;
        if (bit_get(&jump->search->sought_rows, c.x, c.y) ||
            search_heuristic(search, c) > allowed) {
            land(jump, c, dx, dy);
            return;
        }
        jump_across(jump, c, dx);
        jump_down(jump, c, dy);
    }
}

static void expand(const Jump *jump, int dx, int dy) {
    const NavGrid *nav = jump->nav;
    Cell c = jump->origin;
    if (dx) jump_across(jump, c, dx);
    if (dy) jump_down(jump, c, dy);
    if (dx && dy) {
        jump_diagonally(jump, dx, dy);
        return;
    }
    for (int side = -1; side <= 1; side += 2) {
        if (!dx && !dy) {
            jump_across(jump, c, side);
            jump_down(jump, c, side);
            jump_diagonally(jump, side, 1);
            jump_diagonally(jump, side, -1);
        } else if (dx && !nav_is_open(nav, (Cell){c.x - dx, c.y + side})) {
            jump_down(jump, c, side);
            jump_diagonally(jump, dx, side);
        } else if (dy && !nav_is_open(nav, (Cell){c.x + side, c.y - dy})) {
            jump_across(jump, c, side);
            jump_diagonally(jump, side, dy);
        }
    }
}

bool jps_continue(Search *search, NavGrid *nav, u64 most) {
    Cell c;
    for (const Node *node; most && search->sought && (node = search_close_best(search, &c));
         most--) {
        search->sought -= bit_get(&search->sought_rows, c.x, c.y);
        if (search->sought) expand(&(Jump){search, nav, c, node->cost}, node->came_x, node->came_y);
    }
    return !search->sought || !search->heap.count;
}
