// Attacking a target: where to stand, when the NPC is ready, and starting the attack.
#pragma once

#include "core/base.h"

// [python]
// Attacks its target with what it has in hand: a shot in this mode, or a technique drawn by weight.
bool gar_strike(World *w, Handle actor, u8 fire_mode);
// Hurts another at once, if there is a clear line to it within this range and no ally in the way.
bool gar_beam(World *w, Handle actor, Handle enemy, f64 range, f64 damage);
// A place at about this range from the target, with a clear line to it, that
// the actor can reach.
OptionalPoint gar_attack_position(World *w, Handle actor, f64 range);
// [/python]

// Whether it is where it can attack the target that it sees. Sets `ready` if it could do so now.
bool attack_in_position(World *w, u32 slot, bool *ready);
// For one that is ready: signals WAKE_IN_REACH, or WAKE_NO_LINE if it stands and an ally is in the
// way.
void attack_signal_ready(World *w, u32 slot, bool stands);
