// The published state: all that frames are written from, with no pointer into a world.
//
// A world fills one by scanning its tables (stream.h), and a gateway from a relay (relay.h).
// Nothing changes it between two scans, so any number of threads may write frames from it.
#pragma once

#include "core/memory.h"
#include "replication/blackboards.h"
#include "replication/bytes.h"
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

typedef struct Published Published;

// An empty state. NULL if memory runs out.
Published *gar_published_new(void);
void gar_published_free(Published *state);
// Adds a field of a FieldKind to a table of at most `capacity` rows, before the first scan. A
// table's first field must be its id, and the fields `x` and `y` are its place. `list` is its word
// list, and `bit` its place in a packed mask; a table's bits must run from 0 with no gap. A listing
// has only the fields that are `usual`. False if the table is full or an argument is out of range.
bool gar_published_add_field(Published *state, u8 table, u32 capacity, const char *name, u8 kind,
                             u32 list, u8 bit, bool usual);
u32 gar_published_tick(const Published *state);

typedef struct {
    Handle handle; // 0 if there is no such actor
    f64 x, y;
    const char *name, *type;
} PublishedActor;

// Finds an actor by its name, or if that is empty by its id. Its texts last until the next scan.
PublishedActor gar_published_actor(const Published *state, const char *name, u64 id);
// [/python]

enum { WORDS_IN_A_SET = 8, RECENT_SCANS = 8, NO_FIELD = 255 };
// Rows are sorted into a spatial hash of HASH_SIDE by HASH_SIDE squares, which wraps round. Up to
// FEW_ROWS are quicker to test one by one.
enum { HASH_SQUARE = 16, HASH_SIDE = 64, FEW_ROWS = 64 };

typedef struct {
    Name name;
    u8 kind, bit, list;
} Field;

typedef struct {
    i64 value;
    u32 changed_in, coarse_in; // the scans of its last change, and its last that `packed` shows
} Shown;

typedef struct {
    Vec at;
    u32 row;
} StreamedPlace;

typedef struct {
    Field fields[MAX_FIELDS];
    u8 by_bit[MAX_FIELDS];
    u8 x, y, type, target; // the indexes of these fields, or NO_FIELD
    u32 count, capacity, used;
    FieldMask usual;
    // By row. A handle is an id above the row, or 0 in a free row.
    Handle *handles;
    Vec *places;
    Name *names;
    u32 *name_hashes;
    bool *are_players;
    Shown *shown; // a summary, and then the fields
    // By scan and then row: the packed mask of what each of the last scans found changed. The upper
    // halves are NULL in a table of up to 64 fields.
    u64 *recent_low, *recent_high;
    LIST(StreamedPlace) spots; // the rows by where they are
    LIST(u32) starts;
} PublishedTable;

// A row of some table that a player can see or hear.
typedef struct {
    Handle handle;
    u8 table;
} Perceived;

typedef struct {
    Handle player;
    u32 scan, tick;         // when it was last worked out
    LIST(Perceived) things; // in order of table and row
} Perceiver;

struct Published {
    PublishedTable tables[STREAMED_TABLES];
    LIST(Name) words[WORD_LISTS]; // by code
    u32 edition, word_count;      // the edition is as in StringTable
    LIST(Blackboard *) data;      // by actor's row
    u32 longest_data;
    LIST(Perceiver) perceptions; // by actor's row
    u32 scans, tick;
    u64 serial; // no two scans in a process have the same, even of different states
    f64 dt;
    bool out_of_memory;
};

static inline Shown *published_shown(const PublishedTable *table, u32 row) {
    return &table->shown[(size_t)row * (table->count + 1)];
}

static inline size_t published_recent(const PublishedTable *table, u32 row, u32 scan) {
    return (size_t)(scan % RECENT_SCANS) * table->capacity + row;
}

static inline bool published_has(const PublishedTable *table, Handle handle) {
    return handle && slot_of(handle) < table->used && table->handles[slot_of(handle)] == handle;
}

static inline const Blackboard *published_data(const Published *state, u32 row) {
    return row < state->data.count ? state->data.items[row] : NULL;
}

// A value as `packed` has it: in hundredths, or 256ths of a circle.
static inline i64 published_coarse(const Field *field, i64 value) {
    if (field->kind == FIELD_ANGLE) return (value * 256 + 18000) / 36000 % 256;
    if (field->kind < FIELD_X || field->kind > FIELD_NUMBER) return value;
    return (value + (value < 0 ? -5 : 5)) / 10;
}

// Empty for a code that has not been given out.
const Name *published_word(const Published *state, u32 list, u64 code);
// The handle of the actor with this name, or 0.
Handle published_named(const Published *state, const Name *name);
// What the player can see or hear, or NULL if that has not been worked out.
const Perceiver *published_perception(const Published *state, Handle player);
// Sets a bit in `marks` for each row within `radius` of a box.
void published_mark_near(const PublishedTable *table, Vec low, Vec high, f64 radius, u64 *marks);

// To fill it: begin a scan; for each table, open it, set its rows, and close it.
void published_begin(Published *state, u32 tick, f64 dt);
// Empties the word lists if the edition is another.
void published_set_edition(Published *state, u32 edition);
void published_add_word(Published *state, u32 list, const Name *word);
// False if the table has no fields or no memory, or `used` is too many.
bool published_open(Published *state, u8 table, u32 used);
// Gives a row to another id, or frees it with 0. All of its fields then count as changed.
void published_set_id(Published *state, u8 table, u32 row, u64 id, const Name *name,
                      bool is_player);
// `bytes` has the msgpack and then the JSON.
void published_set_data(Published *state, u32 row, const u8 *bytes, u32 msgpack_size,
                        u32 json_size);
// Empties a player's perception, to be filled again. NULL if memory runs out.
Perceiver *published_perceive(Published *state, Handle player);
void published_close(Published *state, u8 table);

// Sets a field to a value that differs from its last.
static inline void published_set(PublishedTable *table, u32 row, u32 index, i64 value, u32 scan) {
    const Field *field = &table->fields[index];
    Shown *summary = published_shown(table, row), *shown = summary + 1 + index;
    if (published_coarse(field, value) != published_coarse(field, shown->value)) {
        shown->coarse_in = summary->coarse_in = scan;
        u64 *recent = field->bit < 64 ? table->recent_low : table->recent_high;
        recent[published_recent(table, row, scan)] |= 1ull << field->bit % 64;
    }
    shown->value = value;
    shown->changed_in = summary->changed_in = scan;
    if (index == table->x) table->places[row].x = (f64)value / 1000;
    if (index == table->y) table->places[row].y = (f64)value / 1000;
}
