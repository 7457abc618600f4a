#include "replication/stream.h"

#include <stdlib.h>

#include "core/angle.h"
#include "core/columns.h"
#include "core/world.h"
#include "replication/blackboards.h"
#include "replication/derived_fields.h"
#include "replication/msgpack.h"
#include "replication/string_table.h"

static size_t shown_bytes(const World *w, u8 table) {
    size_t each = w->stream->sources[table].count + 1;
    return gar_table_capacity(w, table) * each * sizeof(Shown);
}

static size_t recent_bytes(const World *w, u8 table) {
    return (size_t)gar_table_capacity(w, table) * RECENT_SCANS * sizeof(u64);
}

static size_t change_bytes(const World *w, u8 table) {
    return (size_t)gar_table_capacity(w, table) * sizeof(Change);
}

void stream_free(World *w) {
    for (u8 table = 0; table < STREAMED_TABLES; table++) {
        Source *source = &w->stream->sources[table];
        memory_release(source->shown, shown_bytes(w, table));
        memory_release(source->recent_low, recent_bytes(w, table));
        memory_release(source->recent_high, recent_bytes(w, table));
        memory_release(source->changes, change_bytes(w, table));
        free(source->spots.items);
        free(source->starts.items);
    }
    for (int part = 0; part < 2 * PARTS; part++) free(w->stream->parts[part].bytes.items);
    free(w->stream->out.items);
    free(w->stream->marks.items);
    free(w->stream->kept.items);
    free(w->stream->listing.items);
}

static bool column_suits_kind(u8 kind, const Column *column) {
    if (kind == FIELD_CONSTANT) return true;
    if (!column || column->each != 1) return false;
    switch (kind) {
    case FIELD_ID: return column->format == 'Q';
    case FIELD_X:
    case FIELD_Y:
    case FIELD_ANGLE: return column->format == 'V';
    case FIELD_NUMBER: return column->format == 'f';
    case FIELD_NAME: return column->format == 'S';
    default: return kind < FIELD_KINDS && strchr("BHI", column->format);
    }
}

bool gar_field_add(World *w, u8 table, const char *name, u8 kind, const Column *column, u32 list,
                   u32 word, u8 bit) {
    bool derived =
        table == TABLE_ACTORS && !column && (kind == FIELD_DATA || (kind == FIELD_NUMBER && word));
    if (table >= STREAMED_TABLES || !(derived || column_suits_kind(kind, column)) ||
        list >= WORD_LISTS || bit >= MAX_FIELDS)
        return false;
    Source *source = &w->stream->sources[table];
    if (source->shown || source->count == MAX_FIELDS || (column && column->table != table))
        return false;
    if (!source->count && kind != FIELD_ID) return false;
    if (kind == FIELD_CONSTANT) column = NULL;
    mask_add(&source->usual, source->count, true);
    Field *field = &source->fields[source->count++];
    source->usual_end = source->count;
    w->string_table->streamed |= 1ull << list;
    const WordList *words = &w->string_table->lists[list];
    *field = (Field){.column = column, .list = words, .word = word, .kind = kind, .bit = bit};
    source->by_bit[bit] = (u8)(source->count - 1);
    if (column) field->data = gar_column_data(w, column);
    strncpy(field->name.text, name, NAME_BYTES - 1);
    return true;
}

void gar_field_on_request(World *w, u8 table) {
    Source *source = table < STREAMED_TABLES ? &w->stream->sources[table] : NULL;
    if (!source || source->count < 2) return;
    source->usual = mask_and(source->usual, mask_first(source->count - 1));
    FOR_BITS(index, source->usual) source->usual_end = (u32)index + 1;
}

bool gar_stream_set_places(World *w, u8 table, const Column *column) {
    if (table >= STREAMED_TABLES || !column_suits_kind(FIELD_X, column) || column->table != table)
        return false;
    w->stream->sources[table].places = column;
    return true;
}

static const void *cell_at(const Field *field, u32 row) {
    return field->data + (size_t)row * field->column->stride;
}

static i64 rounded(f64 value, f64 per_unit) {
    f64 scaled = clamp(value * per_unit, -1e15, 1e15);
    return (i64)(scaled + (scaled < 0 ? -0.5 : 0.5));
}

