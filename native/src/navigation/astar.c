#include "navigation/astar.h"

#include <string.h>

#include "core/world.h"
#include "navigation/nav_grid.h"

static const Cell STEPS[8] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

// After so many nodes, a hasty search becomes weighted A*, with this weight on the heuristic.
enum { EXACT_NODES = 4000, HEURISTIC_WEIGHT = 4 };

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
    search->searches++;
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

static i64 link_cost(const Map *map, const Link *link) {
    return (i64)(max(link->cost, 0) * map->per_metre * STRAIGHT) + 1;
}

static i64 least(i64 a, i64 b) { return a < b ? a : b; }

i64 search_min_cost_by_link(const World *w, const Walker *walker, Cell start, Cell goal) {
    i64 to_link = INT64_MAX / 2, from_link = INT64_MAX / 2;
    for (u32 i = 0; i < w->used[TABLE_LINKS]; i++) {
        const Link *link = &w->links[i];
        if (!nav_link_usable(w, walker, link)) continue;
        Cell entry = nav_node_at(&w->map, walker->nav, link->entry);
        Cell exit = nav_node_at(&w->map, walker->nav, link->exit);
        to_link = least(to_link, octile(entry.x - start.x, entry.y - start.y));
        from_link =
            least(from_link, link_cost(&w->map, link) + octile(goal.x - exit.x, goal.y - exit.y));
    }
    return to_link + from_link;
}

// A link that is cheaper than walking would make the heuristic overestimate, so this caps it.
static i64 heuristic_cap(const Search *search, const Walker *walker) {
    const World *w = search->w;
    i64 ceiling = INT64_MAX;
    for (u32 i = 0; i < w->used[TABLE_LINKS]; i++) {
        const Link *link = &w->links[i];
        if (!nav_link_usable(w, walker, link)) continue;
        Cell entry = nav_node_at(&w->map, walker->nav, link->entry);
        Cell exit = nav_node_at(&w->map, walker->nav, link->exit);
        i64 cost = link_cost(&w->map, link);
        if (cost >= octile(exit.x - entry.x, exit.y - entry.y)) continue;
        ceiling = least(ceiling, cost + search_heuristic(search, entry));
    }
    return ceiling;
}

static void open_links(Search *search, const Walker *walker, Cell exit, i64 cost, i64 ceiling) {
    const World *w = search->w;
    for (u32 i = 0; i < w->used[TABLE_LINKS]; i++) {
        const Link *link = &w->links[i];
        if (!same_cell(nav_node_at(&w->map, walker->nav, link->exit), exit)) continue;
        if (!nav_link_usable(w, walker, link)) continue;
        Cell entry = nav_node_at(&w->map, walker->nav, link->entry);
        Node *node = search_open(search, entry, exit, cost + link_cost(&w->map, link),
                                 least(search_heuristic(search, entry), ceiling));
        if (node) node->link = (u16)(i + 1);
    }
}

void astar_begin(Search *search, const Walker *walker, Cell goal, const Cell *starts, u32 count) {
    search_begin(search, goal, starts, count);
    search->ceiling = heuristic_cap(search, walker);
    search->taken = 0;
}

bool astar_continue(Search *search, const Walker *walker, u64 most) {
    NavGrid *nav = walker->nav;
    i64 ceiling = search->ceiling;
    Cell c;
    for (const Node *node; most && search->sought && (node = search_close_best(search, &c));
         most--) {
        search->sought -= bit_get(&search->sought_rows, c.x, c.y);
        i64 weight = walker->hasty && ++search->taken > EXACT_NODES ? HEURISTIC_WEIGHT : 1;
        for (size_t way = 0; way < COUNT_OF(STEPS); way++) {
            Cell near = {c.x + STEPS[way].x, c.y + STEPS[way].y};
            if (!nav_is_open(nav, near) || search_node(search, near)->closed) continue;
            i64 step = search_step_cost(&search->w->map, nav, c, near);
            if (!step) continue;
            search_open(search, near, c, node->cost + step,
                        least(search_heuristic(search, near), ceiling) * weight);
        }
        if (bit_get(&nav->link_exits, c.x, c.y)) open_links(search, walker, c, node->cost, ceiling);
    }
    return !search->sought || !search->heap.count;
}

bool astar_search(Search *search, const Walker *walker, Cell goal, const Cell *starts, u32 count) {
    astar_begin(search, walker, goal, starts, count);
    astar_continue(search, walker, UINT64_MAX);
    search_end(search, starts, count);
    return !search->sought;
}

bool search_escape(Search *search, Cell from, Cell *found) {
    const Map *map = &search->w->map;
    if (!map_contains(map, from)) return false;
    search_begin(search, from, NULL, 0);
    for (const Node *node; (node = search_close_best(search, found));) {
        if (!(map_flags(map, *found) & CELL_BARRED)) return true;
        for (int way = 0; way < 4; way++) {
            Cell near = {found->x + STEPS[way].x, found->y + STEPS[way].y};
            CellFlags flags = map_flags(map, near);
            if ((flags & CELL_SOLID && flags & CELL_BARRED) || !map_steps(map, *found, near))
                continue;
            search_open(search, near, *found, node->cost + STRAIGHT, 0);
        }
    }
    return false;
}
