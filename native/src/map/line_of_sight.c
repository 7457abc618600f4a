#include "map/line_of_sight.h"

#include "core/world.h"
#include "map/line_storeys.h"
#include "map/obstacles.h"
#include "map/triangles.h"

// Metres. gar_line_reach leaves this much out at both ends.
static const f64 END_MARGIN = 0.005;

// A flat map: one layer of cells, and no triangles.

// The height below which a cell stops the line.
static inline f64 solid_top(const Map *map, Cell c, enum Stopper stopper) {
    if (!map_contains(map, c)) return INFINITY;
    f64 ground = map_height(map, c);
    if (!bit_plane_get(&map->hinders_sight, c.x, c.y)) return ground;
    CellFlags flags = map_flags(map, c);
    if ((flags & stopper) != stopper) return ground;
    return flags & CELL_SHUT ? INFINITY : ground + map_terrain(map, c)->tall;
}

static inline bool over_open_ground(const Map *map, Spot a, Spot b) {
    return !bit_plane_any_near(&map->hinders_sight, map_local(map, a.at), map_local(map, b.at),
                               0) &&
           min(a.z, b.z) >= map_ground(map, a.at);
}

// Moves a ray that keeps above `lowest` on to the first cell that might stop it. False if none
// does.
static inline bool skip_open_ground(const Map *map, Ray *ray, f64 lowest) {
    Cell last = {ray->cell.x + ray->step_x * ray->left_x, ray->cell.y + ray->step_y * ray->left_y};
    if (!map_contains(map, ray->cell) || !map_contains(map, last) ||
        !(lowest > map_height(map, ray->cell) + END_MARGIN))
        return true;
    // Any change of height is marked in the plane too.
    while (!bit_plane_get(&map->hinders_sight, ray->cell.x, ray->cell.y) && !ray_at_corner(ray)) {
        if (!ray_advance(ray)) return false;
    }
    return true;
}

static f64 flat_reach(const Map *map, Spot a, Spot b, enum Stopper stopper) {
    f64 rise = b.z - a.z;
    Ray ray = ray_start(map_local(map, a.at), map_local(map, b.at));
    if (!skip_open_ground(map, &ray, min(a.z, b.z))) return LINE_UNSTOPPED;
    do {
        f64 leaves = ray_leaves(&ray), exit_z = a.z + rise * leaves;
        f64 top = solid_top(map, ray.cell, stopper);
        if (a.z + rise * ray.entered < top) return ray.entered;
        if (exit_z < top) return clamp((top - a.z) / rise, ray.entered, leaves);
        if (ray_at_corner(&ray) &&
            (exit_z < solid_top(map, (Cell){ray.cell.x + ray.step_x, ray.cell.y}, stopper) ||
             exit_z < solid_top(map, (Cell){ray.cell.x, ray.cell.y + ray.step_y}, stopper))) {
            return leaves;
        }
    } while (ray_advance(&ray));
    return LINE_UNSTOPPED;
}

static f64 flat_muffling(const Map *map, Spot a, Spot b, f64 wall, f64 door, f64 least) {
    if (over_open_ground(map, a, b)) return 1;
    Ray ray = ray_start(map_local(map, a.at), map_local(map, b.at));
    bool within = a.z < solid_top(map, ray.cell, STOPS_SHOTS);
    f64 left = 1;
    while (left >= least && ray_advance(&ray)) {
        bool stopped = a.z + (b.z - a.z) * ray.entered < solid_top(map, ray.cell, STOPS_SHOTS);
        if (stopped && !within) left *= map_flags(map, ray.cell) & CELL_SHUT ? door : wall;
        within = stopped;
    }
    return left;
}

// The level: its cells and its triangles.

static f64 level_reach(const Map *map, Spot a, Spot b, enum Stopper stopper) {
    if (is_flat(map))
        return over_open_ground(map, a, b) ? LINE_UNSTOPPED : flat_reach(map, a, b, stopper);
    f64 first = storeys_reach(map, a, b, stopper);
    if (!map->triangles) return first;
    return min(first, triangles_reach(map->triangles, mesh_point(map, a.at, a.z),
                                      mesh_point(map, b.at, b.z)));
}

