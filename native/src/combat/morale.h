// Morale, and a fighter's other slow state: its range case, its shield and its healing.
#pragma once

#include "core/base.h"

// [python]
// Updates the range case, shield, morale and health of each actor that sensed in this tick.
void gar_update_fighters(World *w);
// As morale_shift, with `may_jolt`. False if the actor is not alive.
bool gar_shift_morale(World *w, Handle actor, f64 by);
// Lists the NPCs that sensed in this tick, are due, and see a Catalyst that they react to. The
// reason is that Catalyst. Returns how many.
u32 gar_catalysts_met(World *w);
// Lists the calm NPCs that sensed in this tick, have yet to greet, and see a friendly player in
// range. The reason is the player's slot. Returns how many.
u32 gar_greetings_due(World *w);
// [/python]

// Adds `by` to morale, which stays from 0 to 1. With `may_jolt`, a large change sets IS_JOLTED.
// Players and figures in groups are not affected.
void morale_shift(World *w, u32 slot, f64 by, bool may_jolt);
// Changes the morale of the NPCs that see or hear the death of the actor in slot `dead`.
void morale_on_death(World *w, u32 dead);
// Updates the RangeCase from the target's last known position. Signals WAKE_TACTICS if that changes
// the behaviour.
void update_range_case(World *w, u32 slot);
