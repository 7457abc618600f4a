#include "map/collision.h"

#include "core/actors.h"
#include "core/world.h"
#include "map/obstacles.h"
#include "map/ray.h"

// A body that rests against a wall must still count as fitting beside it.
static const f64 FIT_SHARE = 0.97;
static const f64 SLACK_CELLS = 1e-6;
// A walk is not halved below either of these.
static const f64 SHORT_WALK_CELLS = 6, LEAST_WALK_SHARE = 1e-3;
enum { PUSH_ROUNDS = 3, MAX_SUBSTEPS = 4096 };
// A slide of more substeps than this strides over open ground.
enum { LONG_SLIDE = 256 };

// The cell that a body's centre is in.
typedef struct {
    const Map *layer;
    Cell cell;
    f64 z; // read only for an airborne body
} Footing;

// A slide that may meet obstacles.
typedef struct {
    const Collider *collider;
    Vec start;
    bool near_obstacles;
} Slide;

// The layer that steps lead to from a footing, along one axis and then the other; NULL if a cliff
// is in the way.
static const Map *step_along(Footing from, Cell to, bool across_first) {
    for (Cell c = from.cell, next; from.layer && !same_cell(c, to); c = next) {
        bool across = c.y == to.y || (across_first && c.x != to.x);
        next = (Cell){c.x + across * sign_int(to.x - c.x), c.y + !across * sign_int(to.y - c.y)};
        from.layer = map_step_to(from.layer, c, next);
    }
    return from.layer;
}

// In the air, a body meets the surface under it, and the edge of any floor at its own height.
static bool stops_airborne(Footing from, Cell c, const Collider *collider) {
    const Map *map = from.layer, *under = has_floors(map) ? surfaces_under(map, c, from.z) : map;
    f64 clears = from.z + map->max_step;
    if (map_flags_among(under, c, collider->barriers) || map_height(under, c) > clears) return true;
    for (int k = 0; has_floors(map) && k < map->layer_count; k++) {
        f64 height = map_height(map->layers[k], c);
        if (height > clears && height < from.z + STOREY) return true;
    }
    return false;
}

static inline bool is_barrier(Footing from, Cell c, const Collider *collider) {
    const Map *layer = from.layer;
    if (!map_contains(layer, c)) return true;
    if (layer->has_heights) {
        if (collider->airborne) return stops_airborne(from, c, collider);
        if (!map_steps(layer, from.cell, c) && !(layer = step_along(from, c, true)) &&
            !(layer = step_along(from, c, false)))
            return true;
    }
    return map_flags_among(layer, c, collider->barriers);
}

// Moves a footing to a cell beside it, or at its corner, that is no barrier.
static inline Footing footing_at(Footing from, Cell c, const Collider *collider) {
    if (has_floors(from.layer) && !collider->airborne) {
        Cell across = {c.x, from.cell.y};
        from.layer = map_next_layer(map_next_layer(from.layer, from.cell, across), across, c);
    }
    from.cell = c;
    return from;
}

// How far a circle reaches into the barrier that it overlaps most, and the way out. All in cells.
static f64 overlap(Footing footing, Vec centre, f64 radius, const Collider *collider, Vec *out) {
    Cell low = cell_of(sub(centre, vec(radius, radius)));
    Cell high = cell_of(add(centre, vec(radius, radius)));
    Cell standing = footing.cell;
    f64 nearest2 = radius * radius;
    bool found = false;
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            Cell c = {x, y};
            if (same_cell(c, standing) || !is_barrier(footing, c, collider)) continue;
            Vec away = sub(centre, nearest_in_cell(centre, c, 0));
            if (dot(away, away) >= nearest2) continue;
            nearest2 = dot(away, away);
            *out = normalize_or(away, normalize_or(vec(standing.x - x, standing.y - y), vec(1, 0)));
            found = true;
        }
    }
    return found ? radius - sqrt(nearest2) : 0;
}

static bool parked_only(const Collider *collider) { return !(collider->barriers & CELL_SOLID); }

static bool meets(Footing footing, Vec at, const Obstacle *o, const Collider *collider) {
    if (o == collider->leaving) return false;
    f64 z = collider->airborne ? footing.z : map_ground(footing.layer, at);
    return obstacle_is_level_with(footing.layer, o, spot(at, z), parked_only(collider));
}

// As `overlap`, for cells and obstacles. What overlap with an obstacle the body began with is free.
static f64 overlap_any(Footing footing, Vec centre, f64 radius, const Slide *slide, Vec *out) {
    const Map *map = footing.layer;
    const Collider *collider = slide->collider;
    f64 deepest = overlap(footing, centre, radius, collider, out);
    if (!slide->near_obstacles) return deepest;
    Vec at = map_metres(map, centre);
    FOR_OBSTACLES_NEAR(o, map, at, at, collider->radius + PARKED_DRIFT) {
        Box box = obstacle_box_for(o, parked_only(collider));
        f64 least = min(collider->radius, box_gap(&box, slide->start));
        f64 depth = (least - box_gap(&box, at)) * map->per_metre;
        if (depth > deepest && meets(footing, at, o, collider))
            deepest = depth, *out = box_way_out(&box, at);
    }
    return deepest;
}

