// ---- Buffers -----------------------------------------------------------------------------------

static const Buffer EMPTY_BUFFER = {NULL, 0, 0, false};

static void buffer_free(Memory *memory, Buffer *buffer) {
    give_back(memory, buffer->bytes, buffer->capacity);
    *buffer = EMPTY_BUFFER;
}

static Buffer buffer_move(Buffer *from) {
    Buffer moved = *from;
    *from = EMPTY_BUFFER;
    return moved;
}

static bool buffer_grow(Memory *memory, Buffer *buffer, size_t more) {
    // Offsets and sizes within a buffer are kept in 32 bits.
    const size_t most = (size_t)1 << 31;
    if (more > most - buffer->size) return false;
    size_t capacity = SMALLEST_BLOCK;
    while (capacity < buffer->size + more) capacity *= 2;
    Byte *bytes = (Byte *)take(memory, capacity);
    if (!bytes) return false;
    if (buffer->size) memcpy(bytes, buffer->bytes, buffer->size);
    give_back(memory, buffer->bytes, buffer->capacity);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

// Adds `size` bytes, which must not be 0, for the caller to fill. Returns NULL if it cannot.
static inline Byte *extend(Memory *memory, Buffer *buffer, size_t size) {
    if (buffer->failed) return NULL;
    if (size > buffer->capacity - buffer->size && !buffer_grow(memory, buffer, size)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

static inline void append(Memory *memory, Buffer *buffer, const void *bytes, size_t size) {
    Byte *room = size ? extend(memory, buffer, size) : NULL;
    if (room) memcpy(room, bytes, size);
}

static void append_byte(Memory *memory, Buffer *buffer, unsigned value) {
    Byte byte = (Byte)value;
    append(memory, buffer, &byte, 1);
}

// Appends a text and a NUL, and returns where it starts.
static uint32_t append_text(Memory *memory, Buffer *buffer, const void *text, size_t size) {
    uint32_t start = (uint32_t)buffer->size;
    append(memory, buffer, text, size);
    append_byte(memory, buffer, 0);
    return start;
}

static const char *text_at(const Buffer *buffer, uint32_t offset) {
    return (const char *)buffer->bytes + offset;
}

static uint32_t load_u32(const Byte *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static void store_big_endian(Byte *at, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++) at[i] = (Byte)(value >> (8 * (size - 1 - i)));
}

static Reader reader_of(const void *bytes, size_t size) {
    Reader reader = {(const Byte *)bytes, (const Byte *)bytes + size, false};
    return reader;
}

static bool reader_fail(Reader *reader) {
    reader->at = reader->end;
    reader->failed = true;
    return false;
}

static unsigned read_byte(Reader *reader) {
    if (reader->at < reader->end) return *reader->at++;
    reader_fail(reader);
    return 0;
}

// Takes the next `size` bytes as a reader of their own, which is empty if there are too few.
static Reader read_span(Reader *reader, uint64_t size) {
    if (size > (uint64_t)(reader->end - reader->at)) reader_fail(reader);
    Reader span = reader_of(reader->at, reader->failed ? 0 : (size_t)size);
    reader->at = span.end;
    return span;
}

static size_t bytes_left(const Reader *reader) { return (size_t)(reader->end - reader->at); }

static uint64_t read_big_endian(Reader *reader, unsigned size) {
    uint64_t value = 0;
    while (size--) value = value << 8 | read_byte(reader);
    return value;
}

static uint64_t read_long_varint(Reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = read_byte(reader);
        if (shift == 63 && byte > 1) break;
        value |= (byte & 127) << shift;
        if (byte < 128) return value;
    }
    reader_fail(reader);
    return 0;
}

static inline uint64_t read_varint(Reader *reader) {
    return reader->at < reader->end && *reader->at < 128 ? *reader->at++ : read_long_varint(reader);
}

// In two's complement, so that sums wrap and never overflow.
static uint64_t read_zigzag(Reader *reader) {
    uint64_t value = read_varint(reader);
    return value & 1 ? ~(value >> 1) : value >> 1;
}

// A text of `packed`.
static Reader read_text(Reader *reader) {
    Reader text = read_span(reader, read_varint(reader));
    if (!is_utf8(text.at, bytes_left(&text))) reader_fail(reader);
    return text;
}
