// Finds the short way out for a body that overlaps an obstacle.
#pragma once

#include "map/collision.h"

typedef struct {
    Spot end;
    Collider collider; // with which to slide there
} ObstacleExit;

// Finds where a round body at `from` is clear of the obstacle `o`, by the shortest straight walk
// that no wall, ledge, harmful ground or other obstacle cuts short. If its centre is inside `o`, it
// may cross `o`, and failing that the obstacles beside it too. False if there is no such walk.
bool obstacle_exit(const Map *map, const Obstacle *o, Spot from, f64 radius, bool parked_only,
                   ObstacleExit *found);

// The nearest place beside the obstacle that a body at `at` overlaps. It is `at` itself if the body
// overlaps none, or has no way out.
Spot beside_obstacles(const Map *map, Spot at, f64 radius, bool parked_only);
