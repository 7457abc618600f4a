#include "map/free_cells.h"

#include <stdlib.h>

// Metres round a point within which a free cell on its own floor comes before any other.
static const f64 OWN_FLOOR_RANGE = 4;
// Keeps a point in the last cell of the map, and off its edge.
static const f64 SLACK_CELLS = 1e-6;

// The index of the last clear bit from `x` back to `least`, or `least` - 1.
static int last_clear(const u64 *row, int x, int least) {
    for (; x >= least; x = (x & ~63) - 1) {
        u64 word = ~row[x >> 6] << (63 - (x & 63));
        if (word) return max_int(x - __builtin_clzll(word), least - 1);
    }
    return least - 1;
}

typedef struct {
    Vec local, point;
    Cell centre;
    f64 inset, nearest;
    i64 order;
} Nearest;

// Of cells equally near, the first wins, counting ring by ring and then row by row.
static void try_cell(Nearest *best, Cell c) {
    Vec point = nearest_in_cell(best->local, c, best->inset);
    f64 away = distance(point, best->local);
    i64 ring = max_int(abs(c.x - best->centre.x), abs(c.y - best->centre.y));
    i64 order = (ring * MAX_MAP_SIDE + c.y) * MAX_MAP_SIDE + c.x;
    if (away < best->nearest || (away == best->nearest && order < best->order))
        best->point = point, best->nearest = away, best->order = order;
}

static Nearest begin_search(const Map *map, Vec at, f64 radius) {
    Vec local = map_local(map, at);
    local = vec(clamp(local.x, 0, map->width - SLACK_CELLS),
                clamp(local.y, 0, map->height - SLACK_CELLS));
    return (Nearest){local,    local, cell_of(local), clamp(radius * map->per_metre, 0.05, 0.5),
                     INFINITY, 0};
}

static Nearest nearest_in_layer(const Map *map, Nearest best) {
    Cell centre = best.centre;
    for (int away = 0; away < map->height && away - 1 < best.nearest; away++) {
        f64 across2 = square(best.nearest) - square(max_int(away - 1, 0));
        int across = (int)min(sqrt(across2) + 1, map->width);
        int least = max_int(centre.x - across, 0);
        int limit = min_int(centre.x + across + 1, map->width);
        for (int y = centre.y - away; y <= centre.y + away; y += max_int(2 * away, 1)) {
            if (y < 0 || y >= map->height) continue;
            const u64 *solid = map_bits(map, map->solid, y);
            int left = last_clear(solid, centre.x, least);
            int right = next_bit(solid, centre.x + 1, limit, false);
            if (left >= least) try_cell(&best, (Cell){left, y});
            if (right < limit) try_cell(&best, (Cell){right, y});
            // On the very line between two cells, both are as near.
            if (left == centre.x && left > 0 && last_clear(solid, left - 1, left - 1) == left - 1)
                try_cell(&best, (Cell){left - 1, y});
        }
    }
    return best;
}

static Nearest nearest_on_floor(const Map *map, Nearest best, f64 z) {
    for (int ring = 0; ring <= OWN_FLOOR_RANGE * map->per_metre && ring - 1 < best.nearest;
         ring++) {
        for (int y = -ring; y <= ring; y++) {
            for (int x = -ring; x <= ring; x += abs(y) == ring ? 1 : 2 * ring) {
                Cell c = {best.centre.x + x, best.centre.y + y};
                const Map *layer = surfaces_nearest(map, c, z);
                f64 rise = min(map->max_step + ring * map->cell / 2, STOREY);
                if (!(map_flags(layer, c) & CELL_SOLID) && fabs(map_height(layer, c) - z) <= rise)
                    try_cell(&best, c);
            }
        }
    }
    return best;
}

bool nearest_free_cell(const Map *map, Spot place, f64 radius, Spot *found) {
    Nearest none = begin_search(map, place.at, radius), best = none;
    if (has_floors(map) && (best = nearest_on_floor(map, none, place.z)).nearest < INFINITY) {
        *found = spot_grounded(map, spot_at(place, map_metres(map, best.point)));
        return true;
    }
    f64 least = INFINITY;
    for (int k = 0; k < map->layer_count; k++) {
        best = nearest_in_layer(map->layers[k], none);
        Spot own = spot_on(map->layers[k], map_metres(map, best.point), place.z);
        f64 away2 = spot_distance2(map, own, place);
        if (best.nearest < INFINITY && away2 < least) least = away2, *found = own;
    }
    return least < INFINITY;
}
