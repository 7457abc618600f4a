// Growing buffers of bytes, and reading bytes that cannot be trusted.
#pragma once

#include <string.h>

#include "core/memory.h"
#include "replication/msgpack.h"

// After a write has failed for lack of memory, its owner sees `out_of_memory` at the end.
typedef struct {
    u8 *items;
    size_t count, room;
    bool out_of_memory;
} Bytes;

// Makes room for `most` more bytes, and returns where they start; NULL if there is none.
static inline u8 *bytes_room(Bytes *bytes, size_t most) {
    return LIST_FIT(bytes, *bytes, bytes->count + most + 1) ? bytes->items + bytes->count : NULL;
}

// Ends a write that began at bytes_room.
static inline void bytes_end_at(Bytes *bytes, const u8 *end) {
    bytes->count = (size_t)(end - bytes->items);
}

static inline void bytes_append(Bytes *bytes, const void *from, size_t size) {
    u8 *out = size ? bytes_room(bytes, size) : NULL;
    if (out) memcpy(out, from, size), bytes->count += size;
}

static inline void bytes_byte(Bytes *bytes, u8 byte) { bytes_append(bytes, &byte, 1); }

static inline void bytes_varint(Bytes *bytes, u64 value) {
    u8 *out = bytes_room(bytes, 10);
    if (out) bytes_end_at(bytes, pack_varint(out, value));
}

// A varint size, and then the bytes.
static inline void bytes_span(Bytes *bytes, const void *from, size_t size) {
    bytes_varint(bytes, size);
    bytes_append(bytes, from, size);
}

// Reads give 0 once `failed` is set, so a reader checks it once at its end.
typedef struct {
    const u8 *at, *end;
    bool failed;
} Reader;

static inline u64 read_varint(Reader *in) {
    u64 value = 0;
    for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        u8 byte = *in->at++;
        value |= (u64)(byte & 127) << shift;
        if (byte < 128) return value;
    }
    in->failed = true, in->at = in->end;
    return 0;
}

static inline i64 read_signed(Reader *in) {
    u64 value = read_varint(in);
    return (i64)(value & 1 ? ~(value >> 1) : value >> 1);
}

// A varint of at most `most`.
static inline u32 read_bounded(Reader *in, u32 most) {
    u64 value = read_varint(in);
    if (value <= most) return (u32)value;
    in->failed = true, in->at = in->end;
    return 0;
}

// What bytes_span wrote, of at most `most` bytes.
static inline Reader read_span(Reader *in, u32 most) {
    size_t size = read_bounded(in, most);
    if (size > (size_t)(in->end - in->at)) in->failed = true, in->at = in->end, size = 0;
    in->at += size;
    return (Reader){in->at - size, in->at, false};
}

static inline size_t bytes_left(const Reader *in) { return (size_t)(in->end - in->at); }
