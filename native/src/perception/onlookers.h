// Finds the NPCs that can see something that is not an actor, such as a dark lamp or an open door.
#pragma once

#include "core/base.h"

// [python]
// Lists the NPCs with INTERPRETER_OUT_OF_PLACE, not fighting, that see the point `height` above the
// ground at (x, y, z) from within `range`. `shade` is how dark it is there, from 0 to 1. Within
// `all_round`, they need not be facing it.
u32 gar_onlookers(World *w, f64 x, f64 y, f64 z, f64 height, f64 range, f64 shade, f64 all_round);
// [/python]
