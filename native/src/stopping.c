#define _DEFAULT_SOURCE
#include "stopping.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { MOST_STACK = 8192 };

static struct sigaction on_term, on_interrupt;
static atomic_bool asked;
static u32 patience;
static int stack_file;

static void stop(int number) {
    if (!atomic_exchange(&asked, true)) alarm(patience);
    (number == SIGTERM ? on_term : on_interrupt).sa_handler(number);
}

// A signal's handler may not allocate or format, so the line of JSON is put together here.
static void give_up(int number) {
    static const char HEAD[] = "{\"level\": \"error\", \"event\": \"told to stop, but stuck; "
                               "ending without a snapshot\", \"stack\": \"";
    static char stack[MOST_STACK], line[sizeof HEAD + 2 * MOST_STACK + 3];
    (void)number;
    size_t size = sizeof HEAD - 1;
    memcpy(line, HEAD, size);
    ssize_t count = read(stack_file, stack, sizeof stack);
    for (ssize_t i = 0; i < count; i++) {
        char one = stack[i];
        if (one == '"' || one == '\\' || one == '\n') line[size++] = '\\';
        line[size++] = one == '\n' ? 'n' : one < ' ' || one > '~' ? '?' : one;
    }
    memcpy(line + size, "\"}\n", 3);
    ssize_t written = write(STDERR_FILENO, line, size + 3);
    (void)written;
    _exit(1);
}

static void wrap(int number, struct sigaction *earlier) {
    sigaction(number, NULL, earlier);
    struct sigaction ours = *earlier;
    ours.sa_handler = stop;
    sigaction(number, &ours, NULL);
}

void gar_watch_stops(u32 seconds, int stack) {
    patience = seconds;
    stack_file = stack;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    wrap(SIGTERM, &on_term);
    wrap(SIGINT, &on_interrupt);
}

bool gar_stop_asked(void) { return atomic_load(&asked); }
