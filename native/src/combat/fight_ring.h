// Places on a ring round a target.
#pragma once

#include "core/world.h"

enum { RING_UNITS = 8 }; // to a metre

f64 ring_radius(const World *w, u32 centre);
// Spreads them evenly over the parts of a ring that are open, each as near as can be to where it
// is, and in further rings if they do not fit. Unless `afresh`, only if one of them has no place.
void ring_spread(World *w, SortedSlot *members, u32 count, u32 centre, f64 radius, bool afresh);
