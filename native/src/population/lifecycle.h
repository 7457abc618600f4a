// Actors spawning, changing side, dying and being removed. Every function refuses a stale handle.
#pragma once

#include "core/base.h"

// [python]
// Takes the lowest free slot. Returns 0 if the world is full, the type unset or the place solid.
Handle gar_spawn(World *w, u32 type, u8 side, f64 x, f64 y, f64 heading, const char *name);
bool gar_remove(World *w, Handle actor);
bool gar_set_side(World *w, Handle actor, u8 side);
// Above 0 revives; at 0 the actor dies in the next gar_deaths.
bool gar_set_health(World *w, Handle actor, f64 health);
// Marks as dead, and lists, those who have no health left.
u32 gar_deaths(World *w);
// [/python]
