// Whether two places are near each other on foot, and not only as the crow flies.
#pragma once

#include "core/base.h"

// [python]
// Whether the walk from (x0, y0, z0) to (x1, y1, z1) is at most `metres`, give or take a cell. It
// passes doors that are not locked, and uses no link. `radius` is that of the walker's body.
bool gar_within_walk(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 radius,
                     f64 metres);
// [/python]
