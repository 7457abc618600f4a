// The perception pass of a tick.
#pragma once

#include "core/base.h"

// [python]
// Spreads the queued sounds, and lets each actor look and smell if it is due or has `sense_now`
// set. Leaves these actors in World.lookers. The passes for alert, threat, services and context
// actions visit only them.
void gar_sense(World *w);
// Makes the actor watch `other` for `ticks`, even outside its field of view. An `other` of 0 ends
// this. False if the actor is not alive, or `other` is gone or is the actor itself.
bool gar_force_attention(World *w, Handle actor, Handle other, u32 ticks);
// [/python]

// Whether the time of an actor's perception override is up, or the actor that it watches is dead.
bool override_has_ended(const World *w, u32 slot);
