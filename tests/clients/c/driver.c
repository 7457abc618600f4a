// Carries out a script of the conformance suite with the C client. See ../DRIVERS.md.
#define _POSIX_C_SOURCE 200809L
#include <arpa/inet.h>
#include <assert.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "script.h"

enum { WARM_UP = 30, MAX_TIMED = 1 << 16, PATIENCE = 20 };

static GarrisonClient *client;
static int port, connection = -1;
static double seconds_taken[MAX_TIMED];
static size_t timed;
static char world[256];
static bool stays;
static int moves;
// The codes of the problems so far, with a space after each.
static char problems[4096];

static double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void hang_up(void) {
    if (connection >= 0) close(connection);
    connection = -1;
}

static void stop(void) {
    hang_up();
    garrison_destroy(client);
    client = NULL;
}

static void start(GarrisonConfig config) {
    stop();
    client = garrison_create((uint64_t)(clock_seconds() * 1e9) << 16 ^ (uint64_t)getpid(), &config);
    assert(client);
}

// ---- Recorded streams

static void feed(double now, const char *digits) {
    size_t size;
    unsigned char *bytes = from_hex(digits, &size);
    double began = clock_seconds();
    bool is_read = garrison_receive(client, bytes, size, now);
    if (timed < MAX_TIMED) seconds_taken[timed++] = clock_seconds() - began;
    free(bytes);
    if (is_read) return;
    GarrisonNotice notice;
    while (garrison_poll(client, &notice)) {
        if (notice.kind == GARRISON_ERROR) print_error("error", &notice);
    }
    stop();
}