// Left to itself, GCC may not inline this into the scan, which is then a tenth slower.
__attribute__((always_inline)) static inline i64 read_field(const World *w, const Field *field,
                                                            u32 row) {
    if (!field->column) {
        if (field->kind == FIELD_NUMBER) return rounded(derived_number(w, field->word, row), 1000);
        if (field->kind == FIELD_CONSTANT) return field->word;
        return blackboard_of(w, row) ? (i64)blackboard_of(w, row)->version : 0;
    }
    const void *cell = cell_at(field, row);
    const Vec *pair = cell;
    switch (field->kind) {
    case FIELD_ID: return (i64)id_of(*(const Handle *)cell);
    case FIELD_X: return rounded(pair->x, 1000);
    case FIELD_Y: return rounded(pair->y, 1000);
    case FIELD_NUMBER: return rounded(*(const f32 *)cell, 1000);
    case FIELD_ANGLE: return rounded(gar_angle_of(pair->x, pair->y), 100) % 36000;
    case FIELD_NAME: return 0;
    default: break;
    }
    u32 size = field->column->size;
    u32 value = size == 1 ? *(const u8 *)cell : size == 2 ? *(const u16 *)cell : *(const u32 *)cell;
    return field->kind == FIELD_WORD ? string_table_code(field->list, value) : value;
}

static u8 *write_field(const World *w, u8 *out, const Field *field, u32 row, i64 value) {
    out = pack_name(out, &field->name);
    switch (field->kind) {
    case FIELD_ID:
    case FIELD_OPTIONAL: return value ? pack_whole(out, (u64)value) : pack_nil(out);
    case FIELD_TICK:
    case FIELD_WHOLE: return pack_whole(out, (u64)value);
    case FIELD_ANGLE: return pack_number(out, (f64)value / 100);
    case FIELD_FLAG: return pack_bool(out, value);
    case FIELD_SECONDS: return pack_number(out, (f64)rounded((f64)value * w->dt, 1000) / 1000);
    case FIELD_NAME: return pack_name(out, cell_at(field, row));
    case FIELD_DATA: return blackboard_pack_plain(w, out, row);
    case FIELD_WORDS:
        out = pack_big_endian(out, (u8)(0x90 + __builtin_popcount((u8)value)), 0, 0);
        for (u32 bit = 0; bit < WORDS_IN_A_SET; bit++) {
            if (value >> bit & 1) out = pack_name(out, string_table_word(field->list, bit));
        }
        return out;
    case FIELD_CONSTANT:
    case FIELD_WORD: return pack_name(out, string_table_word(field->list, (u32)value));
    default: return pack_number(out, (f64)value / 1000);
    }
}

static void scan_row(const World *w, Source *source, u32 row, u32 count, u32 scan) {
    Shown *summary = stream_shown(source, row), *shown = summary + 1;
    u64 coarse = 0;
    for (u32 i = 0; i < count; i++) {
        const Field *field = &source->fields[i];
        i64 value = read_field(w, field, row);
        if (value == shown[i].value) continue;
        if (stream_coarse(field, value) != stream_coarse(field, shown[i].value)) {
            shown[i].coarse_in = summary->coarse_in = scan;
            coarse |= (u64)(field->bit < 64) << field->bit % 64;
        }
        shown[i].value = value;
        shown[i].changed_in = summary->changed_in = scan;
    }
    source->recent_low[stream_recent_index(row, scan)] = coarse;
}

// Apart from scan_row, so that a table of up to 64 fields pays nothing for it.
static void note_high_changes(Source *source, u32 row, u32 scan) {
    const Shown *shown = stream_shown(source, row) + 1;
    u64 coarse = 0;
    for (u32 bit = 64; bit < source->count; bit++)
        coarse |= (u64)(shown[source->by_bit[bit]].coarse_in == scan) << (bit - 64);
    source->recent_high[stream_recent_index(row, scan)] = coarse;
}

