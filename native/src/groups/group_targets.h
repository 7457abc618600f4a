// Spreads the fire of a ranged group over the members of an enemy group.
#pragma once

#include "core/world_rows.h"

// Forgets the group's `shooter` in time, and follows it while a pursuing member sees it. Call
// during a sync.
void group_track_shooter(World *w, Group *group);
// Reveals one member of the enemy group to each shooter, which then targets it; or else a lone
// enemy that has shot the group. Call during a sync.
void group_assign_targets(World *w, Group *group);
