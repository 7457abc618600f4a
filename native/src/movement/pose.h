// What a game or a step says of how a body is held and lit. Each is false for a stale handle or a
// value out of range.
#pragma once

#include "core/base.h"

// [python]
// Takes a Posture. If `own`, it is also the one that the actor goes back to when a step ends.
bool gar_set_posture(World *w, Handle actor, u8 posture, bool own);
// For a placed body: how many metres its feet are above the ground, and how many degrees above
// level it aims. A NaN keeps the old value.
bool gar_set_lift_and_pitch(World *w, Handle actor, f64 lift, f64 pitch);
// How well the actor can be seen, from 0 to 1. With NaN, the light on it decides again.
bool gar_set_visibility(World *w, Handle actor, f64 visibility);
// Has the actor carry a light of this radius, or none for 0.
bool gar_set_torch(World *w, Handle actor, f64 radius);
// [/python]
