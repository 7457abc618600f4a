#define _DEFAULT_SOURCE // for madvise
#include "reader.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#define GARRISON_KEEPS_POSES 0
// As source, since counting needs its tapes and sections.
#include "../../protocol/c/garrison.c"

// The client's clock moves on by this much for each frame, so that all notices are due at once.
#define FRAME_SECONDS 100.0
#define MOST_WARMED 2048u // records
#define WARM_CELLS 16u    // the fields that change most come first

struct FrameReader {
    GarrisonClient *client;
    Tally *tally;
    Buffer input, others;
    double now, radius;
    int64_t actor, seq, event_seq, checks;
    bool is_player;
    Fault fault;
};

#include "check.inc"
#include "pool.inc"

FrameReader *reader_new(Tally *tally) {
    // One pool for all is warmer than thousands of free lists.
    GarrisonConfig config = {.welcome_seconds = 1e18,
                             .allocate = pool_allocate,
                             .release = pool_release,
                             .release_at_once = true};
    FrameReader *reader = calloc(1, sizeof *reader);
    if (!reader) return NULL;
    *reader = (FrameReader){.client = garrison_create(0, &config), .tally = tally, .seq = -1};
    if (reader->client) return reader;
    free(reader);
    return NULL;
}

void reader_free(FrameReader *reader) {
    buffer_free(&reader->client->memory, &reader->input);
    buffer_free(&reader->client->memory, &reader->others);
    garrison_destroy(reader->client);
    free(reader);
}

void reader_restart(FrameReader *reader) {
    buffer_free(&reader->client->memory, &reader->input);
    garrison_connected(reader->client, reader->now);
}

void reader_follow(FrameReader *reader, int64_t actor, double radius, bool is_player) {
    reader->actor = actor;
    reader->radius = radius;
    reader->is_player = is_player;
}

// Reads each line, since a processor drops hints to prefetch when it has many.
static void warm(const void *start, size_t size) {
    for (size_t at = 0; at < size; at += CACHE_LINE) (void)((const volatile char *)start)[at];
}

// Thousands of mirrors do not fit in the cache, and a frame would wait for each record in turn.
static void warm_mirror(const GarrisonClient *client) {
    const GarrisonRecord *records[MOST_WARMED + 1];
    const HashMap *rows = &client->rows;
    const Schema *schema = client->schema;
    size_t count = 0;
    if (!rows->count || rows->count > MOST_WARMED) return;
    warm(rows->slots, rows->capacity * sizeof(Slot));
    warm(schema->shapes.bytes, schema->shapes.size);
    warm(schema->tables->fields, schema->tables->count * sizeof(Field));
    for (size_t i = 0; i < rows->capacity; i++) { // with no branch to guess wrong
        records[count] = rows->slots[i].record;
        count += records[count] != NULL;
    }
    for (size_t i = 0; i < count; i++) warm(records[i], sizeof(Fields));
    for (size_t i = 0; i < count; i++) {
        const Fields *fields = &records[i]->fields;
        if (fields->cell_count >= WARM_CELLS) warm(fields->cells, WARM_CELLS * sizeof(Cell));
    }
}

static void count_changes(Tally *tally, GarrisonValue sections) {
    Reader in = reader_of(sections.text, sections.size);
    for (uint64_t words; (words = read_varint(&in));) {
        for (read_varint(&in); words && !in.failed; words--) read_span(&in, read_varint(&in));
    }
    while (bytes_left(&in)) {
        uint64_t tag = read_varint(&in), count = read_varint(&in), size = read_varint(&in);
        read_span(&in, size);
        if (tag != PART_CHANGED) continue;
        tally->changed += (int64_t)count;
        tally->changed_bytes += (int64_t)size;
    }
}

static void count_frame(FrameReader *reader, GarrisonValue frame) {
    Tally *tally = reader->tally;
    GarrisonClient *client = reader->client;
    GarrisonValue radius = garrison_get(frame, "radius");
    if (radius.type) reader->radius = radius.number;
    reader->seq = client->seq;
    tally->frames++;
    if (garrison_tick(client) > tally->tick) tally->tick = garrison_tick(client);
    count_changes(tally, garrison_get(frame, encoding_name(client->is_compact)));
}

