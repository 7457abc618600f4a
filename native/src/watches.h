// Tests that watch on behalf of Python's systems, and list only those who need a decision.
#pragma once

#include "base.h"

// [python]
// Of those who have just looked: whose alert needs a decision. The reasons are AlertTrigger bits.
u32 gar_alert_changes(World *w);
// Of those who have just looked: who sees its target while an idle ally is within call.
u32 gar_help_wanted(World *w);
// Tells the allies within an actor's call who have no target where it knows another to be.
// Lists them.
u32 gar_tell_allies(World *w, Handle actor, Handle about);
// Works out what a player could do to each of those who have just looked.
void gar_offer_context(World *w);
// The same for one actor, as it is now.
u8 gar_context(World *w, Handle actor);
// Sets its level of alertness and what goes with it. Returns whether its alert is now too low.
bool gar_set_alertness(World *w, Handle actor, u8 level, u8 least_alert, u16 icon,
                       bool weapon_ready);
// Says a line, unless it or an ally near by has spoken too lately.
bool gar_speak(World *w, Handle actor, u16 line);
// Lists the planners that have a reason to wake, with their reasons, and clears all signals.
// Those whose one reason is WAKE_STRIKE do that instead.
u32 gar_collect_wakes(World *w);
// [/python]
