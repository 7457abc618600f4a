#include "replication/records.h"

// The bits of an actor's packed mask that a compact change has in its head.
enum { BIT_X, BIT_Y, BIT_HEADING, BIT_LOOK, HEAD_FIELDS };

static f64 seconds_of(const Published *state, i64 ticks) {
    return (f64)(i64)(clamp((f64)ticks * state->dt * 1000, 0, 1e15) + 0.5) / 1000;
}

u8 *record_plain_field(const Published *state, u8 *out, const Field *field, i64 value,
                       const Name *name, const Blackboard *data) {
    out = pack_name(out, &field->name);
    switch (field->kind) {
    case FIELD_ID:
    case FIELD_OPTIONAL: return value ? pack_whole(out, (u64)value) : pack_nil(out);
    case FIELD_TICK:
    case FIELD_WHOLE: return pack_whole(out, (u64)value);
    case FIELD_ANGLE: return pack_number(out, (f64)value / 100);
    case FIELD_FLAG: return pack_bool(out, value);
    case FIELD_SECONDS: return pack_number(out, seconds_of(state, value));
    case FIELD_NAME: return pack_name(out, name);
    case FIELD_DATA:
        if (!data) return pack_map(out, 0);
        return (u8 *)memcpy(out, data->bytes, data->msgpack_size) + data->msgpack_size;
    case FIELD_WORDS:
        out = pack_big_endian(out, (u8)(0x90 + __builtin_popcount((u8)value)), 0, 0);
        for (u32 bit = 0; bit < WORDS_IN_A_SET; bit++) {
            if (value >> bit & 1) out = pack_name(out, published_word(state, field->list, bit));
        }
        return out;
    case FIELD_CONSTANT:
    case FIELD_WORD: return pack_name(out, published_word(state, field->list, (u64)value));
    default: return pack_number(out, (f64)value / 1000);
    }
}

u8 *record_plain(const Published *state, const PublishedTable *table, u8 *out, u32 row,
                 FieldMask indexes) {
    const Shown *shown = published_shown(table, row) + 1;
    out = pack_map(out, mask_count(indexes));
    FOR_BITS(index, indexes) {
        out = record_plain_field(state, out, &table->fields[index], shown[index].value,
                                 &table->names[row], published_data(state, row));
    }
    return out;
}

static inline i64 coarse_value(const PublishedTable *table, u32 row, u32 index) {
    return published_coarse(&table->fields[index], published_shown(table, row)[1 + index].value);
}

static inline int centimetres(i64 coarse) { return (int)clamp((f64)coarse, -2e9, 2e9); }

static inline u8 *packed_value(const Published *state, const PublishedTable *table, u8 *out,
                               Seen *seen, u32 index) {
    u32 row = slot_of(seen->handle);
    i64 value = coarse_value(table, row, index);
    switch (table->fields[index].kind) {
    case FIELD_X:
    case FIELD_Y:
        if (index == table->x || index == table->y) {
            int *told = index == table->x ? &seen->x : &seen->y, now = centimetres(value);
            value = (i64)now - *told;
            *told = now;
        }
        return pack_signed(out, value);
    case FIELD_NUMBER: return pack_signed(out, value);
    case FIELD_ANGLE: *out = (u8)value; return out + 1;
    case FIELD_TICK: return pack_signed(out, state->tick - value);
    case FIELD_NAME: return pack_text(out, &table->names[row]);
    case FIELD_DATA: {
        const Blackboard *data = published_data(state, row);
        if (!data) return pack_varint(out, 0);
        out = pack_varint(out, data->json_size);
        return (u8 *)memcpy(out, data->bytes + data->msgpack_size, data->json_size) +
               data->json_size;
    }
    default: return pack_varint(out, (u64)value);
    }
}

u8 *record_packed(const Published *state, const PublishedTable *table, u8 *out, Seen *seen,
                  FieldMask bits) {
    out = pack_mask(out, bits);
    FOR_BITS(bit, bits) out = packed_value(state, table, out, seen, table->by_bit[bit]);
    return out;
}

u8 *record_entered(const Published *state, const PublishedTable *table, u8 *out, Seen *seen,
                   FieldMask bits, FieldMask implied) {
    // The mask comes first but is known last, so the values are written further on and moved back.
    u8 *values = out + LONGEST_MASK, *end = values;
    FieldMask written = {0};
    FOR_BITS(bit, bits) {
        u8 *next = packed_value(state, table, end, seen, table->by_bit[bit]);
        bool left_out = next == end + 1 && !*end && mask_has(implied, (u32)bit);
        mask_add(&written, (u32)bit, !left_out);
        end = left_out ? end : next;
    }
    out = pack_mask(out, written);
    return (u8 *)memmove(out, values, (size_t)(end - values)) + (end - values);
}

u8 *record_compact_rest(const Published *state, const PublishedTable *table, u8 *out,
                        const Seen *seen, FieldMask bits, CompactChange *change) {
    u32 row = slot_of(seen->handle);
    const u8 *index = table->by_bit;
    *change = (CompactChange){seen->x, seen->y, 0};
    if (mask_has(bits, BIT_X)) change->x = centimetres(coarse_value(table, row, index[BIT_X]));
    if (mask_has(bits, BIT_Y)) change->y = centimetres(coarse_value(table, row, index[BIT_Y]));
    if (mask_has(bits, BIT_HEADING)) {
        change->head |= HEAD_HEADING;
        *out++ = (u8)coarse_value(table, row, index[BIT_HEADING]);
    }
    if (mask_has(bits, BIT_LOOK)) {
        u8 look = (u8)coarse_value(table, row, index[BIT_LOOK]);
        bool ahead = change->head && look == out[-1];
        change->head |= ahead ? HEAD_LOOKS_AHEAD : HEAD_LOOK;
        if (!ahead) *out++ = look;
    }
    FieldMask rest = {bits.low >> HEAD_FIELDS | bits.high << (64 - HEAD_FIELDS),
                      bits.high >> HEAD_FIELDS};
    if (!mask_any(rest)) return out;
    change->head |= HEAD_MASK;
    out = pack_mask(out, rest);
    Seen unused = *seen;
    FOR_BITS(bit, rest) out = packed_value(state, table, out, &unused, index[bit + HEAD_FIELDS]);
    return out;
}