static void take_notices(FrameReader *reader) {
    Tally *tally = reader->tally;
    garrison_update(reader->client, reader->now += FRAME_SECONDS);
    for (GarrisonNotice notice; garrison_poll(reader->client, &notice);) {
        if (notice.kind == GARRISON_EVENT) {
            int64_t seq = garrison_get(notice.value, "seq").integer;
            tally->events++;
            tally->disordered += seq <= reader->event_seq;
            reader->event_seq = seq;
        } else if (notice.kind == GARRISON_MISSED) {
            tally->missed += notice.value.integer;
        } else if (notice.kind == GARRISON_WELCOME && notice.new_world) {
            reader->event_seq = 0;
        } else if (notice.kind == GARRISON_ERROR) {
            reader->fault.code = NULL;
            fail(&reader->fault, BAD_FRAME, "%s", notice.message);
        }
    }
}

// `whole` is the message as it came, with its length.
static bool take_message(FrameReader *reader, GarrisonValue message, Reader whole) {
    const char *op = garrison_get(message, "op").text;
    bool is_frame = same(op, "frame");
    if (same(op, "result") && has_text(message, "ref", "check")) {
        reader->checks++;
        reader->tally->checked_mirrors++;
        reader->tally->wrong_mirrors += !check_mirror(reader, garrison_get(message, "result"));
        return true;
    }
    reader->tally->bytes += (int64_t)bytes_left(&whole);
    if (is_frame) warm_mirror(reader->client);
    if (is_frame || same(op, "welcome")) {
        bool is_read = garrison_receive(reader->client, whole.at, bytes_left(&whole), reader->now);
        if (is_read && is_frame) count_frame(reader, message);
        take_notices(reader);
        if (is_frame || !is_read) return is_read;
    }
    read_span(&whole, PREFIX_BYTES);
    append(&reader->client->memory, &reader->others, whole.at, bytes_left(&whole));
    return !reader->others.failed;
}

// Takes each whole message off the start of `in`.
static bool take_messages(FrameReader *reader, Reader *in) {
    Memory *memory = &reader->client->memory;
    bool is_read = true;
    while (is_read && message_size(*in) <= bytes_left(in)) {
        Reader whole = read_span(in, message_size(*in)), body = whole;
        Buffer tape = EMPTY_BUFFER;
        read_span(&body, PREFIX_BYTES);
        buffer_grow(memory, &tape, bytes_left(&body) + 128);
        unpack(memory, &body, &tape, 0);
        if (body.failed || bytes_left(&body) || tape.failed)
            is_read = fail(&reader->fault, BAD_FRAME, "a message is not msgpack");
        else is_read = take_message(reader, tape_value(tape.bytes), whole);
        buffer_free(memory, &tape);
    }
    return is_read;
}

int64_t reader_feed(FrameReader *reader, const char *bytes, size_t size) {
    Memory *memory = &reader->client->memory;
    Buffer *input = &reader->input, rest = EMPTY_BUFFER;
    Reader in = reader_of(bytes, size);
    buffer_free(memory, &reader->others);
    if (input->size) {
        append(memory, input, bytes, size);
        in = reader_of(input->bytes, input->size);
    }
    if (input->failed || !take_messages(reader, &in)) return -1;
    if (in.at != input->bytes) {
        append(memory, &rest, in.at, bytes_left(&in));
        buffer_free(memory, input);
        *input = rest;
    }
    return input->failed ? -1 : (int64_t)reader->others.size;
}

const char *reader_others(const FrameReader *reader) { return (const char *)reader->others.bytes; }
int64_t reader_seq(const FrameReader *reader) { return reader->seq; }
int64_t reader_checks(const FrameReader *reader) { return reader->checks; }
const char *reader_fault(const FrameReader *reader) { return reader->fault.message; }
