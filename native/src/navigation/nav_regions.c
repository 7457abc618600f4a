#include "navigation/nav_regions.h"

#include <stdlib.h>

#include "core/world.h"

// To the search for a nearest place, a metre of height counts as this many along the ground.
static const f64 HEIGHT_WEIGHT = 4;
// Edits use labels up. All are handed out afresh when there are this many more than rectangles.
enum { SPARE_LABELS = 4096 };

// Labels form a union-find forest, and a root stands for a region.
typedef struct {
    u32 parent;
    u32 floods;        // how many are still spreading in it, during a repair
    u32 first_passage; // counted from 1
    bool reached;
} RegionLabel;

// A flood spreads from one rectangle near an edit. Floods that meet are joined, by union-find.
typedef struct {
    u32 parent, region;
    u32 waiting; // its rectangles in the queue
    u32 label;   // its new region, if it has proved to be cut off
} RegionFlood;

typedef struct {
    u32 from, to, next;
    const Portal *leap;
    const NavLink *link;
} Passage;

typedef struct Regions {
    LIST(RegionLabel) labels;
    LIST(RegionFlood) floods;
    LIST(u32) flood_of; // by rectangle, counted from 1; all 0 between repairs
    LIST(u32) queue;
    LIST(Passage) passages;
    bool passages_fresh;
    // The regions that were last marked as reached, from the first of them, and for which walker.
    LIST(u32) reached;
    u64 link_rules;
    Leaps leaps;
} Regions;

Regions *regions_make(void) { return calloc(1, sizeof(Regions)); }

void regions_free(Regions *regions) {
    if (!regions) return;
    free(regions->labels.items);
    free(regions->floods.items);
    free(regions->flood_of.items);
    free(regions->queue.items);
    free(regions->passages.items);
    free(regions->reached.items);
    free(regions);
}

u32 region_of(NavGraph *graph, u32 rect) {
    RegionLabel *labels = graph->regions->labels.items;
    u32 label = graph->rects.items[rect].region;
    while (labels[label].parent != label)
        label = labels[label].parent = labels[labels[label].parent].parent;
    return label;
}

static u32 new_label(World *w, Regions *regions) {
    u32 label = (u32)regions->labels.count;
    LIST_PUSH(w, regions->labels, (RegionLabel){.parent = label});
    return label;
}

static void clear_reached(Regions *regions) {
    while (regions->reached.count)
        regions->labels.items[regions->reached.items[--regions->reached.count]].reached = false;
}

void regions_forget_passages(NavGraph *graph) {
    Regions *regions = graph->regions;
    clear_reached(regions);
    while (regions->passages.count) {
        u32 from = regions->passages.items[--regions->passages.count].from;
        regions->labels.items[from].first_passage = 0;
    }
    regions->passages_fresh = false;
}

static void queue_column(World *w, NavGraph *graph, u32 column) {
    for (int layer = 0; layer < w->map.layer_count; layer++) {
        Share share = nav_graph_tile(&w->map, graph, column, layer)->rects;
        for (u32 i = 0; i < share.count; i++) LIST_PUSH(w, graph->regions->queue, share.first + i);
    }
}

// Labels a queued rectangle, and joins its region to those of its labelled neighbours.
static void join_neighbours(World *w, NavGraph *graph, u32 index) {
    NavRect *rect = &graph->rects.items[index];
    const Portal *portals = rect_portals(graph, rect);
    for (const Portal *portal = portals; portal < portals + rect->portals; portal++) {
        if (portal->leap || !graph->rects.items[portal->to].region) continue;
        u32 other = region_of(graph, portal->to);
        if (!rect->region) rect->region = other;
        u32 own = region_of(graph, index);
        graph->regions->labels.items[own > other ? own : other].parent = own > other ? other : own;
    }
    if (!rect->region) rect->region = new_label(w, graph->regions);
}

static RegionFlood *flood_at(Regions *regions, u32 rect) {
    RegionFlood *floods = regions->floods.items;
    u32 flood = regions->flood_of.items[rect] - 1;
    while (floods[flood].parent != flood)
        flood = floods[flood].parent = floods[floods[flood].parent].parent;
    return &floods[flood];
}

static void spread(World *w, NavGraph *graph, u32 index) {
    Regions *regions = graph->regions;
    RegionFlood *flood = flood_at(regions, index);
    u32 *rivals = &regions->labels.items[flood->region].floods;
    if (*rivals <= 1) return;
    const NavRect *rect = &graph->rects.items[index];
    const Portal *portals = rect_portals(graph, rect);
    for (const Portal *portal = portals; portal < portals + rect->portals; portal++) {
        if (portal->leap) continue;
        if (!regions->flood_of.items[portal->to]) {
            regions->flood_of.items[portal->to] = flood->parent + 1;
            LIST_PUSH(w, regions->queue, portal->to);
            flood->waiting++;
        } else if (flood_at(regions, portal->to) != flood) {
            RegionFlood *other = flood_at(regions, portal->to);
            other->parent = flood->parent;
            flood->waiting += other->waiting;
            --*rivals;
        }
    }
    if (--flood->waiting || *rivals <= 1) return;
    --*rivals;
    flood->label = new_label(w, regions);
}

