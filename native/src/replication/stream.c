#include "replication/stream.h"

#include <stdlib.h>

#include "core/angle.h"
#include "core/world.h"
#include "replication/derived_fields.h"
#include "replication/records.h"

Stream *stream_new(void) {
    Stream *stream = calloc(1, sizeof *stream);
    if (stream && (stream->published = gar_published_new())) return stream;
    free(stream);
    return NULL;
}

static size_t key_bytes(const PublishedTable *table) {
    return ((size_t)table->capacity + SCAN_BLOCK) * table->count * sizeof(u32);
}

void stream_free(Stream *stream) {
    for (int table = 0; table < STREAMED_TABLES; table++)
        memory_release(stream->keys[table], key_bytes(&stream->published->tables[table]));
    gar_published_free(stream->published);
    free(stream->out.items);
    free(stream->listing.items);
    free(stream->marks.items);
    free(stream);
}

Published *gar_published(World *w) { return w->stream->published; }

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
    default: return kind < FIELD_DATA && strchr("BHI", column->format);
    }
}

bool gar_field_add(World *w, u8 table, const char *name, u8 kind, const Column *column, u32 list,
                   u32 word, u8 bit, bool usual) {
    bool derived =
        table == TABLE_ACTORS && !column && (kind == FIELD_DATA || (kind == FIELD_NUMBER && word));
    Published *state = w->stream->published;
    if (!(derived || column_suits_kind(kind, column)) || (column && column->table != table) ||
        !gar_published_add_field(state, table, gar_table_capacity(w, table), name, kind, list, bit,
                                 usual))
        return false;
    FieldSource *source = &w->stream->sources[table][state->tables[table].count - 1];
    *source = (FieldSource){.list = &w->string_table->lists[list], .word = word, .kind = kind};
    if (column && kind != FIELD_CONSTANT) {
        source->data = gar_column_data(w, column);
        source->stride = column->stride, source->size = (u8)column->size;
    }
    w->string_table->streamed |= 1ull << list;
    return true;
}

static const void *cell_at(const FieldSource *source, u32 row) {
    return source->data + (size_t)row * source->stride;
}

static Handle handle_at(const World *w, u8 table, u32 row) {
    return *(const Handle *)cell_at(&w->stream->sources[table][0], row);
}

static const Name *name_at(const World *w, u8 table, u32 row) {
    const FieldSource *sources = w->stream->sources[table];
    for (u32 i = 0; i < w->stream->published->tables[table].count; i++) {
        if (sources[i].kind == FIELD_NAME) return cell_at(&sources[i], row);
    }
    return NULL;
}

static i64 rounded(f64 value, f64 per_unit) {
    f64 scaled = clamp(value * per_unit, -1e15, 1e15);
    return (i64)(scaled + (scaled < 0 ? -0.5 : 0.5));
}

