// Finds what has changed, and writes it as msgpack for each view.
//
// Python declares the fields. Each value is rounded once, so a frame and a query always agree.
#pragma once

#include "columns.h"
#include "memory.h"

// [python]
enum { WORD_LISTS = 32, MAX_WORDS = 4096, MAX_FIELDS = 48, STREAMED_SHEETS = 6 };

enum FieldKind {
    FIELD_ID, // of a handle, or nil
    FIELD_X,  // the two halves of a pair, to a thousandth
    FIELD_Y,
    FIELD_NUMBER, // to a thousandth
    FIELD_ANGLE,  // of a pair, to a hundredth of a degree
    FIELD_WHOLE,
    FIELD_OPTIONAL, // a whole number, with 0 as nil
    FIELD_FLAG,
    FIELD_SECONDS,  // from ticks
    FIELD_WORD,     // from a list
    FIELD_WORDS,    // an array of them, one for each bit
    FIELD_NAME,     // never changes
    FIELD_CONSTANT, // the same word for every row; reads no column
    FIELD_KINDS
};

enum Part { PART_ENTERED, PART_CHANGED, PART_LEFT, PARTS };

typedef struct View View;

// The empty word is nil.
bool gar_word_set(World *w, u32 list, u32 index, const char *word);
// A sheet's first field must be the id of its handle.
bool gar_field_add(World *w, u8 sheet, const char *name, u8 kind, const Column *column, u32 list,
                   u32 word);
// Names the column that says where a sheet's rows are.
bool gar_stream_set_places(World *w, u8 sheet, const Column *column);

// Compares every field with what it was. Call once before writing any number of frames.
void gar_stream_scan(World *w);

// A view of the whole world, which has seen nothing yet. Free it before or after its world.
View *gar_view_new(const World *w);
void gar_view_free(View *view);
// Makes the next frame a full one.
void gar_view_reset(View *view);
// Limits a view to boxes with rounded corners, five numbers each: x0, y0, x1, y1 and a radius.
// What is already in view stays until it is `slack` beyond them.
bool gar_view_set_shapes(View *view, const f64 *shapes, u32 count, f64 slack);

// Writes what a view has yet to see of a sheet, as the items of three arrays.
void gar_stream_frame(World *w, View *view, u8 sheet);
// Writes rows whole as PART_ENTERED: one row, or all if `row` is negative.
void gar_stream_rows(World *w, u8 sheet, i64 row);
const u8 *gar_part_bytes(const World *w, u8 part);
size_t gar_part_size(const World *w, u8 part);
u32 gar_part_items(const World *w, u8 part);
// [/python]

enum { WORDS_IN_A_SET = 8 };

typedef struct {
    Name name;
    const Column *column;
    const char *data;
    u32 list, word;
    u8 kind;
} Field;

typedef struct {
    i64 value;
    u64 changed_in; // a scan's number
} Shown;

typedef struct {
    Field fields[MAX_FIELDS];
    u32 count;
    const Column *places;
    Shown *shown; // for each row, a summary and then its fields
} Source;

typedef struct {
    Name *words;
    Source sources[STREAMED_SHEETS];
    u64 scans;
    LIST(u8) parts[PARTS];
    u32 items[PARTS];
} Stream;

void stream_free(World *w);
