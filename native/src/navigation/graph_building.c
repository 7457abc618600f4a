#include "navigation/graph_building.h"

#include <stdlib.h>
#include <string.h>

#include "core/world.h"
#include "map/collision.h"
#include "navigation/leaps.h"
#include "navigation/map_copy.h"
#include "navigation/nav_regions.h"
#include "navigation/nav_tiles.h"

// What a column of tiles needs. Each includes the ones before it.
enum ColumnState {
    FRESH,
    NEEDS_BORDER, // new portals toward the columns that are cut again
    NEEDS_PORTALS,
    NEEDS_CUTTING
};

static void nav_graph_free(NavGraph *graph) {
    if (!graph) return;
    regions_free(graph->regions);
    free(graph->tiles);
    free(graph->rects.items);
    free(graph->portals.items);
    free(graph->links.items);
    free(graph->column_states);
    free(graph->stale_columns.items);
    free(graph->found.items);
    free(graph);
}

static void mark_column(World *w, NavGraph *graph, int x, int y, u8 state) {
    if (x < 0 || y < 0 || x >= graph->across || y >= graph->down) return;
    u32 column = (u32)(y * graph->across + x);
    if (graph->column_states[column] == FRESH) LIST_PUSH(w, graph->stale_columns, column);
    graph->column_states[column] = (u8)max_int(graph->column_states[column], state);
}

static void invalidate(World *w, NavGraph *graph, CellRect nodes) {
    graph->links_stale = true;
    if (nodes.x1 <= nodes.x0 || nodes.y1 <= nodes.y0) return;
    for (int y = nodes.y0 / TILE_SIDE; y * TILE_SIDE < nodes.y1; y++) {
        for (int x = nodes.x0 / TILE_SIDE; x * TILE_SIDE < nodes.x1; x++)
            mark_column(w, graph, x, y, NEEDS_CUTTING);
    }
}

static Cell corner_of(const NavGraph *graph, u32 column) {
    return (Cell){(int)column % graph->across * TILE_SIDE, (int)column / graph->across * TILE_SIDE};
}

// Gives a share this many items. One that outgrows its room moves to the end of a list that has
// `*used` items. Its room at least doubles then, so the list never wastes more than it holds.
static void resize_share(Share *share, u32 count, size_t *used) {
    share->count = count;
    if (count <= share->room) return;
    share->room = (u32)max_int((int)count, 2 * (int)share->room);
    share->first = (u32)*used;
    *used += share->room;
}

static void count_rects(NavGraph *graph, const NavTile *tile, int sign) {
    for (u32 i = tile->rects.first; i < tile->rects.first + tile->rects.count; i++) {
        graph->rect_count += (u32)sign;
        graph->roughs += (u32)sign * (graph->rects.items[i].cost > 1);
        graph->cliffs += (u32)sign * (graph->rects.items[i].cliffs != 0);
        graph->ledges += (u32)sign * (graph->rects.items[i].ledges != 0);
    }
}

static void cut_tile(World *w, const NavGrid *nav, u32 column, int layer) {
    NavGraph *graph = nav->graph;
    NavTile *tile = nav_graph_tile(&w->map, graph, column, layer);
    NavRect rects[MAX_TILE_RECTS];
    u32 count = nav_tile_cut(w->map.layers[layer], nav, corner_of(graph, column), rects);
    if (!LIST_FIT(w, graph->rects, graph->rects.count + 2 * count)) return;
    count_rects(graph, tile, -1);
    resize_share(&tile->rects, count, &graph->rects.count);
    if (count) memcpy(graph->rects.items + tile->rects.first, rects, count * sizeof *rects);
    count_rects(graph, tile, 1);
}

// What is at hand while the portals of one tile are found.
typedef struct {
    World *w;
    const NavGrid *nav;
    const NavTile *tile;
    u32 column;
    int layer;
    bool labelled;
    u16 labels[TILE_SIDE][TILE_SIDE]; // each node's rectangle, counted within the tile
    LeapFinder leaps;
} Joiner;

// Below this many rectangles, it is quicker to look through them than to label the nodes.
enum { WORTH_LABELLING = 12 };

static void label_nodes(Joiner *joiner) {
    const NavRect *rects = joiner->nav->graph->rects.items + joiner->tile->rects.first;
    joiner->labelled = joiner->tile->rects.count >= WORTH_LABELLING &&
                       joiner->nav->graph->column_states[joiner->column] >= NEEDS_PORTALS;
    for (u16 i = 0; joiner->labelled && i < joiner->tile->rects.count; i++) {
        for (int y = rects[i].y0; y <= rects[i].y1; y++) {
            for (int x = rects[i].x0; x <= rects[i].x1; x++)
                joiner->labels[y % TILE_SIDE][x % TILE_SIDE] = i;
        }
    }
}