// Left to itself, GCC may not inline this into the scan, which is then a tenth slower.
__attribute__((always_inline)) static inline i64 read_field(const World *w,
                                                            const FieldSource *field, u32 row) {
    if (!field->data) {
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
    u32 size = field->size;
    u32 value = size == 1 ? *(const u8 *)cell : size == 2 ? *(const u16 *)cell : *(const u32 *)cell;
    return field->kind == FIELD_WORD ? string_table_code(field->list, value) : value;
}

static void publish_words(const World *w, Published *state) {
    const StringTable *strings = w->string_table;
    published_set_edition(state, strings->edition);
    for (u32 list = 0; list < WORD_LISTS; list++) {
        size_t end = strings->streamed >> list & 1 ? strings->code_counts[list] : 0;
        for (size_t code = state->words[list].count; code < end; code++)
            published_add_word(state, list, string_table_word(&strings->lists[list], (u32)code));
    }
}

static void publish_field(const World *w, Published *state, u8 number, u32 row, u32 index,
                          u32 key) {
    PublishedTable *table = &state->tables[number];
    const FieldSource *source = &w->stream->sources[number][index];
    i64 value = source->kind == FIELD_ANGLE ? key : read_field(w, source, row);
    if (value == published_shown(table, row)[1 + index].value) return;
    published_set(table, row, index, value, state->scans);
    if (source->kind != FIELD_DATA) return;
    const Blackboard *data = blackboard_of(w, row);
    published_set_data(state, row, data ? data->bytes : NULL, data ? data->msgpack_size : 0,
                       data ? data->json_size : 0);
}

static inline u32 bits_at(const void *cell) {
    u32 bits;
    memcpy(&bits, cell, sizeof bits);
    return bits;
}

// Brings the keys of one field up to date for `count` rows, and returns a bit for each that has
// changed. A key changes whenever its value does. Few do, so these tight loops are most of a scan.
static u64 changed_keys(const World *w, const FieldSource *field, u32 first, u32 count, u32 *keys) {
    const char *cell = field->data ? cell_at(field, first) : NULL;
    u32 stride = field->stride;
    u64 changed = 0;
#define COMPARE(key)                                                                               \
    for (u32 i = 0; i < count; i++) {                                                              \
        const void *at = cell ? cell + (size_t)i * stride : NULL;                                  \
        u32 now = (u32)(key);                                                                      \
        changed |= (u64)(now != keys[i]) << i;                                                     \
        keys[i] = now;                                                                             \
        (void)at;                                                                                  \
    }                                                                                              \
    return changed
    if (field->kind == FIELD_NAME || field->kind == FIELD_CONSTANT) return 0;
    if (field->kind == FIELD_DATA && !w->blackboards->versions) return 0;
    if (!cell) {
        // A number that is derived, or data. A free row has neither.
        COMPARE(w->identities[first + i].handle ? read_field(w, field, first + i) : 0);
    }
    switch (field->kind) {
    case FIELD_ID: COMPARE(id_of(*(const Handle *)at));
    case FIELD_X: COMPARE(rounded(((const Vec *)at)->x, 1000));
    case FIELD_Y: COMPARE(rounded(((const Vec *)at)->y, 1000));
    case FIELD_ANGLE: COMPARE(read_field(w, field, first + i));
    case FIELD_WORD:
        if (field->size == 1) {
            COMPARE(string_table_code(field->list, *(const u8 *)at));
        }
        if (field->size == 2) {
            COMPARE(string_table_code(field->list, *(const u16 *)at));
        }
        COMPARE(string_table_code(field->list, bits_at(at)));
    default:
        if (field->size == 1) {
            COMPARE(*(const u8 *)at);
        }
        if (field->size == 2) {
            COMPARE(*(const u16 *)at);
        }
        COMPARE(bits_at(at));
    }
}

static void scan_block(const World *w, Published *state, u8 number, u32 first, u32 *keys) {
    const PublishedTable *table = &state->tables[number];
    u32 count = table->used - first < SCAN_BLOCK ? table->used - first : SCAN_BLOCK;
    u64 present = 0, fresh = 0;
    for (u32 row = first; row < first + count; row++) {
        u64 id = row < w->used[number] ? id_of(handle_at(w, number, row)) : 0;
        present |= (u64)(id != 0) << (row - first);
        if (id == id_of(table->handles[row])) continue;
        bool is_player = id && number == TABLE_ACTORS && type_of(w, row)->is.player;
        published_set_id(state, number, row, id, name_at(w, number, row), is_player);
        fresh |= 1ull << (row - first);
    }
    // The published rows are seldom in the cache, so all that will be written is asked for first.
    u64 changed[MAX_FIELDS];
    for (u32 index = 1; present && index < table->count; index++) {
        const FieldSource *field = &w->stream->sources[number][index];
        changed[index] = 0;
        if (!w->stream->all_fields && !mask_has(table->usual, index)) continue;
        changed[index] =
            (changed_keys(w, field, first, count, keys + index * SCAN_BLOCK) | fresh) & present;
        for (u64 left = changed[index]; left; left &= left - 1)
            prefetch(published_shown(table, first + (u32)__builtin_ctzll(left)) + 1 + index);
    }
    for (u32 index = 1; present && index < table->count; index++) {
        for (u64 left = changed[index]; left; left &= left - 1) {
            u32 i = (u32)__builtin_ctzll(left);
            publish_field(w, state, number, first + i, index, keys[index * SCAN_BLOCK + i]);
        }
    }
}

void gar_stream_scan_all_fields(World *w) { w->stream->all_fields = true; }

void gar_stream_scan(World *w) {
    Published *state = w->stream->published;
    published_begin(state, w->clock.tick, w->dt);
    publish_words(w, state);
    for (u8 number = 0; number < STREAMED_TABLES; number++) {
        const PublishedTable *table = &state->tables[number];
        u32 **keys = &w->stream->keys[number];
        if (table->count && !*keys)
            state->out_of_memory |= !(*keys = memory_reserve(key_bytes(table)));
        if (!published_open(state, number, w->used[number])) continue;
        for (u32 first = 0; first < table->used; first += SCAN_BLOCK)
            scan_block(w, state, number, first, *keys + (size_t)first * table->count);
        published_close(state, number);
    }
    w->out_of_memory |= state->out_of_memory;
}

static void begin_listing(World *w) {
    Published *state = w->stream->published;
    w->stream->out.count = w->stream->listing.count = 0;
    state->dt = w->dt;
    publish_words(w, state);
    state->longest_data = (u32)max(state->longest_data, w->blackboards->longest);
}

static bool write_row(World *w, u8 number, u32 row, FieldMask fields) {
    const Published *state = w->stream->published;
    const PublishedTable *table = &state->tables[number];
    Bytes *bytes = &w->stream->out;
    u8 *out = handle_at(w, number, row) ? record_room(state, table, bytes) : NULL;
    w->out_of_memory |= bytes->out_of_memory;
    if (!out) return false;
    out = pack_map(out, mask_count(fields));
    FOR_BITS(index, fields) {
        const FieldSource *source = &w->stream->sources[number][index];
        out = record_plain_field(state, out, &table->fields[index], read_field(w, source, row),
                                 source->kind == FIELD_NAME ? cell_at(source, row) : NULL,
                                 source->kind == FIELD_DATA ? blackboard_of(w, row) : NULL);
    }
    bytes_end_at(bytes, out);
    return true;
}

u32 gar_stream_rows(World *w, u8 table, i64 row) {
    begin_listing(w);
    u32 count = 0, fields = table < STREAMED_TABLES ? w->stream->published->tables[table].count : 0;
    for (i64 at = row < 0 ? 0 : row; fields && at < w->used[table] && (row < 0 || at == row); at++)
        count += write_row(w, table, (u32)at, mask_first(fields));
    return count;
}

static bool is_in_box(const World *w, u8 table, u32 row, const f64 *box) {
    u8 x = w->stream->published->tables[table].x;
    if (x == NO_FIELD) return false;
    const Vec *at = cell_at(&w->stream->sources[table][x], row);
    return at->x >= box[0] && at->y >= box[1] && at->x <= box[2] && at->y <= box[3];
}

static int by_handle(const void *left, const void *right) {
    const Listed *a = left, *b = right;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

u32 gar_stream_listing(World *w, u32 tables, const f64 *box) {
    Stream *stream = w->stream;
    const PublishedTable *published = stream->published->tables;
    begin_listing(w);
    for (u8 table = 0; table < STREAMED_TABLES; table++) {
        if (!(tables >> table & 1) || !published[table].count) continue;
        for (u32 row = 0; row < w->used[table]; row++) {
            if (handle_at(w, table, row) && (!box || is_in_box(w, table, row, box)))
                LIST_PUSH(w, stream->listing, (Listed){handle_at(w, table, row), row, table});
        }
    }
    Listed *listed = stream->listing.items;
    if (stream->listing.count) qsort(listed, stream->listing.count, sizeof *listed, by_handle);
    u32 count = 0;
    // Clients compare a listing with their mirror, so it has the fields that frames have.
    for (const Listed *one = listed; one < listed + stream->listing.count; one++)
        count += write_row(w, one->table, one->row, published[one->table].usual);
    return count;
}

const u8 *gar_stream_bytes(const World *w) { return w->stream->out.items; }
size_t gar_stream_size(const World *w) { return w->stream->out.count; }
