#include "replication/frames.h"

#include "core/simd.h"
#include "core/world.h"
#include "replication/blackboards.h"
#include "replication/interest.h"
#include "replication/msgpack.h"
#include "replication/stream.h"
#include "replication/string_table.h"

enum { PREFIX = 4, PLAIN_KEYS = 9, PACKED_KEYS = 6 };
static const char *const PART_NAMES[PARTS] = {"left", "entered", "changed"};

typedef struct {
    World *w;
    View *view;
    const Source *source;
    Section *parts;
    // The fields to send: by index for plain, and by bit for packed.
    FieldMask wanted;
} Writer;

static void append(World *w, Bytes *to, const void *bytes, size_t size) {
    if (!size || !LIST_FIT(w, *to, to->count + size)) return;
    memcpy(to->items + to->count, bytes, size);
    to->count += size;
}

static void append_number(World *w, u8 *(*pack)(u8 *, u64), u64 value) {
    u8 bytes[10];
    append(w, &w->stream->out, bytes, (size_t)(pack(bytes, value) - bytes));
}

static void append_key(World *w, const char *key) {
    append(w, &w->stream->out, &(u8){(u8)(0xA0 | strlen(key))}, 1);
    append(w, &w->stream->out, key, strlen(key));
}

// A 32-bit header whose count is filled in later. Returns where it is.
static size_t append_header(World *w, u8 tag) {
    append(w, &w->stream->out, (u8[5]){tag}, 5);
    return w->stream->out.count - 5;
}

static void fill_header(World *w, size_t at, size_t count) {
    if (!w->out_of_memory)
        pack_big_endian(w->stream->out.items + at, w->stream->out.items[at], count, 4);
}

static u8 *write_packed(const Writer *wr, u8 *out, Seen *seen, FieldMask mask) {
    const Source *source = wr->source;
    const Shown *shown = stream_shown(source, seen->row) + 1;
    out = pack_mask(out, mask);
    FOR_BITS(bit, mask) {
        u8 index = source->by_bit[bit];
        const Field *field = &source->fields[index];
        i64 value = stream_coarse(field, shown[index].value);
        switch (field->kind) {
        case FIELD_X:
        case FIELD_Y:
            if (field->column == source->places) {
                int *told = field->kind == FIELD_X ? &seen->x : &seen->y,
                    now = (int)clamp((f64)value, -2e9, 2e9);
                value = (i64)now - *told;
                *told = now;
            }
            out = pack_signed(out, value);
            break;
        case FIELD_NUMBER: out = pack_signed(out, value); break;
        case FIELD_ANGLE: *out++ = (u8)value; break;
        case FIELD_TICK: out = pack_signed(out, wr->w->clock.tick - value); break;
        case FIELD_DATA: out = blackboard_pack_text(wr->w, out, seen->row); break;
        case FIELD_NAME:
            out = pack_text(out,
                            (const Name *)(const void *)(field->data + (size_t)seen->row *
                                                                           field->column->stride));
            break;
        default: out = pack_varint(out, (u64)value);
        }
    }
    return out;
}

static void write_item(const Writer *wr, u8 part, Seen *seen, FieldMask mask) {
    Section *section = &wr->parts[part];
    u8 *out = stream_room(wr->w, &section->bytes, wr->source->count);
    if (!out) return;
    if (wr->view->packed) {
        out = pack_varint(out, seen->row - section->last_row);
        section->last_row = seen->row;
        if (part != PART_LEFT) out = write_packed(wr, out, seen, mask);
    } else {
        mask_add(&mask, 0, true); // the id
        out = part == PART_LEFT ? pack_whole(out, id_of(seen->handle))
                                : stream_write_plain(wr->w, out, wr->source, seen->row, mask, true);
    }
    section->bytes.count = (size_t)(out - section->bytes.items);
    section->items++;
}

static inline FieldMask changes_in(const Writer *wr, u32 row) {
    const Source *source = wr->source;
    u32 since = wr->view->scan, now = wr->w->stream->scans;
    FieldMask mask = {0};
    if (wr->view->packed && now - since <= RECENT_SCANS) {
        for (u32 scan = now; scan != since; scan--)
            mask.low |= source->recent_low[stream_recent_index(row, scan)];
        for (u32 scan = now; source->recent_high && scan != since; scan--)
            mask.high |= source->recent_high[stream_recent_index(row, scan)];
        return mask_and(mask, wr->wanted);
    }
    const Shown *summary = stream_shown(source, row), *shown = summary + 1;
    if (summary->changed_in <= since) return mask;
    u32 count = source->count;
    if (wr->view->packed) {
        for (u32 i = 1; i < count; i++) {
            if (shown[i].coarse_in > since) mask_add(&mask, source->fields[i].bit, true);
        }
    } else {
        for (u32 i = 1; i < count; i++) {
            if (shown[i].changed_in > since) mask_add(&mask, i, true);
        }
    }
    return mask_and(mask, wr->wanted);
}

