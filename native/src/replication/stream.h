// The streamed fields of each table: their values, and which have changed.
//
// Python declares the fields. Each value is rounded once, so a frame and a query always agree.
#pragma once

#include "core/columns.h"
#include "core/memory.h"
#include "replication/field_mask.h"
#include "replication/string_table.h"

// [python]
enum { STREAMED_TABLES = 8 };

enum FieldKind {
    FIELD_ID, // of a handle, or nil
    FIELD_X,  // the two halves of a pair, to a thousandth
    FIELD_Y,
    FIELD_NUMBER, // to a thousandth
    FIELD_ANGLE,  // of a pair, to a hundredth of a degree
    FIELD_WHOLE,
    FIELD_TICK,     // a past tick
    FIELD_OPTIONAL, // a whole number, with 0 as nil
    FIELD_FLAG,
    FIELD_SECONDS,  // from ticks
    FIELD_WORD,     // from a list
    FIELD_WORDS,    // an array of words, one for each bit
    FIELD_NAME,     // never changes
    FIELD_CONSTANT, // the same word for every row; reads no column
    FIELD_DATA,     // an actor's blackboard; reads no column
    FIELD_KINDS
};

// Adds a field of a FieldKind to a table, before the first scan. A table's first field must be the
// id of its handle. `list` is its word list, `word` the word of a constant or the Derived of an
// actor's number with no column, and `bit` its place in a packed mask; a table's bits must run from
// 0 with no gap. False if the table is full or the column does not suit the kind.
bool gar_field_add(World *w, u8 table, const char *name, u8 kind, const Column *column, u32 list,
                   u32 word, u8 bit);
// Makes the table's latest field one that a view gets only if it asks.
void gar_field_on_request(World *w, u8 table);
// Names the column that holds the positions of a table's rows.
bool gar_stream_set_places(World *w, u8 table, const Column *column);

// Finds which fields have changed since the last scan. Call once before writing any number of
// frames.
void gar_stream_scan(World *w);

// Writes rows whole, as msgpack maps one after another: one row, or all if `row` is negative.
// Returns how many.
u32 gar_stream_rows(World *w, u8 table, i64 row);
// As gar_stream_rows, for several tables, in the order of ids. `tables` has a bit for each. `box`
// is x0, y0, x1, y1 to write only the rows in it, or NULL.
u32 gar_stream_listing(World *w, u32 tables, const f64 *box);
// The rows or the frame that were last written. The next write overwrites them.
const u8 *gar_stream_bytes(const World *w);
// Their size in bytes.
size_t gar_stream_size(const World *w);
// [/python]

enum { WORDS_IN_A_SET = 8, RECENT_SCANS = 8 };
enum Part { PART_LEFT, PART_ENTERED, PART_CHANGED, PARTS };

typedef LIST(u8) Bytes;

typedef struct {
    Name name;
    const Column *column;
    const char *data;
    const WordList *list;
    u32 word;
    u8 kind, bit;
} Field;

typedef struct {
    i64 value;
    u32 changed_in, coarse_in; // the scans of its last change, and its last that `packed` shows
} Shown;

typedef struct {
    Vec at;
    u32 row;
} StreamedPlace;

// A row's packed change between two scans, which is the same for every view of the usual fields.
typedef struct {
    u32 scan, since;
    int x, y;
    u8 size, bytes[47];
} Change;

typedef struct {
    Field fields[MAX_FIELDS];
    u8 by_bit[MAX_FIELDS];
    u32 count;
    FieldMask usual; // the fields that a view gets without asking
    u32 usual_end;   // the index after the last of those
    bool requested;  // whether any view has asked for another, without which a scan stops there
    const Column *places;
    Shown *shown; // for each row, a summary and then its fields
    // For each row, the packed mask of what each of the last scans found changed. The upper halves
    // are NULL in a table of up to 64 fields.
    u64 *recent_low, *recent_high;
    LIST(StreamedPlace) spots; // the rows by where they are, as of the scan `sorted_in`
    LIST(u32) starts;
    Change *changes;
    u32 sorted_in;
} Source;

// A row that a view has been sent, and the position that it was last sent, in centimetres.
typedef struct {
    Handle handle;
    u32 row;
    int x, y;
} Seen;

typedef struct {
    Handle handle;
    u32 row;
    u8 table;
} Listed;

typedef struct {
    Bytes bytes;
    u32 items, last_row;
} Section;

typedef struct Stream {
    Source sources[STREAMED_TABLES];
    u32 scans;
    Bytes out;
    Section parts[2 * PARTS]; // of actors, and of things
    LIST(u64) marks;
    LIST(Seen) kept;
    LIST(Listed) listing;
} Stream;

static inline Handle stream_handle(const Source *source, u32 row) {
    const Field *id = &source->fields[0];
    return *(const Handle *)(const void *)(id->data + (size_t)row * id->column->stride);
}

static inline Shown *stream_shown(const Source *source, u32 row) {
    return &source->shown[(size_t)row * (source->count + 1)];
}

static inline size_t stream_recent_index(u32 row, u32 scan) {
    return (size_t)row * RECENT_SCANS + scan % RECENT_SCANS;
}

static inline FieldMask stream_all(const Source *source) { return mask_first(source->count); }

// A value as `packed` has it: in hundredths, or 256ths of a circle.
static inline i64 stream_coarse(const Field *field, i64 value) {
    if (field->kind == FIELD_ANGLE) return (value * 256 + 18000) / 36000 % 256;
    if (field->kind < FIELD_X || field->kind > FIELD_NUMBER) return value;
    return (value + (value < 0 ? -5 : 5)) / 10;
}

// Makes room for one more record, and returns where it starts; NULL if there is none.
u8 *stream_room(World *w, Bytes *bytes, u32 fields);
// Writes a map of the fields whose indexes are in the mask: their values at the last scan if
// `scanned`, and otherwise their present ones.
u8 *stream_write_plain(const World *w, u8 *out, const Source *source, u32 row, FieldMask mask,
                       bool scanned);
void stream_free(World *w);
