// Runs a pass of one world on the worker threads.
//
// The work for an item may write its own actor's rows, and read only what no other item writes. It
// may raise events and list actors. Both come out in the order of the items, whichever worker ran
// them.
#pragma once

#include "core/workers.h"

// Enough light items to be worth handing to another thread.
enum { SLOTS_PER_BATCH = 512 };

// Calls `work` on batches of `at_a_time` items, and returns when all are done.
void parallel_for(World *w, Work *work, void *context, u32 items, u32 at_a_time);
// Runs `work` over w->lookers, with the world as the context. Returns how many actors it listed.
u32 parallel_for_lookers(World *w, Work *work);
// As parallel_for_lookers, over all slots, in the larger batches that suit light work.
u32 parallel_for_slots(World *w, Work *work);
void parallel_free(World *w);
