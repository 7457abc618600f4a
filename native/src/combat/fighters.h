// A fighter's slow state: its range case, its shield, its healing, and whether it is pinned down.
#pragma once

#include "core/base.h"

// [python]
// Updates these for each actor that sensed in this tick, and notes where searchers have looked.
void gar_update_fighters(World *w);
// [/python]

// Updates the RangeCase from the target's last known position. Signals WAKE_TACTICS if that changes
// the behaviour.
void update_range_case(World *w, u32 slot);
