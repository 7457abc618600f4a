// The fight circle: which attackers of one target hold a turn (attack token), and where the others
// stand.
#pragma once

#include "core/actor_rows.h"

// [python]
// Gives each attacker a Role and a place on a ring, and sets IS_WAITING and IS_STANDING_OFF. Works
// once in each look interval, and in any tick in which a turn has changed. `rest` is how long a
// ring rests for each second of a wave of attacks.
void gar_arrange_circles(World *w, f64 rest);
// The actor's place on the ring round its target. Not found if it has none.
OptionalPoint gar_ring_place(World *w, Handle actor);
// Whether the NPC would lose its turn by swapping between a ranged and a melee weapon.
bool gar_swap_costs_turn(World *w, Handle actor);
// [/python]

// Call when the NPC's target has changed. Against a player or a champion, it starts by waiting.
void fight_circle_join(World *w, u32 slot);
// 1 if the enemy in `fact` has no room for this NPC as a melee attacker, and otherwise 0. Unless
// `closely`, it assumes that the other attackers weigh as much as this NPC.
f64 fight_circle_crowding(const World *w, u32 slot, const Fact *fact, bool closely);
// False while the NPC needs a turn and has no unspent one.
bool fight_circle_lets_attack(const World *w, u32 slot);
// Call when the NPC swaps between a ranged and a melee weapon. These have separate turns, so
// unless one of the other kind is free, it gives up its turn, and counts as having waited since its
// last attack.
void fight_circle_change_weapon(World *w, u32 slot);
