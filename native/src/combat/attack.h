// Attacking a target: where to stand, when the NPC is ready, and starting the attack.
#pragma once

#include "core/base.h"

// [python]
// Starts an attack on the actor's target with the weapon in hand: a shot in `fire_mode` (0 or 1),
// or a technique drawn by weight. False if no attack could start.
bool gar_strike(World *w, Handle actor, u8 fire_mode);
// Deals `damage` to the enemy at once. False if the enemy is beyond `range` metres, or if a wall or
// an actor that is not hostile is in the way.
bool gar_beam(World *w, Handle actor, Handle enemy, f64 range, f64 damage);
// [/python]

// Whether the NPC can attack its visible target from where it stands. Sets `ready` if it could
// start an attack now, which may be a lunge or a shot on the move.
bool attack_in_position(World *w, u32 slot, bool *ready);
// For an NPC that is ready: signals WAKE_IN_REACH and WAKE_STRIKE. If an ally is in the way of a
// shot, it signals WAKE_NO_LINE if the NPC `stands`, and otherwise nothing.
void attack_signal_ready(World *w, u32 slot, bool stands);
