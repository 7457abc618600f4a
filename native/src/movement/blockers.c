#include "movement/blockers.h"

#include <string.h>

// A blocker that has moved by this many metres is forgotten.
static const f64 MOVED_AWAY = 0.6;

static Blocker *blockers_of(const World *w, u32 slot) {
    return &w->blockers[(size_t)slot * BLOCKERS_PER_ACTOR];
}

void blockers_remember(World *w, u32 slot, u32 other) {
    Blocker *own = blockers_of(w, slot);
    Handle who = w->identities[other].handle;
    u32 *until = &w->path_states[slot].wary_until;
    if (w->clock.tick >= *until) memset(own, 0, BLOCKERS_PER_ACTOR * sizeof *own);
    *until = w->clock.tick + w->settings.blocker_ticks;
    w->turnings[slot].met_blockers = true;
    size_t newer = 0;
    while (newer < BLOCKERS_PER_ACTOR - 1 && own[newer].who != who) newer++;
    memmove(own + 1, own, newer * sizeof *own);
    Vec at = sub(w->bodies[other].at, w->map.origin);
    own[0] = (Blocker){who, (f32)at.x, (f32)at.y};
}

bool blockers_recall(const World *w, u32 slot, Blockers *found) {
    found->count = 0;
    if (w->clock.tick >= w->path_states[slot].wary_until) return false;
    for (const Blocker *one = blockers_of(w, slot), *end = one + BLOCKERS_PER_ACTOR; one < end;
         one++) {
        if (!is_alive(w, one->who) || one->who == w->targeting[slot].target) continue;
        u32 other = slot_of(one->who);
        if (distance(w->bodies[other].at, add(w->map.origin, vec(one->x, one->y))) > MOVED_AWAY)
            continue;
        found->items[found->count].centre = spot_of(w, other);
        found->items[found->count++].reach =
            type_of(w, slot)->is.radius + type_of(w, other)->is.radius;
    }
    return found->count > 0;
}

bool blockers_in_the_way(const World *w, u32 slot, Spot to) {
    if (!w->turnings[slot].met_blockers) return false;
    Blockers blockers;
    return blockers_recall(w, slot, &blockers) &&
           blockers_meet_walk(&blockers, spot_of(w, slot), to);
}
