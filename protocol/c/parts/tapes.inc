// ---- Tapes -------------------------------------------------------------------------------------
//
// Each message is checked once, as it is copied to a tape. Unlike msgpack, a tape ends each text
// with a NUL, and gives the size of each container, so that a look-up can step over it.

enum {
    TAG_NIL,
    TAG_FALSE,
    TAG_TRUE,
    TAG_INTEGER, // and an int64_t
    TAG_REAL,    // and a double
    TAG_TEXT,    // and a uint32_t length, the bytes, and a NUL
    TAG_BYTES,
    TAG_LIST,       // and a uint32_t count, a uint32_t size with this header, and the items
    TAG_MAP,        // whose items are a key and a value in turn
    TAG_SMALL = 128 // plus an integer from 0 to 127
};
#define TEXT_HEADER 5u
#define CONTAINER_HEADER 9u

static inline void tape_tagged(Memory *memory, Buffer *tape, Byte tag, const void *bytes,
                               size_t size) {
    Byte *item = extend(memory, tape, 1 + size);
    if (!item) return;
    item[0] = tag;
    memcpy(item + 1, bytes, size);
}

static void tape_integer(Memory *memory, Buffer *tape, int64_t value) {
    if (value >= 0 && value < 128) append_byte(memory, tape, TAG_SMALL + (unsigned)value);
    else tape_tagged(memory, tape, TAG_INTEGER, &value, sizeof value);
}

static void tape_real(Memory *memory, Buffer *tape, double value) {
    tape_tagged(memory, tape, TAG_REAL, &value, sizeof value);
}

static inline void tape_text(Memory *memory, Buffer *tape, Byte tag, const void *text,
                             size_t size) {
    uint32_t length = (uint32_t)size;
    Byte *item = extend(memory, tape, TEXT_HEADER + size + 1);
    if (!item) return;
    item[0] = tag;
    memcpy(item + 1, &length, sizeof length);
    if (size) memcpy(item + TEXT_HEADER, text, size);
    item[TEXT_HEADER + size] = 0;
}

// Starts a list or a map. Returns where it starts, for tape_close.
static size_t tape_open(Memory *memory, Buffer *tape, Byte tag) {
    const uint32_t header[2] = {0, 0};
    size_t start = tape->size;
    tape_tagged(memory, tape, tag, header, sizeof header);
    return start;
}

static void tape_close(Buffer *tape, size_t start, uint32_t count) {
    const uint32_t header[2] = {count, (uint32_t)(tape->size - start)};
    if (!tape->failed) memcpy(tape->bytes + start + 1, header, sizeof header);
}

static size_t tape_size(const Byte *at) {
    switch (*at) {
    case TAG_INTEGER:
    case TAG_REAL: return 9;
    case TAG_TEXT:
    case TAG_BYTES: return TEXT_HEADER + (size_t)load_u32(at + 1) + 1;
    case TAG_LIST:
    case TAG_MAP: return load_u32(at + 5);
    default: return 1;
    }
}

static GarrisonValue value_of(GarrisonType type) {
    GarrisonValue value = {type, 0, 0, "", 0, "", {NULL, NULL, NULL, 0, 0, false}};
    return value;
}

static GarrisonValue integer_value(GarrisonType type, int64_t integer) {
    GarrisonValue value = value_of(type);
    value.integer = integer;
    value.number = (double)integer;
    return value;
}

static GarrisonValue real_value(double number) {
    const double most = 9223372036854775808.0;
    GarrisonValue value = value_of(GARRISON_NUMBER);
    value.number = number;
    if (number >= most) value.integer = INT64_MAX;
    else if (number > -most) value.integer = (int64_t)number;
    else if (number <= -most) value.integer = INT64_MIN; // and NaN is 0
    return value;
}

