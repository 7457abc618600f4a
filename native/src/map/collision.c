#include "map/collision.h"

#include "core/actors.h"
#include "core/world.h"
#include "map/ray.h"

// A body that rests against a wall must still count as fitting beside it.
static const f64 FIT_SHARE = 0.97;
static const f64 SLACK_CELLS = 1e-6;
enum { PUSH_ROUNDS = 3, MAX_SUBSTEPS = 4096 };

static bool is_barrier(const Map *map, Cell standing, Cell c, const Collider *collider) {
    if (!map_contains(map, c) || map_flags_among(map, c, collider->barriers)) return true;
    if (!map->has_heights) return false;
    if (collider->airborne) return map_height(map, c) > collider->z + map->max_step;
    int steps = abs(c.x - standing.x) + abs(c.y - standing.y);
    return fabs(map_height(map, c) - map_height(map, standing)) > map->max_step * steps;
}

static Vec nearest_in_cell(Vec point, Cell c, f64 inset) {
    return vec(clamp(point.x, c.x + inset, c.x + 1 - inset),
               clamp(point.y, c.y + inset, c.y + 1 - inset));
}

// How far a circle reaches into the barrier that it overlaps most, and the way out. All in cells.
static f64 overlap(const Map *map, Cell standing, Vec centre, f64 radius, const Collider *collider,
                   Vec *out) {
    Cell low = cell_of(sub(centre, vec(radius, radius)));
    Cell high = cell_of(add(centre, vec(radius, radius)));
    f64 nearest2 = radius * radius;
    bool found = false;
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            Cell c = {x, y};
            if (same_cell(c, standing) || !is_barrier(map, standing, c, collider)) continue;
            Vec away = sub(centre, nearest_in_cell(centre, c, 0));
            if (dot(away, away) >= nearest2) continue;
            nearest2 = dot(away, away);
            *out = normalize_or(away, normalize_or(vec(standing.x - x, standing.y - y), vec(1, 0)));
            found = true;
        }
    }
    return found ? radius - sqrt(nearest2) : 0;
}

// Returns how much overlap is left.
static f64 push_out(const Map *map, Cell standing, Vec *centre, f64 radius,
                    const Collider *collider) {
    for (int round = 0;; round++) {
        Vec out = vec(0, 0);
        f64 depth = overlap(map, standing, *centre, radius, collider, &out);
        if (depth <= SLACK_CELLS || round == PUSH_ROUNDS) return depth;
        *centre = along(*centre, out, depth);
    }
}

static bool can_cross(const Map *map, Cell from, Cell to, const Collider *collider) {
    if (same_cell(from, to)) return true;
    if (abs(from.x - to.x) > 1 || abs(from.y - to.y) > 1) return false;
    if (from.x == to.x || from.y == to.y) return !is_barrier(map, from, to, collider);
    Cell across = {to.x, from.y}, down = {from.x, to.y};
    return (!is_barrier(map, from, across, collider) && !is_barrier(map, across, to, collider)) &&
           (!is_barrier(map, from, down, collider) && !is_barrier(map, down, to, collider));
}

Vec collision_slide(const Map *map, Vec from, Vec step, const Collider *collider) {
    f64 radius = collider->radius * map->per_metre;
    Vec here = map_local(map, from), end = add(from, step);
    if (collision_free_near(map, from, end, collider->radius)) return end;

    f64 longest = min(radius, 1) / 2;
    Vec local_step = scale(step, map->per_metre);
    int substeps = (int)clamp(length(local_step) / longest + 1, 1, MAX_SUBSTEPS);
    Vec substep = clamp_length(scale(local_step, 1.0 / substeps), longest), at = from;
    for (int i = 0; i < substeps; i++) {
        Cell standing = cell_of(here);
        Vec there = add(here, substep), out;
        f64 left = push_out(map, standing, &there, radius, collider);
        if (left > radius * (1 - FIT_SHARE) &&
            left > overlap(map, standing, here, radius, collider, &out) + SLACK_CELLS) {
            break;
        }
        // Test the position as it will be stored, after rounding.
        Vec moved = map_metres(map, there);
        there = map_local(map, moved);
        if (!can_cross(map, standing, cell_of(there), collider)) break;
        here = there;
        at = moved;
    }
    return at;
}

