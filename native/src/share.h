// Shares a pass of one world out among the workers.
//
// The work for an item may write its own actor's rows, and read only what no other item writes. It
// may raise events and list actors: both come out in the order of the items, whoever did them.
#pragma once

#include "events.h"
#include "memory.h"
#include "paths.h"
#include "workers.h"

// An event, or with a `kind` of EVENT_KINDS a slot to list and the reason.
typedef struct {
    u32 share, kind;
    u64 actor, other;
    f64 amount;
} Deferred;

// What one worker may write, on cache lines of its own.
typedef struct {
    LIST(u32) slots;
    LIST(Deferred) held;
    size_t released;
    u32 share; // the first item of the one in hand
    f64 longest_stride;
    Paths *paths;
    char padding[112];
} Scratch;

// Enough light items to be worth handing to another thread.
enum { SLOTS_PER_BATCH = 512 };

void parallel_for(World *w, Work *work, void *context, u32 items, u32 at_a_time);
// The same over w->lookers, with the world as the context. Returns how many it has listed.
u32 parallel_for_lookers(World *w, Work *work);
// And over all slots, for work that does little but read each one's rows.
u32 parallel_for_slots(World *w, Work *work);
// Keeps something back until the pass is over.
void parallel_defer(World *w, Deferred held);
void parallel_free(World *w);
