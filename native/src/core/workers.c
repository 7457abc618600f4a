#define _DEFAULT_SOURCE
#include "core/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

// Waking a thread takes longer than most gaps between passes, so a worker first spins this many
// times.
enum { SPINS_BEFORE_SLEEP = 200 };

typedef struct {
    Work *work;
    void *context;
    u32 items, at_a_time;
} Job;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;
static Job job;
static _Thread_local u32 own_number;
static u32 started = 1;
static atomic_uint wanted = 1, postings, next_item, helping;
static atomic_flag in_use = ATOMIC_FLAG_INIT;

static void run_batches(Job own) {
    for (u32 first; (first = atomic_fetch_add(&next_item, own.at_a_time)) < own.items;) {
        u32 left = own.items - first;
        own.work(own.context, first, first + (left < own.at_a_time ? left : own.at_a_time));
    }
}

static void *worker_main(void *number) {
    for (u32 worker = own_number = (u32)(uintptr_t)number, seen = 0;;) {
        for (int spin = 0; spin < SPINS_BEFORE_SLEEP && postings == seen && worker < wanted; spin++)
            sched_yield();
        pthread_mutex_lock(&lock);
        while (postings == seen) pthread_cond_wait(&posted, &lock);
        seen = postings;
        Job own = job;
        bool needed = own.items && worker < wanted;
        helping += needed;
        pthread_mutex_unlock(&lock);
        if (!needed) continue;
        run_batches(own);
        helping--;
    }
    return NULL;
}

// A forked child has none of the threads, and perhaps a lock that one of them held.
static void forget_threads(void) {
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&posted, NULL);
    wanted = started = 1;
}

u32 gar_set_threads(u32 count) {
    static bool prepared;
    count = count < 1 ? 1 : count > MOST_THREADS ? MOST_THREADS : count;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); // signals are for the caller's thread
    pthread_mutex_lock(&lock);
    prepared = prepared || !pthread_atfork(NULL, NULL, forget_threads);
    for (pthread_t thread; started < count; started++) {
        if (pthread_create(&thread, NULL, worker_main, (void *)(uintptr_t)started)) break;
        pthread_detach(thread);
    }
    wanted = count = count < started ? count : started;
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return count;
}

u32 workers_count(void) { return wanted; }
u32 workers_own(void) { return own_number; }
void workers_lock(void) { pthread_mutex_lock(&lock); }
void workers_unlock(void) { pthread_mutex_unlock(&lock); }

static void post(Job next) {
    pthread_mutex_lock(&lock);
    job = next;
    postings += next.items > 0;
    pthread_mutex_unlock(&lock);
}

void workers_run(Work *work, void *context, u32 items, u32 at_a_time) {
    if (wanted == 1 || items <= at_a_time || atomic_flag_test_and_set(&in_use)) {
        work(context, 0, items);
        return;
    }
    Job own = {work, context, items, at_a_time};
    next_item = 0;
    post(own);
    pthread_cond_broadcast(&posted);
    run_batches(own);
    post((Job){0}); // a worker that wakes only now must not join in
    while (helping) sched_yield();
    atomic_flag_clear(&in_use);
}
