// How the senses measure distance. On a flat map, ranges are as seen from above. On a level with
// floors or from a mesh, they count height too.
#pragma once

#include "core/surfaces.h"

static inline f64 range2_between(const Map *map, Spot a, Spot b) {
    return distance2(a.at, b.at) + (is_flat(map) ? 0 : square(a.z - b.z));
}

// For actors a few metres apart: whether a floor may lie between two heights.
static inline bool storeys_apart(const Map *map, f64 a_z, f64 b_z) {
    return has_floors(map) && fabs(a_z - b_z) > STOREY;
}
