// Lists the NPCs whose alert Python has to decide, and sets the level that it decides on.
#pragma once

#include "core/base.h"

// [python]
// Of those who have just looked: whose alert needs a decision. The reasons are AlertTrigger bits.
u32 gar_alert_changes(World *w);
// Sets its level of alertness and what goes with it. Returns whether its alert is now too low.
bool gar_set_alertness(World *w, Handle actor, u8 level, u8 least_alert, u16 icon,
                       bool weapon_ready);
// [/python]