void gar_stream_scan(World *w) {
    u32 scan = ++w->stream->scans;
    for (u8 table = 0; table < STREAMED_TABLES; table++) {
        Source *source = &w->stream->sources[table];
        if (!source->count) continue;
        if (!source->shown) source->shown = memory_reserve(shown_bytes(w, table));
        if (!source->recent_low) source->recent_low = memory_reserve(recent_bytes(w, table));
        bool wide = source->count > 64;
        if (wide && !source->recent_high)
            source->recent_high = memory_reserve(recent_bytes(w, table));
        if (!source->changes) source->changes = memory_reserve(change_bytes(w, table));
        w->out_of_memory |= !source->shown || !source->recent_low ||
                            (wide && !source->recent_high) || !source->changes;
        u32 count = source->requested ? source->count : source->usual_end;
        for (u32 row = 0; row < w->used[table] && !w->out_of_memory; row++) {
            if (stream_handle(source, row)) scan_row(w, source, row, count, scan);
        }
        for (u32 row = 0; wide && row < w->used[table] && !w->out_of_memory; row++)
            note_high_changes(source, row, scan);
    }
}

u8 *stream_room(World *w, Bytes *bytes, u32 fields) {
    size_t most =
        ((WORDS_IN_A_SET + 1) * fields + 2) * LONGEST_PACKED_VALUE + blackboards_longest(w);
    return LIST_FIT(w, *bytes, bytes->count + most) ? bytes->items + bytes->count : NULL;
}

u8 *stream_write_plain(const World *w, u8 *out, const Source *source, u32 row, FieldMask mask,
                       bool scanned) {
    const Shown *shown = scanned ? stream_shown(source, row) + 1 : NULL;
    out = pack_map(out, mask_count(mask));
    FOR_BITS(index, mask) {
        const Field *field = &source->fields[index];
        out =
            write_field(w, out, field, row, shown ? shown[index].value : read_field(w, field, row));
    }
    return out;
}

static bool write_row(World *w, const Source *source, u32 row, FieldMask fields) {
    Bytes *bytes = &w->stream->out;
    u8 *out = stream_handle(source, row) ? stream_room(w, bytes, source->count) : NULL;
    if (!out) return false;
    out = stream_write_plain(w, out, source, row, fields, false);
    bytes->count = (size_t)(out - bytes->items);
    return true;
}

u32 gar_stream_rows(World *w, u8 table, i64 row) {
    u32 count = 0;
    w->stream->out.count = 0;
    if (table >= STREAMED_TABLES || !w->stream->sources[table].count) return 0;
    const Source *source = &w->stream->sources[table];
    for (i64 at = row < 0 ? 0 : row; at < w->used[table] && (row < 0 || at == row); at++)
        count += write_row(w, source, (u32)at, stream_all(source));
    return count;
}

static bool is_in_box(const Source *source, u32 row, const f64 *box) {
    Vec at;
    if (!source->places) return false;
    for (const Field *field = source->fields; field < source->fields + source->count; field++) {
        if (field->column != source->places) continue;
        memcpy(&at, cell_at(field, row), sizeof at);
        return at.x >= box[0] && at.y >= box[1] && at.x <= box[2] && at.y <= box[3];
    }
    return false;
}

static int by_handle(const void *left, const void *right) {
    const Listed *a = left, *b = right;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

u32 gar_stream_listing(World *w, u32 tables, const f64 *box) {
    Stream *stream = w->stream;
    stream->out.count = stream->listing.count = 0;
    for (u8 table = 0; table < STREAMED_TABLES; table++) {
        const Source *source = &stream->sources[table];
        for (u32 row = 0; tables >> table & 1 && source->count && row < w->used[table]; row++) {
            if (stream_handle(source, row) && (!box || is_in_box(source, row, box)))
                LIST_PUSH(w, stream->listing, (Listed){stream_handle(source, row), row, table});
        }
    }
    Listed *listed = stream->listing.items;
    if (stream->listing.count) qsort(listed, stream->listing.count, sizeof *listed, by_handle);
    u32 count = 0;
    for (size_t i = 0; i < stream->listing.count; i++) {
        // Clients compare a listing with their mirror, so it has the fields that frames have.
        const Source *source = &stream->sources[listed[i].table];
        count += write_row(w, source, listed[i].row, source->usual);
    }
    return count;
}

const u8 *gar_stream_bytes(const World *w) { return w->stream->out.items; }
size_t gar_stream_size(const World *w) { return w->stream->out.count; }
