// ---- msgpack -----------------------------------------------------------------------------------

static void unpack(Memory *memory, Reader *in, Buffer *tape, int depth);

static void unpack_container(Memory *memory, Reader *in, Buffer *tape, Byte tag, uint64_t count,
                             int depth) {
    size_t start = tape_open(memory, tape, tag);
    uint64_t values = tag == TAG_MAP ? 2 * count : count;
    if (depth >= MAX_DEPTH || values > bytes_left(in)) reader_fail(in);
    for (; values && !in->failed; values--) unpack(memory, in, tape, depth + 1);
    tape_close(tape, start, (uint32_t)count);
}

static void unpack_text(Memory *memory, Reader *in, Buffer *tape, Byte tag, uint64_t size) {
    Reader text = read_span(in, size);
    if (tag == TAG_TEXT && !is_utf8(text.at, bytes_left(&text))) reader_fail(in);
    else tape_text(memory, tape, tag, text.at, bytes_left(&text));
}

static void unpack_number(Memory *memory, Reader *in, Buffer *tape, unsigned code) {
    unsigned size = 1u << (code & 3);
    uint64_t bits = read_big_endian(in, size);
    if (code == 0xCA) {
        uint32_t narrow = (uint32_t)bits;
        float real;
        memcpy(&real, &narrow, sizeof real);
        tape_real(memory, tape, (double)real);
    } else if (code == 0xCB) {
        double real;
        memcpy(&real, &bits, sizeof real);
        tape_real(memory, tape, real);
    } else if (code >= 0xD0) {
        uint64_t sign = UINT64_C(1) << (8 * size - 1);
        tape_integer(memory, tape, to_signed((bits ^ sign) - sign));
    } else if (bits > (uint64_t)INT64_MAX) {
        tape_real(memory, tape, (double)bits);
    } else {
        tape_integer(memory, tape, (int64_t)bits);
    }
}

static void unpack(Memory *memory, Reader *in, Buffer *tape, int depth) {
    unsigned code = read_byte(in);
    if (code < 0x80 || code >= 0xE0) {
        tape_integer(memory, tape, (int64_t)code - (code < 0x80 ? 0 : 256));
    } else if (code < 0xA0) {
        unpack_container(memory, in, tape, code < 0x90 ? TAG_MAP : TAG_LIST, code & 15, depth);
    } else if (code < 0xC0) {
        unpack_text(memory, in, tape, TAG_TEXT, code & 31);
    } else if (code < 0xC4) {
        if (code == 0xC1) reader_fail(in);
        append_byte(memory, tape, code == 0xC0 ? TAG_NIL : code == 0xC2 ? TAG_FALSE : TAG_TRUE);
    } else if (code < 0xC7) {
        unpack_text(memory, in, tape, TAG_BYTES, read_big_endian(in, 1u << (code - 0xC4)));
    } else if (code >= 0xCA && code < 0xD4) {
        unpack_number(memory, in, tape, code);
    } else if (code < 0xD9) { // an extension type, which is passed over
        uint64_t size =
            code < 0xCA ? read_big_endian(in, 1u << (code - 0xC7)) : UINT64_C(1) << (code - 0xD4);
        read_span(in, 1 + size);
        append_byte(memory, tape, TAG_NIL);
    } else if (code < 0xDC) {
        unpack_text(memory, in, tape, TAG_TEXT, read_big_endian(in, 1u << (code - 0xD9)));
    } else {
        uint64_t count = read_big_endian(in, code & 1 ? 4 : 2);
        unpack_container(memory, in, tape, code < 0xDE ? TAG_LIST : TAG_MAP, count, depth);
    }
}

static void pack_coded(Memory *memory, Buffer *out, Byte code, uint64_t bits, unsigned size) {
    Byte item[9];
    item[0] = code;
    store_big_endian(item + 1, bits, size);
    append(memory, out, item, 1 + (size_t)size);
}

static void pack_integer(Memory *memory, Buffer *out, int64_t value) {
    if (value >= 0 && value < 128) append_byte(memory, out, (unsigned)value);
    else if (value >= 0 && value <= UINT32_MAX) pack_coded(memory, out, 0xCE, (uint64_t)value, 4);
    else pack_coded(memory, out, 0xD3, (uint64_t)value, 8);
}

static void pack_text(Memory *memory, Buffer *out, const char *text) {
    size_t size = strlen(text);
    if (size < 32) append_byte(memory, out, 0xA0 + (unsigned)size);
    else pack_coded(memory, out, 0xDB, size, 4);
    append(memory, out, text, size);
}

static void pack_real(Memory *memory, Buffer *out, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    pack_coded(memory, out, 0xCB, bits, 8);
}

static void pack_header(Memory *memory, Buffer *out, bool is_map, size_t count) {
    if (count < 16) append_byte(memory, out, (is_map ? 0x80 : 0x90) + (unsigned)count);
    else pack_coded(memory, out, is_map ? 0xDF : 0xDD, count, 4);
}

// Packs a value of a request, which never has bytes.
static void pack(Memory *memory, Buffer *out, GarrisonValue value) {
    bool is_map = value.type == GARRISON_MAP;
    if (is_map || value.type == GARRISON_LIST) {
        pack_header(memory, out, is_map, value.size);
        for (GarrisonValue item = garrison_first(value); item.type; item = garrison_next(item)) {
            if (is_map) pack_text(memory, out, item.key);
            pack(memory, out, item);
        }
    } else if (value.type == GARRISON_TEXT) {
        pack_text(memory, out, value.text);
    } else if (value.type != GARRISON_NUMBER) {
        append_byte(memory, out, value.type == GARRISON_NIL ? 0xC0 : value.integer ? 0xC3 : 0xC2);
    } else if (*value.internal.at == TAG_REAL) {
        pack_real(memory, out, value.number);
    } else {
        pack_integer(memory, out, value.integer);
    }
}
