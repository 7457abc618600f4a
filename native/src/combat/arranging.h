// The pass that arranges every fight circle: who takes a turn, who waits, and who stands off.
#pragma once

#include "core/base.h"

// [python]
// Gives each attacker a Role and a place on a ring, and sets IS_WAITING and IS_STANDING_OFF. Works
// once in each look interval, and in any tick in which a turn has changed. `rest` is how long a
// ring rests for each second of a wave of attacks.
void gar_arrange_circles(World *w, f64 rest);
// [/python]
