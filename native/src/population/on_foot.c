#include "population/on_foot.h"

#include "core/world.h"
#include "map/collision.h"
#include "map/flood_fill.h"
#include "navigation/paths.h"

// In cells. For a longer walk, a path search is quicker than a flood fill.
static const f64 LONGEST_FILL = 12;

bool gar_within_walk(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 radius,
                     f64 metres) {
    const Map *map = &w->map;
    if (!is_sane_vec(vec(x0, y0)) || !is_sane_vec(vec(x1, y1)) || !(radius > 0)) return false;
    Spot from = spot_given(w, x0, y0, z0), to = spot_meant(map, vec(x1, y1), z1, from.z);
    metres += map->cell;
    if (!(distance(from.at, to.at) <= metres) || spot_flags(map, to) & CELL_BARRED) return false;
    Collider collider = path_collider(min(radius, map->cell / 4));
    if (collision_walk_cost(map, from, to, &collider) >= 0) return true;
    if (metres * map->per_metre <= LONGEST_FILL && !(spot_flags(map, from) & CELL_BARRED)) {
        flood_fill(w->flood, map, from, metres, true);
        return flood_metres(w->flood, spot_layer(map, to), map_cell(map, to.at)) <= metres;
    }
    FoundPath path = gar_path(w, x0, y0, from.z, x1, y1, to.z, &(PathBody){.radius = radius});
    return path.count && path.length <= metres;
}
