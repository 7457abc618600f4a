// What obstacles stop: bodies, lines and paths. simulation/obstacle_edits.h adds and moves them.
//
// An obstacle is a box that stands on one floor. It changes no cell's terrain, height or flags.
// Bodies and lines meet the exact box. One that is `parked` also sets the bits in Map.barred of the
// cells that it covers, so that paths go round it.
//
// Call these only while Map.obstacles is not NULL.
#pragma once

#include "core/surfaces.h"

#include "map/obstacle_index.h"

// Metres. No part of a parked obstacle is farther than this from where it was parked.
static const f64 PARKED_DRIFT = 0.5;

// With `parked_only`, the functions here see the obstacles as paths do: only those that are parked,
// and each where it was parked. That changes only when navigation is told, so it may be cached.
static inline Box obstacle_box_for(const Obstacle *o, bool parked_only) {
    return parked_only ? (Box){o->rest_at, o->rest_facing, scale(o->size, 0.5)} : obstacle_box(o);
}

// Whether the obstacle counts, and is on the floor of a body with its feet at this position.
bool obstacle_is_level_with(const Map *map, const Obstacle *o, Spot feet, bool parked_only);

// The first obstacle that a round body touches on a straight walk from a to b, or NULL. With a NaN
// height, b is level with a.
const Obstacle *obstacle_in_the_way(const Map *map, Spot a, Spot b, f64 radius, bool parked_only);
// The obstacle that a round body reaches farthest into, or NULL if it touches none.
const Obstacle *obstacle_overlapped(const Map *map, Spot feet, f64 radius, bool parked_only);

// The share of the line from a to b that lies before the first obstacle, or INFINITY. Each z is the
// height of the line itself.
f64 obstacles_line_reach(const Map *map, Spot a, Spot b);
// Whether any obstacle is on the line. The result is the same from either end.
bool obstacles_stop_line(const Map *map, Spot a, Spot b);

// Whether a cell is barred, by its own flags or by a parked obstacle. It must be on the map.
static inline bool cell_is_barred(const Map *layer, Cell c) {
    return map_bits(layer, layer->barred, c.y)[c.x / 64] >> c.x % 64 & 1;
}

// The cells round the place where the obstacle was last parked.
CellRect obstacle_parked_rect(const Map *map, const Obstacle *o);
// Sets the bits of Map.barred for a parked obstacle, within a rectangle, on every layer.
void obstacle_bar_cells(Map *map, const Obstacle *o, CellRect within);
// As obstacle_bar_cells, for all that are parked.
void obstacles_bar_cells(Map *map, CellRect within);
