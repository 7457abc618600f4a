// Spreads the fire of a ranged group over the members of an enemy group.
#pragma once

#include "core/world_rows.h"

// Reveals one member of the enemy group to each shooter, which then targets it. Call during a sync.
void group_assign_targets(World *w, Group *group);
