// Writes what has left, entered and changed in one table of a view, within the view's budget.
#pragma once

#include "replication/interest.h"

enum Part { PART_LEFT, PART_ENTERED, PART_CHANGED, PARTS };

typedef struct {
    Bytes bytes;
    u32 items, last_row;
} Section;

// What decides the bytes of a row's change. Most views of a tick agree on all of it.
typedef struct {
    const PublishedTable *table;
    FieldMask fields;
    u32 since;
    u8 encoding;
} ChangeKey;

// A row's change, as it was written for an earlier view. It fills one cache line.
typedef struct {
    u32 stamp; // of its ChangeKey
    CompactChange change;
    u8 size, bytes[47];
} SharedChange;

// By row. They are in whole pages, so that none lies across two cache lines.
typedef struct {
    SharedChange *items;
    size_t room;
} SharedChanges;

typedef struct {
    f64 urgency;
    Seen *seen;
} WaitingRow;

enum { KEPT_KEYS = 16 };

// The scratch memory of one thread. Zero it to begin with.
typedef struct {
    LIST(u64) marks;
    LIST(Seen) kept;
    LIST(u32) rows, by_slot;
    LIST(WaitingRow) candidates;
    LIST(u8) put_off;
    SharedChanges shared[STREAMED_TABLES];
    ChangeKey keys[KEPT_KEYS];
    u32 key_count, first_stamp;
    Bytes trial;
    bool out_of_memory;
} ChangeScratch;

// Call whenever the published state has changed, or is another.
void changes_forget(ChangeScratch *scratch);
// Appends to the three sections at `parts`. `room` is the bytes that they may take, or infinity.
void changes_write(ChangeScratch *scratch, View *view, u8 table, Section *parts, f64 room);
void changes_free(ChangeScratch *scratch);
