// Places on a ring round a target.
#pragma once

#include "core/world.h"

enum { RING_UNITS = 8 }; // units of Targeting.ring_radius in one metre

// Metres from the centre of the actor in slot `centre` to its innermost ring.
f64 ring_radius(const World *w, u32 centre);
// Spreads `members` evenly over the open parts of a ring of `radius` metres, each near to where it
// stands. Those that do not fit go on outer rings. Reorders `members`. Unless `afresh`, it does
// nothing if all have places.
void ring_spread(World *w, SortedSlot *members, u32 count, u32 centre, f64 radius, bool afresh);
