// How tall a body stands. One that is too tall for a room stoops, so that its head does not see,
// and is not hit, on the floor above.
#pragma once

#include "core/world.h"
#include "map/line_of_sight.h"

// Metres. No room is lower than STOOPS_ABOVE, and a head stays HEAD_GAP under the ceiling.
static const f64 STOOPS_ABOVE = 1.8, HEAD_GAP = 0.05;

// The share of its full height that the actor has room for.
static inline f64 stature_share(const World *w, u32 slot) {
    if (is_flat(&w->map)) return 1;
    const Body *body = &w->bodies[slot];
    f64 tall = max(type_of(w, slot)->is.height, type_of(w, slot)->is.eye);
    if (tall <= STOOPS_ABOVE) return 1;
    f64 clear =
        line_reach(&w->map, body->at, body->z + STOREY, body->at, body->z + tall, STOPS_SHOTS);
    return clear > 1 ? 1 : (STOREY + clear * (tall - STOREY) - HEAD_GAP) / tall;
}

// Metres from the actor's feet to the top of its head.
static inline f64 body_height(const World *w, u32 slot) {
    return type_of(w, slot)->is.height * stature_share(w, slot);
}

// The z of the actor's eyes and ears.
static inline f64 eye_z(const World *w, u32 slot) {
    return w->bodies[slot].z + type_of(w, slot)->is.eye * stature_share(w, slot);
}
