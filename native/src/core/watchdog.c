#include "core/watchdog.h"

#include <stdatomic.h>

#include "core/platform.h"

enum { MAX_HEAD = 128, MAX_STACK = 8192, POLL_MS = 250, POLLS_UNTIL_STUCK = 10 };

static atomic_bool asked, accepted;
static u32 polls_until_exit;
static int stack_file;
static atomic_uint polls;
static u8 *_Atomic fault_flag;

static void ask_to_stop(void) { asked = true; }

static char *append(char *end, const char *text) {
    while (*text) *end++ = *text++;
    return end;
}

// Logs a line of JSON. It has a thread of its own, since standard error may be a full pipe.
static void report(void *event) {
    char stack[MAX_STACK], line[MAX_HEAD + 2 * MAX_STACK + 3];
    char *end = append(line, "{\"level\": \"error\", \"event\": \"");
    end = append(append(end, event), "\", \"stack\": \"");
    size_t count = platform_read_stack(stack_file, stack, sizeof stack);
    for (size_t i = 0; i < count; i++) {
        char one = stack[i];
        if (one == '"' || one == '\\' || one == '\n') *end++ = '\\';
        *end++ = one == '\n' ? 'n' : one < ' ' || one > '~' ? '?' : one;
    }
    platform_write_error(line, (size_t)(append(end, "\"}\n") - line));
}

// Counts its own polls and not the clock, so that a suspended process does not look stuck.
static void watch(void *unused) {
    (void)unused;
    for (u32 waited = 0;;) {
        platform_sleep(POLL_MS);
        if (++polls == POLLS_UNTIL_STUCK) {
            if (fault_flag) *fault_flag = 1;
            platform_start_thread(report, "a call has not ended, and lets no other thread run");
        }
        if (!asked || accepted) continue;
        if (++waited == polls_until_exit) platform_exit(1);
        // A second ahead, so that a busy machine has time to write it.
        if (waited + 1000 / POLL_MS == polls_until_exit)
            platform_start_thread(report, "told to stop, but stuck; ending without a snapshot");
    }
}

void gar_watchdog_start(u32 seconds, int stack) {
    polls_until_exit = seconds * 1000 / POLL_MS;
    stack_file = stack;
    platform_on_stop(ask_to_stop);
    platform_start_thread(watch, NULL);
}

void gar_watchdog_heartbeat(u8 *at_fault) {
    polls = 0;
    fault_flag = at_fault;
}

void gar_stop_at_end_of_input(void) {
    platform_await_end_of_input();
    ask_to_stop();
}

bool gar_stop_asked(void) { return asked; }
void gar_stop_accepted(void) { accepted = true; }
