#include "navigation/nav_grid.h"

#include <stdlib.h>
#include <string.h>

#include "core/group_table.h"
#include "core/world.h"

static size_t bit_rows_bytes(const BitRows *bits) { return bit_rows_words(bits) * sizeof(u64); }

bool bit_rows_make(BitRows *bits, int length, int rows) {
    *bits = (BitRows){NULL, length / 64 + 3, rows};
    bits->words = memory_reserve(bit_rows_bytes(bits));
    return bits->words != NULL;
}

void bit_rows_free(BitRows *bits) { memory_release(bits->words, bit_rows_bytes(bits)); }

static void nav_grid_free(NavGrid *nav) {
    if (!nav) return;
    bit_rows_free(&nav->open_rows);
    bit_rows_free(&nav->open_columns);
    bit_rows_free(&nav->link_exits);
    free(nav->row_runs);
    free(nav->runs.items);
    free(nav->reached.items);
    free(nav);
}

void nav_grids_free(World *w) {
    for (int cells = 0; cells <= MAX_BODY_CELLS; cells++) nav_grid_free(w->nav_grids[cells]);
}

// One word of several rows, joined with OR. Past the end of a row, it is 0.
static u64 any_of_rows(const Map *map, u64 *bits, int word, int y, int rows) {
    u64 any = 0;
    for (int row = y; row < y + rows && word < map->row_words; row++)
        any |= map_bits(map, bits, row)[word];
    return any;
}

// For each bit of the first word: whether any of `places` bits from there on is set.
static u64 any_ahead(const u64 words[2], int places) {
    u64 any = places ? words[0] : 0;
    for (int shift = 1; shift < places; shift++)
        any |= words[0] >> shift | words[1] << (64 - shift);
    return any;
}

// For 64 nodes of a row: whether the body is on the map, and has nothing barred or steep under it.
static u64 body_fits(const Map *map, int cells, int word, int y) {
    int room = map->width - cells + 1 - 64 * word;
    if (y + cells > map->height || room <= 0) return 0;
    u64 under[2] = {0}, between[2] = {0};
    for (int i = 0; i < 1 + (cells > 1); i++) {
        under[i] = any_of_rows(map, map->barred, word + i, y, cells);
        if (!map->has_heights || cells == 1) continue;
        under[i] |= any_of_rows(map, map->cliffs_south, word + i, y, cells - 1);
        between[i] = any_of_rows(map, map->cliffs_east, word + i, y, cells);
    }
    return ~(any_ahead(under, cells) | any_ahead(between, cells - 1)) &
           ~0ull >> max_int(64 - room, 0);
}

static void transpose(u64 rows[64]) {
    u64 mask = UINT32_MAX;
    for (int half = 32; half; half >>= 1, mask ^= mask << half) {
        for (int i = 0; i < 64; i = (i + half + 1) & ~half) {
            u64 swapped = (rows[i] >> half ^ rows[i + half]) & mask;
            rows[i] ^= swapped << half;
            rows[i + half] ^= swapped;
        }
    }
}

// For the 64 by 64 nodes from a corner, as far as they are on the map.
static void refresh_square(const Map *map, NavGrid *nav, Cell corner) {
    u64 open[64] = {0};
    for (int y = corner.y; y < min_int(corner.y + 64, map->height); y++) {
        open[y - corner.y] = body_fits(map, nav->cells, corner.x >> 6, y);
        bit_row(&nav->open_rows, y)[corner.x >> 6] = open[y - corner.y];
    }
    transpose(open);
    for (int x = corner.x; x < min_int(corner.x + 64, map->width); x++)
        bit_row(&nav->open_columns, x)[corner.y >> 6] = open[x - corner.x];
}

static void nav_grid_refresh(World *w, NavGrid *nav, int x0, int y0, int x1, int y1) {
    const Map *map = &w->map;
    for (int y = max_int(y0 - nav->cells + 1, 0) & ~63; y < y1; y += 64) {
        for (int x = max_int(x0 - nav->cells + 1, 0) & ~63; x < x1; x += 64)
            refresh_square(map, nav, (Cell){x, y});
    }
    for (u32 link = 0; link < w->used[TABLE_LINKS]; link++) {
        Cell exit = nav_node_at(map, nav, w->links[link].exit);
        if (map_contains(map, exit)) bit_set(&nav->link_exits, exit.x, exit.y, true);
    }
    nav->regions_fresh = false;
}

