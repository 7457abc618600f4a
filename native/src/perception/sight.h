// Vision: who is in view, and how soon an enemy is recognised.
#pragma once

#include "core/tuning.h"

typedef enum { VIEW_NONE, VIEW_GLIMPSE, VIEW_CLEAR } ViewQuality;

// One actor's sight as it is in this tick.
typedef struct {
    const ActorType *type;
    u32 slot, observers;
    Vec at, look;
    f64 range, peripheral_range, recognise_range, close_range, delay;
    f64 edge, peripheral_edge; // the cosine of half of each angle, squared with its sign kept
    f64 lowest_priority;       // the cache of fact_has_room
    bool sneaking_works;
    f64 open_low, open_high; // a line to a point between these heights needs no raycast
    u8 friends_near, foes_near;
} Eyes;

// The share of its ranges at which the NPC sees what is in this much shade, from 0 to 1.
static inline f64 sight_in_shade(const Eyes *eyes, f64 shade) {
    return 1 - (1 - eyes->type->is.dark_range) * shade;
}

// Works out the actor's sight for this tick.
Eyes sight_eyes(const World *w, u32 slot);
// Sets `open_low` and `open_high` if nothing can block sight between the NPC and those of `others`
// that are on its storey. That one test saves a raycast to each. A flat map does without it.
void sight_test_open_area(const World *w, Eyes *eyes, const u32 *others, u32 count);
// Whether the NPC has a clear view of an actor now. It changes no fact.
bool sight_is_clear(const World *w, const Eyes *eyes, u32 other);
// Looks at one enemy, and updates the fact about it. `any_side` ignores the field of view.
void sight_enemy(World *w, Eyes *eyes, u32 other, bool any_side);
// As sight_enemy, for each of several in turn.
void sight_enemies(World *w, Eyes *eyes, const u32 *others, u32 count);
// Looks at one actor that is not hostile, alive or dead, and updates the fact about it. Returns how
// well the NPC saw it.
ViewQuality sight_friend(World *w, const Eyes *eyes, u32 other, bool any_side);
