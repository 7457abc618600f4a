// Applies a hit: shields, damage, morale, the hit reaction, and what the victim learns.
#pragma once

#include "core/world.h"

// [python]
// Deals `amount` of damage at once, with an Effect. `attacker` may be 0. `unshielded` ignores the
// shield ability. False if the victim is not alive or the amount is negative.
bool gar_damage(World *w, Handle victim, Handle attacker, f64 amount, u8 effect, bool unshielded);
// [/python]

// The damage of a hit that was blocked, and has only its effect.
static const f64 BLOCKED = -1;

// Applies a hit at once. Within a pass use queue_hit, so that the order of slots gives no
// advantage.
void apply_hit(World *w, const Hit *hit);
