#include "navigation/nav_grid.h"

#include <stdlib.h>

#include "core/group_table.h"
#include "core/world.h"
#include "map/obstacles.h"

// In cells: how far a body between an obstacle and a wall may be from an open node.
enum { MAX_POCKET = 32 };

static size_t bit_rows_bytes(const BitRows *bits) { return bit_rows_words(bits) * sizeof(u64); }

bool bit_rows_make(BitRows *bits, int length, int rows) {
    *bits = (BitRows){NULL, length / 64 + 3, rows};
    bits->words = memory_reserve(bit_rows_bytes(bits));
    return bits->words != NULL;
}

void bit_rows_free(BitRows *bits) { memory_release(bits->words, bit_rows_bytes(bits)); }

void nav_grid_free(NavGrid *nav) {
    if (!nav) return;
    for (int layer = 0; layer < MAX_LAYERS; layer++) bit_rows_free(&nav->open[layer]);
    bit_rows_free(&nav->open_columns);
    free(nav);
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

// For 64 nodes of a row: whether the body is on this layer, with nothing barred or steep under it.
static u64 body_fits(const Map *map, const NavGrid *nav, int word, int y) {
    int cells = nav->cells;
    int room = map->width - cells + 1 - 64 * word;
    if (y + cells > map->height || room <= 0) return 0;
    u64 under[2] = {0}, between[2] = {0};
    for (int i = 0; i < 1 + (cells > 1); i++) {
        under[i] = any_of_rows(map, map->barred, word + i, y, cells);
        if (nav->barriers & CELL_SHUT) under[i] |= any_of_rows(map, map->solid, word + i, y, cells);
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

// Whether the square of a node is one free surface, on whichever layers it lies.
static bool fits_across_seams(const Map *layer, const NavGrid *nav, Cell node) {
    int cells = nav->cells;
    if (node.x + cells > layer->width || node.y + cells > layer->height) return false;
    const Map *above[MAX_BODY_CELLS];
    for (int y = 0; y < cells; y++) {
        for (int x = 0; x < cells; x++) {
            Cell c = {node.x + x, node.y + y};
            const Map *by_row = x ? map_step_to(above[x - 1], (Cell){c.x - 1, c.y}, c) : layer;
            const Map *own = y ? map_step_to(above[x], (Cell){c.x, c.y - 1}, c) : by_row;
            if (!own || (x && own != by_row) || cell_is_barred(own, c) ||
                map_flags_among(own, c, nav->barriers))
                return false;
            above[x] = own;
        }
    }
    return true;
}

// Which of these 64 nodes of a row are open.
static u64 open_nodes(const Map *layer, const NavGrid *nav, int word, int y, u64 among) {
    u64 open = body_fits(layer, nav, word, y) & among;
    if (!has_floors(layer) || nav->cells == 1) return open;
    for (u64 left = among & ~open & ~map_bits(layer, layer->barred, y)[word]; left;
         left &= left - 1) {
        int bit = __builtin_ctzll(left);
        open |= (u64)fits_across_seams(layer, nav, (Cell){64 * word + bit, y}) << bit;
    }
    return open;
}

// For the nodes of a rectangle that are among the 64 by 64 from a corner.
static void refresh_square(const Map *layer, NavGrid *nav, Cell corner, CellRect nodes) {
    u64 among =
        ~0ull << max_int(nodes.x0 - corner.x, 0) & ~0ull >> max_int(corner.x + 64 - nodes.x1, 0);
    const BitRows *rows = &nav->open[layer->layer];
    int word = corner.x >> 6;
    for (int y = max_int(corner.y, nodes.y0); y < min_int(corner.y + 64, nodes.y1); y++) {
        u64 *own = &bit_row(rows, y)[word];
        u64 open = (*own & ~among) | open_nodes(layer, nav, word, y, among);
        if (*own != open) *own = open; // the pages of an empty floor stay untouched
    }
    if (has_floors(layer)) return;
    u64 open[64] = {0};
    for (int y = corner.y; y < min_int(corner.y + 64, layer->height); y++)
        open[y - corner.y] = bit_row(rows, y)[word];
    transpose(open);
    for (int x = corner.x; x < min_int(corner.x + 64, layer->width); x++)
        bit_row(&nav->open_columns, x)[corner.y >> 6] = open[x - corner.x];
}

CellRect nav_grid_refresh(const Map *map, NavGrid *nav, CellRect rect) {
    CellRect nodes = {max_int(rect.x0 - nav->cells + 1, 0), max_int(rect.y0 - nav->cells + 1, 0),
                      rect.x1, rect.y1};
    if (rect.x1 <= rect.x0 || rect.y1 <= rect.y0) nodes = (CellRect){0};
    for (int layer = 0; layer < map->layer_count; layer++) {
        for (int y = nodes.y0 & ~63; y < nodes.y1; y += 64) {
            for (int x = nodes.x0 & ~63; x < nodes.x1; x += 64)
                refresh_square(map->layers[layer], nav, (Cell){x, y}, nodes);
        }
    }
    return nodes;
}

static NavGrid *nav_grid_make(World *w, int cells, CellFlags barriers) {
    const Map *map = &w->map;
    NavGrid *nav = calloc(1, sizeof *nav);
    bool made =
        nav && (has_floors(map) || bit_rows_make(&nav->open_columns, map->height, map->width));
    for (int layer = 0; made && layer < map->layer_count; layer++)
        made = bit_rows_make(&nav->open[layer], map->width, map->height);
    if (!made) {
        nav_grid_free(nav);
        w->out_of_memory = true;
        return NULL;
    }
    nav->cells = cells;
    nav->barriers = barriers;
    nav_grid_refresh(map, nav, (CellRect){0, 0, map->width, map->height});
    return nav;
}

CellFlags path_barriers(const World *w, bool stops_at_doors) {
    return stops_at_doors && w->used[TABLE_DOORS] ? CELL_BARRED | CELL_SHUT : CELL_BARRED;
}

NavGrid *nav_grid_for(World *w, int cells, CellFlags barriers) {
    if (cells < 1 || cells > MAX_BODY_CELLS) return NULL;
    NavGrid **kept = &w->nav_grids[nav_grid_index(cells, barriers)];
    NavGrid *nav = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
    if (nav) return nav;
    workers_lock();
    nav = *kept ? *kept : nav_grid_make(w, cells, barriers);
    __atomic_store_n(kept, nav, __ATOMIC_RELEASE);
    workers_unlock();
    return nav;
}

// The layer that a surface leads to, along the row and then along the column. NULL at a cliff.
static const Map *follow_surface(const Map *layer, Cell from, Cell to) {
    for (Cell next; layer && has_floors(layer) && !same_cell(from, to); from = next) {
        next = from.x != to.x ? (Cell){from.x + sign_int(to.x - from.x), from.y}
                              : (Cell){from.x, from.y + sign_int(to.y - from.y)};
        layer = map_step_to(layer, from, next);
    }
    return layer;
}

f64 nav_height_within(const Map *map, NavNode node, Cell offset) {
    Cell c = {node.cell.x + offset.x, node.cell.y + offset.y};
    return map_height(follow_surface(map->layers[node.layer], node.cell, c), c);
}

Spot nav_node_spot(const Map *map, const NavGrid *nav, NavNode node) {
    Vec centre = nav_node_centre(map, nav, node.cell);
    if (!map->has_heights) return spot(centre, 0);
    Cell middle = {nav->cells / 2, nav->cells / 2};
    return spot_grounded(map, spot(centre, nav_height_within(map, node, middle)));
}

// The nearest open node, within `reach` cells of `own`, that a straight walk leads to. The walk
// keeps `clearance` metres from obstacles.
static bool nearest_in_view(const Map *map, const NavGrid *nav, Spot at, int reach, f64 clearance,
                            NavNode *found) {
    Cell own = nav_cell_at(map, nav, at.at);
    Collider thin = {.radius = map->cell / 100, .barriers = nav->barriers};
    Spot from = collision_push_out(map, at, &thin);
    f64 nearest2 = INFINITY;
    for (int y = own.y - reach; y <= own.y + reach; y++) {
        for (int x = own.x - reach; x <= own.x + reach; x++) {
            f64 away2 = distance2(nav_node_centre(map, nav, (Cell){x, y}), at.at);
            for (NavNode node = {{x, y}, 0}; away2 < nearest2 && node.layer < map->layer_count;
                 node.layer++) {
                if (!nav_is_walkable(map, nav, node)) continue;
                Spot to = nav_node_spot(map, nav, node);
                if (collision_walk_cost(map, from, to, &thin) >= 0 &&
                    !(clearance > 0 && obstacle_in_the_way(map, from, to, clearance, true)))
                    nearest2 = away2, *found = node;
            }
        }
    }
    return nearest2 < INFINITY;
}

// An obstacle bars whole cells, so a body beside one may stand well away from any open node.
static bool nearest_beside_obstacle(const Map *map, const NavGrid *nav, Spot at, NavNode *found) {
    f64 width = nav->cells * map->cell;
    const Obstacle *o = obstacle_overlapped(map, spot_grounded(map, at), 1.5 * width, true);
    if (!o) return false;
    Box box = obstacle_box_for(o, true);
    f64 clearance = min(0.9 * box_gap(&box, at.at), width / 4);
    int farthest = (int)min(length(box.half) * map->per_metre + 2 * nav->cells + 1, MAX_POCKET);
    for (int reach = nav->cells; clearance > 0; reach *= 2) {
        if (nearest_in_view(map, nav, at, min_int(reach, farthest), clearance, found)) return true;
        if (reach >= farthest) break;
    }
    return false;
}

bool nav_node_beside(const Map *map, const NavGrid *nav, Spot at, NavNode *found) {
    Cell own = nav_cell_at(map, nav, at.at);
    if (!map_contains(map, map_cell(map, at.at))) return false;
    const Map *layer = follow_surface(spot_layer(map, at), map_cell(map, at.at), own);
    if (layer && nav_is_walkable(map, nav, *found = (NavNode){own, layer->layer})) return true;
    if (map->obstacles && nearest_beside_obstacle(map, nav, at, found)) return true;
    return nav->cells > 1 && nearest_in_view(map, nav, at, nav->cells - 1, 0, found);
}

bool nav_link_ends(const Map *map, const NavGrid *nav, const Link *link, NavNode *entry,
                   NavNode *exit) {
    return !link->closed && nav_node_beside(map, nav, link_entry(link), entry) &&
           nav_node_beside(map, nav, link_exit(link), exit);
}

bool nav_link_usable(const World *w, const Walker *walker, const Link *link) {
    NavNode entry, exit;
    return walker->link_rules >> link->rule & 1 &&
           nav_link_ends(&w->map, walker->nav, link, &entry, &exit);
}

i64 nav_min_cost_by_link(const World *w, const Walker *walker, Cell start, Cell goal) {
    i64 to_link = INT64_MAX / 2, from_link = INT64_MAX / 2;
    for (const Link *link = w->links; link < w->links + w->used[TABLE_LINKS]; link++) {
        if (link->closed || !(walker->link_rules >> link->rule & 1)) continue;
        Cell entry = nav_cell_at(&w->map, walker->nav, link->entry);
        Cell exit = nav_cell_at(&w->map, walker->nav, link->exit);
        i64 before = octile(entry.x - start.x, entry.y - start.y);
        i64 after = (i64)(max(link->cost, 0) * w->map.per_metre * STRAIGHT) + 1 +
                    octile(goal.x - exit.x, goal.y - exit.y);
        if ((before >= to_link && after >= from_link) || !nav_link_usable(w, walker, link))
            continue;
        if (before < to_link) to_link = before;
        if (after < from_link) from_link = after;
    }
    return to_link + from_link;
}

bool blockers_meet_walk(const Blockers *blockers, Spot from, Spot to) {
    for (int i = 0; i < blockers->count; i++) {
        Spot centre = blockers->items[i].centre;
        f64 reach2 = min(square(blockers->items[i].reach), distance2(from.at, centre.at));
        if (distance2_to_segment(centre.at, from.at, to.at) < reach2 - 1e-6 &&
            (fabs(centre.z - from.z) < STOREY || fabs(centre.z - to.z) < STOREY))
            return true;
    }
    return false;
}

Walker plain_walker(World *w, f64 radius) {
    return (Walker){.nav = nav_grid_for(w, body_cells(&w->map, radius), CELL_BARRED),
                    .radius = radius};
}

Walker actor_walker(World *w, u32 slot) {
    const ActorType *type = type_of(w, slot);
    const TypeTuning *mount = &w->types[w->orders[slot].speed_type].is; // or else its own type
    return (Walker){.nav = nav_grid_for(w, type->cells, path_barriers(w, type->is.stops_at_doors)),
                    .radius = type->is.radius,
                    .link_rules = type->is.link_rules & mount->link_rules &
                                  w->side_link_rules[w->identities[slot].side],
                    .leaps = is_group_member(w, slot)
                                 ? (Leaps){0}
                                 : (Leaps){mount->highest_drop, mount->widest_jump}};
}
