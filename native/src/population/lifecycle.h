// Actors spawning, changing side, dying and being removed. Every function refuses a stale handle.
#pragma once

#include "core/base.h"

// [python]
// Spawns an actor in the lowest free slot. `name` may be empty. Returns 0 if the world is full, the
// type is not set, or (x, y, z) is solid.
Handle gar_spawn(World *w, u32 type, u8 side, f64 x, f64 y, f64 z, f64 heading, const char *name);
// Despawns an actor, living or dead, and frees its slot.
bool gar_remove(World *w, Handle actor);
// Moves an actor to another side (faction).
bool gar_set_side(World *w, Handle actor, u8 side);
// Gives a living actor another type, with that type's weapon and the same share of its health.
// False if it is attached or in a battle group, or if only one of the two types is a player.
bool gar_set_type(World *w, Handle actor, u32 type);
// Health above 0 revives a dead actor. At 0, the actor dies in the next gar_deaths.
bool gar_set_health(World *w, Handle actor, f64 health);
// Kills and lists the actors that have no health left.
u32 gar_deaths(World *w);
// [/python]
