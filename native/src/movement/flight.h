// Figures that fly to their places, over any obstacle, while their group is in the air.
#pragma once

#include "core/base.h"

// Puts the figure in the air. Always returns true, which tells steering that it is moving.
bool flight_take_off(World *w, u32 slot);
// Moves a flying figure by one tick. It lands when its group has landed, or if it has no group.
void flight_update(World *w, u32 slot);
