// Morale, and the fear that follows from it.
#pragma once

#include "core/base.h"

// [python]
// Moves morale toward its type's value, and sets IS_SHAKEN and IS_AFRAID, for each actor that is
// due.
void gar_update_morale(World *w);
// As morale_shift, with `may_jolt`. False if the actor is not alive.
bool gar_shift_morale(World *w, Handle actor, f64 by);
// [/python]

// Adds `by` to morale, which stays from 0 to 1. With `may_jolt`, a large change sets IS_JOLTED.
// Players and figures in groups are not affected.
void morale_shift(World *w, u32 slot, f64 by, bool may_jolt);
// Changes the morale of the NPCs that see or hear the death of the actor in slot `dead`.
void morale_on_death(World *w, u32 dead);
