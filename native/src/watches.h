// Tests that watch on behalf of Python's systems, and list only those who need a decision.
#pragma once

#include "base.h"

// [python]
// Of those who have just looked: who has sensed an enemy while calm (the reason is 1), and who
// has sensed none for long enough while roused (0).
u32 gar_alert_changes(World *w);
// Of those who have just looked: who sees its target while an idle ally is within call.
u32 gar_help_wanted(World *w);
// Tells the allies within an actor's call who have no target where it knows another to be.
// Lists them.
u32 gar_tell_allies(World *w, Handle actor, Handle about);
// Lists the planners that have a reason to wake, with their reasons, and clears all signals.
u32 gar_collect_wakes(World *w);
// [/python]
