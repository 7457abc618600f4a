// Collects the planners that have to wake in this tick.
#pragma once

#include "core/base.h"

// [python]
// Lists the planners that have a reason to wake, with their reasons, and clears all signals.
// Those whose one reason is WAKE_STRIKE do that instead.
u32 gar_collect_wakes(World *w);
// [/python]