// Floods from all queued rectangles at once, until each region has one flood left. A flood that
// ends before then has covered a part that is now cut off.
static void split_regions(World *w, NavGraph *graph) {
    Regions *regions = graph->regions;
    size_t seeds = regions->queue.count;
    if (!LIST_FIT(w, regions->flood_of, graph->rects.count) || !LIST_FIT(w, regions->floods, seeds))
        return;
    while (regions->flood_of.count < graph->rects.count)
        regions->flood_of.items[regions->flood_of.count++] = 0;
    for (u32 i = 0; i < seeds; i++) {
        u32 rect = regions->queue.items[i], region = region_of(graph, rect);
        regions->floods.items[i] = (RegionFlood){.parent = i, .region = region, .waiting = 1};
        regions->flood_of.items[rect] = i + 1;
        regions->labels.items[region].floods++;
    }
    for (size_t i = 0; i < regions->queue.count; i++) spread(w, graph, regions->queue.items[i]);
    for (size_t i = 0; i < regions->queue.count; i++) {
        u32 rect = regions->queue.items[i];
        const RegionFlood *flood = flood_at(regions, rect);
        if (flood->label) graph->rects.items[rect].region = flood->label;
        regions->labels.items[flood->region].floods = 0;
        regions->flood_of.items[rect] = 0;
    }
}

void regions_repair(World *w, NavGraph *graph, const u32 *columns, size_t count) {
    Regions *regions = graph->regions;
    u32 all = (u32)(graph->across * graph->down);
    bool afresh = count == all || regions->labels.count > graph->rect_count + SPARE_LABELS;
    regions_forget_passages(graph);
    regions->queue.count = 0;
    for (u32 i = 0; i < (afresh ? all : count); i++)
        queue_column(w, graph, afresh ? i : columns[i]);
    if (afresh) {
        regions->labels.count = 0;
        new_label(w, regions); // 0 means none
        for (size_t i = 0; i < regions->queue.count; i++)
            graph->rects.items[regions->queue.items[i]].region = 0;
    }
    for (size_t i = 0; i < regions->queue.count && !w->out_of_memory; i++)
        join_neighbours(w, graph, regions->queue.items[i]);
    if (!afresh && !w->out_of_memory) split_regions(w, graph);
}

static void add_passage(World *w, Regions *regions, Passage passage) {
    if (passage.from == passage.to) return;
    passage.next = regions->labels.items[passage.from].first_passage;
    LIST_PUSH(w, regions->passages, passage);
    regions->labels.items[passage.from].first_passage = (u32)regions->passages.count;
}

static void add_leaps_of(World *w, NavGraph *graph, u32 index) {
    const NavRect *rect = &graph->rects.items[index];
    const Portal *portals = rect_portals(graph, rect);
    for (const Portal *portal = portals; rect->ledges && portal < portals + rect->portals;
         portal++) {
        if (portal->leap)
            add_passage(
                w, graph->regions,
                (Passage){region_of(graph, index), region_of(graph, portal->to), .leap = portal});
    }
}

static void list_passages(World *w, NavGraph *graph) {
    for (const NavLink *link = graph->links.items; link < graph->links.items + graph->links.count;
         link++)
        add_passage(w, graph->regions, (Passage){link->from_region, link->to_region, .link = link});
    for (size_t tile = 0; graph->ledges && tile < nav_graph_tiles(&w->map, graph); tile++) {
        Share share = graph->tiles[tile].rects;
        for (u32 i = 0; i < share.count; i++) add_leaps_of(w, graph, share.first + i);
    }
    graph->regions->passages_fresh = true;
}

static void reach(World *w, Regions *regions, u32 region) {
    if (regions->labels.items[region].reached) return;
    regions->labels.items[region].reached = true;
    LIST_PUSH(w, regions->reached, region);
}

// Marks the regions that the walker can get to from this one.
static void mark_reached(World *w, const Walker *walker, u32 from) {
    NavGraph *graph = walker->nav->graph;
    Regions *regions = graph->regions;
    if (regions->reached.count && regions->reached.items[0] == from &&
        regions->link_rules == walker->link_rules && regions->leaps.drop == walker->leaps.drop &&
        regions->leaps.jump == walker->leaps.jump)
        return;
    clear_reached(regions);
    regions->link_rules = walker->link_rules, regions->leaps = walker->leaps;
    reach(w, regions, from);
    if (!can_leap(walker->leaps) && !(walker->link_rules && graph->links.count)) return;
    if (!regions->passages_fresh) list_passages(w, graph);
    for (size_t i = 0; i < regions->reached.count; i++) {
        for (u32 next = regions->labels.items[regions->reached.items[i]].first_passage; next;) {
            const Passage *passage = &regions->passages.items[next - 1];
            if (passage->link ? walker->link_rules >> passage->link->rule & 1
                              : portal_is_usable(&w->map, passage->leap, walker->leaps))
                reach(w, regions, passage->to);
            next = passage->next;
        }
    }
}

