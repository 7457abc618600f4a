#define _DEFAULT_SOURCE
#include "core/watchdog.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_HEAD = 128, MAX_STACK = 8192, POLLS_UNTIL_STUCK = 10 };

static struct sigaction on_term, on_interrupt;
static atomic_bool asked;
static u32 stop_seconds;
static int stack_file;
static pthread_t interpreter;
static atomic_uint polls;
static atomic_int blame_file = -1, blame_at;

static void stop(int number) {
    if (!atomic_exchange(&asked, true)) alarm(stop_seconds);
    (number == SIGTERM ? on_term : on_interrupt).sa_handler(number);
}

// A signal's handler may not allocate or format, so the line of JSON is put together here.
static void report(const char *event) {
    static char stack[MAX_STACK], line[MAX_HEAD + 2 * MAX_STACK + 3];
    char *end = stpcpy(line, "{\"level\": \"error\", \"event\": \"");
    end = stpcpy(stpcpy(end, event), "\", \"stack\": \"");
    size_t size = (size_t)(end - line);
    ssize_t count = read(stack_file, stack, sizeof stack);
    for (ssize_t i = 0; i < count; i++) {
        char one = stack[i];
        if (one == '"' || one == '\\' || one == '\n') line[size++] = '\\';
        line[size++] = one == '\n' ? 'n' : one < ' ' || one > '~' ? '?' : one;
    }
    memcpy(line + size, "\"}\n", 3);
    ssize_t written = write(STDERR_FILENO, line, size + 3);
    (void)written;
}

static void give_up(int number) {
    (void)number;
    report("told to stop, but stuck; ending without a snapshot");
    _exit(1);
}

static void stuck(int number) {
    (void)number;
    ssize_t written = pwrite(blame_file, "\1", 1, blame_at);
    (void)written;
    report("a call has not ended, and lets no other thread run");
}

// Counts its own polls and not the clock, so that a suspended process does not look stuck.
static void *watch(void *unused) {
    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
        if (++polls == POLLS_UNTIL_STUCK) pthread_kill(interpreter, SIGVTALRM);
    }
    return unused;
}

static void wrap(int number, struct sigaction *earlier) {
    sigaction(number, NULL, earlier);
    struct sigaction ours = *earlier;
    ours.sa_handler = stop;
    sigaction(number, &ours, NULL);
}

void gar_watchdog_start(u32 seconds, int stack) {
    stop_seconds = seconds;
    stack_file = stack;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    wrap(SIGTERM, &on_term);
    wrap(SIGINT, &on_interrupt);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = stuck, .sa_flags = SA_RESTART}, NULL);
    interpreter = pthread_self();
    pthread_t watcher;
    if (!pthread_create(&watcher, NULL, watch, NULL)) pthread_detach(watcher);
}

void gar_watchdog_heartbeat(int file, int offset) {
    polls = 0;
    blame_at = offset;
    blame_file = file;
}

bool gar_stop_asked(void) { return atomic_load(&asked); }
