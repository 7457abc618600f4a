// The process's thread pool, for passes whose items do not depend on each other.
#pragma once

#include "core/base.h"

// [python]
enum { MOST_THREADS = 64 };

// Sets how many threads run a pass, including the caller's. Returns how many there now are, which
// is fewer if the system refuses.
u32 gar_set_threads(u32 count);
// [/python]

// Does the items from `first` up to `end`.
typedef void Work(void *context, u32 first, u32 end);

u32 workers_count(void);
// The number of the calling worker. The main thread is 0.
u32 workers_own(void);
// A mutex for the rare work in a parallel pass that only one worker may do at a time.
void workers_lock(void);
void workers_unlock(void);
// While this is set, the workers spin between passes and do not sleep.
void workers_stand_by(bool soon_needed);
// Calls `work` on batches of `at_a_time` items, and returns when all are done. The workers own the
// batches in turn, and each runs its own unless it falls behind. So the same batch of the next pass
// finds its rows in that worker's cache. The result must not depend on which worker runs a batch.
void workers_run(Work *work, void *context, u32 items, u32 at_a_time);