static u32 region_at(World *w, NavGraph *graph, NavNode node) {
    return region_of(graph, nav_graph_rect_at(&w->map, graph, node));
}

u32 nav_common_region(World *w, const Walker *walker, NavNode a, NavNode b) {
    u32 region = region_at(w, walker->nav->graph, a);
    return region == region_at(w, walker->nav->graph, b) ? region : 0;
}

bool nav_reaches(World *w, const Walker *walker, NavNode from, NavNode to) {
    NavGraph *graph = walker->nav->graph;
    u32 start = region_at(w, graph, from), goal = region_at(w, graph, to);
    if (start == goal) return true;
    mark_reached(w, walker, start);
    return graph->regions->labels.items[goal].reached;
}

typedef struct {
    const Map *map;
    const NavGrid *nav;
    bool reached_only;
    Vec wanted; // as a node
    f64 z, away2;
    NavNode node;
} Nearest;

// Of nodes that are equally near, the one in the nearer row wins, and then the first.
static bool wins_tie(const Nearest *best, NavNode node) {
    int middle = (int)clamp(best->wanted.y + 0.5, 0, best->map->height - 1);
    Cell a = node.cell, b = best->node.cell;
    if (abs(a.y - middle) != abs(b.y - middle)) return abs(a.y - middle) < abs(b.y - middle);
    return a.y != b.y ? a.y < b.y : a.x != b.x ? a.x < b.x : node.layer < best->node.layer;
}

static void try_rect(Nearest *best, u32 index) {
    NavGraph *graph = best->nav->graph;
    const NavRect *rect = &graph->rects.items[index];
    NavNode node = {{(int)clamp(best->wanted.x + 0.5, rect->x0, rect->x1),
                     (int)clamp(best->wanted.y + 0.5, rect->y0, rect->y1)},
                    rect->layer};
    f64 away2 = distance2(best->wanted, vec(node.cell.x, node.cell.y));
    if (away2 > best->away2) return;
    if (best->reached_only && !graph->regions->labels.items[region_of(graph, index)].reached)
        return;
    if (is_sane(best->z)) {
        f64 rise = fabs(map_height(best->map->layers[node.layer], node.cell) - best->z);
        away2 += square(max(rise - best->map->max_step, 0) * HEIGHT_WEIGHT * best->map->per_metre);
    }
    if (away2 < best->away2 || (away2 == best->away2 && wins_tie(best, node)))
        best->away2 = away2, best->node = node;
}

// Returns whether the column is near enough to hold a better node.
static bool try_column(Nearest *best, int x, int y) {
    const NavGraph *graph = best->nav->graph;
    if (x < 0 || y < 0 || x >= graph->across || y >= graph->down) return false;
    Vec near = vec(clamp(best->wanted.x, x * TILE_SIDE, (x + 1) * TILE_SIDE),
                   clamp(best->wanted.y, y * TILE_SIDE, (y + 1) * TILE_SIDE));
    if (distance2(near, best->wanted) > best->away2) return false;
    for (int layer = 0; layer < best->map->layer_count; layer++) {
        Share share = nav_graph_tile(best->map, graph, (u32)(y * graph->across + x), layer)->rects;
        for (u32 i = 0; i < share.count; i++) try_rect(best, share.first + i);
    }
    return true;
}

bool nav_nearest_node(World *w, const Walker *walker, const NavNode *from, Spot to,
                      NavNode *found) {
    const Map *map = &w->map;
    NavGraph *graph = walker->nav->graph;
    if (from) mark_reached(w, walker, region_at(w, graph, *from));
    f64 half = walker->nav->cells / 2.0;
    Nearest best = {.map = map,
                    .nav = walker->nav,
                    .reached_only = from != NULL,
                    .wanted = sub(map_local(map, to.at), vec(half, half)),
                    .z = has_floors(map) ? to.z : NAN,
                    .away2 = INFINITY};
    Cell middle = {(int)clamp(best.wanted.x / TILE_SIDE, 0, graph->across - 1),
                   (int)clamp(best.wanted.y / TILE_SIDE, 0, graph->down - 1)};
    for (int ring = 0, near = true; near; ring++) {
        near = false;
        for (int y = -ring; y <= ring; y++) {
            for (int x = -ring; x <= ring; x += abs(y) == ring ? 1 : 2 * ring)
                near |= try_column(&best, middle.x + x, middle.y + y);
        }
    }
    if (best.away2 < INFINITY) *found = best.node;
    return best.away2 < INFINITY;
}
