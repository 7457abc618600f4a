// Shares a pass of one world out among the workers.
//
// The work for an item may write its own actor's rows, and read only what no other item writes. It
// may raise events and list actors: both come out in the order of the items, whoever did them.
#pragma once

#include "core/workers.h"

// Enough light items to be worth handing to another thread.
enum { SLOTS_PER_BATCH = 512 };

void parallel_for(World *w, Work *work, void *context, u32 items, u32 at_a_time);
// The same over w->lookers, with the world as the context. Returns how many it has listed.
u32 parallel_for_lookers(World *w, Work *work);
// And over all slots, for work that does little but read each one's rows.
u32 parallel_for_slots(World *w, Work *work);
void parallel_free(World *w);
