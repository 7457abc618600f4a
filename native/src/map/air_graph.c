#include "map/air_graph.h"

#include <stdlib.h>
#include <string.h>

#include "core/world.h"
#include "map/line_of_sight.h"
#include "map/line_storeys.h"

static const f64 BLOCK_METRES = 1;
// Air crosses a fence or a drop this many metres above the higher ground, or under a lower ceiling.
static const f64 CROSSING_HEIGHT = 1.5;
enum { MAX_SIDE = 8 };
// The graph is emptied at this many pockets or blocks. Those of a flat map are quick to make again.
enum { MAX_KEPT_FLAT = 1 << 13, MAX_KEPT = 1 << 17 };
static const Cell SIDES[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static void empty(AirGraph *graph) {
    graph->pockets.count = graph->links.count = graph->blocks.count = graph->searches = 0;
    memset(graph->buckets, 0, sizeof graph->buckets);
}

AirGraph *air_graph_prepare(World *w) {
    if (!w->air) w->air = calloc(1, sizeof *w->air);
    AirGraph *graph = w->air;
    if (graph && !graph->openings && has_floors(&w->map))
        graph->openings = calloc(AIR_BUCKETS, sizeof *graph->openings);
    if (!graph || (!graph->openings && has_floors(&w->map))) {
        w->out_of_memory = true;
        return NULL;
    }
    graph->side = (int)clamp(BLOCK_METRES * w->map.per_metre + 0.5, 1, MAX_SIDE);
    size_t most = is_flat(&w->map) ? MAX_KEPT_FLAT : MAX_KEPT;
    if (graph->pockets.count > most || graph->blocks.count > most ||
        graph->links.count > 10 * most || graph->searches == UINT32_MAX)
        empty(graph);
    return graph;
}

void air_graph_free(World *w) {
    if (!w->air) return;
    free(w->air->pockets.items);
    free(w->air->links.items);
    free(w->air->blocks.items);
    free(w->air->open.items);
    free(w->air->openings);
    free(w->air);
}

static u32 *bucket_of(AirGraph *graph, int x, int y) { return &graph->buckets[air_bucket(x, y)]; }

static AirBlock *find_block(AirGraph *graph, int x, int y) {
    for (u32 at = *bucket_of(graph, x, y); at; at = graph->blocks.items[at - 1].next) {
        AirBlock *block = &graph->blocks.items[at - 1];
        if (block->x == x && block->y == y) return block;
    }
    return NULL;
}

// The blocks round those that change lose their links. A door also fills the cells beside it.
void air_graph_forget(World *w, int x0, int y0, int x1, int y1) {
    AirGraph *graph = w->air;
    if (!graph || !graph->side) return;
    int left = max_int(x0 - 1, 0) / graph->side, top = max_int(y0 - 1, 0) / graph->side;
    int right = x1 / graph->side, bottom = y1 / graph->side;
    if ((right - left) * (bottom - top) > AIR_BUCKETS) {
        empty(graph);
        if (graph->openings) memset(graph->openings, 0, AIR_BUCKETS * sizeof *graph->openings);
        return;
    }
    for (int y = top - 1; y <= bottom + 1; y++) {
        for (int x = left - 1; x <= right + 1; x++) {
            for (int i = 0; graph->openings && i < AIR_PLANES_PER_TILE; i++)
                air_openings_of(graph, x / AIR_TILE_BLOCKS, y / AIR_TILE_BLOCKS)[i].valid = false;
            AirBlock *block = find_block(graph, x, y);
            for (u32 i = 0; block && i < block->count; i++)
                graph->pockets.items[block->first + i].first_link = NO_POCKET;
            if (block && x >= left && x <= right && y >= top && y <= bottom)
                block->first = NO_POCKET, block->count = 0;
        }
    }
}

f64 air_floor(const Map *layer, Cell c) {
    CellFlags flags = map_flags(layer, c);
    if (!(flags & CELL_SOLID)) return map_height(layer, c);
    if (flags & CELL_VOID || !map_contains(layer, c)) return NO_FLOOR;
    if (flags & CELL_SHUT) return map_height(layer, c);
    // On a mesh, a blocked cell may hold a wall. If it holds only a fence, a crossing finds that.
    if (!(flags & CELL_OPAQUE)) return layer->triangles ? NO_FLOOR : map_height(layer, c);
    f64 top = map_height(layer, c) + map_terrain(layer, c)->tall;
    return top < INFINITY && top + AIR_LEAST_GAP < storeys_ceiling(layer, c) ? top : NO_FLOOR;
}

static bool is_door(const Map *layer, Cell c) { return map_flags(layer, c) & CELL_SHUT; }
static Cell cell_in(Cell corner, int bit) { return (Cell){corner.x + bit % 8, corner.y + bit / 8}; }
static Cell beside(Cell c, Cell way) { return (Cell){c.x + way.x, c.y + way.y}; }

// The bit of a cell in the block that has this corner, or 0 if the cell is outside it.
static u64 bit_of(const AirGraph *graph, Cell corner, Cell c) {
    u32 x = (u32)(c.x - corner.x), y = (u32)(c.y - corner.y), side = (u32)graph->side;
    return x < side && y < side ? 1ull << (y * 8 + x) : 0;
}

static Cell corner_of(const AirGraph *graph, Cell c) {
    return (Cell){c.x - c.x % graph->side, c.y - c.y % graph->side};
}

// The cells of `open` that join the first of them.
static u64 connected_cells(const AirGraph *graph, const Map *layer, Cell corner, u64 open) {
    u64 found = open & -open;
    for (u64 waiting = found; waiting && found != open;) {
        Cell c = cell_in(corner, __builtin_ctzll(waiting));
        waiting &= waiting - 1;
        for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
            Cell next = beside(c, SIDES[i]);
            u64 bit = bit_of(graph, corner, next) & open & ~found;
            if (bit && is_door(layer, c) == is_door(layer, next) &&
                fabs(air_floor(layer, c) - air_floor(layer, next)) <= layer->max_step)
                found |= bit, waiting |= bit;
        }
    }
    return found;
}

