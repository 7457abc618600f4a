// Distances between battle groups, and which groups are near or in the way.
#pragma once

#include "core/world_rows.h"

// [python]
// Metres between the edges of two.
f64 gar_group_gap(World *w, u32 number, u32 other);
// Lists the hostile groups within a gap of one that are not routing.
u32 gar_groups_near(World *w, u32 number, f64 gap);
// The number of the nearest other that stands between a group and a point, or 0.
u32 gar_group_in_way(World *w, u32 number, u32 ignored, f64 x, f64 y);
// [/python]

// Metres between the edges of two groups.
f64 group_gap(const Group *a, const Group *b);
// Sets its `nearest` and its `gap`.
void group_find_nearest(World *w, Group *group);
