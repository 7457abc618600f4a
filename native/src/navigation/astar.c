#include "navigation/astar.h"

#include <string.h>

#include "core/world.h"
#include "navigation/nav_grid.h"

static const Cell STEPS[8] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

bool search_make(Search *search, World *w) {
    const Map *map = &w->map;
    *search = (Search){.w = w,
                       .pages = memory_reserve(search_pages(map) * sizeof(Page)),
                       .nodes = memory_reserve(search_pages(map) * PAGE_NODES * sizeof(Node)),
                       .pages_across = map->width / PAGE_SIDE + 1};
    return search->pages && search->nodes &&
           bit_rows_make(&search->sought_rows, map->width, map->height) &&
           bit_rows_make(&search->sought_columns, map->height, map->width);
}

void search_free(Search *search) {
    size_t pages = search_pages(&search->w->map);
    memory_release(search->pages, pages * sizeof(Page));
    memory_release(search->nodes, pages * PAGE_NODES * sizeof(Node));
    bit_rows_free(&search->sought_rows);
    bit_rows_free(&search->sought_columns);
    free(search->heap.items);
}

static bool before(const OpenNode *a, const OpenNode *b) {
    return a->estimate < b->estimate || (a->estimate == b->estimate && a->left < b->left);
}

Node *search_open(Search *search, Cell c, Cell on, i64 cost, i64 heuristic) {
    Node *node = search_node(search, c);
    if (cost >= node->cost || node->closed) return NULL;
    if (!LIST_FIT(search->w, search->heap, search->heap.count + 1)) return NULL;
    *node = (Node){.cost = cost, .stamp = search->stamp, .on_x = (u16)on.x, .on_y = (u16)on.y};
    OpenNode entry = {cost + heuristic, (u32)(heuristic >> 8), (u16)c.x, (u16)c.y};
    OpenNode *heap = search->heap.items;
    size_t hole = search->heap.count++;
    for (; hole && before(&entry, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2) {
        heap[hole] = heap[(hole - 1) / 2];
    }
    heap[hole] = entry;
    return node;
}

Node *search_close_best(Search *search, Cell *c) {
    OpenNode *heap = search->heap.items;
    while (search->heap.count) {
        *c = (Cell){heap[0].x, heap[0].y};
        size_t count = --search->heap.count, hole = 0;
        for (size_t child = 1; child < count; hole = child, child = 2 * child + 1) {
            child += child + 1 < count && before(&heap[child + 1], &heap[child]);
            if (!before(&heap[child], &heap[count])) break;
            heap[hole] = heap[child];
        }
        heap[hole] = heap[count];
        Node *node = search_node(search, *c);
        if (node->closed) continue;
        node->closed = true;
        return node;
    }
    return NULL;
}

static void set_sought(Search *search, Cell c, bool on) {
    bit_set(&search->sought_rows, c.x, c.y, on);
    bit_set(&search->sought_columns, c.y, c.x, on);
}

void search_begin(Search *search, Cell goal, const Cell *starts, u32 count) {
    if (++search->stamp == 0) {
        memset(search->pages, 0, search_pages(&search->w->map) * sizeof(Page));
        memset(search->nodes, 0, search_pages(&search->w->map) * PAGE_NODES * sizeof(Node));
        search->stamp = 1;
    }
    search->pages_used = 0;
    search->heap.count = 0;
    search->low = search->high = count ? starts[0] : goal;
    search->sought = 0;
    for (u32 i = 0; i < count; i++) {
        Cell c = starts[i];
        search->sought += !bit_get(&search->sought_rows, c.x, c.y);
        set_sought(search, c, true);
        search->low = (Cell){min_int(search->low.x, c.x), min_int(search->low.y, c.y)};
        search->high = (Cell){max_int(search->high.x, c.x), max_int(search->high.y, c.y)};
    }
    search_open(search, goal, goal, 0, 0);
}

void search_end(Search *search, const Cell *starts, u32 count) {
    for (u32 i = 0; i < count; i++) set_sought(search, starts[i], false);
}

static f64 node_cost(const Map *map, const NavGrid *nav, Cell node) {
    f64 worst = 1;
    for (int y = node.y; y < node.y + nav->cells; y++) {
        for (int x = node.x; x < node.x + nav->cells; x++) {
            worst = max(worst, map_cost(map, (Cell){x, y}));
        }
    }
    return worst;
}

i64 search_step_cost(const Map *map, const NavGrid *nav, Cell from, Cell to) {
    if (!nav_is_open(nav, to)) return 0;
    bool diagonal = from.x != to.x && from.y != to.y;
    Cell across = {to.x, from.y}, down = {from.x, to.y};
    if (diagonal && !(nav_is_open(nav, across) && nav_is_open(nav, down))) return 0;
    if (map->has_heights && nav->cells == 1 &&
        !(map_steps(map, from, across) && map_steps(map, across, to) &&
          map_steps(map, from, down) && map_steps(map, down, to))) {
        return 0;
    }
    i64 level = diagonal ? DIAGONAL : STRAIGHT;
    if (!map->has_rough) return level;
    return (i64)((f64)level * (node_cost(map, nav, from) + node_cost(map, nav, to)) / 2);
}

bool astar_continue(Search *search, const NavGrid *nav, u64 most) {
    Cell c;
    for (const Node *node; most && search->sought && (node = search_close_best(search, &c));
         most--) {
        search->sought -= bit_get(&search->sought_rows, c.x, c.y);
        for (size_t way = 0; way < COUNT_OF(STEPS); way++) {
            Cell near = {c.x + STEPS[way].x, c.y + STEPS[way].y};
            if (!nav_is_open(nav, near) || search_node(search, near)->closed) continue;
            i64 step = search_step_cost(&search->w->map, nav, c, near);
            if (step)
                search_open(search, near, c, node->cost + step, search_heuristic(search, near));
        }
    }
    return !search->sought || !search->heap.count;
}

bool search_escape(Search *search, const Map *layer, Cell from, Cell *found) {
    if (!map_contains(layer, from)) return false;
    search_begin(search, from, NULL, 0);
    search_node(search, from)->layer = (u8)layer->layer;
    for (const Node *node; (node = search_close_best(search, found));) {
        layer = layer->layers[node->layer];
        if (!(map_flags(layer, *found) & CELL_BARRED)) return true;
        for (int side = 0; side < RECT_SIDES; side++) {
            Cell near = cell_toward(*found, side, 1);
            const Map *next = map_step_to(layer, *found, near);
            CellFlags flags = next ? map_flags(next, near) : CELL_WALL;
            if (flags & CELL_SOLID && flags & CELL_BARRED) continue;
            Node *opened = search_open(search, near, *found, node->cost + STRAIGHT, 0);
            if (opened) opened->layer = (u8)next->layer;
        }
    }
    return false;
}
