// Finds free positions for the members of an army that is about to be spawned.
#pragma once

#include "core/base.h"

// [python]
typedef struct {
    f64 x, y, z, heading; // of the group's middle, which should be open ground
    f64 radius, spacing;
    u32 type, formation, files, count;
    u32 reach; // how far members who do not fit may be put, in spacings to each side
    u32 found; // set by the call
} Deployment;

// Gives each of `count` groups the places of its formation that are free, level and connected to
// its centre. For the other members, it tries at most `tries` nearby points in all. `places` gets
// x, y and z for each position found, and must have room for every member. Spawns no actor. It
// finds none if there are more members than any world can hold. False if memory runs out.
bool gar_find_deployment_places(World *w, Deployment *deployments, u32 count, u64 tries,
                                f64 *places);
// [/python]
