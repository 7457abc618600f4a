// An actor's memory of the bodies that have stood in its way.
#pragma once

#include "core/world.h"
#include "navigation/nav_grid.h"

// Adds a body as the newest, in place of the oldest.
void blockers_remember(World *w, u32 slot, u32 other);
// Fills in those that are remembered and still stand where they were. Returns whether there are
// any.
bool blockers_recall(const World *w, u32 slot, Blockers *found);
// Whether the straight walk to a place runs into one of those.
bool blockers_in_the_way(const World *w, u32 slot, Spot to);
