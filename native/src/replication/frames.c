#include "replication/frames.h"

#include <stdlib.h>

#include "core/workers.h"
#include "replication/frame_events.h"
#include "replication/table_changes.h"

enum { PREFIX = 4, PLAIN_KEYS = 9, PACKED_KEYS = 6, ENOUGH_BYTES = 256 << 10 };
// Each round gives a worker about two batches of this many views.
enum { VIEWS_PER_BATCH = 8, LONGEST_ROUND = 2 * VIEWS_PER_BATCH * MOST_THREADS };
// A view with no frame for so many scans starts afresh, before Seen.scan can wrap.
enum { LONGEST_WAIT = 1 << 22 };
// A budget saves up for this many frames at most, and forgives a debt beyond so many seconds.
static const f64 SAVED_FRAMES = 2, LONGEST_DEBT = 2;
static const char *const PART_NAMES[PARTS] = {"left", "entered", "changed"};

typedef struct {
    ChangeScratch changes;
    Section parts[2 * PARTS]; // of actors, and of things
    Bytes out, known;
    u64 serial; // of the scan that `changes` was last used for
} Desk;

typedef struct {
    u32 worker;
    size_t start, end;
} Written;

struct FrameWriter {
    Desk *desks[MOST_THREADS];
    Bytes joined;
    const Bytes *result;
    View **views;
    const EventWindow *events;
    bool whole;
    Written written[LONGEST_ROUND];
};

FrameWriter *gar_frame_writer_new(void) { return calloc(1, sizeof(FrameWriter)); }

static void free_desk(Desk *desk) {
    if (!desk) return;
    changes_free(&desk->changes);
    for (int part = 0; part < 2 * PARTS; part++) free(desk->parts[part].bytes.items);
    free(desk->out.items);
    free(desk->known.items);
    free(desk);
}

void gar_frame_writer_free(FrameWriter *writer) {
    if (!writer) return;
    for (int worker = 0; worker < MOST_THREADS; worker++) free_desk(writer->desks[worker]);
    free(writer->joined.items);
    free(writer);
}

static void append_key(Bytes *to, const char *key) {
    u8 *out = bytes_room(to, 32);
    if (out) bytes_end_at(to, pack_key(out, key));
}

// A 32-bit header whose count is filled in later. Returns where it is.
static size_t append_header(Bytes *to, u8 tag) {
    bytes_append(to, (u8[5]){tag}, 5);
    return to->count - 5;
}

static void fill_header(Bytes *to, size_t at, size_t count) {
    if (!to->out_of_memory) pack_big_endian(to->items + at, to->items[at], count, 4);
}

// Ends the bytes that follow a header. `compact` takes the shortest header that fits.
static void end_binary(Bytes *to, size_t at, const View *view) {
    size_t size = to->count - at - 5;
    if (view->encoding != ENCODING_COMPACT || size > UINT16_MAX || to->out_of_memory) {
        fill_header(to, at, size);
        return;
    }
    bool tiny = size <= UINT8_MAX;
    u8 *out = pack_big_endian(to->items + at, tiny ? 0xC4 : 0xC5, size, tiny ? 1 : 2);
    bytes_end_at(to, (u8 *)memmove(out, to->items + at + 5, size) + size);
}

static void clear(Section *parts) {
    for (int part = 0; part < PARTS; part++)
        parts[part].bytes.count = parts[part].items = parts[part].last_row = 0;
}

// Returns the bytes that the actors' records took.
static size_t write_actors(Desk *desk, View *view, f64 room) {
    clear(desk->parts);
    changes_write(&desk->changes, view, 0, desk->parts, room);
    return desk->parts[PART_ENTERED].bytes.count + desk->parts[PART_CHANGED].bytes.count;
}

