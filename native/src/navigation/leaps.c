#include "navigation/leaps.h"

#include <stdlib.h>

#include "core/world.h"
#include "map/line_of_sight.h"
#include "map/obstacles.h"
#include "map/triangles.h"
#include "navigation/nav_graph.h"

// Lengths are in metres. A leap needs clear air between these two heights above the higher of its
// ends.
static const f64 KNEE = 0.6, HEAD = 1.5;
// A baked ledge has a rim of cells that nobody can stand on, and may have a crack at its foot.
static const f64 WIDEST_RIM = 0.5, WIDEST_CRACK = 0.3;
// The lines at the body's sides are this share of its width from its middle.
static const f64 SHOULDER = 0.35;
enum { MAX_SPAN = 255 };

static int rim_cells(const Map *map) { return (int)(WIDEST_RIM * map->per_metre); }

// A body needs its own width to clear a ledge, and nearly as much again if the ledge is diagonal.
static int longest_without_gap(const Map *map, const NavGrid *nav) {
    return 2 * nav->cells - 1 + rim_cells(map);
}

int leaps_longest(const Map *map, const NavGrid *nav, Leaps limits) {
    f64 gap = (max(limits.jump, WIDEST_CRACK) + 1e-6) * map->per_metre;
    return (int)min(longest_without_gap(map, nav) + gap, MAX_SPAN);
}

LeapFinder leap_finder(World *w, const NavGrid *nav, Leaps limits, Cell corner) {
    return (LeapFinder){w, nav, leaps_longest(&w->map, nav, limits), .corner = corner};
}

void leap_finder_free(LeapFinder *finder) { free(finder->doors.items); }

static bool overlap(CellRect a, CellRect b) {
    return a.x0 < b.x1 && b.x0 < a.x1 && a.y0 < b.y1 && b.y0 < a.y1;
}

static void list_doors(LeapFinder *finder) {
    World *w = finder->w;
    int before = finder->longest, after = TILE_SIDE + finder->longest + finder->nav->cells;
    Cell c = finder->corner;
    CellRect near = {c.x - before, c.y - before, c.x + after, c.y + after};
    for (u32 row = 0; row < w->used[TABLE_DOORS]; row++) {
        CellRect door = map_door_rect(&w->map, &w->doors[row]);
        if (overlap(door, near)) LIST_PUSH(w, finder->doors, door);
    }
    finder->doors_listed = true;
}

// Doors open and shut without a change to the graph, so no leap may depend on one.
static bool passes_door(LeapFinder *finder, Cell a, Cell b) {
    if (!finder->doors_listed) list_doors(finder);
    int cells = finder->nav->cells;
    CellRect swept = {min_int(a.x, b.x), min_int(a.y, b.y), max_int(a.x, b.x) + cells,
                      max_int(a.y, b.y) + cells};
    for (size_t i = 0; i < finder->doors.count; i++) {
        if (overlap(finder->doors.items[i], swept)) return true;
    }
    return false;
}

// On a mesh, a blocked cell may be a mere slope, so the triangles decide.
static bool is_wall(const Map *layer, Cell c) {
    CellFlags flags = map_flags(layer, c);
    if (flags & CELL_SHUT) flags = layer->terrain_flags[layer->terrain[map_index(layer, c)]];
    return flags & CELL_SOLID && (flags & CELL_OPAQUE || !layer->triangles);
}

// Finds the floor that a body at height `z` would pass over in this column, or NULL for void.
// Returns false if something is in its way.
static bool floor_below(const Map *map, Cell c, f64 z, const Map **below) {
    *below = NULL;
    if (!map_contains(map, c)) return false;
    for (int k = 0; k < map->layer_count; k++) {
        const Map *layer = map->layers[k];
        f64 height = map_height(layer, c);
        if (height > z + map->max_step) {
            if (height < z + STOREY || is_flat(map)) return false;
        } else if (height > (*below ? map_height(*below, c) : NO_FLOOR)) {
            *below = layer;
        }
    }
    return !*below || !is_wall(*below, c);
}

// What lies under the front of the body after it has moved so many nodes.
typedef struct {
    f32 middle, lowest, highest;
} Rank;

// The offset, within a node's square, of a cell in the rank that leads toward a side.
static Cell front_offset(int cells, int side, int place) {
    int ahead = side == SIDE_EAST || side == SIDE_SOUTH ? cells - 1 : 0;
    return runs_east_west(side) ? (Cell){ahead, place} : (Cell){place, ahead};
}

static bool read_rank(const Map *map, int cells, Cell node, int side, f64 z, Rank *rank) {
    *rank = (Rank){NO_FLOOR, INFINITY, NO_FLOOR};
    for (int place = 0; place < cells; place++) {
        Cell offset = front_offset(cells, side, place), c = {node.x + offset.x, node.y + offset.y};
        const Map *below;
        if (!floor_below(map, c, z, &below)) return false;
        f32 height = below ? (f32)map_height(below, c) : NO_FLOOR;
        if (place == cells / 2) rank->middle = height;
        rank->lowest = (f32)min(rank->lowest, height);
        rank->highest = (f32)max(rank->highest, height);
    }
    return true;
}

