#include "map/line_of_sight.h"

#include "core/world.h"
#include "map/ray.h"

static const f64 UNSTOPPED = 2;

static bool stops(const Map *map, Cell c, f64 z, enum Stopper stopper) {
    if (!map_contains(map, c)) return true;
    f64 ground = map_height(map, c);
    if (z < ground) return true;
    if (!bit_plane_get(&map->hinders_sight, c.x, c.y)) return false;
    CellFlags flags = map_flags(map, c);
    if ((flags & stopper) != stopper) return false;
    return flags & CELL_SHUT || z < ground + map_terrain(map, c)->tall;
}

static inline bool over_open_ground(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z) {
    return !bit_plane_any_near(&map->hinders_sight, map_local(map, a), map_local(map, b), 0) &&
           min(a_z, b_z) >= map_ground(map, a);
}

static f64 trace(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper) {
    f64 rise = b_z - a_z;
    Ray ray = ray_start(map_local(map, a), map_local(map, b));
    do {
        f64 leaves = ray_leaves(&ray);
        f64 entry_z = a_z + rise * ray.entered, exit_z = a_z + rise * leaves;
        if (stops(map, ray.cell, entry_z, stopper)) return ray.entered;
        if (exit_z < entry_z && stops(map, ray.cell, exit_z, stopper)) return leaves;
        if (ray_at_corner(&ray) &&
            (stops(map, (Cell){ray.cell.x + ray.step_x, ray.cell.y}, exit_z, stopper) ||
             stops(map, (Cell){ray.cell.x, ray.cell.y + ray.step_y}, exit_z, stopper))) {
            return leaves;
        }
    } while (ray_advance(&ray));
    return UNSTOPPED;
}

f64 line_reach(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper) {
    return over_open_ground(map, a, a_z, b, b_z) ? UNSTOPPED : trace(map, a, a_z, b, b_z, stopper);
}

bool line_clear(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper) {
    if (over_open_ground(map, a, a_z, b, b_z)) return true;
    // Always walking from the same end makes rounding agree in both directions.
    bool swap = a.x > b.x || (a.x == b.x && a.y > b.y);
    return (swap ? trace(map, b, b_z, a, a_z, stopper) : trace(map, a, a_z, b, b_z, stopper)) > 1;
}

f64 line_muffling(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, f64 wall, f64 door, f64 least) {
    if (over_open_ground(map, a, a_z, b, b_z)) return 1;
    Ray ray = ray_start(map_local(map, a), map_local(map, b));
    bool within = stops(map, ray.cell, a_z, STOPS_SHOTS);
    f64 left = 1;
    while (left >= least && ray_advance(&ray)) {
        bool stopped = stops(map, ray.cell, a_z + (b_z - a_z) * ray.entered, STOPS_SHOTS);
        if (stopped && !within) left *= map_flags(map, ray.cell) & CELL_SHUT ? door : wall;
        within = stopped;
    }
    return left;
}

static bool level_line(const Map *map, Vec a, Vec b, f64 eye, enum Stopper stopper) {
    return line_clear(map, a, map_ground(map, a) + eye, b, map_ground(map, b) + eye, stopper);
}

bool gar_sight_line(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 eye) {
    return level_line(&w->map, vec(x0, y0), vec(x1, y1), eye, STOPS_SIGHT);
}

bool gar_clear_of_walls(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 eye) {
    return level_line(&w->map, vec(x0, y0), vec(x1, y1), eye, STOPS_SHOTS);
}
