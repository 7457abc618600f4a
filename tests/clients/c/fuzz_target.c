// Plays one input to a client as a game would, and aborts if the client breaks its contract.
//
// An input is a byte of options, a byte that picks an allocation to refuse, and then messages with
// SEPARATOR between them. This adds their lengths, so that a changed size gets past the framing.
#include <math.h>
#include <string.h>

#include "counting.h"

enum { KEEPS_MEMORY = 1, UNFRAMED = 2, IN_PIECES = 4, POLLS_LATE = 8, REFUSES = 16 };
// The most memory that a client may hold: a base, and so much for each byte that it was given.
enum { BASE_BYTES = 32 << 10, BYTES_A_BYTE = 256 };
static const char SEPARATOR[4] = {'\xC1', 'S', 'E', 'P'};

typedef struct {
    GarrisonClient *client;
    unsigned options;
    double now;
    size_t fed;
    long unanswered, shown;
} Game;

static volatile size_t sink; // so that no read is optimised away

static void visit(GarrisonValue value) {
    size_t count = 0;
    sink += strlen(value.text) + strlen(value.key) + (size_t)garrison_get(value, "id").type;
    if (value.type == GARRISON_TEXT || value.type == GARRISON_BYTES) {
        assert(value.text[value.size] == 0);
        return;
    }
    for (GarrisonValue item = garrison_first(value); item.type; item = garrison_next(item), count++)
        visit(item);
    assert(count == value.size);
}

static void visit_record(const Game *game, const GarrisonRecord *record) {
    static const char *const FIELDS[] = {
        "name", "type", "x", "alive", "target", "context", "data", "action_tick", "action_seconds"};
    GarrisonPose pose = garrison_pose(game->client, record);
    assert(garrison_id(record) > 0);
    assert(isfinite(pose.position.x + pose.position.y + pose.position.z));
    assert(pose.yaw >= 0 && pose.yaw < 360 && pose.look >= 0 && pose.look < 360);
    for (size_t i = 0; i < sizeof FIELDS / sizeof *FIELDS; i++)
        visit(garrison_field(record, FIELDS[i]));
}

static void poll_all(Game *game) {
    GarrisonNotice notice;
    while (garrison_poll(game->client, &notice)) {
        visit(notice.value);
        sink += strlen(notice.code) + strlen(notice.message);
        game->unanswered -= notice.request != 0;
        if (!notice.actor) continue;
        bool has_entered = notice.kind == GARRISON_ENTERED;
        assert(garrison_user_data(notice.actor) == (has_entered ? NULL : game));
        assert((garrison_find_actor(game->client, garrison_id(notice.actor)) == notice.actor) ==
               has_entered);
        garrison_set_user_data(notice.actor, game);
        game->shown += has_entered ? 1 : -1;
        visit_record(game, notice.actor);
    }
}

// Returns how many actors the mirror has.
static long visit_mirror(const Game *game) {
    long actors = 0;
    GarrisonRecord *record = garrison_first_actor(game->client);
    for (; record; record = garrison_next_record(record), actors++) visit_record(game, record);
    record = garrison_first_thing(game->client);
    for (; record; record = garrison_next_record(record)) {
        assert(garrison_find_thing(game->client, garrison_id(record)) == record);
        visit_record(game, record);
    }
    return actors;
}

static bool feed(Game *game, const uint8_t *message, size_t size) {
    size_t prefix = game->options & UNFRAMED ? 0 : 4, total = prefix + size;
    size_t step = game->options & IN_PIECES ? 3 + size / 3 : total;
    uint8_t *bytes = malloc(total);
    bool is_read = true;
    for (size_t i = 0; i < prefix; i++) bytes[i] = (uint8_t)(size >> (24 - 8 * i));
    if (size) memcpy(bytes + prefix, message, size);
    for (size_t at = 0; at < total && is_read; at += step) {
        size_t piece = total - at < step ? total - at : step;
        is_read = garrison_receive(game->client, bytes + at, piece, game->now);
    }
    game->fed += total;
    free(bytes);
    return is_read;
}

static size_t message_size(const uint8_t *at, const uint8_t *end) {
    const uint8_t *mark = at;
    while ((mark = memchr(mark, SEPARATOR[0], (size_t)(end - mark)))) {
        if (end - mark >= 4 && memcmp(mark, SEPARATOR, 4) == 0) return (size_t)(mark - at);
        mark++;
    }
    return (size_t)(end - at);
}

// These are requests 1 to 5, which an input may answer.
static void make_requests(Game *game) {
    GarrisonClient *client = game->client;
    game->unanswered += garrison_spawn(client, "player", "us", NULL, (GarrisonVec){0}, 0, 1) != 0;
    game->unanswered += garrison_subscribe(client, 1, 30, 10) != 0;
    game->unanswered += garrison_damage(client, 1, 5, 0) != 0;
    garrison_begin_request(client, "step");
    game->unanswered += garrison_send(client) != 0;
    game->unanswered += garrison_renew(client, "token") != 0;
}

static void report_players(Game *game) {
    size_t size;
    for (int i = 0; i < 3; i++)
        garrison_report(game->client, 1 + i % 2, (GarrisonVec){0}, 0, (GarrisonVec){0});
    garrison_outgoing(game->client, &size);
    garrison_sent(game->client, size);
}

static void play(Game *game, const uint8_t *at, const uint8_t *end) {
    make_requests(game);
    garrison_connected(game->client, 0);
    for (;; at += sizeof SEPARATOR) {
        size_t size = message_size(at, end);
        // An empty message stands for a lost connection.
        if (!size || !feed(game, at, size)) garrison_connected(game->client, game->now);
        garrison_update(game->client, game->now += 0.07);
        report_players(game);
        if (!(game->options & POLLS_LATE)) poll_all(game);
        if ((at += size) == end) break;
    }
    visit_mirror(game);
    // Once the client has given up, all is due and every request has its one answer.
    for (int i = 0; i < 2; i++) {
        garrison_connected(game->client, game->now += 1e9);
        garrison_disconnected(game->client, game->now += 1e9);
    }
    poll_all(game);
    assert(game->unanswered == 0 && game->shown == visit_mirror(game));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    Counter counter = {0};
    Game game = {.options = data[0]};
    GarrisonConfig config = counted_config(&counter);
    config.release_at_once = !(game.options & KEEPS_MEMORY);
    if (game.options & REFUSES) {
        counter.refuse_from = (size_t)data[1] << (game.options >> 5 & 3);
        counter.refuse_until = counter.refuse_from + (game.options & 128 ? 8 : 1);
    }
    game.client = garrison_create(7, &config);
    if (game.client) play(&game, data + 2, data + size);
    garrison_destroy(game.client);
    assert(counter.bytes == 0 && counter.peak <= BASE_BYTES + BYTES_A_BYTE * game.fed);
    return 0;
}