void nav_grids_refresh(World *w, int x0, int y0, int x1, int y1) {
    for (int cells = 1; cells <= MAX_BODY_CELLS; cells++) {
        if (w->nav_grids[cells]) nav_grid_refresh(w, w->nav_grids[cells], x0, y0, x1, y1);
    }
}

static NavGrid *nav_grid_make(World *w, int cells) {
    int width = w->map.width, height = w->map.height;
    NavGrid *nav = calloc(1, sizeof *nav);
    if (!nav || !(nav->row_runs = calloc((size_t)height + 1, sizeof(u32))) ||
        !bit_rows_make(&nav->open_rows, width, height) ||
        !bit_rows_make(&nav->open_columns, height, width) ||
        !bit_rows_make(&nav->link_exits, width, height)) {
        nav_grid_free(nav);
        w->out_of_memory = true;
        return NULL;
    }
    nav->cells = cells;
    nav_grid_refresh(w, nav, 0, 0, width, height);
    return nav;
}

NavGrid *nav_grid_for(World *w, int cells) {
    if (cells < 1 || cells > MAX_BODY_CELLS) return NULL;
    NavGrid *nav = __atomic_load_n(&w->nav_grids[cells], __ATOMIC_ACQUIRE);
    if (nav) return nav;
    workers_lock();
    nav = w->nav_grids[cells] ? w->nav_grids[cells] : nav_grid_make(w, cells);
    __atomic_store_n(&w->nav_grids[cells], nav, __ATOMIC_RELEASE);
    workers_unlock();
    return nav;
}

static u32 find_root(Run *runs, u32 run) {
    while (runs[run].region != run) run = runs[run].region = runs[runs[run].region].region;
    return run;
}

// A wide node is open only if it is level within, so only single cells can meet at a cliff.
static bool has_cliffs(const Map *map, const NavGrid *nav) {
    return map->has_heights && nav->cells == 1;
}

static void add_runs(World *w, NavGrid *nav, int y) {
    const Map *map = &w->map;
    const u64 *row = bit_row(&nav->open_rows, y);
    for (int x = next_bit(row, 0, map->width, true); x < map->width;) {
        int end = next_bit(row, x, map->width, false);
        for (int last; x < end; x = last + 1) {
            last = has_cliffs(map, nav)
                       ? next_bit(map_bits(map, map->cliffs_east, y), x, end - 1, true)
                       : end - 1;
            u32 own = (u32)nav->runs.count;
            LIST_PUSH(w, nav->runs, (Run){x, last, own});
        }
        x = next_bit(row, end, map->width, true);
    }
}

static bool runs_meet(const Map *map, const NavGrid *nav, const Run *above, const Run *below,
                      int y) {
    int x = max_int(above->x0, below->x0), end = min_int(above->x1, below->x1) + 1;
    if (has_cliffs(map, nav)) x = next_bit(map_bits(map, map->cliffs_south, y - 1), x, end, false);
    return x < end;
}

// Labels the connected regions, by union-find over runs. Paths never cut corners, so only sides
// connect.
static void find_regions(World *w, NavGrid *nav) {
    if (nav->regions_fresh) return;
    nav->regions_fresh = true;
    nav->runs.count = 0;
    for (int y = 0; y < w->map.height; y++) {
        add_runs(w, nav, y);
        nav->row_runs[y + 1] = (u32)nav->runs.count;
        if (y == 0) continue;
        Run *runs = nav->runs.items;
        u32 above = nav->row_runs[y - 1], below = nav->row_runs[y];
        while (above < nav->row_runs[y] && below < nav->row_runs[y + 1]) {
            if (runs_meet(&w->map, nav, &runs[above], &runs[below], y)) {
                u32 kept = find_root(runs, above);
                runs[find_root(runs, below)].region = kept;
            }
            if (runs[above].x1 < runs[below].x1) above++;
            else below++;
        }
    }
    for (u32 run = 0; run < nav->runs.count; run++) {
        u32 root = find_root(nav->runs.items, run);
        nav->runs.items[run].region = root;
    }
}

