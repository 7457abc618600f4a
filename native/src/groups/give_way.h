// What a marching group does about the friendly groups in its way.
#pragma once

#include "core/surfaces.h"
#include "core/world_rows.h"

typedef struct {
    bool waits, goes_round;
    f64 pace_limit; // in metres a second; 0 for none
    Spot round[2];  // with `goes_round`: beside the friends, and past them
} GiveWay;

// For a group whose anchor is heading straight for `next`, at up to `speed` metres a second. It
// follows a friend that goes its way, waits for one that crosses, and goes round any other.
GiveWay give_way(const World *w, const Group *group, Spot next, f64 speed);
// Whether the group could go straight to `next`, with no wall or friend near in its way.
bool give_way_is_clear(const World *w, const Group *group, Spot next);
