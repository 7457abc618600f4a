// Random numbers from an actor's own stream, so that no other actor changes its results.
#pragma once

#include "core/random.h"
#include "core/world.h"

// From 0 up to 1.
static inline f64 actor_random(World *w, u32 slot) {
    return random_next(&w->histories[slot].random);
}
static inline bool random_chance(World *w, u32 slot, f64 chance) {
    return chance > 0 && actor_random(w, slot) < chance;
}

// From `least` to `most`, both included.
static inline u32 random_ticks(World *w, u32 slot, u32 least, u32 most) {
    return most > least ? least + (u32)(actor_random(w, slot) * (most - least + 1.0)) : least;
}

// From -1 to 1, with a triangular distribution.
static inline f64 random_error(World *w, u32 slot) {
    f64 first = actor_random(w, slot);
    return first - actor_random(w, slot);
}
