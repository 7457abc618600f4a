// A fighter's slow state: its range case, its shield and its healing.
#pragma once

#include "core/base.h"

// [python]
// Updates the range case, shield and health of each actor that sensed in this tick.
void gar_update_fighters(World *w);
// [/python]

// Updates the RangeCase from the target's last known position. Signals WAKE_TACTICS if that changes
// the behaviour.
void update_range_case(World *w, u32 slot);