static u32 rect_of_open_node(const Joiner *joiner, NavNode node) {
    const NavGraph *graph = joiner->nav->graph;
    Cell c = node.cell;
    if (joiner->labelled && node.layer == joiner->layer &&
        nav_graph_column(graph, c) == joiner->column)
        return joiner->tile->rects.first + joiner->labels[c.y % TILE_SIDE][c.x % TILE_SIDE];
    return nav_graph_rect_at(&joiner->w->map, graph, node);
}

// Adds a portal one node wide, or widens one of the last few that leads the same way.
static void add_leap(World *w, NavGraph *graph, size_t first, Portal leap) {
    for (size_t i = graph->found.count; i > first && i + MAX_LANDINGS > graph->found.count; i--) {
        Portal *old = &graph->found.items[i - 1];
        if (old->high + 1 == leap.low && old->to == leap.to && old->span == leap.span &&
            old->gap == leap.gap && old->drop == leap.drop) {
            old->high = leap.high;
            return;
        }
    }
    LIST_PUSH(w, graph->found, leap);
}

static void add_leaps(Joiner *joiner, NavRect *rect, int side, int low, int high) {
    NavGraph *graph = joiner->nav->graph;
    size_t first = graph->found.count;
    for (int place = low; place <= high; place++) {
        Landing landings[MAX_LANDINGS];
        NavNode from = {rect_side_node(rect, side, place), rect->layer};
        bool ledge = false;
        int count = leaps_find(&joiner->leaps, from, side, landings, &ledge);
        rect->ledges |= (u8)(ledge << side);
        for (const Landing *one = landings; one < landings + count; one++) {
            Portal leap = {rect_of_open_node(joiner, one->node),
                           (u16)place,
                           (u16)place,
                           one->drop,
                           one->gap,
                           one->span,
                           (u8)side,
                           true};
            if (portal_is_usable(&joiner->w->map, &leap, graph->leaps))
                add_leap(joiner->w, graph, first, leap);
        }
    }
}

// The last place up to `last` such that every node from `place` on steps to the layer `onto`, which
// is -1 for no step.
static int run_end(const Joiner *joiner, const NavRect *rect, int side, int place, int last,
                   int onto) {
    const Map *map = &joiner->w->map;
    if (onto >= 0 && !map->has_heights) return last;
    while (place < last &&
           nav_step(map, joiner->nav, (NavNode){rect_side_node(rect, side, place + 1), rect->layer},
                    side) == onto)
        place++;
    return place;
}

static void join_side(Joiner *joiner, NavRect *rect, int side) {
    const Map *map = &joiner->w->map;
    NavGraph *graph = joiner->nav->graph;
    bool upright = runs_east_west(side);
    int last = upright ? rect->y1 : rect->x1;
    rect->cliffs &= (u8) ~(1 << side), rect->ledges &= (u8) ~(1 << side);
    for (int low = upright ? rect->y0 : rect->x0, high; low <= last; low = high + 1) {
        Cell c = rect_side_node(rect, side, low), next = cell_toward(c, side, 1);
        int onto = nav_step(map, joiner->nav, (NavNode){c, rect->layer}, side);
        if (onto < 0) {
            high = run_end(joiner, rect, side, low, last, onto);
            if (!map->has_heights) continue;
            for (int place = low; place <= high; place++) {
                next = cell_toward(rect_side_node(rect, side, place), side, 1);
                if (nav_is_walkable(map, joiner->nav, (NavNode){next, rect->layer}))
                    rect->cliffs |= (u8)(1 << side);
            }
            if (can_leap(graph->leaps)) add_leaps(joiner, rect, side, low, high);
            continue;
        }
        u32 to = rect_of_open_node(joiner, (NavNode){next, onto});
        const NavRect *other = &graph->rects.items[to];
        high =
            run_end(joiner, rect, side, low, min_int(last, upright ? other->y1 : other->x1), onto);
        LIST_PUSH(
            joiner->w, graph->found,
            (Portal){.to = to, .low = (u16)low, .high = (u16)high, .span = 1, .side = (u8)side});
    }
}

// The most nodes that any portal can move a body.
static int longest_span(const Map *map, const NavGrid *nav) {
    bool leaps = map->has_heights && can_leap(nav->graph->leaps);
    return leaps ? leaps_longest(map, nav, nav->graph->leaps) : 1;
}

