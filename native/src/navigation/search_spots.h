// Where a searcher goes next.
#pragma once

#include "core/base.h"

// [python]
// Makes the answer a place that it can walk to, within a radius of (x, y) as feet go, and apart
// from where its allies are bound. `seen` has x and y for each place that it has been to already.
// With `hunt` it is the likeliest for someone to be hiding in, best of all toward (ahead_x,
// ahead_y); otherwise it is the nearest to (x, y).
OptionalPoint gar_search_spot(World *w, Handle actor, f64 x, f64 y, f64 radius, bool hunt,
                              f64 ahead_x, f64 ahead_y, const f64 *seen, u32 count);
// Makes the answer the nearest place to (x, y) that it can walk to.
OptionalPoint gar_nearest_reachable(World *w, Handle actor, f64 x, f64 y);
// [/python]
