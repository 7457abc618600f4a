#include "map/obstacles.h"

// Metres. An obstacle whose top is less than this above the feet is part of the ground.
static const f64 FLUSH = 0.01;
// An obstacle must reach this share of a cell's side into the cell to bar it.
static const f64 BARRING_DEPTH = 0.005;

static bool is_level_with(const Map *map, f64 base, f64 height, Spot feet) {
    if (feet.z + FLUSH > base + height || feet.z + STOREY < base) return false;
    // A tall obstacle does not reach through the floor above it.
    return !has_floors(map) || feet.z < base + STOREY ||
           map_layer_nearest(map, feet.at, base) == map_layer_under(map, feet.at, feet.z);
}

bool obstacle_is_level_with(const Map *map, const Obstacle *o, Spot feet, bool parked_only) {
    return (o->parked || !parked_only) &&
           is_level_with(map, parked_only ? o->rest_z : o->z, o->height, feet);
}

const Obstacle *obstacle_in_the_way(const Map *map, Spot a, Spot b, f64 radius, bool parked_only) {
    const Obstacle *found = NULL;
    f64 first = INFINITY, rise = is_sane(b.z - a.z) ? b.z - a.z : 0;
    FOR_OBSTACLES_NEAR(o, map, a.at, b.at, radius + parked_only * PARKED_DRIFT) {
        Box box = obstacle_box_for(o, parked_only);
        if (!box_sweep(&box, a.at, b.at, radius)) continue;
        f64 share = box_chord(&box, a.at, b.at, radius).enters;
        Spot met = spot(along(a.at, sub(b.at, a.at), share), a.z + rise * share);
        if (share < first && obstacle_is_level_with(map, o, spot_grounded(map, met), parked_only))
            first = share, found = o;
    }
    return found;
}

const Obstacle *obstacle_overlapped(const Map *map, Spot feet, f64 radius, bool parked_only) {
    const Obstacle *found = NULL;
    f64 least = radius;
    FOR_OBSTACLES_NEAR(o, map, feet.at, feet.at, radius + parked_only * PARKED_DRIFT) {
        Box box = obstacle_box_for(o, parked_only);
        f64 gap = box_gap(&box, feet.at);
        if (gap < least && obstacle_is_level_with(map, o, feet, parked_only))
            least = gap, found = o;
    }
    return found;
}

f64 obstacles_line_reach(const Map *map, Spot a, Spot b) {
    f64 first = INFINITY;
    FOR_OBSTACLES_NEAR(o, map, a.at, b.at, 0) {
        Box box = obstacle_box(o);
        f64 half = o->height / 2.0, middle = o->z + half;
        Chord chord =
            chord_within(box_chord(&box, a.at, b.at, 0), a.z - middle, b.z - middle, half);
        if (chord_exists(chord)) first = min(first, chord.enters);
    }
    return first;
}

bool obstacles_stop_line(const Map *map, Spot a, Spot b) {
    // Always starting from the same end makes rounding agree in both directions.
    bool swap = a.at.x != b.at.x ? a.at.x > b.at.x : a.at.y != b.at.y ? a.at.y > b.at.y : a.z > b.z;
    return obstacles_line_reach(map, swap ? b : a, swap ? a : b) <= 1;
}

// The cells on the map that the upright rectangle round a box reaches into.
static CellRect cells_round(const Map *map, const Box *box) {
    Vec extent = box_extent(box), depth = vec(BARRING_DEPTH, BARRING_DEPTH);
    Cell low = cell_of(add(map_local(map, sub(box->at, extent)), depth));
    Cell high = cell_of(sub(map_local(map, add(box->at, extent)), depth));
    // A board that is thinner than the depth may lie on the very line between two cells.
    return (CellRect){max_int(min_int(low.x, high.x), 0), max_int(min_int(low.y, high.y), 0),
                      min_int(max_int(low.x, high.x) + 1, map->width),
                      min_int(max_int(low.y, high.y) + 1, map->height)};
}

static Vec centre_of(const Map *map, Cell c) { return map_metres(map, vec(c.x + 0.5, c.y + 0.5)); }

// For a cell of cells_round.
static bool covers(const Map *map, const Box *box, Cell c) {
    f64 depth = BARRING_DEPTH * map->cell;
    f64 reach = (fabs(box->facing.x) + fabs(box->facing.y)) * map->cell / 2 - depth;
    Vec local = box_local(box, centre_of(map, c));
    return fabs(local.x) < max(box->half.x, 2 * depth) + reach &&
           fabs(local.y) < max(box->half.y, 2 * depth) + reach;
}

CellRect obstacle_parked_rect(const Map *map, const Obstacle *o) {
    Box box = obstacle_box_for(o, true);
    return cells_round(map, &box);
}

static void bar_column(Map *map, const Obstacle *o, Cell c) {
    for (int k = 0; k < map->layer_count; k++) {
        Map *layer = map->layers[k];
        if (is_level_with(map, o->rest_z, o->height, spot(centre_of(map, c), map_height(layer, c))))
            map_bits(layer, layer->barred, c.y)[c.x / 64] |= 1ull << c.x % 64;
    }
}

void obstacle_bar_cells(Map *map, const Obstacle *o, CellRect within) {
    Box box = obstacle_box_for(o, true);
    CellRect own = cells_round(map, &box);
    for (int y = max_int(own.y0, within.y0); y < min_int(own.y1, within.y1); y++) {
        for (int x = max_int(own.x0, within.x0); x < min_int(own.x1, within.x1); x++) {
            if (covers(map, &box, (Cell){x, y})) bar_column(map, o, (Cell){x, y});
        }
    }
}

void obstacles_bar_cells(Map *map, CellRect within) {
    Vec low = map_metres(map, vec(within.x0, within.y0));
    Vec high = map_metres(map, vec(within.x1, within.y1));
    FOR_OBSTACLES_NEAR(o, map, low, high, PARKED_DRIFT + map->cell) {
        if (o->parked) obstacle_bar_cells(map, o, within);
    }
}
