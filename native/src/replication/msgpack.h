// Writes the few kinds of msgpack value that frames hold. The caller makes room at `out`, and each
// function returns the end of what it wrote.
#pragma once

#include <string.h>

#include "core/base.h"

enum { LONGEST_PACKED_VALUE = NAME_BYTES + 2 };

static inline u8 *pack_big_endian(u8 *out, u8 tag, u64 value, int bytes) {
    *out++ = tag;
    for (int i = bytes - 1; i >= 0; i--) *out++ = (u8)(value >> (8 * i));
    return out;
}

static inline u8 *pack_nil(u8 *out) { return pack_big_endian(out, 0xC0, 0, 0); }
static inline u8 *pack_bool(u8 *out, bool on) { return pack_big_endian(out, 0xC2 + on, 0, 0); }

static inline u8 *pack_whole(u8 *out, u64 value) {
    if (value < 128) return pack_big_endian(out, (u8)value, 0, 0);
    if (value <= UINT16_MAX) return pack_big_endian(out, 0xCD, value, 2);
    if (value <= UINT32_MAX) return pack_big_endian(out, 0xCE, value, 4);
    return pack_big_endian(out, 0xCF, value, 8);
}

static inline u8 *pack_number(u8 *out, f64 value) {
    u64 bits;
    memcpy(&bits, &value, sizeof bits);
    return pack_big_endian(out, 0xCB, bits, 8);
}

static inline u8 *pack_map(u8 *out, u32 entries) {
    if (entries < 16) return pack_big_endian(out, (u8)(0x80 | entries), 0, 0);
    return pack_big_endian(out, 0xDE, entries, 2);
}

// Of up to 65,535 bytes.
static inline u8 *pack_str(u8 *out, const void *text, size_t size) {
    out = size < 32    ? pack_big_endian(out, (u8)(0xA0 | size), 0, 0)
          : size < 256 ? pack_big_endian(out, 0xD9, size, 1)
                       : pack_big_endian(out, 0xDA, size, 2);
    memcpy(out, text, size);
    return out + size;
}

static inline u8 *pack_key(u8 *out, const char *key) { return pack_str(out, key, strlen(key)); }

// An empty name is nil.
static inline u8 *pack_name(u8 *out, const Name *name) {
    return name->text[0] ? pack_key(out, name->text) : pack_nil(out);
}

// The rest are for the packed encoding. Seven bits to a byte, the lowest first.
static inline u8 *pack_varint(u8 *out, u64 value) {
    for (; value > 127; value >>= 7) *out++ = (u8)(value | 128);
    *out++ = (u8)value;
    return out;
}

static inline u8 *pack_signed(u8 *out, i64 value) {
    return pack_varint(out, value < 0 ? ~((u64)value << 1) : (u64)value << 1);
}

static inline u8 *pack_text(u8 *out, const Name *name) {
    size_t size = strlen(name->text);
    memcpy(out = pack_varint(out, size), name->text, size);
    return out + size;
}
