// Applies a hit: shields, damage, morale, the hit reaction, and what the victim learns.
#pragma once

#include "core/world.h"

// [python]
// Hurts an actor at once. The attacker may be 0.
bool gar_damage(World *w, Handle victim, Handle attacker, f64 amount, u8 effect, bool unshielded);
// [/python]

// The damage of a hit that was blocked, and has only its effect.
static const f64 BLOCKED = -1;

// At once. Within a pass, use queue_hit, so that the order of slots gives no advantage.
void apply_hit(World *w, const Hit *hit);
