// Moves a group by its order: one path for the whole group, which its anchor follows.
#pragma once

#include "core/world_rows.h"

// [python]
// Replaces the group's GroupOrder, with (x, y, z) as its goal. The group ends facing `heading`, or
// with NaN the direction that it walked. `foe` is the number of the group to attack; for HOLD, a
// group to shoot at or 0; and for BATTER, the row of a piece. With GAIT_AUTO the group walks, and
// runs when it charges or flees. False if the group or the foe does not exist. An ATTACK with a
// `foe` of 0 goes for the group's `shooter`.
bool gar_group_order(World *w, u32 number, u8 order, f64 x, f64 y, f64 z, f64 heading, u8 gait,
                     u32 foe);
// [/python]

// Moves and turns the anchor for one tick. *searches is how many more paths may be found in this
// tick.
void march_update(World *w, Group *group, int *searches);
