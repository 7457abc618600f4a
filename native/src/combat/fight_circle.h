// The fight circle: among those who want one target, who may attack, and where the rest stand.
#pragma once

#include "core/actor_rows.h"

// [python]
// Hands out turns and places, and sets each member's conditions to suit.
void gar_arrange_circles(World *w);
// Its place on a ring, if it has one.
OptionalPoint gar_ring_place(World *w, Handle actor);
// [/python]

// For one whose target has changed. Round a player or a champion it starts by waiting.
void fight_circle_join(World *w, u32 slot);
// How far over its limit an enemy would be with this one too, from 0 to 1. Unless it looks
// `closely`, it takes the other attackers to weigh what it does.
f64 fight_circle_crowding(const World *w, u32 slot, const Fact *fact, bool closely);
// Not while it waits to hear whether it has a turn, or another.
bool fight_circle_lets_attack(const World *w, u32 slot);
// Shots and blows have separate turns, so one who swaps in its turn joins the other queue, as one
// who has waited since its last attack.
void fight_circle_change_weapon(World *w, u32 slot);
