// Reads the streamed fields from a world's tables: into its published state, or into a listing.
//
// Python declares the fields. Each value is rounded once, so a frame and a query always agree.
#pragma once

#include "core/columns.h"
#include "replication/published.h"

// [python]
// The world's own published state, which lives as long as the world does.
Published *gar_published(World *w);
// As gar_published_add_field, with the column to read. `word` is the word of a constant, or the
// Derived of an actor's number with no column. False too if the column does not suit the kind.
bool gar_field_add(World *w, u8 table, const char *name, u8 kind, const Column *column, u32 list,
                   u32 word, u8 bit, bool usual);

// Brings the published state up to date. Call once before writing any number of frames.
void gar_stream_scan(World *w);
// Has later scans read every field. Those that are not usual change often, so are left until then.
void gar_stream_scan_all_fields(World *w);

// Writes rows whole, as msgpack maps one after another: one row, or all if `row` is negative.
// Returns how many.
u32 gar_stream_rows(World *w, u8 table, i64 row);
// As gar_stream_rows, for several tables, in the order of ids. `tables` has a bit for each. `box`
// is x0, y0, x1, y1 to write only the rows in it, or NULL.
u32 gar_stream_listing(World *w, u32 tables, const f64 *box);
// The rows that were last written. The next write overwrites them.
const u8 *gar_stream_bytes(const World *w);
// Their size in bytes.
size_t gar_stream_size(const World *w);
// [/python]

enum { SCAN_BLOCK = 64 };

// Where a field's value comes from.
typedef struct {
    const char *data; // NULL if it has no column
    const WordList *list;
    u32 stride, word;
    u8 kind, size;
} FieldSource;

typedef struct {
    Handle handle;
    u32 row;
    u8 table;
} Listed;

typedef struct Stream {
    Published *published;
    FieldSource sources[STREAMED_TABLES][MAX_FIELDS];
    // For each block of SCAN_BLOCK rows, and in it for each field: a key of each row's last value.
    u32 *keys[STREAMED_TABLES];
    bool all_fields;
    Bytes out;
    LIST(Listed) listing;
    LIST(u64) marks;
} Stream;

// NULL if memory runs out.
Stream *stream_new(void);
void stream_free(Stream *stream);