// Of some cells of a block, the one that is nearest to their mean.
static int middle_bit(u64 cells) {
    int count = 0, x = 0, y = 0, best = 0, least = INT32_MAX;
    for (u64 rest = cells; rest; rest &= rest - 1)
        count++, x += __builtin_ctzll(rest) % 8, y += __builtin_ctzll(rest) / 8;
    for (; cells; cells &= cells - 1) {
        int bit = __builtin_ctzll(cells), east = bit % 8 * count - x, south = bit / 8 * count - y;
        if (east * east + south * south < least) least = east * east + south * south, best = bit;
    }
    return best;
}

// Whether a block, and `margin` cells round it, are plain ground. This only saves work: the graph
// comes out the same either way.
static bool is_plain(const AirGraph *graph, const Map *layer, Cell corner, int margin) {
    int last = graph->side - 1 + margin;
    return !bit_plane_any(&layer->hinders_feet, corner.x - margin, corner.y - margin,
                          corner.x + last, corner.y + last);
}

static void add_pockets(World *w, const Map *layer, Cell corner) {
    AirGraph *graph = w->air;
    bool plain = is_plain(graph, layer, corner, 0);
    u64 open = 0;
    for (int y = 0; y < graph->side; y++) {
        for (int bit = 8 * y; bit < 8 * y + graph->side; bit++) {
            Cell c = cell_in(corner, bit);
            open |=
                (u64)(plain || (map_height(layer, c) > NO_FLOOR && air_floor(layer, c) > NO_FLOOR))
                << bit;
        }
    }
    for (u64 cells; open; open &= ~cells) {
        cells = plain ? open : connected_cells(graph, layer, corner, open);
        Cell middle = cell_in(corner, middle_bit(cells));
        LIST_PUSH(w, graph->pockets,
                  (Pocket){.cells = cells,
                           .x = (f32)((middle.x + 0.5) * layer->cell),
                           .y = (f32)((middle.y + 0.5) * layer->cell),
                           .z = (f32)air_floor(layer, middle),
                           .ceiling = NAN,
                           .column = (u16)middle.x,
                           .row = (u16)middle.y,
                           .first_link = NO_POCKET,
                           .layer = (u8)layer->layer,
                           .door = is_door(layer, middle)});
    }
}

