// Shares the enemies of one group out among the shooters of another.
#pragma once

#include "core/world_rows.h"

// Keeps each shooter told of one enemy of the group that they are to shoot at.
void group_assign_targets(World *w, Group *group);
