// Shooting: leading a target, aiming errors, clips and reloads.
#pragma once

#include "core/surfaces.h"

// [python]
// Starts a shot in fire mode 0 or 1, at `enemy`, or at (x, y, z) if that is 0. The shot leaves when
// its wind-up ends. False if the actor has no loaded ranged weapon in hand, or cannot attack yet.
bool gar_shoot(World *w, Handle actor, Handle enemy, f64 x, f64 y, f64 z, u8 mode);
// Fires at once, with no error and no ammunition, from the ranged weapon with this index. The actor
// need not hold it. False if a wall, or an actor that is not hostile, is in the way.
bool gar_shoot_with(World *w, Handle actor, Handle enemy, u32 weapon);
// Drops a shot of the ranged weapon with this index on (x, y, z). False for any other weapon.
bool gar_shoot_from_sky(World *w, f64 x, f64 y, f64 z, u32 weapon);
// [/python]

// As gar_shoot, at where the NPC's unseen target would be if it stood up.
void shooting_suppress(World *w, u32 slot);
// Updates the NPC's estimate of its target's velocity, when its skill says that this is due.
void shooting_estimate_velocity(World *w, u32 slot);
// Call when `blow_at` has come. Launches the shot, and takes the next clip if this one is empty.
void shooting_fire(World *w, u32 slot);
// Call when `ends_at` has come. Ends the attack, and starts the action of reloading if needed.
void shooting_finish(World *w, u32 slot);
// Degrees above level that the actor aims: at its target, along the arc of its shot if that falls.
f64 shooting_pitch(const World *w, u32 slot);