// A thin rail could lie between any two lines, so this tests all the air that the body sweeps.
static bool meets_rail(const Map *map, Vec a, Vec b, Vec aside, f64 ground) {
    Vec wide = vec(fabs(aside.x), fabs(aside.y));
    Vec low = sub(vec(min(a.x, b.x), min(a.y, b.y)), wide);
    Vec high = add(vec(max(a.x, b.x), max(a.y, b.y)), wide);
    return triangles_touch_box(map->triangles, mesh_point(map, low, ground + KNEE),
                               mesh_point(map, high, ground + HEAD));
}

// The cells of one drawn layer have told all that there is to know.
static bool air_is_clear(const Map *map, const NavGrid *nav, NavNode from, NavNode to) {
    if (is_flat(map) && !map->obstacles) return true;
    Spot a = nav_node_spot(map, nav, from), b = nav_node_spot(map, nav, to);
    f64 top = max(a.z, b.z), shoulder = SHOULDER * nav->cells * map->cell;
    if (map->obstacles && obstacle_in_the_way(map, a, b, shoulder, true)) return false;
    if (is_flat(map)) return true;
    Vec aside = scale(right_of(normalize_or(sub(b.at, a.at), vec(1, 0))), shoulder);
    if (map->triangles && meets_rail(map, a.at, b.at, aside, top)) return false;
    for (int side = -1; side <= 1; side++) {
        if (!line_clear_of_level(map, spot(along(a.at, aside, side), top + KNEE),
                                 spot(along(b.at, aside, side), top + KNEE), STOPS_SHOTS))
            return false;
    }
    return line_clear_of_level(map, spot(a.at, top + HEAD), spot(b.at, top + HEAD), STOPS_SHOTS) &&
           line_clear_of_level(map, spot(b.at, top + KNEE), spot(b.at, b.z + KNEE), STOPS_SHOTS);
}

// Finds the open node that a body at height `z` would fall on, if nothing overhangs it. `ranks` are
// those under the body.
static bool find_footing(const Map *map, const NavGrid *nav, Cell node, f64 z, const Rank *ranks,
                         NavNode *footing) {
    const Map *below;
    if (!floor_below(map, node, z, &below) || !below) return false;
    *footing = (NavNode){node, below->layer};
    if (!nav_is_walkable(map, nav, *footing)) return false;
    f64 most = ranks[0].middle + map->max_step + (nav->cells - 1) * map->cell / 2;
    for (int i = 0; i < nav->cells; i++) {
        if (ranks[i].highest > most) return false;
    }
    return true;
}

static int count_gap(const Map *map, const Rank *ranks, int count, f64 z, f64 landing_z) {
    int gap = 0;
    for (int i = 0; i < count; i++) gap += ranks[i].middle < min(z, landing_z) - map->max_step;
    bool crack = z - landing_z > map->max_step && gap * map->cell <= WIDEST_CRACK;
    return crack ? 0 : gap;
}

int leaps_find(LeapFinder *finder, NavNode from, int side, Landing landings[MAX_LANDINGS],
               bool *ledge) {
    const Map *map = &finder->w->map;
    const NavGrid *nav = finder->nav;
    int cells = nav->cells, count = 0;
    f64 z = nav_height_within(map, from, front_offset(cells, side, cells / 2)), last_z = NO_FLOOR;
    Rank ranks[MAX_SPAN];
    bool falls = false;
    for (int span = 1; span <= finder->longest && count < MAX_LANDINGS; span++) {
        Cell node = cell_toward(from.cell, side, span);
        if (!read_rank(map, cells, node, side, z, &ranks[span - 1])) break;
        *ledge |= falls |= ranks[span - 1].lowest < z - map->max_step;
        if (!falls && span > rim_cells(map)) break;
        int passed = span - cells;
        NavNode to;
        if (passed < 0 || !find_footing(map, nav, node, z, ranks + passed, &to)) continue;
        f64 landing_z = ranks[passed].middle;
        if (landing_z <= last_z + map->max_step) continue;
        last_z = landing_z;
        int gap = count_gap(map, ranks, passed, z, landing_z);
        bool level = z - landing_z <= map->max_step;
        if (falls && (gap || !level) && span - gap <= longest_without_gap(map, nav) &&
            !passes_door(finder, from.cell, node) && air_is_clear(map, nav, from, to)) {
            u16 drop = (u16)clamp(100 * (z - landing_z) + 0.5, gap ? 0 : 1, UINT16_MAX);
            landings[count++] = (Landing){to, drop, (u8)gap, (u8)span};
        }
        if (level) break;
    }
    return count;
}