// A body that overlaps a thin obstacle could otherwise step across it.
static bool crosses_obstacle(Footing footing, Vec from, Vec to, const Collider *collider) {
    FOR_OBSTACLES_NEAR(o, footing.layer, from, to, PARKED_DRIFT) {
        Box box = obstacle_box_for(o, parked_only(collider));
        if (box_gap(&box, from) > 0 && chord_exists(box_chord(&box, from, to, 0)) &&
            meets(footing, from, o, collider))
            return true;
    }
    return false;
}

// Returns how much overlap is left.
static f64 push_out(Footing footing, Vec *centre, f64 radius, const Slide *slide) {
    for (int round = 0;; round++) {
        Vec out = vec(0, 0);
        f64 depth = overlap_any(footing, *centre, radius, slide, &out);
        if (depth <= SLACK_CELLS || round == PUSH_ROUNDS) return depth;
        *centre = along(*centre, out, depth);
    }
}

static bool can_cross_by(Footing from, Cell by, Cell to, const Collider *collider) {
    return !is_barrier(from, by, collider) &&
           !is_barrier(footing_at(from, by, collider), to, collider);
}

static bool can_cross(Footing footing, Cell to, const Collider *collider) {
    Cell from = footing.cell;
    if (same_cell(from, to)) return true;
    if (abs(from.x - to.x) > 1 || abs(from.y - to.y) > 1) return false;
    if (from.x == to.x || from.y == to.y) return !is_barrier(footing, to, collider);
    return can_cross_by(footing, (Cell){to.x, from.y}, to, collider) &&
           can_cross_by(footing, (Cell){from.x, to.y}, to, collider);
}

static Vec slide_in_steps(Footing *footing, Vec from, Vec step, const Collider *collider) {
    const Map *map = footing->layer;
    f64 radius = collider->radius * map->per_metre;
    Vec here = map_local(map, from);
    f64 longest = min(radius, 1) / 2;
    Vec local_step = scale(step, map->per_metre);
    int substeps = (int)clamp(length(local_step) / longest + 1, 1, MAX_SUBSTEPS);
    Vec substep = clamp_length(scale(local_step, 1.0 / substeps), longest), at = from;
    Slide slide = {collider, from,
                   !collider->through_obstacles &&
                       obstacles_near(map, from, from, length(step) + 2 * collider->radius)};
    bool on_foot_in_the_open = !collider->airborne && !slide.near_obstacles;
    int growth = substeps > LONG_SLIDE ? 2 : 1;
    int pushes_left = collider->max_pushes ? collider->max_pushes : MAX_SUBSTEPS;
    for (int to_go = substeps, stride = 1; to_go && pushes_left;) {
        Vec there = along(here, substep, stride), out;
        if (on_foot_in_the_open &&
            !bit_plane_any_near(&footing->layer->hinders_feet, here, there, radius + SLACK_CELLS)) {
            at = map_metres(map, there);
            here = map_local(map, at);
            footing->cell = cell_of(here);
            to_go -= stride;
            stride = min_int(stride * growth, to_go);
            continue;
        }
        if (stride > 1) {
            stride = 1;
            continue;
        }
        Vec wanted = there;
        f64 left = push_out(*footing, &there, radius, &slide);
        pushes_left -= !is_zero(sub(there, wanted));
        if (left > radius * (1 - FIT_SHARE) &&
            left > overlap_any(*footing, here, radius, &slide, &out) + SLACK_CELLS) {
            break;
        }
        // Test the position as it will be stored, after rounding.
        Vec moved = map_metres(map, there);
        there = map_local(map, moved);
        if (!can_cross(*footing, cell_of(there), collider)) break;
        if (slide.near_obstacles && crosses_obstacle(*footing, at, moved, collider)) break;
        *footing = footing_at(*footing, cell_of(there), collider);
        here = there;
        at = moved;
        to_go--;
    }
    return at;
}

Spot collision_slide(const Map *map, Spot from, Vec step, const Collider *collider) {
    const Map *layer =
        collider->airborne ? map_layer_under(map, from.at, from.z) : spot_layer(map, from);
    Vec end = add(from.at, step);
    if (!collision_free_near(layer, from.at, end, collider->radius)) {
        Footing footing = {layer, map_cell(map, from.at), from.z};
        end = slide_in_steps(&footing, from.at, step, collider);
        layer = footing.layer;
    }
    return collider->airborne ? spot_at(from, end) : spot_on(layer, end, from.z);
}

