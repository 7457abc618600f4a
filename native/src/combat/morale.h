// Morale, and the rest of how a fighter stands: its range case, its shield and its healing.
#pragma once

#include "core/base.h"

// [python]
// For those who have just looked.
void gar_update_fighters(World *w);
// Adds to morale. A large enough change jolts it.
bool gar_shift_morale(World *w, Handle actor, f64 by);
// Of those who have just looked and are due: who sees a catalyst that it minds, as the reason.
u32 gar_catalysts_met(World *w);
// Of the same: who has yet to greet a player, and sees one near that is no enemy, as the reason.
u32 gar_greetings_due(World *w);
// [/python]

void morale_shift(World *w, u32 slot, f64 by, bool may_jolt);
// For those who see or hear a death.
void morale_on_death(World *w, u32 dead);
// Brings the range case up to date with where it believes its target to be.
void update_range_case(World *w, u32 slot);
