// A group's standing order: the one path that it finds, and its anchor's way along that.
#pragma once

#include "groups.h"

// [python]
// Replaces the order. It ends facing `heading`, or with NaN the way that it went. `foe` is the
// number of the group to attack. For one that holds it is a group to shoot at, or 0; to batter, the
// row of a piece. With GAIT_AUTO it walks, and runs when it charges or flees.
bool gar_group_order(World *w, u32 number, u8 order, f64 x, f64 y, f64 heading, u8 gait, u32 foe);
// [/python]

// `searches` is how many more paths may be found in this tick.
void march_on(World *w, Group *group, int *searches);

// The newest is 0. NULL past the oldest that is kept.
static inline const Waypoint *march_crumb(const World *w, const Group *group, u32 age) {
    if (age >= group->crumbs || age >= CRUMBS_PER_GROUP) return NULL;
    return &w->crumbs[group->number * CRUMBS_PER_GROUP +
                      (group->crumbs - 1 - age) % CRUMBS_PER_GROUP];
}
