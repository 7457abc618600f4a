// A set of a table's streamed fields, with one bit for each.
#pragma once

#include "core/base.h"
#include "replication/msgpack.h"

// [python]
enum { MAX_FIELDS = 128 }; // in one table

typedef struct {
    u64 low, high; // bits 0 to 63, and 64 to 127
} FieldMask;
// [/python]

// The first `count` bits.
static inline FieldMask mask_first(u32 count) {
    if (count < 64) return (FieldMask){(1ull << count) - 1, 0};
    return (FieldMask){UINT64_MAX, count < MAX_FIELDS ? (1ull << (count - 64)) - 1 : UINT64_MAX};
}

static inline FieldMask mask_and(FieldMask a, FieldMask b) {
    return (FieldMask){a.low & b.low, a.high & b.high};
}

static inline FieldMask mask_or(FieldMask a, FieldMask b) {
    return (FieldMask){a.low | b.low, a.high | b.high};
}

static inline bool mask_equal(FieldMask a, FieldMask b) {
    return a.low == b.low && a.high == b.high;
}

static inline bool mask_any(FieldMask mask) { return mask.low | mask.high; }

static inline bool mask_has(FieldMask mask, u32 bit) {
    return (bit < 64 ? mask.low : mask.high) >> bit % 64 & 1;
}

static inline u32 mask_count(FieldMask mask) {
    return (u32)(__builtin_popcountll(mask.low) +
                 (mask.high ? __builtin_popcountll(mask.high) : 0));
}

// Sets the bit if `on`, and otherwise leaves it.
static inline void mask_add(FieldMask *mask, u32 bit, bool on) {
    if (bit < 64) mask->low |= (u64)on << bit;
    else mask->high |= (u64)on << bit % 64;
}

// Runs the body for the number of each bit that is set, from the lowest. Do not `break` out of it.
#define FOR_BITS(bit, mask)                                                                        \
    for (u64 left_ = (mask).low, next_ = (mask).high, base_ = 0, bit; left_ | next_;               \
         left_ = next_, next_ = 0, base_ = 64)                                                     \
        for (; left_ && (bit = base_ + (u64)__builtin_ctzll(left_), true); left_ &= left_ - 1)

enum { LONGEST_MASK = 19 };

// Writes the mask as one varint of up to LONGEST_MASK bytes, and returns the end of it.
static inline u8 *pack_mask(u8 *out, FieldMask mask) {
    for (; mask.high; mask = (FieldMask){mask.low >> 7 | mask.high << 57, mask.high >> 7})
        *out++ = (u8)(mask.low | 128);
    return pack_varint(out, mask.low);
}
