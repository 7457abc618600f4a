#include "core/workers.h"

#include <stdatomic.h>

#include "core/platform.h"

// Waking a thread takes longer than most gaps between passes, so a worker first spins. It spins for
// a few tens of milliseconds while it stands by, and otherwise for a fraction of one.
enum { SPINS_BEFORE_SLEEP = 200, SPINS_ON_STANDBY = 50000 };

typedef struct {
    Work *work;
    void *context;
    u32 items, at_a_time, workers;
} Job;

static Job job;
static _Thread_local u32 own_number;
static u32 started = 1;
static atomic_uint wanted = 1, sleepers;
static atomic_bool standing_by;
static atomic_flag in_use = ATOMIC_FLAG_INIT;
// `postings` is odd while there is a job to join.
static _Alignas(2 * CACHE_LINE) atomic_uint postings, helping;
// For each worker: how many of its own batches have been taken.
static struct {
    _Alignas(2 * CACHE_LINE) atomic_uint taken;
} queues[MOST_THREADS];

// A worker runs its own batches, and then what is left of the others'.
static void run_batches(Job own) {
    u32 batches = (own.items - 1) / own.at_a_time + 1;
    for (u32 i = 0; i < own.workers; i++) {
        u32 owner = (own_number + i) % own.workers;
        for (u32 batch; (batch = owner + own.workers * queues[owner].taken++) < batches;) {
            u32 first = batch * own.at_a_time, left = own.items - first;
            own.work(own.context, first, first + (left < own.at_a_time ? left : own.at_a_time));
        }
    }
}

// Returns once `postings` has changed, or the workers have been told to stand by.
static void await_posting(u32 seen) {
    for (int spin = 0; own_number < wanted; spin++) {
        if (postings != seen) return;
        if (spin >= (standing_by ? SPINS_ON_STANDBY : SPINS_BEFORE_SLEEP)) break;
        platform_yield();
    }
    platform_lock();
    sleepers++;
    if (postings == seen) platform_wait();
    sleepers--;
    platform_unlock();
}

static void wake_sleepers(void) {
    if (!sleepers) return;
    platform_lock(); // so that none is between its last look and its sleep
    platform_unlock();
    platform_wake_all();
}

static void worker_main(void *number) {
    own_number = (u32)(uintptr_t)number;
    for (u32 seen = 0;;) {
        await_posting(seen);
        if ((seen = postings) % 2 == 0) continue;
        // The job stays as it is while any worker is helping.
        helping++;
        if (postings == seen && own_number < job.workers) run_batches(job);
        helping--;
    }
}

// A forked child has none of the threads.
static void forget_threads(void) {
    wanted = started = 1;
    sleepers = helping = 0;
}

u32 gar_set_threads(u32 count) {
    static bool prepared;
    count = count < 1 ? 1 : count > MOST_THREADS ? MOST_THREADS : count;
    platform_lock();
    prepared = prepared || platform_after_fork(forget_threads);
    while (started < count && platform_start_thread(worker_main, (void *)(uintptr_t)started))
        started++;
    wanted = count = count < started ? count : started;
    platform_unlock();
    return count;
}

u32 workers_count(void) { return wanted; }
u32 workers_own(void) { return own_number; }
void workers_lock(void) { platform_lock(); }
void workers_unlock(void) { platform_unlock(); }

void workers_stand_by(bool soon_needed) {
    standing_by = soon_needed;
    if (soon_needed && wanted > 1) wake_sleepers();
}

void workers_run(Work *work, void *context, u32 items, u32 at_a_time) {
    if (wanted == 1 || items <= at_a_time || atomic_flag_test_and_set(&in_use)) {
        work(context, 0, items);
        return;
    }
    job = (Job){work, context, items, at_a_time, wanted};
    for (u32 i = 0; i < job.workers; i++) queues[i].taken = 0;
    postings++;
    wake_sleepers();
    run_batches(job);
    postings++; // a worker that wakes only now must not join in
    while (helping) platform_yield();
    atomic_flag_clear(&in_use);
}
