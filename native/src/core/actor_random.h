// Draws from an actor's own stream.
#pragma once

#include "core/random.h"
#include "core/world.h"

static inline f64 actor_random(World *w, u32 slot) {
    return random_next(&w->histories[slot].random);
}
static inline bool random_chance(World *w, u32 slot, f64 chance) {
    return chance > 0 && actor_random(w, slot) < chance;
}

static inline u32 random_ticks(World *w, u32 slot, u32 least, u32 most) {
    return most > least ? least + (u32)(actor_random(w, slot) * (most - least + 1.0)) : least;
}

// From -1 to 1, and likeliest near 0.
static inline f64 random_error(World *w, u32 slot) {
    f64 first = actor_random(w, slot);
    return first - actor_random(w, slot);
}
