#include "core/parallel.h"

#include <stdlib.h>

#include "core/events.h"
#include "core/world.h"

typedef struct {
    World *w;
    Work *work;
    void *context;
} Pass;

static void run_batch(void *context, u32 first, u32 end) {
    const Pass *pass = context;
    own_scratch(pass->w)->share = first;
    pass->work(pass->context, first, end);
}

// Each worker took its batches in order, so the earliest item is at the head of one worker's list.
static const Deferred *next_deferred(World *w, u32 workers) {
    Scratch *earliest = NULL;
    for (Scratch *own = w->scratch; own < w->scratch + workers; own++) {
        if (own->released == own->held.count) continue;
        if (!earliest ||
            own->held.items[own->released].share < earliest->held.items[earliest->released].share)
            earliest = own;
    }
    return earliest ? &earliest->held.items[earliest->released++] : NULL;
}

void parallel_for(World *w, Work *work, void *context, u32 items, u32 at_a_time) {
    u32 workers = workers_count();
    if (workers == 1 || items <= at_a_time) {
        work(context, 0, items);
        return;
    }
    w->in_parallel = true;
    workers_run(run_batch, &(Pass){w, work, context}, items, at_a_time);
    w->in_parallel = false;
    for (const Deferred *held; (held = next_deferred(w, workers));) {
        if (held->kind == EVENT_KINDS) list_actor(w, (u32)held->actor, (u32)held->other);
        else event_emit(w, held->kind, held->actor, held->other, held->amount);
    }
    for (Scratch *own = w->scratch; own < w->scratch + workers; own++)
        own->released = own->held.count = 0;
}

u32 parallel_for_lookers(World *w, Work *work) {
    w->listed = 0;
    parallel_for(w, work, w, (u32)w->lookers.count, SLOTS_PER_BATCH);
    return w->listed;
}

u32 parallel_for_slots(World *w, Work *work) {
    w->listed = 0;
    parallel_for(w, work, w, actor_slots(w), 4 * SLOTS_PER_BATCH);
    return w->listed;
}

void parallel_free(World *w) {
    for (Scratch *own = w->scratch; own < w->scratch + MOST_THREADS; own++) {
        free(own->slots.items);
        free(own->players.items);
        free(own->held.items);
    }
}