static bool needs_joining(const Joiner *joiner, const NavRect *rect, int side) {
    const Map *map = &joiner->w->map;
    const NavGraph *graph = joiner->nav->graph;
    if (graph->column_states[joiner->column] >= NEEDS_PORTALS) return true;
    Cell from = rect_side_node(rect, side, runs_east_west(side) ? rect->y0 : rect->x0);
    Cell to = cell_toward(from, side, longest_span(map, joiner->nav));
    to = (Cell){(int)clamp(to.x, 0, map->width - 1), (int)clamp(to.y, 0, map->height - 1)};
    for (; nav_graph_column(graph, to) != joiner->column; to = cell_toward(to, side, -TILE_SIDE)) {
        if (graph->column_states[nav_graph_column(graph, to)] == NEEDS_CUTTING) return true;
    }
    return false;
}

// Adds a rectangle's portals to `found`, and makes `first_portal` count from the start of that.
static void join_rect(Joiner *joiner, NavRect *rect) {
    NavGraph *graph = joiner->nav->graph;
    u32 first = (u32)graph->found.count;
    for (int side = 0; side < RECT_SIDES; side++) {
        if (needs_joining(joiner, rect, side)) {
            join_side(joiner, rect, side);
            continue;
        }
        for (u32 i = rect->first_portal; i < rect->first_portal + rect->portals; i++) {
            if (graph->portals.items[i].side == side)
                LIST_PUSH(joiner->w, graph->found, graph->portals.items[i]);
        }
    }
    rect->first_portal = first;
    rect->portals = (u16)(graph->found.count - first);
}

static void join_tile(World *w, const NavGrid *nav, u32 column, int layer) {
    NavGraph *graph = nav->graph;
    NavTile *tile = nav_graph_tile(&w->map, graph, column, layer);
    if (!tile->rects.count) return;
    Joiner joiner;
    joiner.w = w, joiner.nav = nav, joiner.tile = tile;
    joiner.column = column, joiner.layer = layer;
    joiner.leaps = leap_finder(w, nav, graph->leaps, corner_of(graph, column));
    label_nodes(&joiner);
    count_rects(graph, tile, -1);
    graph->found.count = 0;
    NavRect *rects = graph->rects.items + tile->rects.first;
    for (u32 i = 0; i < tile->rects.count; i++) join_rect(&joiner, &rects[i]);
    leap_finder_free(&joiner.leaps);
    count_rects(graph, tile, 1);
    u32 count = (u32)graph->found.count;
    if (!LIST_FIT(w, graph->portals, graph->portals.count + 2 * count + 1)) return;
    resize_share(&tile->portals, count, &graph->portals.count);
    for (u32 i = 0; i < count; i++)
        graph->portals.items[tile->portals.first + i] = graph->found.items[i];
    for (u32 i = 0; i < tile->rects.count; i++) rects[i].first_portal += tile->portals.first;
}

// Portals lead along rows and columns, so only the tiles in line with a new one can lead into it.
static void mark_neighbours(World *w, const NavGrid *nav) {
    NavGraph *graph = nav->graph;
    int reach = 1 + (longest_span(&w->map, nav) - 1) / TILE_SIDE;
    for (size_t i = 0; i < graph->stale_columns.count; i++) {
        u32 column = graph->stale_columns.items[i];
        if (graph->column_states[column] != NEEDS_CUTTING) continue;
        int x = (int)column % graph->across, y = (int)column / graph->across;
        for (int away = -reach; away <= reach; away++) {
            mark_column(w, graph, x + away, y, NEEDS_BORDER);
            mark_column(w, graph, x, y + away, NEEDS_BORDER);
        }
    }
}

static void repair_tiles(World *w, const NavGrid *nav) {
    NavGraph *graph = nav->graph;
    mark_neighbours(w, nav);
    const u32 *first = graph->stale_columns.items, *end = first + graph->stale_columns.count;
    for (const u32 *column = first; column < end; column++) {
        for (int layer = 0; layer < w->map.layer_count; layer++) {
            if (graph->column_states[*column] == NEEDS_CUTTING) cut_tile(w, nav, *column, layer);
        }
    }
    for (const u32 *column = first; column < end && !w->out_of_memory; column++) {
        for (int layer = 0; layer < w->map.layer_count; layer++) join_tile(w, nav, *column, layer);
    }
    if (!w->out_of_memory) regions_repair(w, graph, first, graph->stale_columns.count);
    for (const u32 *column = first; column < end; column++) graph->column_states[*column] = FRESH;
    graph->stale_columns.count = 0;
}

