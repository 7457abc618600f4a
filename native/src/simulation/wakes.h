// Collects the planners that have to wake in this tick.
#pragma once

#include "core/base.h"

// [python]
// Lists the NPCs whose planners must wake, with their Wake bits as the reason, and clears all
// pending signals. An NPC whose only reason is WAKE_STRIKE usually strikes here, and is not listed.
u32 gar_collect_wakes(World *w);
// [/python]
