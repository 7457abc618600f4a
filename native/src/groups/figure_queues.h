// Keeps figures from pressing into a heap at a ladder, a tower or a gap.
#pragma once

#include "core/world_rows.h"

// Gives each figure that is bound for a ladder or a tower its place in that link's queue, and slows
// each figure that is close behind a friend. Call at the end of a sync.
void figure_queues_update(World *w);