static void append_plain(Desk *desk, View *view) {
    Section *parts = desk->parts;
    Bytes *to = &desk->out;
    clear(parts + PARTS);
    for (u8 table = 1; table < STREAMED_TABLES; table++)
        changes_write(&desk->changes, view, table, parts + PARTS, INFINITY);
    for (int part = 0; part < 2 * PARTS; part++) {
        if (part == PARTS) append_key(to, "things"), bytes_byte(to, 0x80 | PARTS);
        append_key(to, PART_NAMES[part % PARTS]);
        fill_header(to, append_header(to, 0xDD), parts[part].items);
        bytes_append(to, parts[part].bytes.items, parts[part].bytes.count);
    }
}

static void append_new_words(Bytes *to, View *view) {
    const Published *state = view->state;
    for (u32 list = 0; view->words_told != state->word_count && list < WORD_LISTS; list++) {
        u32 first = view->told_by_list[list], end = (u32)state->words[list].count;
        if (first >= end) continue;
        view->told_by_list[list] = (u16)end, view->words_told += end - first;
        bytes_varint(to, end - first);
        bytes_varint(to, list);
        for (u32 code = first; code < end; code++) {
            const char *word = state->words[list].items[code].text;
            bytes_span(to, word, strlen(word));
        }
    }
    bytes_varint(to, 0);
}

static void append_packed(Desk *desk, View *view) {
    Section *parts = desk->parts;
    Bytes *to = &desk->out;
    append_key(to, view->encoding == ENCODING_COMPACT ? "compact" : "packed");
    size_t header = append_header(to, 0xC6);
    append_new_words(to, view);
    for (u8 table = 0; table < STREAMED_TABLES; table++) {
        if (table) {
            if (!view->state->tables[table].used) continue;
            clear(parts);
            changes_write(&desk->changes, view, table, parts, INFINITY);
        }
        for (u32 part = 0; part < PARTS; part++) {
            if (!parts[part].items) continue;
            bytes_varint(to, table * (u32)PARTS + part);
            bytes_varint(to, parts[part].items);
            bytes_span(to, parts[part].bytes.items, parts[part].bytes.count);
        }
    }
    end_binary(to, header, view);
}

static void append_events(Desk *desk, const View *view, const EventWindow *events) {
    Bytes *to = &desk->out;
    bool compact = view->encoding == ENCODING_COMPACT;
    append_key(to, "events");
    size_t header = append_header(to, compact ? 0xC6 : 0xDD);
    u32 count = frame_events_write(view, events->blocks, events->count, &desk->known, to);
    if (compact) end_binary(to, header, view);
    else fill_header(to, header, count);
}

static void append_envelope(Bytes *to, const View *view, const EventWindow *events) {
    u64 missed = view->seq + 1 < events->first_seq ? events->first_seq - view->seq - 1 : 0;
    u32 keys = view->encoding == ENCODING_PLAIN ? PLAIN_KEYS : PACKED_KEYS;
    u8 *out = bytes_room(to, 96 + view->extra.count);
    if (!out) return;
    out = pack_map(out + PREFIX, keys + view->extra_keys + (missed > 0));
    out = pack_key(pack_key(out, "op"), "frame");
    out = pack_whole(pack_key(out, "tick"), view->state->tick);
    out = pack_whole(pack_key(out, "seq"), events->last_seq);
    out = pack_bool(pack_key(out, "full"), view->full);
    if (view->extra.count)
        out = (u8 *)memcpy(out, view->extra.items, view->extra.count) + view->extra.count;
    if (missed) out = pack_whole(pack_key(out, "missed"), missed);
    bytes_end_at(to, out);
}

// The bytes that the actors of this frame may take.
static f64 room_for_actors(View *view, bool whole) {
    if (view->per_tick == 0 || view->full) return INFINITY;
    f64 earned = view->per_tick * (view->state->tick - view->tick);
    view->credit = clamp(view->credit + earned, -LONGEST_DEBT * view->per_tick / view->state->dt,
                         max(SAVED_FRAMES * earned, view->credit));
    return whole ? INFINITY : view->credit - view->overhead;
}

static bool ran_out_of_memory(const Desk *desk) {
    bool failed = desk->changes.out_of_memory || desk->changes.trial.out_of_memory ||
                  desk->out.out_of_memory || desk->known.out_of_memory;
    for (int part = 0; part < 2 * PARTS; part++) failed |= desk->parts[part].bytes.out_of_memory;
    return failed;
}