static GarrisonValue tape_value(const Byte *at) {
    GarrisonValue value = value_of(at ? GARRISON_NIL : GARRISON_NONE);
    int64_t integer;
    double real;
    if (!at) return value;
    switch (*at) {
    case TAG_NIL: break;
    case TAG_FALSE:
    case TAG_TRUE: value = integer_value(GARRISON_BOOL, *at == TAG_TRUE); break;
    case TAG_INTEGER:
        memcpy(&integer, at + 1, sizeof integer);
        value = integer_value(GARRISON_NUMBER, integer);
        break;
    case TAG_REAL:
        memcpy(&real, at + 1, sizeof real);
        value = real_value(real);
        break;
    case TAG_TEXT:
    case TAG_BYTES:
        value.type = *at == TAG_TEXT ? GARRISON_TEXT : GARRISON_BYTES;
        value.size = load_u32(at + 1);
        value.text = (const char *)at + TEXT_HEADER;
        break;
    case TAG_LIST:
    case TAG_MAP:
        value.type = *at == TAG_LIST ? GARRISON_LIST : GARRISON_MAP;
        value.size = load_u32(at + 1);
        break;
    default: value = integer_value(GARRISON_NUMBER, *at - TAG_SMALL);
    }
    value.internal.at = at;
    return value;
}

// The item at `at`, in a container that stops at `end`.
static GarrisonValue tape_item(const Byte *at, const Byte *end, bool keyed) {
    if (at == end) return value_of(GARRISON_NONE);
    GarrisonValue item = tape_value(keyed ? at + tape_size(at) : at);
    if (keyed && *at == TAG_TEXT) item.key = (const char *)at + TEXT_HEADER;
    item.internal.end = end;
    item.internal.keyed = keyed;
    return item;
}

static size_t word_count(const Words *words, unsigned list) {
    return words->lists[list].size / sizeof(uint32_t);
}

static GarrisonValue word_value(const Words *words, unsigned list, size_t index) {
    uint32_t offset = load_u32(words->lists[list].bytes + index * sizeof offset);
    const char *text = text_at(&words->texts, offset);
    GarrisonValue value = value_of(*text ? GARRISON_TEXT : GARRISON_NIL);
    value.text = text;
    value.size = strlen(text);
    return value;
}

// A field of the kind `words` has no tape. Its value, and each item, has the bits still to visit.
static GarrisonValue next_word(const GarrisonValue *from) {
    uint64_t bits = from->internal.bits;
    if (!bits) return value_of(GARRISON_NONE);
    size_t index = 0;
    while (!((bits >> index) & 1)) index++;
    GarrisonValue item =
        word_value((const Words *)from->internal.words, from->internal.list, index);
    item.internal = from->internal;
    item.internal.bits = bits & (bits - 1);
    return item;
}

GarrisonValue garrison_first(GarrisonValue container) {
    const Byte *at = container.internal.at;
    if ((container.type != GARRISON_LIST && container.type != GARRISON_MAP) || !container.size)
        return value_of(GARRISON_NONE);
    if (container.internal.words) return next_word(&container);
    return tape_item(at + CONTAINER_HEADER, at + tape_size(at), container.type == GARRISON_MAP);
}

GarrisonValue garrison_next(GarrisonValue item) {
    const Byte *at = item.internal.at;
    if (item.internal.words && item.type != GARRISON_LIST) return next_word(&item);
    if (!item.internal.end) return value_of(GARRISON_NONE);
    return tape_item(at + tape_size(at), item.internal.end, item.internal.keyed);
}

GarrisonValue garrison_get(GarrisonValue map, const char *key) {
    if (map.type != GARRISON_MAP || !map.size) return value_of(GARRISON_NONE);
    const Byte *end = map.internal.at + tape_size(map.internal.at);
    for (const Byte *at = map.internal.at + CONTAINER_HEADER; at < end; at += tape_size(at)) {
        if (*at == TAG_TEXT && same((const char *)at + TEXT_HEADER, key))
            return tape_item(at, end, true);
        at += tape_size(at);
    }
    return value_of(GARRISON_NONE);
}

static bool has_text(GarrisonValue map, const char *key, const char *text) {
    return same(garrison_get(map, key).text, text);
}

// Whether a value is a whole number from 0, as ticks and sequence numbers are.
static bool is_count(GarrisonValue value) {
    return value.type == GARRISON_NUMBER && value.number >= 0 && value.integer <= MAX_EXACT &&
           value.number <= (double)value.integer;
}
