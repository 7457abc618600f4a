// Limits on how a body's velocity and heading change, whatever asks for the change.
#pragma once

#include "core/world.h"

// In a lunge, or to avoid a collision, a body changes velocity this many times as fast as usual.
static const f64 URGENT_AGILITY = 2;

// The velocity nearest to `wanted` that differs from the body's own by at most `change`.
static inline Vec inertia_limit(const Body *body, Vec wanted, f64 change) {
    Vec gap = sub(wanted, body->velocity);
    f64 gap2 = dot(gap, gap);
    return gap2 <= change * change ? wanted : along(body->velocity, gap, change / sqrt(gap2));
}

// The velocity that the actor reaches in this tick, on its way to `wanted`.
static inline Vec inertia_ease(const World *w, u32 slot, Vec wanted) {
    f64 urgency = w->orders[slot].footwork & FOOTWORK_SLIDING ? URGENT_AGILITY : 1;
    return inertia_limit(&w->bodies[slot], wanted, type_of(w, slot)->agility * urgency);
}

// Whether a body that no longer travels has yet to come to rest.
static inline bool inertia_is_coasting(const World *w, u32 slot) {
    return !w->bodies[slot].travelling && w->orders[slot].pace > 0;
}

// Whether the body has not doubled back lately.
static inline bool inertia_is_settled(const World *w, u32 slot) {
    return w->clock.tick >= w->turnings[slot].course_settled_at;
}

// Call for a body that travels. Returns false if an NPC must stand for now, because to go where it
// wishes would have it dither: see Settings.double_back_ticks.
bool inertia_allows_course(const World *w, u32 slot);
// Call after a body has moved over the ground. Counts each time that it doubles back.
void inertia_note_course(World *w, u32 slot);
// Call once a tick, after all that turns the body. Undoes the turn if it would make an NPC wag: see
// Settings.turn_back_ticks.
void inertia_steady_heading(World *w, u32 slot);
