// Where an NPC that is searching for an enemy goes next.
#pragma once

#include "core/base.h"

// [python]
// A point that the actor can reach, within a walk of `radius` from (x, y, z), and apart from its
// allies' goals. `seen` has x, y and z for each of `count` points that it has already searched.
// With `hunt`, it is the likeliest hiding place, preferably in the direction (ahead_x, ahead_y).
// Otherwise it is the nearest to (x, y).
OptionalPoint gar_search_spot(World *w, Handle actor, f64 x, f64 y, f64 z, f64 radius, bool hunt,
                              f64 ahead_x, f64 ahead_y, const f64 *seen, u32 count);
// The nearest point to (x, y, z) that the actor can walk to.
OptionalPoint gar_nearest_reachable(World *w, Handle actor, f64 x, f64 y, f64 z);
// [/python]
