// Finds the ground on top of the solids, drops what nobody could stand on, and adds the walls.
#pragma once

#include "map/bake_state.h"

// Fills `tiles` and `first_tile` from the solids.
void bake_surfaces(Bake *bake);
