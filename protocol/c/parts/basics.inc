// ---- Numbers, text and faults -------------------------------------------------------------------

static double smaller(double a, double b) { return a < b ? a : b; }
static double larger(double a, double b) { return a > b ? a : b; }
static double clamp(double value, double low, double high) {
    return smaller(larger(value, low), high);
}

static int64_t to_signed(uint64_t bits) {
    return bits <= (uint64_t)INT64_MAX ? (int64_t)bits : -(int64_t)~bits - 1;
}

// The finaliser of SplitMix64.
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

static bool same(const char *a, const char *b) { return *a == *b && strcmp(a, b) == 0; }

static bool is_surrogate(uint32_t point) { return point >= 0xD800 && point < 0xE000; }

// The length of the longest start of `bytes` that is valid UTF-8.
static size_t utf8_length(const Byte *bytes, size_t size) {
    static const uint32_t LOWEST[] = {0, 0x80, 0x800, 0x10000};
    size_t at = 0;
    while (at < size) {
        uint32_t point = bytes[at];
        size_t more = point >= 0xF0 ? 3 : point >= 0xE0 ? 2 : point >= 0x80 ? 1 : 0;
        if (more) {
            if (point < 0xC0 || point > 0xF4 || more >= size - at) return at;
            point &= 0x3Fu >> more;
            for (size_t i = 1; i <= more; i++) {
                if ((bytes[at + i] & 0xC0) != 0x80) return at;
                point = point << 6 | (bytes[at + i] & 0x3Fu);
            }
            if (point < LOWEST[more] || point > 0x10FFFF || is_surrogate(point)) return at;
        }
        at += more + 1;
    }
    return at;
}

static bool is_utf8(const void *bytes, size_t size) {
    return utf8_length((const Byte *)bytes, size) == size;
}

// Notes a fault, unless there is one. Returns false, for its caller to return.
static bool fail(Fault *fault, const char *code, const char *format, ...) {
    if (fault->code) return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    // A long name may have been cut in the middle of a character.
    fault->message[utf8_length((const Byte *)fault->message, strlen(fault->message))] = 0;
    fault->code = code;
    return false;
}

static const char BAD_FRAME[] = "bad_frame", DISCONNECTED[] = "disconnected", INVALID[] = "invalid";
static const char OUT_OF_MEMORY[] = "out_of_memory", NO_MEMORY[] = "the client is out of memory";

static const char *encoding_name(bool is_compact) { return is_compact ? "compact" : "packed"; }

static bool no_memory(GarrisonClient *client) {
    return fail(&client->fault, OUT_OF_MEMORY, NO_MEMORY);
}
