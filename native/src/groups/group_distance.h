// Distances between battle groups, and which groups are near or in the way.
#pragma once

#include "core/world_rows.h"

// [python]
// Metres between the edges of two groups, given by number. 0 if either does not exist.
f64 gar_group_gap(World *w, u32 number, u32 other);
// Lists the numbers of the hostile groups that are within `gap` metres of the group's edge and are
// not routing.
u32 gar_groups_near(World *w, u32 number, f64 gap);
// The number of the nearest group between the group and (x, y), or 0. It skips routing groups and
// the group `ignored`.
u32 gar_group_in_way(World *w, u32 number, u32 ignored, f64 x, f64 y);
// [/python]

// Metres between the edges of two groups.
f64 group_gap(const Group *a, const Group *b);
// Sets the group's `nearest` enemy group and its `gap` to that.
void group_find_nearest(World *w, Group *group);
