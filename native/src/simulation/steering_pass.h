// Turns each standing order into a desired velocity, by calling the folder that steers it.
#pragma once

#include "core/base.h"

// [python]
// Sets each body's `wish`, and finds the paths that are requested. gar_avoid then moves the bodies.
// Lists the actors that have come to a closed door, with the door's index as the reason, and
// those that other bodies block, with a Blockage.
u32 gar_steer(World *w);
// [/python]
