// Local avoidance: bends each desired velocity round other bodies, and then moves every actor.
#pragma once

#include "core/base.h"

// [python]
// Moves every living actor by one tick. Each decides from where the others stood before the pass,
// so the order of slots has no effect.
void gar_avoid(World *w);
// [/python]
