// A group's standing order: the one path that it finds, and its anchor's way along that.
#pragma once

#include "core/world_rows.h"

// [python]
// Replaces the order. It ends facing `heading`, or with NaN the way that it went. `foe` is the
// number of the group to attack. For one that holds it is a group to shoot at, or 0; to batter, the
// row of a piece. With GAIT_AUTO it walks, and runs when it charges or flees.
bool gar_group_order(World *w, u32 number, u8 order, f64 x, f64 y, f64 heading, u8 gait, u32 foe);
// [/python]

// `searches` is how many more paths may be found in this tick.
void march_update(World *w, Group *group, int *searches);
