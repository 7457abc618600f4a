// A figure in a fight: whom it may take on, and what a blow is worth.
#pragma once

#include "core/world.h"

// Whether its group's order keeps it from taking on an enemy who is so far from it.
bool group_forbids_target(const World *w, u32 slot, const Fact *fact, f64 away);
void group_note_target(World *w, u32 slot);
// For a hit on or by a figure. Returns the damage that it comes to, and shakes the victim's group.
f64 group_take_hit(World *w, const Hit *hit, f64 damage);
