// Blows and shots: reach, wind-up, damage and death.
#pragma once

#include "rows.h"

// [python]
// Begins a blow or a shot at the target, and holds the body while it lasts.
// Returns for how many ticks that is; 0 if it cannot.
u32 gar_strike(World *w, Handle actor);
// Lands the blows that are due, moves projectiles, and then applies all damage together.
void gar_resolve_combat(World *w);
// Hurts an actor at once. The attacker may be 0.
bool gar_damage(World *w, Handle victim, Handle attacker, f64 amount);
// Marks as dead, and lists, those who have no health left.
u32 gar_deaths(World *w);
// Makes the answer a place at about this range from the target, with a clear line to it, that
// the actor can reach.
bool gar_attack_position(World *w, Handle actor, f64 range);
// [/python]

// Shots leave from, and are aimed at, this share of a body's height.
static const f64 CHEST = 0.7;

// Whether it is where it can attack the target that it sees. If its weapon is ready too, signals
// WAKE_IN_REACH, or WAKE_NO_LINE when an ally is in the way.
bool combat_take_stand(World *w, u32 slot);
void combat_queue_hit(World *w, Handle attacker, Handle victim, f64 damage);
