#include "core/surfaces.h"

// Metres. A surface this near in height ends the search, as no two are so close together.
static const f64 CLOSE_ENOUGH = 0.1;

const Map *surfaces_nearest(const Map *map, Cell c, f64 z) {
    const Map *best = map->layers[0];
    if (!map_contains(map, c)) return best;
    // Which layer it will be is hard to predict, so this tests them all without a branch.
    u32 level = 0;
    const f32 *levels = map_level_entry(best, c);
    for (int k = 0; k < map->layer_count; k++)
        level |= (u32)(fabs(levels[k] - z) < CLOSE_ENOUGH) << k;
    if (level && z > NO_FLOOR + 1) return map->layers[__builtin_ctz(level)];
    f64 wanted = is_sane(z) ? z : NO_FLOOR, least = INFINITY;
    for (int k = 0; k < map->layer_count; k++) {
        f64 height = map_height(map->layers[k], c), away = fabs(height - wanted);
        if (height > NO_FLOOR && away < least) least = away, best = map->layers[k];
        if (least < CLOSE_ENOUGH) break;
    }
    return best;
}

const Map *surfaces_under(const Map *map, Cell c, f64 z) {
    const Map *best = NULL;
    f64 highest = NO_FLOOR;
    for (int k = 0; map_contains(map, c) && k < map->layer_count; k++) {
        f64 height = map_height(map->layers[k], c);
        if (height > highest && height <= z + map->max_step)
            highest = height, best = map->layers[k];
    }
    return best ? best : surfaces_nearest(map, c, NAN);
}

// By the terrain alone, so that a door or an obstacle does not reshape the ground.
static bool is_ground(const Map *layer, Cell c) {
    return map_contains(layer, c) && map_height(layer, c) > NO_FLOOR &&
           !(layer->terrain_flags[layer->terrain[map_index(layer, c)]] & CELL_SOLID);
}

// The layer on which ground goes on from one cell to the next; NULL if it does not.
static const Map *joined(const Map *layer, Cell from, Cell to) {
    const Map *next = layer ? map_step_to(layer, from, to) : NULL;
    return next && is_ground(next, to) ? next : NULL;
}

// A corner has the mean height of the cells round it that are joined, so it is the same from each.
static f64 corner_height(const Cell cells[4], const Map *own, const Map *across, const Map *down) {
    const Map *diagonal = joined(across, cells[1], cells[3]);
    if (!diagonal) diagonal = joined(down, cells[2], cells[3]);
    const Map *layers[4] = {own, across ? across : joined(diagonal, cells[3], cells[1]),
                            down ? down : joined(diagonal, cells[3], cells[2]), diagonal};
    f64 sum = 0, count = 0;
    for (int i = 0; i < 4; i++) {
        if (layers[i]) sum += map_height(layers[i], cells[i]), count++;
    }
    return sum / count;
}

// Bilinear, within the quarter of the cell, between its centre, two of its sides and a corner.
f64 surfaces_slope(const Map *layer, Vec local) {
    Cell c = cell_of(local);
    f64 own = map_height(layer, c);
    if (!is_ground(layer, c)) return own;
    Vec off = vec(2 * (local.x - c.x) - 1, 2 * (local.y - c.y) - 1);
    int x = c.x + (off.x < 0 ? -1 : 1), y = c.y + (off.y < 0 ? -1 : 1);
    Cell cells[4] = {c, {x, c.y}, {c.x, y}, {x, y}};
    const Map *across = joined(layer, c, cells[1]), *down = joined(layer, c, cells[2]);
    f64 side = across ? (map_height(across, cells[1]) - own) / 2 : 0;
    f64 end = down ? (map_height(down, cells[2]) - own) / 2 : 0;
    f64 corner = corner_height(cells, layer, across, down) - own, u = fabs(off.x), v = fabs(off.y);
    return own + side * u * (1 - v) + end * v * (1 - u) + corner * u * v;
}
