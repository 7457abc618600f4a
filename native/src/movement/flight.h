// Figures that fly to their places while their group is aloft, over whatever is in the way.
#pragma once

#include "core/base.h"

// Returns true, for being under way.
bool flight_take_off(World *w, u32 slot);
// One tick of flight. It comes down once its group has, or if it has none.
void flight_update(World *w, u32 slot);
