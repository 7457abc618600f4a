#include "navigation/nav_tiles.h"

enum { WIDEST = TILE_SIDE + MAX_BODY_CELLS };

// A bit for each node of a tile.
typedef struct {
    u32 open[TILE_SIDE];
    u32 parts_east[TILE_SIDE], parts_south[TILE_SIDE]; // it cannot share a rectangle with the next
    bool rough;
    f32 costs[WIDEST][WIDEST];
} TileNodes;

static u32 tile_bits(const u64 *row, int x) { return (u32)(row[x >> 6] >> (x & 63)); }

// A node costs as much as the worst cell under the body.
static void find_costs(const Map *layer, int cells, Cell corner, TileNodes *nodes) {
    int side = TILE_SIDE + cells - 1;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++)
            nodes->costs[y][x] = (f32)map_cost(layer, (Cell){corner.x + x, corner.y + y});
    }
    for (; side > TILE_SIDE; side--) {
        for (int y = 0; y < side - 1; y++) {
            f32 *row = nodes->costs[y], *below = nodes->costs[y + 1];
            for (int x = 0; x < side - 1; x++)
                row[x] = (f32)max(max(row[x], row[x + 1]), max(below[x], below[x + 1]));
        }
    }
}

static void part_by_cost(TileNodes *nodes) {
    for (int y = 0; y < TILE_SIDE; y++) {
        for (int x = 0; x + 1 < TILE_SIDE; x++) {
            nodes->parts_east[y] |= (u32)(nodes->costs[y][x] != nodes->costs[y][x + 1]) << x;
            nodes->parts_south[x] |= (u32)(nodes->costs[x][y] != nodes->costs[x + 1][y]) << y;
        }
    }
}

// Returns whether any node is open.
static bool read_tile(const Map *layer, const NavGrid *nav, Cell corner, TileNodes *nodes) {
    u32 any = 0;
    for (int y = 0; y < TILE_SIDE; y++) {
        int row = corner.y + y;
        nodes->open[y] = nodes->parts_east[y] = nodes->parts_south[y] = 0;
        if (row >= layer->height) continue;
        any |= nodes->open[y] = tile_bits(bit_row(&nav->open[layer->layer], row), corner.x);
        if (!layer->has_heights || !nodes->open[y]) continue;
        nodes->parts_east[y] = tile_bits(map_bits(layer, layer->cliffs_east, row), corner.x);
        nodes->parts_south[y] = tile_bits(map_bits(layer, layer->cliffs_south, row), corner.x);
    }
    int last = TILE_SIDE + nav->cells - 2;
    nodes->rough =
        any && layer->has_rough &&
        bit_plane_any(&layer->hinders_feet, corner.x, corner.y, corner.x + last, corner.y + last);
    if (nodes->rough) find_costs(layer, nav->cells, corner, nodes), part_by_cost(nodes);
    return any != 0;
}

// How many of the lowest bits are set.
static int ones(u32 bits) { return __builtin_ctzll(~(u64)bits); }

// How many nodes of a row, from x on, can lie in one rectangle.
static int run_from(const TileNodes *nodes, int x, int y) {
    return min_int(ones(nodes->open[y] >> x), ones(~nodes->parts_east[y] >> x) + 1);
}

// The size of the largest rectangle that has its top left corner here.
static Cell largest_from(const TileNodes *nodes, int x, int y) {
    Cell best = {run_from(nodes, x, y), 1};
    for (int width = best.x, row = y + 1; row < TILE_SIDE; row++) {
        width = min_int(width, run_from(nodes, x, row));
        width = min_int(width, ones(~nodes->parts_south[row - 1] >> x));
        if (!width) break;
        if (width * (row - y + 1) > best.x * best.y) best = (Cell){width, row - y + 1};
    }
    return best;
}

u32 nav_tile_cut(const Map *layer, const NavGrid *nav, Cell corner, NavRect rects[MAX_TILE_RECTS]) {
    TileNodes nodes;
    if (!read_tile(layer, nav, corner, &nodes)) return 0;
    u32 count = 0;
    for (int y = 0; y < TILE_SIDE; y++) {
        while (nodes.open[y]) {
            int x = __builtin_ctz(nodes.open[y]);
            Cell size = largest_from(&nodes, x, y);
            for (int row = y; row < y + size.y; row++)
                nodes.open[row] &= ~(u32)(((1ull << size.x) - 1) << x);
            rects[count++] = (NavRect){.x0 = (u16)(corner.x + x),
                                       .y0 = (u16)(corner.y + y),
                                       .x1 = (u16)(corner.x + x + size.x - 1),
                                       .y1 = (u16)(corner.y + y + size.y - 1),
                                       .cost = nodes.rough ? nodes.costs[y][x] : 1,
                                       .layer = (u8)layer->layer};
        }
    }
    return count;
}
