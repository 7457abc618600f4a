// Standing room for the figures of an army that has yet to be spawned.
#pragma once

#include "core/base.h"

// [python]
typedef struct {
    f64 x, y, heading; // of the group's middle, which should be open ground
    f64 radius, spacing;
    u32 type, formation, files, count;
    u32 reach; // how many places to either side those look for whom the formation has no room
    u32 found; // set by the call
} Deployment;

// Gives each group its formation's places where they are free, level and joined to its middle,
// and then the nearest others, of which it tries at most `tries` in all. `places` gets x and y
// for each that is found, and must have room for every figure. Changes nothing.
bool gar_find_deployment_places(World *w, Deployment *deployments, u32 count, u64 tries,
                                f64 *places);
// [/python]
