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

// Cuts what the workers have held back into runs, in each of which the items are in order.
static void find_runs(World *w) {
    w->deferred_runs.count = 0;
    for (Scratch *own = w->scratch; own < w->scratch + workers_count(); own++) {
        for (size_t first = 0, end = 1; first < own->held.count; end++) {
            const Deferred *held = own->held.items;
            if (end < own->held.count && held[end].share >= held[end - 1].share) continue;
            LIST_PUSH(w, w->deferred_runs, (DeferredRun){held + first, held + end});
            first = end;
        }
        own->held.count = 0;
    }
}

static void release_deferred(World *w) {
    find_runs(w);
    for (DeferredRun *runs = w->deferred_runs.items; w->deferred_runs.count;) {
        DeferredRun *earliest = runs;
        for (DeferredRun *run = runs + 1; run < runs + w->deferred_runs.count; run++)
            earliest = run->next->share < earliest->next->share ? run : earliest;
        const Deferred *held = earliest->next++;
        if (held->kind == EVENT_KINDS) list_actor(w, (u32)held->actor, (u32)held->other);
        else event_emit(w, held->kind, held->actor, held->other, held->amount);
        if (earliest->next == earliest->end) *earliest = runs[--w->deferred_runs.count];
    }
}

static bool is_worth_sharing(u32 items, u32 at_a_time) {
    return workers_count() > 1 && items > at_a_time;
}

void gar_set_ticking(World *w, bool ticking) {
    workers_stand_by(ticking && actor_slots(w) > SLOTS_PER_STRIPE);
}

void parallel_for(World *w, Work *work, void *context, u32 items, u32 at_a_time) {
    if (!is_worth_sharing(items, at_a_time)) {
        work(context, 0, items);
        return;
    }
    w->in_parallel = true;
    workers_run(run_batch, &(Pass){w, work, context}, items, at_a_time);
    w->in_parallel = false;
    release_deferred(w);
}

u32 parallel_for_slots(World *w, Work *work) {
    w->listed = 0;
    parallel_for(w, work, w, actor_slots(w), SLOTS_PER_STRIPE);
    return w->listed;
}

// The index of the first looker from a slot on.
static u32 first_looker_from(const World *w, u32 slot) {
    const u32 *lookers = w->lookers.items;
    size_t first = 0, left = w->lookers.count;
    for (; left > 1; left -= left / 2) first += lookers[first + left / 2] < slot ? left / 2 : 0;
    return (u32)first + (left && lookers[first] < slot);
}

static void run_lookers(void *context, u32 first, u32 end) {
    const Pass *pass = context;
    pass->work(pass->w, first_looker_from(pass->w, first), first_looker_from(pass->w, end));
}

u32 parallel_for_lookers(World *w, Work *work) {
    w->listed = 0;
    parallel_for(w, run_lookers, &(Pass){w, work, w}, actor_slots(w), SLOTS_PER_STRIPE);
    return w->listed;
}

// Each span of the hash is one task for each worker, who picks the slots of its own stripes.
enum { ENTRIES_PER_SPAN = 1024 };

typedef struct {
    World *w;
    EntryWork *work;
    void *context;
    u32 workers;
    u8 mask;
    u8 owners[(1 << SLOT_BITS) / SLOTS_PER_STRIPE];
} MarkedPass;

static void run_marked(void *context, u32 task, u32 end_task) {
    const MarkedPass *pass = context;
    const u8 *marks = pass->w->marks, mask = pass->mask;
    const SpatialHash *hash = &pass->w->spatial_hash;
    for (u32 entries[ENTRIES_PER_SPAN]; task < end_task; task++) {
        u32 first = task / pass->workers * ENTRIES_PER_SPAN, owner = task % pass->workers;
        u32 count = 0, end = (u32)min_int((int)first + ENTRIES_PER_SPAN, (int)hash->count);
        const u32 *slots = hash->order;
        for (u32 entry = first; entry < end; entry++) {
            entries[count] = entry;
            count += (marks[slots[entry]] & mask) != 0;
        }
        if (pass->workers > 1) {
            u32 marked = count;
            for (u32 i = count = 0; i < marked; i++) {
                u32 entry = entries[count] = entries[i];
                count += pass->owners[slots[entry] / SLOTS_PER_STRIPE] == owner;
            }
        }
        pass->work(pass->context, entries, count);
    }
}

void parallel_for_marked(World *w, EntryWork *work, void *context, u8 mask) {
    u32 stripes = (actor_slots(w) + SLOTS_PER_STRIPE - 1) / SLOTS_PER_STRIPE;
    MarkedPass pass;
    pass.w = w, pass.work = work, pass.context = context, pass.mask = mask;
    pass.workers = stripes > 1 ? workers_count() : 1;
    for (u32 stripe = 0; stripe < stripes; stripe++)
        pass.owners[stripe] = (u8)(stripe % pass.workers);
    u32 spans = (w->spatial_hash.count + ENTRIES_PER_SPAN - 1) / ENTRIES_PER_SPAN;
    parallel_for(w, run_marked, &pass, spans * pass.workers, 1);
}

void parallel_free(World *w) {
    free(w->deferred_runs.items);
    for (Scratch *own = w->scratch; own < w->scratch + MOST_THREADS; own++) {
        free(own->slots.items);
        free(own->players.items);
        free(own->asked.items);
        free(own->held.items);
    }
}
