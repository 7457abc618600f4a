// Vision: who is in view, and how soon an enemy is recognised.
#pragma once

#include "core/spatial_hash.h"
#include "core/tuning.h"

typedef enum { VIEW_NONE, VIEW_GLIMPSE, VIEW_CLEAR } ViewQuality;

// One actor's sight as it is in this tick.
typedef struct {
    const ActorType *type;
    u32 slot, observers;
    Vec at, look;
    f64 range, peripheral_range, recognise_range, close_range, delay;
    f64 edge, peripheral_edge; // the cosine of half of each angle, squared with its sign kept
    f64 bar;                   // for fact_has_room
    bool sneaking_works;
    bool in_the_open; // nothing at all stands among it and those whom it will look at
    u8 friends_near, foes_near;
} Eyes;

Eyes sight_eyes(const World *w, u32 slot);
// Writes out those who may be in view, and counts those near it. In a crowd it takes the nearest,
// those whom it knows, the players, and a share of the rest that goes round from look to look.
u32 sight_find(const World *w, Eyes *eyes, const Neighbour *self, bool friends_too, u32 *found);
// Sets `in_the_open`. That one test spares a line to each.
void sight_test_open_area(const World *w, Eyes *eyes, const u32 *others, u32 count);
// With `any_side` it has the other in mind, wherever it is looking.
void sight_enemy(World *w, Eyes *eyes, u32 other, bool any_side);
// Returns how well it has seen one who is not hostile, alive or dead.
ViewQuality sight_friend(World *w, const Eyes *eyes, u32 other, bool any_side);
