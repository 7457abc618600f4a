// Steers a walker round the obstacles that its route does not know of, such as those that move.
#pragma once

#include "core/world_rows.h"

typedef struct {
    Vec toward;               // the point to head for now
    const Obstacle *obstacle; // that is in the way, or NULL
    bool covers_target;       // then `toward` leads to the nearest point beside the obstacle
    bool no_way_round;        // then `toward` is the target
} Detour;

// For an actor that walks straight to `target`. It keeps no state: the way that it picks gets
// shorter as the actor follows it, so the choice holds. The map must have obstacles.
Detour obstacle_detour(const World *w, u32 slot, Vec target);