static void write_shared_change(const Writer *wr, Seen *seen) {
    Change *change = &wr->source->changes[seen->row];
    Section *section = &wr->parts[PART_CHANGED];
    bool known = change->scan == wr->w->stream->scans && change->since == wr->view->scan;
    if (known && !change->size) return;
    u8 *start = stream_room(wr->w, &section->bytes, wr->source->count);
    if (!start) return;
    u8 *out = pack_varint(start, seen->row - section->last_row);
    size_t size = change->size;
    if (known) {
        memcpy(out, change->bytes, sizeof change->bytes);
        seen->x = change->x, seen->y = change->y;
    } else {
        FieldMask mask = changes_in(wr, seen->row);
        size = mask_any(mask) ? (size_t)(write_packed(wr, out, seen, mask) - out) : 0;
        if (size <= sizeof change->bytes) {
            *change =
                (Change){wr->w->stream->scans, wr->view->scan, seen->x, seen->y, (u8)size, {0}};
            memcpy(change->bytes, out, size);
        }
    }
    if (!size) return;
    section->bytes.count = (size_t)(out + size - section->bytes.items);
    section->last_row = seen->row;
    section->items++;
}

static void write_table(World *w, View *view, u8 table, Section *parts) {
    const Source *source = &w->stream->sources[table];
    if (!source->shown || !source->recent_low || !source->changes || !source->places ||
        !(w->used[table] || view->seen[table].count))
        return;
    if (!view_mark_rows(w, view, table) || !LIST_FIT(w, w->stream->kept, w->used[table])) return;
    FieldMask fields = stream_all(source), none = {0};
    if (table == TABLE_ACTORS) fields = mask_and(fields, view->fields);
    Writer wr = {w, view, source, parts, view->packed ? none : fields};
    for (u32 i = 0; view->packed && i < source->count; i++)
        mask_add(&wr.wanted, source->fields[i].bit, mask_has(fields, i));

    bool shares = view->packed && mask_equal(fields, source->usual);
    Seen *kept = w->stream->kept.items;
    size_t count = 0, old = 0, olds = view->seen[table].count;
    Seen *seen = view->seen[table].items;
    for (u32 word = 0; word <= w->used[table] / 64; word++) {
        for (u64 bits = w->stream->marks.items[word]; bits; bits &= bits - 1) {
            u32 row = word * 64 + (u32)__builtin_ctzll(bits);
            prefetch(&source->changes[row]);
            kept[count++] = (Seen){.handle = stream_handle(source, row), .row = row};
        }
    }
    for (Seen *now = kept; now < kept + count; now++) {
        while (old < olds && seen[old].row <= now->row && seen[old].handle != now->handle)
            write_item(&wr, PART_LEFT, &seen[old++], none);
        if (old == olds || seen[old].handle != now->handle) {
            write_item(&wr, PART_ENTERED, now, wr.wanted);
            continue;
        }
        *now = seen[old++];
        if (shares) write_shared_change(&wr, now);
        FieldMask mask = shares ? none : changes_in(&wr, now->row);
        if (mask_any(mask)) write_item(&wr, PART_CHANGED, now, mask);
    }
    while (old < olds) write_item(&wr, PART_LEFT, &seen[old++], none);
    view->seen[table].count = 0;
    if (!count || !LIST_FIT(w, view->seen[table], count)) return;
    memcpy(view->seen[table].items, kept, count * sizeof *kept);
    view->seen[table].count = count;
}

static void clear(Section *parts) {
    for (int part = 0; part < PARTS; part++)
        parts[part].bytes.count = parts[part].items = parts[part].last_row = 0;
}

static void append_plain(World *w, View *view) {
    Section *parts = w->stream->parts;
    clear(parts), clear(parts + PARTS);
    for (u8 table = 0; table < STREAMED_TABLES; table++)
        write_table(w, view, table, table == TABLE_ACTORS ? parts : parts + PARTS);
    for (int part = 0; part < 2 * PARTS; part++) {
        if (part == PARTS)
            append_key(w, "things"), append(w, &w->stream->out, &(u8){0x80 | PARTS}, 1);
        append_key(w, PART_NAMES[part % PARTS]);
        fill_header(w, append_header(w, 0xDD), parts[part].items);
        append(w, &w->stream->out, parts[part].bytes.items, parts[part].bytes.count);
    }
}

static void append_new_words(World *w, View *view) {
    const StringTable *string_table = w->string_table;
    bool told = !memcmp(view->words_told, string_table->code_counts, sizeof view->words_told);
    for (u32 list = 0; list < WORD_LISTS && !told; list++) {
        u32 first = view->words_told[list], end = string_table->code_counts[list];
        view->words_told[list] = end;
        if (first >= end || !(string_table->streamed >> list & 1)) continue;
        append_number(w, pack_varint, end - first);
        append_number(w, pack_varint, list);
        for (u32 code = first; code < end; code++) {
            u8 text[NAME_BYTES + 1];
            append(w, &w->stream->out, text,
                   (size_t)(pack_text(text, string_table_word(&string_table->lists[list], code)) -
                            text));
        }
    }
    append_number(w, pack_varint, 0);
}

