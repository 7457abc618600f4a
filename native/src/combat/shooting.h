// Shooting: leading a target, the errors of a hand, clips and reloads.
#pragma once

#include "core/base.h"

// [python]
// Begins a shot at an actor, or with 0 at a point. It is loosed when its wind-up is over.
bool gar_shoot(World *w, Handle actor, Handle enemy, f64 x, f64 y, u8 mode);
// Looses a shot at once from a weapon that it does not hold, and that never runs out.
bool gar_shoot_with(World *w, Handle actor, Handle enemy, u32 weapon);
// Has a shot fall on a point from the sky.
bool gar_shoot_from_sky(World *w, f64 x, f64 y, u32 weapon);
// [/python]

bool shooting_friend_in_line(World *w, u32 slot, Vec from, Vec to, f64 to_z);
f64 shooting_aim_height(const World *w, u32 slot, u32 other);
// Keeps up its estimate of how its target is moving.
void shooting_estimate_velocity(World *w, u32 slot);
// When its `blow_at`, and its `ends_at`, have come.
void shooting_fire(World *w, u32 slot);
void shooting_finish(World *w, u32 slot);
