// Shares the tiles out among the layers, so that a surface seldom runs from one into another.
//
// Ground is cut into patches, wherever the number of surfaces over or under it changes. Patches are
// joined into sheets, along their longest borders first, unless they lie over each other. Each
// sheet then takes the layer that has most room for it, and each wall that of the ground beside it.
#pragma once

#include "map/bake_state.h"

// Fills the cells of `baked`, whose `layers` must be the most tiles in one column, not
// counting spare walls.
void bake_layers(Bake *bake, Baked *baked);