static void draw(double now) {
    GarrisonNotice notice;
    garrison_update(client, now);
    while (garrison_poll(client, &notice)) print_due(&notice);
    print_state(client);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void bench(void) {
    assert(timed > WARM_UP);
    size_t count = timed - WARM_UP;
    qsort(seconds_taken + WARM_UP, count, sizeof(double), compare);
    printf("{\"median_ms\": %g, \"frames\": %zu}\n", 1000 * seconds_taken[WARM_UP + count / 2],
           count);
}

static void convert(GarrisonAxes axes, GarrisonVec at, double heading) {
    GarrisonVec there = garrison_to_engine(axes, at);
    double yaw = garrison_to_yaw(axes, heading);
    printf("{\"point\": ["), print_vec(there);
    printf("], \"back\": ["), print_vec(garrison_from_engine(axes, there));
    printf("], \"yaw\": %.17g, \"heading\": %.17g}\n", yaw, garrison_from_yaw(axes, yaw));
}

// ---- A live server

static bool dial(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    connection = socket(AF_INET, SOCK_STREAM, 0);
    return connect(connection, (struct sockaddr *)&address, sizeof address) == 0;
}

static bool exchange(void) {
    static char bytes[1 << 16];
    size_t size;
    const void *waiting = garrison_outgoing(client, &size);
    ssize_t sent = size ? send(connection, waiting, size, MSG_NOSIGNAL) : 0;
    if (sent < 0) return false;
    garrison_sent(client, (size_t)sent);
    if (poll(&(struct pollfd){connection, POLLIN, 0}, 1, 10) <= 0) return true;
    ssize_t got = recv(connection, bytes, sizeof bytes, 0);
    if (got > 0) garrison_receive(client, bytes, (size_t)got, clock_seconds());
    return got > 0;
}

static void pump(void) {
    GarrisonState state = garrison_update(client, clock_seconds());
    if (state == GARRISON_GREETING || state == GARRISON_ONLINE) {
        if (!exchange()) garrison_disconnected(client, clock_seconds());
        return;
    }
    hang_up();
    if (state != GARRISON_CONNECT) poll(NULL, 0, 10);
    else if (dial()) garrison_connected(client, clock_seconds());
    else garrison_disconnected(client, clock_seconds());
}

static void print_move(GarrisonValue welcome) {
    GarrisonValue moved = garrison_get(welcome, "moved");
    printf("{\"moved\": ["), print_value(garrison_get(moved, "from"));
    printf(", "), print_value(garrison_get(welcome, "world_name"));
    printf("], \"ids\": "), print_value(garrison_get(moved, "ids"));
    puts("}");
    moves++;
}

// Prints the item `key` of a map, or of each map in a list.
static void print_item(GarrisonValue value, const char *key) {
    if (value.type != GARRISON_LIST) {
        print_value(garrison_get(value, key));
        return;
    }
    putchar('[');
    for (GarrisonValue item = garrison_first(value); item.type; item = garrison_next(item)) {
        print_item(item, key);
        if (garrison_next(item).type) putchar(',');
    }
    putchar(']');
}

static void print_other(const GarrisonNotice *notice) {
    if (notice->kind == GARRISON_MOVED) print_move(notice->value);
    if (print_due(notice) || notice->kind != GARRISON_ERROR) return;
    print_error("problem", notice);
    size_t used = strlen(problems);
    snprintf(problems + used, sizeof problems - used, "%s ", notice->code);
}

// Prints the item `key` of a request's result, or else true. Request 0 stands for the welcome.
static void await(GarrisonRequest request, const char *key) {
    for (GarrisonNotice notice;; pump()) {
        while (garrison_poll(client, &notice)) {
            bool is_mine = notice.request == request;
            if (is_mine && notice.kind == GARRISON_ERROR) {
                print_error("error", &notice);
                return;
            }
            if (is_mine && notice.kind == (request ? GARRISON_RESULT : GARRISON_WELCOME)) {
                if (key) printf("{\"result\": "), print_item(notice.value, key);
                puts(key ? "}" : "{\"result\": true}");
                return;
            }
            print_other(&notice);
        }
    }
}

// Prints what is due, unless the time `end` has come.
static bool go_on(double end) {
    if (clock_seconds() >= end) return false;
    pump();
    for (GarrisonNotice notice; garrison_poll(client, &notice);) print_other(&notice);
    return true;
}

static void settle(void) {
    int64_t tick = garrison_tick(client);
    double end = clock_seconds() + PATIENCE;
    while (garrison_tick(client) == tick && go_on(end)) continue;
    tick = garrison_tick(client);
    end = clock_seconds() + PATIENCE;
    while (garrison_drawn_tick(client) <= (double)tick && go_on(end)) continue;
}

// The common requests take an id, which is known only for an actor in view.
static int64_t id_of(const char *name) {
    GarrisonRecord *actor = garrison_first_actor(client);
    while (actor && !is(garrison_field(actor, "name").text, name))
        actor = garrison_next_record(actor);
    return actor ? garrison_id(actor) : 0;
}

static GarrisonRequest request_for(const char *verb, const char *name, char **words) {
    int64_t id = id_of(name);
    if (id && is(verb, "place"))
        return garrison_place(client, id, point(words), 0, (GarrisonVec){0});
    if (id && is(verb, "damage")) return garrison_damage(client, id, number(words[0]), 0);
    if (is(verb, "place")) {
        garrison_begin_command(client, verb);
        garrison_put_text(client, "actor", name);
        garrison_put_point(client, "at", point(words));
    } else if (is(verb, "damage")) {
        garrison_begin_command(client, verb);
        garrison_put_text(client, "target", name);
        garrison_put_number(client, "amount", number(words[0]));
    } else if (is(verb, "subscribe")) {
        garrison_begin_request(client, verb);
        garrison_put_text(client, "follow", name);
        garrison_put_number(client, "radius", 100);
        garrison_put_number(client, "rate", number(words[0]));
    } else if (is(verb, "follow")) {
        garrison_begin_request(client, "subscribe");
        garrison_put_integer(client, "follow", (int64_t)number(name));
        garrison_put_number(client, "radius", 100);
        garrison_begin_list(client, "area");
        for (int i = 0; i < 4; i++) garrison_put_integer(client, NULL, i / 2);
        garrison_end(client);
    } else if (is(verb, "transfer")) {
        garrison_begin_command(client, verb);
        garrison_put_text(client, "actor", name);
        garrison_put_text(client, "world", words[0]);
        garrison_put_point(client, "at", point(words + 1));
    } else if (is(verb, "create")) {
        garrison_begin_request(client, "create_world");
        garrison_put_text(client, "name", name);
        garrison_put_text(client, "scenario", words[0]);
    } else if (is(verb, "destroy")) {
        garrison_begin_request(client, "destroy_world");
        garrison_put_text(client, "name", name);
        garrison_put_bool(client, "force", true);
    } else if (is(verb, "step")) {
        garrison_begin_request(client, verb);
        garrison_put_integer(client, "ticks", (int64_t)number(name));
    } else {
        assert(is(verb, "save") || is(verb, "load"));
        garrison_begin_request(client, verb);
        garrison_put_text(client, "slot", name);
    }
    return garrison_send(client);
}

static void report(const char *name, GarrisonVec at) {
    int64_t id = id_of(name);
    if (id) {
        garrison_report(client, id, at, 0, (GarrisonVec){0});
        return;
    }
    garrison_begin_request(client, "report");
    garrison_begin_list(client, "places");
    garrison_begin_list(client, NULL);
    garrison_put_text(client, NULL, name);
    garrison_put_number(client, NULL, at.x);
    garrison_put_number(client, NULL, at.y);
    garrison_end(client);
    garrison_end(client);
    garrison_send(client);
}

static void run(char **words) {
    const char *verb = *words++;
    double now = clock_seconds();
    if (is(verb, "open")) {
        start((GarrisonConfig){.welcome_seconds = 1e9, .reconnect_seconds = 1e9});
        garrison_connected(client, 0);
        timed = 0;
        puts("{\"opened\": true}");
    } else if (is(verb, "bytes")) {
        if (client) feed(number(words[0]), words[1]);
    } else if (is(verb, "draw")) {
        if (client) draw(number(words[0]));
    } else if (is(verb, "bench")) {
        bench();
    } else if (is(verb, "axes")) {
        convert(axes_named(words[0]), point(words + 1), number(words[4]));
    } else if (is(verb, "connect")) {
        double patience = number(words[1]);
        port = (int)number(words[0]);
        start((GarrisonConfig){.token = words[2],
                               .welcome_seconds = patience,
                               .reconnect_seconds = patience,
                               .world = *world ? world : NULL,
                               .stay = stays});
        await(0, "rate");
    } else if (is(verb, "stop")) {
        stop();
        puts("{\"result\": true}");
    } else if (is(verb, "wait")) {
        while (go_on(now + number(words[0]))) continue;
    } else if (is(verb, "moves")) {
        while (moves < number(words[0]) && go_on(now + PATIENCE)) continue;
    } else if (is(verb, "problem")) {
        while (!strstr(problems, words[0]) && go_on(now + PATIENCE)) continue;
    } else if (is(verb, "settle")) {
        settle();
    } else if (is(verb, "world")) {
        snprintf(world, sizeof world, "%s", words[0]);
        stays = words[1] != NULL;
    } else if (is(verb, "worlds")) {
        garrison_begin_request(client, verb);
        await(garrison_send(client), "name");
    } else if (is(verb, "show")) {
        print_state(client);
    } else if (is(verb, "spawn")) {
        GarrisonVec at = {number(words[1]), number(words[2]), 0};
        await(garrison_spawn(client, "player", "players", words[0], at, 0, number(words[3])), "id");
    } else if (is(verb, "report")) {
        report(words[0], point(words + 1));
    } else if (is(verb, "renew")) {
        await(garrison_renew(client, words[0]), NULL);
    } else if (is(verb, "health")) {
        garrison_begin_query(client, "actor");
        garrison_put_text(client, "actor", words[0]);
        await(garrison_send(client), "health");
    } else {
        await(request_for(verb, words[0], words + 1), NULL);
    }
}

int main(int count, char **arguments) {
    run_script(arguments[count - 1], run);
    stop();
    return 0;
}
