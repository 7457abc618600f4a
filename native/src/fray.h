// A figure in a fight: whom it may take on, and what a blow is worth.
#pragma once

#include "groups.h"

// Whether its group's order keeps it from taking on an enemy who is so far from it.
bool fray_forbid(const World *w, u32 slot, const Fact *fact, f64 away);
// Keeps each shooter told of one enemy of the group that they are to shoot at.
void fray_name_marks(World *w, Group *group);
void fray_note_target(World *w, u32 slot);
// For a hit on or by a figure. Returns the damage that it comes to, and shakes the victim's group.
f64 fray_take_hit(World *w, const Hit *hit, f64 damage);
