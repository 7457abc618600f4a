// Getting out of the way of shots.
#pragma once

#include "core/base.h"

// Starts a dodge for each fighting enemy of the shooter within `width` metres of the line of fire.
// The line runs from `from`, at height `z`, to `to`.
void dodging_warn(World *w, u32 shooter, Vec from, f64 z, Vec to, f64 width);
// Adds the dodge to the NPC's desired velocity. Returns whether it is dodging now.
bool dodging_steer(World *w, u32 slot);
// Whether a dodge keeps the NPC from starting a shot.
bool dodging_holds_fire(const World *w, u32 slot);