// The block that holds a cell, with its pockets. It has none off the map.
static AirBlock block_at(World *w, Cell c) {
    AirGraph *graph = w->air;
    if (!map_contains(&w->map, c)) return (AirBlock){0};
    int x = c.x / graph->side, y = c.y / graph->side;
    AirBlock *block = find_block(graph, x, y);
    if (!block) {
        if (!LIST_FIT(w, graph->blocks, graph->blocks.count + 1)) return (AirBlock){0};
        block = &graph->blocks.items[graph->blocks.count++];
        *block = (AirBlock){(u16)x, (u16)y, NO_POCKET, 0, *bucket_of(graph, x, y)};
        *bucket_of(graph, x, y) = (u32)graph->blocks.count;
    }
    if (block->first == NO_POCKET) {
        block->first = (u32)graph->pockets.count;
        for (int k = 0; k < w->map.layer_count; k++)
            add_pockets(w, w->map.layers[k], (Cell){x * graph->side, y * graph->side});
        block->count = (u32)graph->pockets.count - block->first;
    }
    return *block;
}

static u32 pocket_of(World *w, const Map *layer, Cell c) {
    AirBlock block = block_at(w, c);
    u64 bit = bit_of(w->air, (Cell){block.x * w->air->side, block.y * w->air->side}, c);
    for (u32 at = block.first; at < block.first + block.count; at++) {
        const Pocket *pocket = &w->air->pockets.items[at];
        if (pocket->layer == layer->layer && pocket->cells & bit) return at;
    }
    return NO_POCKET;
}

static Spot middle_of(const World *w, u32 pocket) {
    const Pocket *own = &w->air->pockets.items[pocket];
    return spot(add(w->map.origin, vec(own->x, own->y)), own->z);
}

// Loops over the pockets in the block of a cell, and in the eight blocks round it.
#define FOR_POCKETS_ROUND(pocket, w, c)                                                            \
    for (int way_ = 0, side_ = (w)->air->side; way_ < 9; way_++)                                   \
        for (AirBlock block_ =                                                                     \
                 block_at(w, beside(corner_of((w)->air, c),                                        \
                                    (Cell){(way_ % 3 - 1) * side_, (way_ / 3 - 1) * side_}));      \
             block_.count && (pocket = block_.first, true); block_.count--, block_.first++)

// For a position in a blocked cell of a mesh, such as that of a shot that has hit a wall.
static u32 nearest_pocket_in_sight(World *w, Spot at) {
    u32 nearest = NO_POCKET, pocket;
    f64 least = INFINITY;
    FOR_POCKETS_ROUND(pocket, w, map_cell(&w->map, at.at)) {
        Spot middle = middle_of(w, pocket);
        f64 away2 = distance2(at.at, middle.at) + square(at.z - middle.z);
        if (away2 < least &&
            line_clear_of_level(&w->map, spot(at.at, at.z + AIR_LEAST_GAP),
                                spot(middle.at, middle.z + CROSSING_HEIGHT / 2), STOPS_SHOTS))
            least = away2, nearest = pocket;
    }
    return nearest;
}

u32 air_pocket_at(World *w, Spot at) {
    const Map *layer = map_layer_under(&w->map, at.at, at.z);
    Cell c = map_cell(layer, at.at);
    if (!map_contains(layer, c)) return NO_POCKET;
    u32 own = pocket_of(w, layer, c);
    // Where a mesh's floor has no cell, the surface under it may be that of another storey.
    if (!layer->triangles || (own != NO_POCKET && fabs(at.z - map_height(layer, c)) < STOREY))
        return own;
    u32 nearest = nearest_pocket_in_sight(w, at);
    return nearest == NO_POCKET ? own : nearest;
}

