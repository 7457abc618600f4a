// Getting out of the way of shots.
#pragma once

#include "core/base.h"

// Gives each NPC who is fighting, and within `width` of a line of fire, a desire to leave it.
void dodging_warn(World *w, u32 shooter, Vec from, f64 z, Vec to, f64 width);
// Adds that desire to the velocity that it wishes for. Returns whether it is dodging now.
bool dodging_steer(World *w, u32 slot);
// Whether it may not begin a shot for it.
bool dodging_holds_fire(const World *w, u32 slot);
