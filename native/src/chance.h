// Draws from an actor's own stream.
#pragma once

#include "random.h"
#include "world.h"

static inline f64 draw(World *w, u32 slot) { return random_next(&w->ledgers[slot].random); }
static inline bool by_chance(World *w, u32 slot, f64 chance) {
    return chance > 0 && draw(w, slot) < chance;
}

static inline u32 draw_ticks(World *w, u32 slot, u32 least, u32 most) {
    return most > least ? least + (u32)(draw(w, slot) * (most - least + 1.0)) : least;
}

// From -1 to 1, and likeliest near 0.
static inline f64 draw_error(World *w, u32 slot) {
    f64 first = draw(w, slot);
    return first - draw(w, slot);
}
