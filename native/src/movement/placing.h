// Putting a body in a place at once, and telling a teleport from a stride.
#pragma once

#include "core/surfaces.h"

// [python]
// Teleports a body to (x, y, z), with a heading in degrees and a velocity in metres a second. A NaN
// heading keeps the old one. If `placed`, nothing in the world moves the body afterwards. False if
// the actor is gone or the point has no floor. It counts in Label.teleports, unless the body could
// have walked there since it was last placed.
bool gar_place(World *w, Handle actor, f64 x, f64 y, f64 z, f64 heading, f64 vx, f64 vy,
               bool placed);
// [/python]

// Stands a body on the free ground nearest to a place, and drops its route. With `teleports`, the
// body did not travel to this place, however near it is.
void placing_land(World *w, u32 slot, Spot place, bool teleports);
