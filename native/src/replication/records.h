// Writes one row of the published state in each encoding. docs/protocol.md has the formats.
//
// The caller makes room with record_room, and each function returns the end of what it wrote.
#pragma once

#include "replication/published.h"

// A row that a view knows of. It is kept small, since a view of a whole world has one for each.
typedef struct {
    Handle handle;
    int x, y;                    // as last sent, in centimetres
    __extension__ u64 scan : 24; // the low bits of the scan that it was last brought up to
    __extension__ u64 slot : 21; // for `compact`: the number that the client knows it by
    __extension__ u64 told : 1;  // false while a budget has kept it from entering
    i8 move_x, move_y;           // for `compact`: its last move
} Seen;

// The bits of the first byte of an actor's compact change.
enum {
    MOVE_SMALL = 1,
    MOVE_LARGE = 2,
    MOVE_SAME = 3,
    HEAD_HEADING = 4,
    HEAD_LOOKS_AHEAD = 8,
    HEAD_LOOK = 16,
    HEAD_MASK = 32,
    HEAD_SKIP_SHIFT = 6,
    LONG_SKIP = 3
};

// All of a compact change but the move, which differs from view to view.
typedef struct {
    int x, y;
    u8 head;
} CompactChange;

static inline u8 *record_room(const Published *state, const PublishedTable *table, Bytes *bytes) {
    size_t values = (WORDS_IN_A_SET + 1) * table->count + 2;
    return bytes_room(bytes, values * LONGEST_PACKED_VALUE + state->longest_data);
}

// Writes a field's name and its value as msgpack. `name` and `data` are those of its row.
u8 *record_plain_field(const Published *state, u8 *out, const Field *field, i64 value,
                       const Name *name, const Blackboard *data);
// Writes a map of the fields whose indexes are in the mask.
u8 *record_plain(const Published *state, const PublishedTable *table, u8 *out, u32 row,
                 FieldMask indexes);
// Writes a mask of bits and the values of those fields, and updates the position in `seen`.
u8 *record_packed(const Published *state, const PublishedTable *table, u8 *out, Seen *seen,
                  FieldMask bits);
// As record_packed, but leaves out each of `implied` whose value would be one byte of 0.
u8 *record_entered(const Published *state, const PublishedTable *table, u8 *out, Seen *seen,
                   FieldMask bits, FieldMask implied);
// Writes the angles, the mask and the values of an actor's compact change, and fills `change`.
u8 *record_compact_rest(const Published *state, const PublishedTable *table, u8 *out,
                        const Seen *seen, FieldMask bits, CompactChange *change);

// Writes what comes before those: the head, the slots that are skipped, and the move.
static inline u8 *record_compact_head(u8 *out, Seen *seen, CompactChange change, u32 skip) {
    u8 *head = out++;
    *head = (u8)(change.head | (skip < LONG_SKIP ? skip : LONG_SKIP) << HEAD_SKIP_SHIFT);
    if (skip >= LONG_SKIP) out = pack_varint(out, skip - LONG_SKIP);
    i64 x = (i64)change.x - seen->x, y = (i64)change.y - seen->y;
    if (!(x | y)) return out;
    i64 more_x = x - seen->move_x, more_y = y - seen->move_y;
    if (!(more_x | more_y)) {
        *head |= MOVE_SAME;
    } else if ((u64)((more_x + 8) | (more_y + 8)) < 16) {
        *head |= MOVE_SMALL;
        *out++ = (u8)((more_x + 8) << 4 | (more_y + 8));
    } else {
        *head |= MOVE_LARGE;
        out = pack_signed(pack_signed(out, more_x), more_y);
    }
    bool kept = x >= -127 && x <= 127 && y >= -127 && y <= 127;
    seen->move_x = kept ? (i8)x : 0, seen->move_y = kept ? (i8)y : 0;
    seen->x = change.x, seen->y = change.y;
    return out;
}
