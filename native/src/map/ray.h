// Grid traversal (DDA): visits the cells that a segment touches, in order. It always steps across a
// cell's side, never its corner.
#pragma once

#include <stdlib.h>

#include "core/cells.h"

// The flags that a cell must all have to stop each kind of line. High ground stops both kinds.
enum Stopper { STOPS_SIGHT = CELL_OPAQUE, STOPS_SHOTS = CELL_OPAQUE | CELL_SOLID };

// The fraction that stands for a line with no hit.
static const f64 LINE_UNSTOPPED = 2;

typedef struct {
    Cell cell;
    int step_x, step_y, left_x, left_y;
    f64 next_x, next_y, pace_x, pace_y; // as shares of the segment
    f64 entered;
} Ray;

// The ends are in cells.
static inline Ray ray_start(Vec a, Vec b) {
    Cell from = cell_of(a), to = cell_of(b);
    Ray ray = {.cell = from,
               .step_x = sign_int(to.x - from.x),
               .step_y = sign_int(to.y - from.y),
               .left_x = abs(to.x - from.x),
               .left_y = abs(to.y - from.y),
               .next_x = INFINITY,
               .next_y = INFINITY};
    if (ray.left_x) {
        ray.pace_x = 1 / fabs(b.x - a.x);
        ray.next_x = (ray.step_x > 0 ? from.x + 1 - a.x : a.x - from.x) * ray.pace_x;
    }
    if (ray.left_y) {
        ray.pace_y = 1 / fabs(b.y - a.y);
        ray.next_y = (ray.step_y > 0 ? from.y + 1 - a.y : a.y - from.y) * ray.pace_y;
    }
    return ray;
}

// The fraction of the segment at which the ray leaves its present cell.
static inline f64 ray_leaves(const Ray *ray) { return min(min(ray->next_x, ray->next_y), 1); }

// Whether the ray leaves its present cell exactly through a corner.
static inline bool ray_at_corner(const Ray *ray) {
    return ray->left_x && ray->left_y && fabs(ray->next_x - ray->next_y) < 1e-9;
}

// Steps to the next cell. False if the ray was already in its last.
static inline bool ray_advance(Ray *ray) {
    if (!ray->left_x && !ray->left_y) return false;
    ray->entered = ray_leaves(ray);
    if (ray->left_x && (!ray->left_y || ray->next_x <= ray->next_y)) {
        ray->cell.x += ray->step_x;
        ray->next_x = --ray->left_x ? ray->next_x + ray->pace_x : INFINITY;
    } else {
        ray->cell.y += ray->step_y;
        ray->next_y = --ray->left_y ? ray->next_y + ray->pace_y : INFINITY;
    }
    return true;
}
