// A body's way through the air on a drop or a jump. It is in MODE_LINK meanwhile, between its
// present waypoint and the next.
#pragma once

#include "core/surfaces.h"

// Takes off from the actor's present waypoint, whose link is LEAP_LINK.
void leap_begin(World *w, u32 slot);
// Where the leap began, and where it ends.
Spot leap_start(const World *w, u32 slot);
Spot leap_end(const World *w, u32 slot);
// The height of the body after this share of the leap's time.
f64 leap_height(const World *w, u32 slot, f64 share);
