// Blows and shots: reach, wind-up, damage and death.
#pragma once

#include "world.h"

// [python]
// Attacks its target with what it has in hand: a shot in this mode, or a technique drawn by weight.
bool gar_strike(World *w, Handle actor, u8 fire_mode);
// Hurts another at once, if there is a clear line to it within this range and no ally in the way.
bool gar_beam(World *w, Handle actor, Handle enemy, f64 range, f64 damage);
// Lands the blows that are due, moves projectiles, and then applies all damage together.
void gar_resolve_combat(World *w);
// Hurts an actor at once. The attacker may be 0.
bool gar_damage(World *w, Handle victim, Handle attacker, f64 amount, u8 effect, bool unshielded);
// Marks as dead, and lists, those who have no health left.
u32 gar_deaths(World *w);
// Makes the answer a place at about this range from the target, with a clear line to it, that
// the actor can reach.
bool gar_attack_position(World *w, Handle actor, f64 range);
// Whether walls and heights would let it see its target from a place.
bool gar_sees_target_from(World *w, Handle actor, f64 x, f64 y);
// [/python]

// Shots leave from, and are aimed at, this share of a body's height.
static const f64 CHEST = 0.7;

// Whether it is where it can attack the target that it sees. Sets `ready` if it could do so now.
bool combat_in_position(World *w, u32 slot, bool *ready);
// For one that is ready: signals WAKE_IN_REACH, or WAKE_NO_LINE if it stands and an ally is in the
// way.
void combat_signal_reach(World *w, u32 slot, bool stands);
// Whether a blow or a shot from one could reach the other, as far as walls and heights go.
bool combat_has_line(const World *w, u32 slot, u32 other);
// As gar_sees_target_from, for one that has a target.
bool combat_sees_from(const World *w, u32 slot, Vec place);
// The damage of a hit that was blocked, and has only its effect.
static const f64 BLOCKED = -1;
void combat_queue_hit(World *w, Hit hit);
