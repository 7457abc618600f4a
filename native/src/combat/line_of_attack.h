// Whether walls and heights let an NPC hit or see its target.
#pragma once

#include "core/world.h"
#include "map/stature.h"

// [python]
// Whether walls and heights would let the actor see its target's last known position from (x, y,
// z). False if it has no living target.
bool gar_sees_target_from(World *w, Handle actor, f64 x, f64 y, f64 z);
// [/python]

// Whether walls and heights let a blow or a shot from `slot` reach `other`. Range is not tested.
bool has_line_of_attack(const World *w, u32 slot, u32 other);
// The height that a shot at `mark` leaves from. On a level with floors or from a mesh, a shooter
// raises its weapon to its eye if that clears a parapet.
f64 muzzle_height(const World *w, u32 slot, Spot mark);
// As gar_sees_target_from, for an actor that is known to have a target.
bool sees_target_from(const World *w, u32 slot, Spot place);