static void append_packed(World *w, View *view) {
    Section *parts = w->stream->parts;
    append_key(w, "packed");
    size_t header = append_header(w, 0xC6);
    append_new_words(w, view);
    for (u8 table = 0; table < STREAMED_TABLES; table++) {
        clear(parts);
        write_table(w, view, table, parts);
        for (u32 part = 0; part < PARTS; part++) {
            if (!parts[part].items) continue;
            append_number(w, pack_varint, table * (u32)PARTS + part);
            append_number(w, pack_varint, parts[part].items);
            append_number(w, pack_varint, parts[part].bytes.count);
            append(w, &w->stream->out, parts[part].bytes.items, parts[part].bytes.count);
        }
    }
    fill_header(w, header, w->stream->out.count - header - 5);
}

static bool event_is_in_view(const View *view, const LoggedEvent *event) {
    return event->x != event->x || view_contains(view, vec(event->x, event->y), EDGE_SLACK) ||
           view_contains(view, vec(event->other_x, event->other_y), EDGE_SLACK);
}

u32 gar_pick_events(const World *w, View *view, const f32 *places, const u8 *event_kinds, u32 count,
                    const u8 *kinds, u32 *picked) {
    view_update_follows(w, view);
    u32 taken = 0;
    for (u32 i = 0; i < count; i++, places += 4) {
        LoggedEvent one = {places[0], places[1], places[2], places[3], event_kinds[i], 0};
        if ((!kinds || kinds[one.kind]) && event_is_in_view(view, &one)) picked[taken++] = i;
    }
    return taken;
}

static void append_events(World *w, const View *view, const LoggedEvent *events, u32 count,
                          const u8 *bytes, const u8 *kinds) {
    f32 x0 = INFINITY, y0 = INFINITY, x1 = -INFINITY, y1 = -INFINITY;
    for (const Window *one = view->windows; one < view->windows + view->window_count; one++) {
        f64 reach = one->radius + 2 * EDGE_SLACK;
        x0 = (f32)min(x0, one->low.x - reach), x1 = (f32)max(x1, one->high.x + reach);
        y0 = (f32)min(y0, one->low.y - reach), y1 = (f32)max(y1, one->high.y + reach);
    }
    Floats low = {x0, y0, x0, y0}, high = {x1, y1, x1, y1};
    append_key(w, "events");
    size_t header = append_header(w, 0xDD), taken = 0;
    for (const LoggedEvent *one = events; one < events + count; one++) {
        // Nearly all events are far away. This tests both of an event's positions at once.
        Floats places = {one->x, one->y, one->other_x, one->other_y};
        u32 outside = lanes_true((places < low) | (places > high));
        bool far = ((outside & 3) != 0) & ((outside & 12) != 0);
        if ((far & view->limited) || (kinds && !kinds[one->kind]) || !event_is_in_view(view, one))
            continue;
        u32 start = one == events ? 0 : one[-1].end;
        append(w, &w->stream->out, bytes + start, one->end - start);
        taken++;
    }
    fill_header(w, header, taken);
}

static void scan_requested_fields(World *w, const View *view) {
    Source *source = &w->stream->sources[TABLE_ACTORS];
    FieldMask asked = mask_and(view->fields, stream_all(source));
    if (source->requested || mask_equal(asked, mask_and(asked, source->usual))) return;
    source->requested = true;
    gar_stream_scan(w);
}

size_t gar_write_frame(World *w, View *view, u64 seq, const LoggedEvent *events, u32 event_count,
                       const u8 *event_bytes, const u8 *kinds, const u8 *extra, u32 extra_size,
                       u32 extra_keys) {
    Bytes *out = &w->stream->out;
    u8 head[PREFIX + 3] = {0};
    out->count = 0;
    scan_requested_fields(w, view);
    if (view->edition != w->string_table->edition) gar_view_reset(view);
    view->edition = w->string_table->edition;
    view_update_follows(w, view);
    append(
        w, out, head,
        (size_t)(pack_map(head + PREFIX, extra_keys + (view->packed ? PACKED_KEYS : PLAIN_KEYS)) -
                 head));
    append_key(w, "op"), append_key(w, "frame");
    append_key(w, "tick"), append_number(w, pack_whole, w->clock.tick);
    append_key(w, "seq"), append_number(w, pack_whole, seq);
    append_key(w, "full"), append(w, out, &(u8){0xC2 + view->full}, 1);
    append(w, out, extra, extra_size);
    (view->packed ? append_packed : append_plain)(w, view);
    append_events(w, view, events, event_count, event_bytes, kinds);
    view->full = false;
    view->scan = w->stream->scans;
    if (w->out_of_memory) return 0;
    for (int i = 0; i < PREFIX; i++)
        out->items[i] = (u8)((out->count - PREFIX) >> 8 * (PREFIX - 1 - i));
    return out->count;
}