// The last run of a row that starts at or before a node, or else its first.
static u32 run_at(const NavGrid *nav, Cell node) {
    u32 low = nav->row_runs[node.y], high = nav->row_runs[node.y + 1];
    while (high - low > 1) {
        u32 middle = (low + high) / 2;
        if (nav->runs.items[middle].x0 <= node.x) low = middle;
        else high = middle;
    }
    return low;
}

static u32 region_of(const NavGrid *nav, Cell node) {
    return nav->runs.items[run_at(nav, node)].region;
}

bool nav_link_usable(const World *w, const Walker *walker, const Link *link) {
    if (link->closed) return false;
    const Map *map = &w->map;
    return walker->link_rules >> link->rule & 1 &&
           nav_is_walkable(map, walker->nav, nav_node_at(map, walker->nav, link->entry)) &&
           nav_is_walkable(map, walker->nav, nav_node_at(map, walker->nav, link->exit));
}

static bool mark_reached(World *w, const Walker *walker, Cell from) {
    NavGrid *nav = walker->nav;
    if (w->out_of_memory || !LIST_FIT(w, nav->reached, nav->runs.count)) return false;
    u8 *reached = nav->reached.items;
    memset(reached, 0, nav->runs.count);
    reached[region_of(nav, from)] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (u32 i = 0; i < w->used[TABLE_LINKS]; i++) {
            const Link *link = &w->links[i];
            if (!nav_link_usable(w, walker, link)) continue;
            u32 entry = region_of(nav, nav_node_at(&w->map, nav, link->entry));
            u32 exit = region_of(nav, nav_node_at(&w->map, nav, link->exit));
            if (reached[entry] && !reached[exit]) reached[exit] = grew = true;
        }
    }
    return true;
}

bool nav_same_region(World *w, NavGrid *nav, Cell a, Cell b) {
    find_regions(w, nav);
    return !w->out_of_memory && region_of(nav, a) == region_of(nav, b);
}

bool nav_reaches(World *w, const Walker *walker, Cell from, Cell to) {
    if (nav_same_region(w, walker->nav, from, to)) return true;
    return w->used[TABLE_LINKS] && mark_reached(w, walker, from) &&
           walker->nav->reached.items[region_of(walker->nav, to)];
}

bool nav_nearest_node(World *w, const Walker *walker, const Cell *from, Vec at, Cell *found) {
    const Map *map = &w->map;
    NavGrid *nav = walker->nav;
    find_regions(w, nav);
    if (from && !mark_reached(w, walker, *from)) return false;
    Vec wanted = sub(map_local(map, at), vec(nav->cells / 2.0, nav->cells / 2.0));
    int middle = (int)clamp(wanted.y + 0.5, 0, map->height - 1);
    f64 nearest2 = INFINITY;
    for (int away = 0; away < map->height && square(away - 1) <= nearest2; away++) {
        for (int y = middle - away; y <= middle + away; y += max_int(2 * away, 1)) {
            if (y < 0 || y >= map->height) continue;
            // Only so far to either side can anything in this row be nearer.
            f64 across = sqrt(max(nearest2 - square(y - wanted.y), 0)) + 1;
            Cell first = {(int)clamp(wanted.x - across, 0, map->width), y};
            for (u32 i = run_at(nav, first); i < nav->row_runs[y + 1]; i++) {
                const Run *run = &nav->runs.items[i];
                if (run->x0 > wanted.x + across) break;
                if (from && !nav->reached.items[run->region]) continue;
                Cell node = {(int)clamp(wanted.x + 0.5, run->x0, run->x1), y};
                f64 away2 = distance2(wanted, vec(node.x, node.y));
                if (away2 < nearest2) nearest2 = away2, *found = node;
            }
        }
    }
    return nearest2 < INFINITY;
}

Walker actor_walker(World *w, u32 slot) {
    const ActorType *type = type_of(w, slot);
    return (Walker){nav_grid_for(w, type->cells), type->is.radius,
                    type->is.link_rules & w->types[w->orders[slot].speed_type].is.link_rules &
                        w->side_link_rules[w->identities[slot].side],
                    is_group_member(w, slot)};
}