Vec collision_push_out(const Map *map, Vec at, const Collider *collider) {
    return collision_slide(map, at, vec(0, 0), collider);
}

// For a segment that does not pass through the cell.
static f64 distance2_to_cell(Vec a, Vec b, Cell c) {
    f64 nearest2 =
        min(distance2(a, nearest_in_cell(a, c, 0)), distance2(b, nearest_in_cell(b, c, 0)));
    for (int corner = 0; corner < 4; corner++) {
        Vec point = vec(c.x + (corner & 1), c.y + (corner >> 1));
        nearest2 = min(nearest2, distance2_to_segment(point, a, b));
    }
    return nearest2;
}

// Whether the part of the walk from a to b, which lies in one cell, clears the cells round it.
static bool fits_through(const Map *map, Cell standing, Vec a, Vec b, f64 radius,
                         const Collider *collider) {
    if (!bit_plane_any_near(&map->hinders_feet, a, b, radius)) return true;
    Cell low = cell_of(vec(min(a.x, b.x) - radius, min(a.y, b.y) - radius));
    Cell high = cell_of(vec(max(a.x, b.x) + radius, max(a.y, b.y) + radius));
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            Cell c = {x, y};
            if (is_barrier(map, standing, c, collider) &&
                distance2_to_cell(a, b, c) < radius * radius) {
                return false;
            }
        }
    }
    return true;
}

f64 collision_walk_cost(const Map *map, Vec a, Vec b, const Collider *collider) {
    f64 radius = collider->radius * map->per_metre * FIT_SHARE;
    Vec from = map_local(map, a), to = map_local(map, b), run = sub(to, from);
    if (!bit_plane_any_near(&map->hinders_feet, from, to, radius)) return distance(a, b);

    f64 extra = 0;
    Ray ray = ray_start(from, to);
    Cell before = ray.cell;
    do {
        Cell c = ray.cell;
        if (is_barrier(map, before, c, collider)) return -1;
        f64 leaves = ray_leaves(&ray);
        Vec enters_at = along(from, run, ray.entered), leaves_at = along(from, run, leaves);
        if (!fits_through(map, c, enters_at, leaves_at, radius, collider)) return -1;
        extra += (map_cost(map, c) - 1) * (leaves - ray.entered);
        before = c;
    } while (ray_advance(&ray));
    return distance(a, b) * (1 + extra);
}

Vec collision_raycast(const Map *map, Vec a, Vec b, f64 margin) {
    Vec from = map_local(map, a), to = map_local(map, b);
    if (!bit_plane_any_near(&map->hinders_feet, from, to, 0)) return b;
    Collider collider = {.barriers = CELL_BARRED};
    Ray ray = ray_start(from, to);
    for (Cell before = ray.cell; ray_advance(&ray); before = ray.cell) {
        if (is_barrier(map, before, ray.cell, &collider))
            return along(a, sub(b, a), max(ray.entered - margin / max(distance(a, b), 1e-9), 0));
    }
    return b;
}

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

bool collision_nearest_free(const Map *map, Vec at, f64 radius, Vec *found) {
    Vec local = map_local(map, at);
    local = vec(clamp(local.x, 0, map->width - SLACK_CELLS),
                clamp(local.y, 0, map->height - SLACK_CELLS));
    Cell centre = cell_of(local);
    Nearest best = {local, local, centre, clamp(radius * map->per_metre, 0.05, 0.5), INFINITY, 0};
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
    if (best.nearest < INFINITY) *found = map_metres(map, best.point);
    return best.nearest < INFINITY;
}

bool gar_has_room(World *w, f64 x, f64 y, f64 radius) {
    Vec at = vec(x, y);
    Collider collider = {.radius = radius, .barriers = CELL_SOLID | CELL_BARRED};
    if (!is_sane_vec(at) || !(radius > 0) || body_cells(&w->map, radius) > MAX_BODY_CELLS) {
        return false;
    }
    return collision_walk_cost(&w->map, at, at, &collider) >= 0 && gar_is_vacant(w, x, y, radius);
}
