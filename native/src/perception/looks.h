// The places that searchers have lately looked at, which their allies need not look at again.
#pragma once

#include "core/world.h"

static inline Look *look_of(const World *w, u32 slot, u32 index) {
    return &w->looks[in_plane(w, slot, index)];
}

static inline Spot look_spot(const World *w, const Look *look) {
    return spot(add(w->map.origin, vec(look->x, look->y)), look->z);
}

// Whether the NPC is going to a disturbance, or is searching round one.
static inline bool is_searching(const World *w, u32 slot) { return w->attentions[slot].news_at; }

// Notes where a searcher stands. It writes only that actor's rows.
void looks_note(World *w, u32 slot);
