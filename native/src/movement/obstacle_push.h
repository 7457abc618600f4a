// Obstacles push aside the bodies, corpses and drops that they overlap.
#pragma once

#include "core/world_rows.h"

// One tick of it. What is pushed slides over the ground as a walker does, so it passes no wall and
// no ledge, and it waits if it has no way out. A placed body does not move.
void obstacles_push(World *w);
// Puts the figures of a group that overlap an obstacle beside it at once. For a crew that has just
// been deployed, together with its engine.
void obstacles_place_crew(World *w, const Group *crew);