// `first` is where the links of the pocket begin.
static bool is_linked(const AirGraph *graph, size_t first, u32 other) {
    for (size_t i = first; i < graph->links.count; i++) {
        if (graph->links.items[i] == other) return true;
    }
    return false;
}

static void link_to_cell(World *w, size_t first, const Map *layer, Cell c) {
    u32 other = pocket_of(w, layer, c);
    if (other != NO_POCKET && !is_linked(w->air, first, other)) LIST_PUSH(w, w->air->links, other);
}

// The layer on which the air's floor goes on into a neighbouring cell, or NULL.
static const Map *air_step(const Map *layer, Cell from, Cell to) {
    const Map *next = map_next_layer(layer, from, to);
    return fabs(air_floor(next, to) - air_floor(layer, from)) <= layer->max_step ? next : NULL;
}

// Links what the ground joins. At the corner of a block, it also links the block across it.
static void link_by_ground(World *w, const Pocket *own, size_t first) {
    const Map *layer = w->map.layers[own->layer];
    Cell corner = corner_of(w->air, (Cell){own->column, own->row});
    u64 cells = own->cells, ends = 1 | 1ull << (w->air->side - 1);
    if (is_plain(w->air, layer, corner, 1)) cells &= ends | ends << 8 * (w->air->side - 1);
    for (; cells; cells &= cells - 1) {
        Cell c = cell_in(corner, __builtin_ctzll(cells));
        for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
            Cell to = beside(c, SIDES[i]);
            u64 bit = bit_of(w->air, corner, to);
            const Map *next = bit & own->cells ? NULL : air_step(layer, c, to);
            if (!next) continue;
            link_to_cell(w, first, next, to);
            for (size_t turn = 1; turn < 4 && !bit && !is_door(next, to); turn += 2) {
                Cell way = SIDES[(i + turn) % 4];
                if (bit_of(w->air, corner, beside(c, way))) continue;
                const Map *across = air_step(next, to, beside(to, way));
                if (across) link_to_cell(w, first, across, beside(to, way));
            }
        }
    }
}

static f64 ceiling_of(World *w, u32 pocket) {
    Pocket *own = &w->air->pockets.items[pocket];
    if (isnan(own->ceiling))
        own->ceiling =
            (f32)storeys_ceiling(w->map.layers[own->layer], (Cell){own->column, own->row});
    return own->ceiling;
}

// Whether a level line above both grounds and under both ceilings joins two pockets.
static bool air_crosses(World *w, u32 from, u32 to) {
    Spot a = middle_of(w, from), b = middle_of(w, to);
    // Most pairs lie on different storeys, which the lower one's ceiling alone can tell.
    f64 ground = max(a.z, b.z), ceiling = ceiling_of(w, a.z < b.z ? from : to);
    if (ceiling - ground < AIR_LEAST_GAP) return false;
    ceiling = min(ceiling, ceiling_of(w, a.z < b.z ? to : from));
    a.z = b.z = min(ground + CROSSING_HEIGHT, ceiling - AIR_LEAST_GAP / 2);
    return ceiling - ground >= AIR_LEAST_GAP && line_clear_of_level(&w->map, a, b, STOPS_SHOTS);
}

void air_link_pocket(World *w, u32 pocket) {
    AirGraph *graph = w->air;
    Pocket own = graph->pockets.items[pocket];
    size_t first = graph->links.count;
    link_by_ground(w, &own, first);
    // Where a block is one cell of level ground, nothing is left to cross.
    if (!own.door && (w->map.has_heights || graph->side > 1 || graph->links.count - first < 8)) {
        u32 other;
        FOR_POCKETS_ROUND(other, w, ((Cell){own.column, own.row})) {
            if (other != pocket && !graph->pockets.items[other].door &&
                !is_linked(graph, first, other) && air_crosses(w, pocket, other))
                LIST_PUSH(w, graph->links, other);
        }
    }
    graph->pockets.items[pocket].first_link = (u32)first;
    graph->pockets.items[pocket].link_count = (u16)(graph->links.count - first);
}
