// Where an NPC that is searching for an enemy goes next.
#pragma once

#include "core/base.h"

// [python]
// The nearest point to (x, y, z) that the actor can walk to.
OptionalPoint gar_nearest_reachable(World *w, Handle actor, f64 x, f64 y, f64 z);
// [/python]