Spot collision_push_out(const Map *map, Spot at, const Collider *collider) {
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
static bool fits_through(Footing footing, Vec a, Vec b, f64 radius, const Collider *collider) {
    Cell low = cell_of(vec(min(a.x, b.x) - radius, min(a.y, b.y) - radius));
    Cell high = cell_of(vec(max(a.x, b.x) + radius, max(a.y, b.y) + radius));
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            Cell c = {x, y};
            if (is_barrier(footing, c, collider) && distance2_to_cell(a, b, c) < radius * radius) {
                return false;
            }
        }
    }
    return true;
}

static bool ends_on(const Map *layer, Spot end) {
    return !has_floors(layer) || !is_sane(end.z) || spot_layer(layer, end) == layer;
}

// A straight walk, in cells.
typedef struct {
    const Collider *collider;
    Footing footing;
    f64 radius;
    f64 extra; // what rough ground adds, as a share of the length
} Walk;

// `share` is the part of the whole walk that lies from a to b. False if the body does not fit.
static bool walk_cells(Walk *walk, Vec a, Vec b, f64 share) {
    Ray ray = ray_start(a, b);
    Vec run = sub(b, a);
    do {
        Cell c = ray.cell;
        f64 leaves = ray_leaves(&ray);
        Vec enters_at = along(a, run, ray.entered), leaves_at = along(a, run, leaves);
        if (!bit_plane_any_near(&walk->footing.layer->hinders_feet, enters_at, leaves_at,
                                walk->radius + SLACK_CELLS)) {
            walk->footing.cell = c;
            continue;
        }
        if (is_barrier(walk->footing, c, walk->collider)) return false;
        walk->footing = footing_at(walk->footing, c, walk->collider);
        if (!fits_through(walk->footing, enters_at, leaves_at, walk->radius, walk->collider))
            return false;
        walk->extra += (map_cost(walk->footing.layer, c) - 1) * (leaves - ray.entered) * share;
    } while (ray_advance(&ray));
    return true;
}

// As walk_cells, but it halves the walk so as to skip the parts that are far from everything.
static bool walk_part(Walk *walk, Vec a, Vec b, f64 share) {
    if (!bit_plane_any_near(&walk->footing.layer->hinders_feet, a, b, walk->radius + SLACK_CELLS)) {
        walk->footing.cell = cell_of(b);
        return true;
    }
    if (!(fabs(b.x - a.x) + fabs(b.y - a.y) > SHORT_WALK_CELLS) || share < LEAST_WALK_SHARE)
        return walk_cells(walk, a, b, share);
    Vec middle = scale(add(a, b), 0.5);
    return walk_part(walk, a, middle, share / 2) && walk_part(walk, middle, b, share / 2);
}

f64 collision_walk_cost(const Map *map, Spot a, Spot b, const Collider *collider) {
    if (obstacles_may_be_near(map, a.at, b.at, collider->radius + PARKED_DRIFT) &&
        obstacle_in_the_way(map, a, b, collider->radius * FIT_SHARE, parked_only(collider)))
        return -1;
    Vec from = map_local(map, a.at), to = map_local(map, b.at);
    Walk walk = {collider,
                 {spot_layer(map, a), cell_of(from), a.z},
                 .radius = collider->radius * map->per_metre * FIT_SHARE};
    return walk_part(&walk, from, to, 1) && ends_on(walk.footing.layer, b)
               ? distance(a.at, b.at) * (1 + walk.extra)
               : -1;
}

Spot collision_raycast_for(const Map *map, Spot a, Vec b, f64 margin, CellFlags barriers) {
    Vec from = map_local(map, a.at), to = map_local(map, b);
    Footing footing = {spot_layer(map, a), cell_of(from), a.z};
    if (!bit_plane_any_near(&footing.layer->hinders_feet, from, to, 0))
        return spot_on(footing.layer, b, a.z);
    Collider collider = {.barriers = barriers};
    Ray ray = ray_start(from, to);
    for (; ray_advance(&ray); footing = footing_at(footing, ray.cell, &collider)) {
        if (!is_barrier(footing, ray.cell, &collider)) continue;
        f64 share = max(ray.entered - margin / max(distance(a.at, b), 1e-9), 0);
        Vec end = along(a.at, sub(b, a.at), share);
        return spot_grounded(map, spot(end, map_height(footing.layer, footing.cell)));
    }
    return spot_on(footing.layer, b, a.z);
}

bool gar_has_room(World *w, f64 x, f64 y, f64 z, f64 radius) {
    Spot place = spot_given(w, x, y, z);
    Collider collider = {.radius = radius, .barriers = CELL_SOLID | CELL_BARRED};
    if (!is_sane_vec(place.at) || !(radius > 0) || body_cells(&w->map, radius) > MAX_BODY_CELLS) {
        return false;
    }
    return collision_walk_cost(&w->map, place, place, &collider) >= 0 &&
           gar_is_vacant(w, x, y, z, radius);
}