static bool is_needless(const Map *map, const NavGrid *nav, const NavLink *link) {
    Cell a = link->entry.cell, b = link->exit.cell;
    Collider collider = {.radius = nav->cells * map->cell / 2, .barriers = nav->barriers};
    return link->cost * STRAIGHT >= (f64)octile(b.x - a.x, b.y - a.y) &&
           collision_plain_walk(map, nav_node_spot(map, nav, link->entry),
                                nav_node_spot(map, nav, link->exit), &collider);
}

static void place_links(World *w, const NavGrid *nav) {
    const Map *map = &w->map;
    NavGraph *graph = nav->graph;
    for (u32 row = 0; row < w->used[TABLE_LINKS]; row++) {
        const Link *link = &w->links[row];
        NavLink placed = {.cost = (f32)(max(link->cost, 0) * map->per_metre),
                          .row = (u16)row,
                          .rule = link->rule};
        if (!nav_link_ends(map, nav, link, &placed.entry, &placed.exit)) continue;
        placed.from = nav_graph_rect_at(map, graph, placed.entry);
        placed.to = nav_graph_rect_at(map, graph, placed.exit);
        placed.from_region = region_of(graph, placed.from);
        placed.to_region = region_of(graph, placed.to);
        placed.needless = is_needless(map, nav, &placed);
        placed.next = graph->rects.items[placed.from].first_link;
        LIST_PUSH(w, graph->links, placed);
        graph->rects.items[placed.from].first_link = (u16)graph->links.count;
    }
}

static void repair(World *w, const NavGrid *nav) {
    NavGraph *graph = nav->graph;
    while (graph->links.count)
        graph->rects.items[graph->links.items[--graph->links.count].from].first_link = 0;
    if (graph->stale_columns.count) repair_tiles(w, nav);
    if (!w->out_of_memory) place_links(w, nav);
    regions_forget_passages(graph);
    graph->links_stale = false;
}

static NavGraph *nav_graph_make(World *w) {
    const Map *map = &w->map;
    NavGraph *graph = calloc(1, sizeof *graph);
    if (graph) {
        graph->across = (map->width + TILE_SIDE - 1) / TILE_SIDE;
        graph->down = (map->height + TILE_SIDE - 1) / TILE_SIDE;
        graph->tiles = calloc(nav_graph_tiles(map, graph), sizeof *graph->tiles);
        graph->column_states = calloc((size_t)graph->across, (size_t)graph->down);
        graph->regions = regions_make();
    }
    if (!graph || !graph->tiles || !graph->column_states || !graph->regions) {
        nav_graph_free(graph);
        w->out_of_memory = true;
        return NULL;
    }
    invalidate(w, graph, (CellRect){0, 0, map->width, map->height});
    return graph;
}

// A walker ignores the leaps that it cannot make, so to find more of them changes no other's paths.
static void allow_leaps(World *w, NavGraph *graph, Leaps leaps) {
    if (leaps.drop <= graph->leaps.drop && leaps.jump <= graph->leaps.jump) return;
    graph->leaps = (Leaps){max(leaps.drop, graph->leaps.drop), max(leaps.jump, graph->leaps.jump)};
    if (!w->map.has_heights) return;
    sliced_paths_detach(w);
    graph->links_stale = true;
    for (int y = 0; y < graph->down; y++) {
        for (int x = 0; x < graph->across; x++) mark_column(w, graph, x, y, NEEDS_PORTALS);
    }
}

NavGraph *nav_graph_for(World *w, const Walker *walker) {
    NavGrid *nav = walker->nav;
    if (!nav || w->out_of_memory) return NULL;
    if (!nav->graph && !(nav->graph = nav_graph_make(w))) return NULL;
    allow_leaps(w, nav->graph, walker->leaps);
    if (nav->graph->links_stale) repair(w, nav);
    return w->out_of_memory ? NULL : nav->graph;
}

void nav_graph_invalidate(World *w, NavGrid *nav, CellRect nodes) {
    if (nav->graph) invalidate(w, nav->graph, nodes);
}

static void refresh_grids(World *w, CellRect rect, CellFlags barriers) {
    for (int i = 0; i < NAV_GRIDS; i++) {
        NavGrid *nav = w->nav_grids[i];
        if (nav && nav->barriers & barriers)
            nav_graph_invalidate(w, nav, nav_grid_refresh(&w->map, nav, rect));
    }
}

void navigation_refresh(World *w, CellRect rect) { refresh_grids(w, rect, CELL_BARRED); }
void navigation_refresh_door(World *w, CellRect rect) { refresh_grids(w, rect, CELL_SHUT); }

void navigation_free(World *w) {
    for (int i = 0; i < NAV_GRIDS; i++) {
        if (w->nav_grids[i]) nav_graph_free(w->nav_grids[i]->graph);
        nav_grid_free(w->nav_grids[i]);
    }
}
