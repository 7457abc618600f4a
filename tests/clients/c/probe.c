// Makes one call of garrison.h for each line of a script, for tests of what only this client has.
// The test plays the server. In a script, "-" stands for NULL.
#include <inttypes.h>
#include <stdio.h>

#include "counting.h"
#include "script.h"

static GarrisonClient *client;
static GarrisonRecord *kept;
static Counter counter;
static double now;

static const char *text(const char *word) { return is(word, "-") ? NULL : word; }
static int64_t integer(const char *word) { return strtoll(word, NULL, 10); }
static void print_request(GarrisonRequest request) { printf("{\"sent\": %" PRId64 "}\n", request); }

static void destroy(void) {
    garrison_destroy(client);
    client = NULL;
    assert(counter.bytes == 0);
}

// Takes the seed, and then pairs of a setting and its value.
static void create(char **words) {
    destroy();
    counter = (Counter){0};
    now = 0;
    GarrisonConfig config = counted_config(&counter);
    for (char **pair = words + 1; *pair; pair += 2) {
        if (is(*pair, "token")) config.token = pair[1];
        else if (is(*pair, "axes")) config.axes = axes_named(pair[1]);
        else if (is(*pair, "reconnect_seconds")) config.reconnect_seconds = number(pair[1]);
        else if (is(*pair, "release_at_once")) config.release_at_once = integer(pair[1]);
        else if (is(*pair, "refuse_from")) counter.refuse_from = (size_t)integer(pair[1]);
        else if (is(*pair, "refuse_until")) counter.refuse_until = (size_t)integer(pair[1]);
        else abort();
    }
    client = garrison_create((uint64_t)integer(words[0]), &config);
    printf("{\"created\": %s}\n", client ? "true" : "false");
}

static void poll_all(bool prints) {
    GarrisonNotice notice;
    while (garrison_poll(client, &notice)) {
        if (!prints || print_due(&notice)) continue;
        if (notice.kind == GARRISON_WELCOME) {
            printf("{\"new_world\": %s}\n", notice.new_world ? "true" : "false");
        } else if (notice.kind == GARRISON_ERROR) {
            printf("{\"request\": %" PRId64 ", \"error\": ", notice.request);
            print_text(notice.code), printf(", \"message\": "), print_text(notice.message);
            if (notice.value.type) printf(", \"value\": "), print_value(notice.value);
            puts("}");
        } else {
            if (notice.kind == GARRISON_MISSED) printf("{\"missed\": ");
            else printf("{\"request\": %" PRId64 ", \"result\": ", notice.request);
            print_value(notice.value), puts("}");
        }
    }
}

// Prints the bytes that wait, taking them `step` at a time.
static void print_outgoing(size_t step) {
    size_t size;
    printf("{\"outgoing\": \"");
    for (const unsigned char *bytes; bytes = garrison_outgoing(client, &size), size;) {
        if (size > step) size = step;
        for (size_t i = 0; i < size; i++) printf("%02x", bytes[i]);
        garrison_sent(client, size);
    }
    puts("\"}");
}

static bool write_request(const char *verb, char **words) {
    const char *key = words[0] ? text(words[0]) : NULL;
    if (is(verb, "begin_command")) garrison_begin_command(client, key);
    else if (is(verb, "begin_query")) garrison_begin_query(client, key);
    else if (is(verb, "begin_request")) garrison_begin_request(client, key);
    else if (is(verb, "begin_list")) garrison_begin_list(client, key);
    else if (is(verb, "begin_map")) garrison_begin_map(client, key);
    else if (is(verb, "end")) garrison_end(client);
    else if (is(verb, "put_nil")) garrison_put_nil(client, key);
    else if (is(verb, "put_bool")) garrison_put_bool(client, key, is(words[1], "True"));
    else if (is(verb, "put_integer")) garrison_put_integer(client, key, integer(words[1]));
    else if (is(verb, "put_number")) garrison_put_number(client, key, number(words[1]));
    else if (is(verb, "put_text")) garrison_put_text(client, key, text(words[1]));
    else if (is(verb, "put_latin1")) garrison_put_text(client, key, "Zo\xEB");
    else if (is(verb, "put_point")) garrison_put_point(client, key, point(words + 1));
    else if (is(verb, "send")) print_request(garrison_send(client));
    else if (is(verb, "spawn"))
        print_request(garrison_spawn(client, "player", "players", key, point(words + 1),
                                     number(words[4]), number(words[5])));
    else if (is(verb, "place"))
        print_request(garrison_place(client, integer(key), point(words + 1), number(words[4]),
                                     point(words + 5)));
    else if (is(verb, "report"))
        garrison_report(client, integer(key), point(words + 1), number(words[4]), point(words + 5));
    else if (is(verb, "renew")) print_request(garrison_renew(client, key));
    else if (is(verb, "damage"))
        print_request(garrison_damage(client, integer(key), number(words[1]), integer(words[2])));
    else if (is(verb, "subscribe"))
        print_request(garrison_subscribe(client, integer(key), number(words[1]), number(words[2])));
    else return false;
    return true;
}

static void print_field(const GarrisonRecord *record, const char *name) {
    printf("{\"field\": ");
    if (record) print_value(garrison_field(record, name));
    puts(record ? "}" : "\"no record\"}");
}

static void call(const char *verb, char **words) {
    static const char *const STATES[] = {"connect", "greeting", "online", "waiting", "closed"};
    if (is(verb, "update")) {
        now = number(words[0]);
        printf("{\"state\": \"%s\"}\n", STATES[garrison_update(client, now)]);
    } else if (is(verb, "receive")) {
        size_t size;
        unsigned char *bytes = from_hex(words[0], &size);
        garrison_receive(client, bytes, size, now);
        free(bytes);
    } else if (is(verb, "memory")) {
        printf("{\"calls\": %zu, \"bytes\": %zu, \"peak\": %zu}\n", counter.calls, counter.bytes,
               counter.peak);
    } else if (is(verb, "point")) {
        GarrisonValue data = garrison_field(garrison_first_actor(client), "data");
        printf("{\"point\": ["), print_vec(garrison_point(client, garrison_get(data, words[0])));
        puts("]}");
    } else if (is(verb, "connected")) garrison_connected(client, now);
    else if (is(verb, "disconnected")) garrison_disconnected(client, now);
    else if (is(verb, "outgoing")) print_outgoing(words[0] ? (size_t)integer(words[0]) : SIZE_MAX);
    else if (is(verb, "offer")) garrison_outgoing(client, &(size_t){0});
    else if (is(verb, "poll") || is(verb, "drain")) poll_all(is(verb, "poll"));
    else if (is(verb, "show")) print_state(client);
    else if (is(verb, "actor"))
        print_field(garrison_find_actor(client, integer(words[0])), words[1]);
    else if (is(verb, "thing"))
        print_field(garrison_find_thing(client, integer(words[0])), words[1]);
    else if (is(verb, "keep")) kept = garrison_find_actor(client, integer(words[0]));
    else if (is(verb, "kept")) print_field(kept, words[0]);
    else if (is(verb, "refuse_no_more")) counter.refuse_until = 0;
    else if (!write_request(verb, words)) abort();
}

static void run(char **words) {
    if (is(words[0], "create")) create(words + 1);
    else if (client) call(words[0], words + 1);
}

int main(int count, char **arguments) {
    run_script(arguments[count - 1], run);
    destroy();
    return 0;
}
