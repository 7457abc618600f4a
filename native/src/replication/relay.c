#include "replication/relay.h"

#include <stdlib.h>

// No field of a world is larger, and sums of two cannot overflow.
static const i64 LARGEST_VALUE = 1ll << 54;

struct RelayWriter {
    Bytes out;
};

RelayWriter *gar_relay_writer_new(void) { return calloc(1, sizeof(RelayWriter)); }

void gar_relay_writer_free(RelayWriter *writer) {
    if (writer) free(writer->out.items);
    free(writer);
}

const u8 *gar_relay_bytes(const RelayWriter *writer) { return writer->out.items; }

static void write_words(Bytes *to, const Published *state, RelayCursor *cursor) {
    if (cursor->edition != state->edition) memset(cursor->words, 0, sizeof cursor->words);
    bytes_varint(to, cursor->edition = state->edition);
    for (u32 list = 0; list < WORD_LISTS; list++) {
        while (cursor->words[list] < state->words[list].count) {
            const char *word = state->words[list].items[cursor->words[list]++].text;
            bytes_varint(to, list + 1);
            bytes_span(to, word, strlen(word));
        }
    }
    bytes_varint(to, 0);
}

// Each field that has changed, as its index from 1 and its value. A 0 ends them.
static u8 *write_row(u8 *out, const Published *state, const PublishedTable *table, u32 row,
                     u32 since) {
    const Shown *shown = published_shown(table, row) + 1;
    for (u32 i = 0, count = table->handles[row] ? table->count : 1; i < count; i++) {
        if (shown[i].changed_in <= since) continue;
        out = pack_signed(pack_varint(out, i + 1), shown[i].value);
        if (!i) out = pack_varint(pack_text(out, &table->names[row]), table->are_players[row]);
        if (table->fields[i].kind != FIELD_DATA) continue;
        const Blackboard *data = published_data(state, row);
        u32 size = data ? data->msgpack_size + data->json_size : 0;
        out = pack_varint(pack_varint(out, data ? data->msgpack_size : 0), size);
        if (data) out = (u8 *)memcpy(out, data->bytes, size) + size;
    }
    return pack_varint(out, 0);
}

static void write_table(Bytes *to, const Published *state, const PublishedTable *table, u32 since) {
    size_t most = 12 * (size_t)table->count + 2 * NAME_BYTES + 2 * (size_t)state->longest_data;
    bytes_varint(to, table->used);
    for (u32 row = 0; row < table->used; row++) {
        u8 *out = published_shown(table, row)->changed_in > since ? bytes_room(to, most) : NULL;
        if (out) bytes_end_at(to, write_row(pack_varint(out, row + 1), state, table, row, since));
    }
    bytes_varint(to, 0);
}

static void write_perceptions(Bytes *to, const Published *state, u32 since) {
    for (size_t row = 0; row < state->perceptions.count; row++) {
        const Perceiver *own = &state->perceptions.items[row];
        if (own->scan <= since) continue;
        bytes_varint(to, own->player);
        for (size_t i = 0; i < own->things.count; i++) {
            const Perceived *one = &own->things.items[i];
            if (published_has(&state->tables[one->table], one->handle))
                bytes_varint(to, 1 + slot_of(one->handle) * STREAMED_TABLES + one->table);
        }
        bytes_varint(to, 0);
    }
    bytes_varint(to, 0);
}

size_t gar_relay_write(RelayWriter *writer, const Published *state, RelayCursor *cursor) {
    Bytes *to = &writer->out;
    to->count = 0, to->out_of_memory = false;
    bytes_varint(to, state->tick);
    bytes_span(to, &state->dt, sizeof state->dt);
    write_words(to, state, cursor);
    for (u8 table = 0; table < STREAMED_TABLES; table++)
        write_table(to, state, &state->tables[table], cursor->scan);
    write_perceptions(to, state, cursor->scan);
    cursor->scan = state->scans;
    return to->out_of_memory ? 0 : to->count;
}

static Name read_name(Reader *in) {
    Name name = {{0}};
    Reader text = read_span(in, NAME_BYTES - 1);
    memcpy(name.text, text.at, bytes_left(&text));
    return name;
}

static void read_words(Published *state, Reader *in) {
    published_set_edition(state, read_bounded(in, UINT32_MAX));
    for (u32 list; (list = read_bounded(in, WORD_LISTS));) {
        Name word = read_name(in);
        if (state->words[list - 1].count == MAX_CODES) in->failed = true;
        else published_add_word(state, list - 1, &word);
    }
}

static void read_row(Published *state, u8 number, u32 row, Reader *in) {
    PublishedTable *table = &state->tables[number];
    for (u32 next; (next = read_bounded(in, table->count));) {
        i64 value = read_signed(in);
        if (value < -LARGEST_VALUE || value > LARGEST_VALUE) in->failed = true, value = 0;
        if (next == 1) {
            Name name = read_name(in);
            published_set_id(state, number, row, (u64)value, &name, read_bounded(in, 1));
        } else {
            published_set(table, row, next - 1, value, state->scans);
        }
        if (table->fields[next - 1].kind != FIELD_DATA) continue;
        u32 first = read_bounded(in, MAX_DATA_BYTES);
        Reader both = read_span(in, 2 * MAX_DATA_BYTES);
        if (first > bytes_left(&both)) in->failed = true;
        else published_set_data(state, row, both.at, first, (u32)bytes_left(&both) - first);
    }
}

static void read_perceptions(Published *state, Reader *in) {
    for (Handle player; (player = read_varint(in));) {
        Perceiver *own = published_perceive(state, player);
        for (u32 next; (next = read_bounded(in, STREAMED_TABLES << SLOT_BITS));) {
            u8 table = (next - 1) % STREAMED_TABLES;
            u32 row = (next - 1) / STREAMED_TABLES;
            if (own && row < state->tables[table].used)
                LIST_PUSH(state, own->things,
                          (Perceived){state->tables[table].handles[row], table});
        }
    }
}

bool gar_relay_read(Published *state, const char *bytes, size_t size) {
    Reader in = {(const u8 *)bytes, (const u8 *)bytes + size, false};
    u32 tick = read_bounded(&in, UINT32_MAX);
    f64 dt = 1;
    Reader span = read_span(&in, sizeof dt);
    memcpy(&dt, span.at, bytes_left(&span));
    published_begin(state, tick, clamp(dt, 1e-9, 1e9));
    read_words(state, &in);
    for (u8 table = 0; table < STREAMED_TABLES; table++) {
        u32 used = read_bounded(&in, state->tables[table].capacity);
        bool open = published_open(state, table, used);
        for (u32 next; (next = read_bounded(&in, open ? used : 0));)
            read_row(state, table, next - 1, &in);
        if (open) published_close(state, table);
    }
    read_perceptions(state, &in);
    return !in.failed && !bytes_left(&in) && !state->out_of_memory;
}
