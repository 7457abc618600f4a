// Queues at doors and links. The nearest actor goes first, and each of the others keeps its
// distance. Battle groups and dungeon packs do not queue here.
#pragma once

#include "core/world.h"

typedef struct Queuer {
    u32 slot;
    f64 distance; // along its route, to the door or the link
} Queuer;

// Puts the queues that are due in order. Call it once a tick, before steering.
void queues_update(World *w);

// The metres that the actor may go on before it must wait for its turn; infinite if it is in no
// queue.
static inline f64 queue_room(const World *w, u32 slot) {
    const PathState *path_state = &w->path_states[slot];
    if (!(w->used[TABLE_DOORS] | w->used[TABLE_LINKS]) || !w->turnings[slot].queued ||
        w->clock.tick >= path_state->queued_until)
        return INFINITY;
    return path_state->queue_room - distance(w->bodies[slot].at, path_state->queued_at);
}
