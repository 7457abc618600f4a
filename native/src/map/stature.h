// How tall a body stands. It may crouch, lie or jump. One that is too tall for a room stoops, so
// that its head does not see, and is not hit, on the floor above.
#pragma once

#include "core/world.h"
#include "map/line_of_sight.h"

// Metres. No room is lower than STOOPS_ABOVE, and a head stays HEAD_GAP under the ceiling.
static const f64 STOOPS_ABOVE = 1.8, HEAD_GAP = 0.05;
// Shots leave from, and are aimed at, this share of a body's height.
static const f64 CHEST = 0.7;

// The z of the actor's feet. In a jump, that is above the ground that its body's row has.
static inline f64 feet_z(const World *w, u32 slot) {
    return w->clock.posed ? (f64)w->bodies[slot].z + w->poses[slot].lift : w->bodies[slot].z;
}

// The share of its full height that the actor stands at.
static inline f64 stature_share(const World *w, u32 slot) {
    f64 share = 1;
    if (w->clock.posed) {
        const Pose *pose = &w->poses[slot];
        share =
            type_of(w, slot)->is.posture_heights[pose->unconscious ? POSTURE_PRONE : pose->posture];
    }
    if (is_flat(&w->map)) return share;
    const Body *body = &w->bodies[slot];
    f64 tall = max(type_of(w, slot)->is.height, type_of(w, slot)->is.eye);
    if (tall * share <= STOOPS_ABOVE) return share;
    f64 clear =
        line_reach(&w->map, body->at, body->z + STOREY, body->at, body->z + tall, STOPS_SHOTS);
    return clear > 1 ? share : min(share, (STOREY + clear * (tall - STOREY) - HEAD_GAP) / tall);
}

// Metres from the actor's feet to the top of its head.
static inline f64 body_height(const World *w, u32 slot) {
    return type_of(w, slot)->is.height * stature_share(w, slot);
}

// The z that the actor's shots leave from.
static inline f64 chest_height(const World *w, u32 slot) {
    return feet_z(w, slot) + body_height(w, slot) * CHEST;
}

// The z of the actor's eyes and ears.
static inline f64 eye_z(const World *w, u32 slot) {
    return feet_z(w, slot) + type_of(w, slot)->is.eye * stature_share(w, slot);
}

// The height of the point by which an actor is seen.
static inline f64 seen_height(const World *w, u32 other) {
    const TypeTuning *is = &type_of(w, other)->is;
    return w->identities[other].alive ? eye_z(w, other) : w->bodies[other].z + is->radius;
}
