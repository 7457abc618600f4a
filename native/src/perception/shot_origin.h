// What an NPC can tell of a shot whose shooter it does not see.
#pragma once

#include "core/world.h"

// Where the NPC believes that a shot from `from` came from. The direction is nearly right, and the
// distance roughly so, but never beyond the NPC's pursuit range.
Spot guess_origin(const World *w, u32 slot, Spot from);
// Disturbs the NPC with a sign that `attacker`, which may have gone, is at `guessed`. Returns
// whether it noticed.
bool notice_attacker(World *w, u32 slot, enum Stimulus stimulus, Handle attacker, Spot guessed);

// [python]
// As guess_origin, for something that was thrown from (x, y, z).
OptionalPoint gar_guess_origin(World *w, Handle actor, f64 x, f64 y, f64 z);
// [/python]
