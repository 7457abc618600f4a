// A way from one storey to another must cross a level plane just under the upper floor. So this
// looks for the tiles in which air can cross that plane.
#include "map/air_openings.h"

#include "core/world.h"
#include "map/line_storeys.h"

enum { PLANES_PER_METRE = 8, MAX_TILES = 1024 };
// Metres. The plane is at least this far under the upper floor, which may not be quite level.
static const f64 UNDER_FLOOR = 0.05;

// Whether a link from a cell could rise to a height: by a step, or by a crossing.
static bool rises_to(const Map *layer, Cell c, f64 z) {
    f64 ground = air_floor(layer, c);
    if (ground <= NO_FLOOR || ground >= z) return false;
    return ground + layer->max_step >= z || storeys_has_room(layer, c, z + AIR_LEAST_GAP);
}

// True only if no link rises to a height from any of the 8 by 8 cells round this one.
static bool is_sealed(const Map *layer, Cell c, f64 z) {
    f64 ground = map_contains(layer, c) ? map_level(layer, c) : NO_FLOOR;
    if (ground <= NO_FLOOR || ground >= z) return true;
    if (!(ground + layer->max_step < z) ||
        layer->hinders_sight.tiles[bit_plane_tile(&layer->hinders_sight, c.x, c.y)])
        return false;
    for (int k = 0; k < layer->layer_count; k++) {
        f64 above = map_level(layer->layers[k], c);
        if (above > ground && above < z + AIR_LEAST_GAP) return true;
    }
    return false;
}

static bool find_opening(const Map *map, Cell tile, int side, f64 z) {
    for (int k = 0; k < map->layer_count; k++) {
        for (int y = tile.y * side; y < (tile.y + 1) * side; y++) {
            for (int x = tile.x * side; x < (tile.x + 1) * side; x++) {
                if (is_sealed(map->layers[k], (Cell){x, y}, z)) x |= 7;
                else if (rises_to(map->layers[k], (Cell){x, y}, z)) return true;
            }
        }
    }
    return false;
}

static bool has_opening(World *w, Cell tile, int plane) {
    AirOpening *known = air_openings_of(w->air, tile.x, tile.y) +
                        (u32)plane / (2 * PLANES_PER_METRE) % AIR_PLANES_PER_TILE;
    if (!known->valid || known->x != tile.x || known->y != tile.y || known->plane != plane) {
        bool open = find_opening(&w->map, tile, w->air->side * AIR_TILE_BLOCKS,
                                 (f64)plane / PLANES_PER_METRE);
        *known = (AirOpening){plane, (u16)tile.x, (u16)tile.y, true, open};
    }
    return known->open;
}

bool air_may_change_storey(World *w, const Pocket *a, const Pocket *b, f64 metres) {
    const Map *map = &w->map;
    if (!has_floors(map) || fabs(a->z - b->z) <= STOREY) return true;
    int side = w->air->side * AIR_TILE_BLOCKS;
    int plane = floor_int((max(a->z, b->z) - UNDER_FLOOR) * PLANES_PER_METRE);
    // In tiles.
    f64 per_metre = map->per_metre / side, most = metres * per_metre;
    Vec from = scale(vec(a->x, a->y), per_metre), to = scale(vec(b->x, b->y), per_metre);
    Vec middle = scale(add(from, to), 0.5), reach = vec(most / 2, most / 2);
    Cell low = cell_of(sub(middle, reach)), high = cell_of(add(middle, reach));
    if (square(most + 1) > MAX_TILES) return true;
    for (int y = max_int(low.y, 0); y <= min_int(high.y, (map->height - 1) / side); y++) {
        for (int x = max_int(low.x, 0); x <= min_int(high.x, (map->width - 1) / side); x++) {
            Vec centre = vec(x + 0.5, y + 0.5), east = vec(1, 0), size = vec(1, 1);
            if (distance_to_box(sub(from, centre), east, size) +
                        distance_to_box(sub(to, centre), east, size) <=
                    most &&
                has_opening(w, (Cell){x, y}, plane))
                return true;
        }
    }
    return false;
}
