// The process's worker threads, which share out a pass whose items do not depend on each other.
#pragma once

#include "core/base.h"

// [python]
enum { MOST_THREADS = 64 };

// With the caller's own. Returns how many there now are, which is fewer if the system refuses.
u32 gar_set_threads(u32 count);
// [/python]

// Does the items from `first` up to `end`.
typedef void Work(void *context, u32 first, u32 end);

u32 workers_count(void);
// The number of the worker that calls it.
u32 workers_own(void);
// For the rare work in a shared pass that only one may do at a time.
void workers_lock(void);
void workers_unlock(void);
// Returns once all are done. Which worker does which must make no difference to the result.
void workers_run(Work *work, void *context, u32 items, u32 at_a_time);
