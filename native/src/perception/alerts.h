// Lists the NPCs whose alert Python must decide, and stores the level that Python chooses.
#pragma once

#include "core/base.h"

// [python]
// Lists the NPCs that sensed in this tick and whose alert needs a decision. Each reason is a set of
// AlertTrigger bits. Returns how many.
u32 gar_alert_changes(World *w);
// Sets the alertness level, the lowest Alert at that level and whether the weapon
// is ready. Emits EVENT_ALERTNESS if the level changes. Returns whether the actor's alert is now
// below `least_alert`; false for bad arguments.
bool gar_set_alertness(World *w, Handle actor, u8 level, u8 least_alert, bool weapon_ready);
// [/python]