static void write_frame(Desk *desk, View *view, const EventWindow *events, bool whole) {
    const Published *state = view->state;
    Bytes *to = &desk->out;
    size_t start = to->count;
    if (view->edition != state->edition || state->scans - view->scan > LONGEST_WAIT)
        gar_view_reset(view);
    view->edition = state->edition;
    view_update_follows(view);
    append_envelope(to, view, events);
    desk->known.count = 0;
    frame_events_note_actors(view, &desk->known);
    size_t actors = write_actors(desk, view, room_for_actors(view, whole));
    frame_events_note_actors(view, &desk->known);
    (view->encoding == ENCODING_PLAIN ? append_plain : append_packed)(desk, view);
    append_events(desk, view, events);

    size_t size = to->count - start;
    if (view->per_tick > 0 && !view->full && !whole)
        view->credit -= (f64)size, view->overhead = (f64)(size - actors);
    view->full = false;
    view->scan = state->scans, view->tick = state->tick, view->seq = events->last_seq;
    view->extra.count = view->extra_keys = 0;
    if (view->out_of_memory || ran_out_of_memory(desk) || size > UINT32_MAX) {
        to->count = start;
        return;
    }
    for (int i = 0; i < PREFIX; i++)
        to->items[start + i] = (u8)((size - PREFIX) >> 8 * (PREFIX - 1 - i));
}

static void write_batch(void *context, u32 first, u32 end) {
    FrameWriter *writer = context;
    u32 worker = workers_own();
    Desk *desk = writer->desks[worker];
    for (u32 i = first; i < end; i++) {
        size_t start = desk ? desk->out.count : 0;
        if (i + 1 < end) view_prefetch(writer->views[i + 1]);
        if (desk) write_frame(desk, writer->views[i], writer->events, writer->whole);
        writer->written[i] = (Written){worker, start, desk ? desk->out.count : 0};
    }
}

static void prepare_desk(Desk **desk, const Published *state) {
    if (*desk && ran_out_of_memory(*desk)) free_desk(*desk), *desk = NULL;
    if (!*desk && !(*desk = calloc(1, sizeof **desk))) return;
    (*desk)->out.count = 0;
    if ((*desk)->serial != state->serial) changes_forget(&(*desk)->changes);
    (*desk)->serial = state->serial;
}

u32 gar_write_frames(FrameWriter *writer, View **views, u32 count, const EventWindow *events,
                     bool whole, u64 *ends) {
    u32 workers = count > VIEWS_PER_BATCH ? workers_count() : 1, done = 0;
    for (u32 worker = 0; count && worker < workers; worker++)
        prepare_desk(&writer->desks[worker], views[0]->state);
    writer->events = events, writer->whole = whole;
    writer->joined.count = 0, writer->joined.out_of_memory = false;
    // One thread's frames already lie in order.
    writer->result = workers == 1 && writer->desks[0] ? &writer->desks[0]->out : &writer->joined;
    while (done < count && (!done || ends[done - 1] < ENOUGH_BYTES)) {
        u32 round = workers == 1 ? 1 : 2 * VIEWS_PER_BATCH * workers;
        round = round < count - done ? round : count - done;
        writer->views = views + done;
        for (size_t at = 0; done + round + 1 < count && at < sizeof(View); at += CACHE_LINE)
            prefetch((const u8 *)views[done + round + 1] + at);
        if (done + round < count) view_prefetch(views[done + round]);
        workers_run(write_batch, writer, round, VIEWS_PER_BATCH);
        for (const Written *one = writer->written; one < writer->written + round; one++) {
            if (workers > 1 && one->end > one->start) {
                const u8 *bytes = writer->desks[one->worker]->out.items;
                bytes_append(&writer->joined, bytes + one->start, one->end - one->start);
            }
            ends[done++] = writer->result->count;
        }
    }
    return done;
}

const u8 *gar_frame_bytes(const FrameWriter *writer) {
    return writer->result ? writer->result->items : NULL;
}