bool line_clear_of_level(const Map *map, Spot a, Spot b, enum Stopper stopper) {
    if (is_flat(map) && over_open_ground(map, a, b)) return true;
    // Always walking from the same end makes rounding agree in both directions.
    bool swap = a.at.x != b.at.x ? a.at.x > b.at.x : a.at.y != b.at.y ? a.at.y > b.at.y : a.z > b.z;
    Spot from = swap ? b : a, to = swap ? a : b;
    if (is_flat(map)) return flat_reach(map, from, to, stopper) > 1;
    if (map->triangles && triangles_block(map->triangles, mesh_point(map, from.at, from.z),
                                          mesh_point(map, to.at, to.z)))
        return false;
    return storeys_reach(map, from, to, stopper) > 1;
}

static bool meets_slab(const Map *map, Spot a, Spot b) {
    if (!map->triangles || fabs(a.z - b.z) < STOREY) return false;
    SlabView view = slabs_view(triangles_slabs(map->triangles), mesh_point(map, a.at, a.z).axis);
    return slabs_hide(&view, mesh_point(map, b.at, b.z).axis);
}

static f64 level_muffling(const Map *map, Spot a, Spot b, f64 wall, f64 door, f64 least) {
    if (is_flat(map)) return flat_muffling(map, a, b, wall, door, least);
    if (wall < least && meets_slab(map, a, b)) return wall;
    f64 left = storeys_muffling(map, a, b, wall, door, least);
    if (!map->triangles || left < least) return left;
    int walls = triangles_count_walls(map->triangles, mesh_point(map, a.at, a.z),
                                      mesh_point(map, b.at, b.z));
    while (walls--) left *= wall;
    return left;
}

static bool level_box_is_open(const Map *map, Spot low, Spot high) {
    if (is_flat(map)) return over_open_ground(map, low, high);
    return !storeys_near_box(map, low, high) &&
           !(map->triangles && triangles_near_box(map->triangles, mesh_point(map, low.at, low.z),
                                                  mesh_point(map, high.at, high.z)));
}

// Every line in the library, and every shortcut that skips one, goes through these four. Anything
// that stops lines and is not part of the level joins in here.

f64 line_reach(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper) {
    Spot from = spot(a, a_z), to = spot(b, b_z);
    f64 first = level_reach(map, from, to, stopper);
    return obstacles_may_be_near(map, a, b, 0) ? min(first, obstacles_line_reach(map, from, to))
                                               : first;
}

bool line_clear(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper) {
    Spot from = spot(a, a_z), to = spot(b, b_z);
    return line_clear_of_level(map, from, to, stopper) &&
           !(obstacles_may_be_near(map, a, b, 0) && obstacles_stop_line(map, from, to));
}

f64 line_muffling(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, f64 wall, f64 door, f64 least) {
    return level_muffling(map, spot(a, a_z), spot(b, b_z), wall, door, least);
}

bool line_box_is_open(const Map *map, Spot low, Spot high) {
    return level_box_is_open(map, low, high) && !obstacles_near(map, low.at, high.at, 0);
}

f64 gar_line_reach(const World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, bool shot) {
    Vec from = vec(x0, y0), to = vec(x1, y1), run = sub(to, from);
    if (!is_sane_vec(from) || !is_sane_vec(to) || !is_sane(z0) || !is_sane(z1)) return 0;
    f64 rise = z1 - z0, margin = min(END_MARGIN / sqrt(dot(run, run) + rise * rise + 1e-18), 0.5);
    Spot a = {along(from, run, margin), z0 + rise * margin};
    Spot b = {along(to, run, -margin), z1 - rise * margin};
    enum Stopper stopper = shot ? STOPS_SHOTS : STOPS_SIGHT;
    if (line_clear(&w->map, a.at, a.z, b.at, b.z, stopper)) return LINE_UNSTOPPED;
    return margin + min(line_reach(&w->map, a.at, a.z, b.at, b.z, stopper), 1) * (1 - 2 * margin);
}

// An end with no height is on the surface that is nearest in height to the other end.
static bool eye_line(const Map *map, Spot a, Spot b, f64 eye, enum Stopper stopper) {
    if (!is_sane_vec(a.at) || !is_sane_vec(b.at) || !is_sane(eye)) return false;
    a = spot_meant(map, a.at, a.z, b.z);
    b = spot_meant(map, b.at, b.z, a.z);
    return line_clear(map, a.at, a.z + eye, b.at, b.z + eye, stopper);
}

bool gar_sight_line(const World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 eye) {
    return eye_line(&w->map, spot(vec(x0, y0), z0), spot(vec(x1, y1), z1), eye, STOPS_SIGHT);
}

bool gar_clear_of_walls(const World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 eye) {
    return eye_line(&w->map, spot(vec(x0, y0), z0), spot(vec(x1, y1), z1), eye, STOPS_SHOTS);
}
