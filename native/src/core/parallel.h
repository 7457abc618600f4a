// Runs a pass of one world on the worker threads.
//
// The work for an item may write its own actor's rows, and read only what no other item writes. It
// may raise events and list actors. Both come out in the order of the items, whichever worker ran
// them.
//
// A cache line takes up to 200 ns to move between two cores, which is more than most work on it. So
// the slots are cut into stripes, and every pass gives a stripe to the same worker.
#pragma once

#include "core/workers.h"

// [python]
// Call at the start and at the end of a tick. Between the two, a large world's workers stay awake.
void gar_set_ticking(World *w, bool ticking);
// [/python]

enum { SLOTS_PER_STRIPE = 512 };

// Does the actors at these entries of the spatial hash.
typedef void EntryWork(void *context, const u32 *entries, u32 count);

// Calls `work` on batches of `at_a_time` items, and returns when all are done.
void parallel_for(World *w, Work *work, void *context, u32 items, u32 at_a_time);
// Runs `work` over all slots, with the world as the context. Returns how many actors it listed.
u32 parallel_for_slots(World *w, Work *work);
// As parallel_for_slots, over the indexes of w->lookers.
u32 parallel_for_lookers(World *w, Work *work);
// Runs `work` over the entries whose slots have a bit of `mask` in w->marks, in the hash's order.
// Work that raises events or lists actors must call parallel_begin_entry before each.
void parallel_for_marked(World *w, EntryWork *work, void *context, u8 mask);
void parallel_free(World *w);
