// Collision of round bodies with the map and its obstacles: sliding along walls, and testing
// straight walks. A body keeps to its surface, and follows that from one layer into another.
#pragma once

#include "core/surfaces.h"
#include "map/obstacle_index.h"

// [python]
// Whether a body of this radius fits at (x, y, z): on safe ground, clear of walls and obstacles,
// and touching no living actor.
bool gar_has_room(World *w, f64 x, f64 y, f64 z, f64 radius);
// [/python]

// Every obstacle stops a collider that has CELL_SOLID among its barriers. Only those that are
// parked stop any other, such as a path's.
typedef struct {
    f64 radius;
    CellFlags barriers; // the cell flags that stop it; so does any step too high or too deep
    bool airborne;      // then only ground more than a step above the body's height stops it
    // For a body that is being pushed out: these are ignored when it slides.
    bool through_obstacles;
    const Obstacle *leaving;
    // A slide ends once barriers have pushed the body aside in so many substeps. 0 for no limit.
    int max_pushes;
} Collider;

// A quick test: whether the box round a and b, widened by `radius`, has only plain ground and no
// cliff on this layer, and no obstacle.
__attribute__((always_inline)) static inline bool collision_free_near(const Map *layer, Vec a,
                                                                      Vec b, f64 radius) {
    return !bit_plane_any_near(&layer->hinders_feet, map_local(layer, a), map_local(layer, b),
                               radius * layer->per_metre) &&
           !obstacles_near(layer, a, b, radius);
}

// Move and slide: where a body ends up that tries to move by `step`. At any speed, its centre never
// enters a barrier or passes between two that meet at a corner, and it never enters too narrow a
// gap. The result is on the ground, unless the body is airborne. A body that starts in an obstacle
// goes no deeper, but is not pushed out: see obstacle_exits.h.
Spot collision_slide(const Map *map, Spot from, Vec step, const Collider *collider);

// Pushes a body at `at` out of the cells that it overlaps, and returns its new position.
Spot collision_push_out(const Map *map, Spot at, const Collider *collider);

// The cost of walking straight from a to b, in metres of level ground; -1 if the body does not fit,
// or ends on another surface than b's. With a NaN height, b is on any.
f64 collision_walk_cost(const Map *map, Spot a, Spot b, const Collider *collider);

// Whether the straight walk fits and crosses no rough ground, so that no path can be better.
static inline bool collision_plain_walk(const Map *map, Spot a, Spot b, const Collider *collider) {
    f64 cost = collision_walk_cost(map, a, b, collider);
    return cost >= 0 && (!map->has_rough || cost <= distance(a.at, b.at) * (1 + 1e-9));
}

// How far a point can go straight from a toward b: to b itself, or to `margin` metres before the
// first cliff or cell with any of the flags `barriers`. It ignores obstacles.
Spot collision_raycast_for(const Map *map, Spot a, Vec b, f64 margin, CellFlags barriers);

// As collision_raycast_for, for the cells that bar a path.
static inline Spot collision_raycast(const Map *map, Spot a, Vec b, f64 margin) {
    return collision_raycast_for(map, a, b, margin, CELL_BARRED);
}
