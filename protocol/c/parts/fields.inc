// ---- Fields ------------------------------------------------------------------------------------

static bool has_field(const Fields *fields, unsigned index) {
    return index < fields->cell_count && ((fields->present[index / 64] >> (index % 64)) & 1);
}

static void free_tape(Memory *memory, Byte *tape) {
    if (tape) give_back(memory, tape, tape_size(tape));
}

static void fields_free(Memory *memory, Fields *fields) {
    for (unsigned i = 0; i < fields->cell_count; i++) {
        Byte kind = fields->table->fields[i].kind;
        if ((kind == KIND_TEXT || kind == KIND_JSON) && has_field(fields, i))
            free_tape(memory, fields->cells[i].tape);
    }
    give_back(memory, fields->cells, fields->cell_count * sizeof(Cell));
    words_release(memory, fields->words);
}

// A record has cells only up to its last field, so a short record cannot claim much memory.
static bool fit_cells(Memory *memory, Fields *fields, unsigned count) {
    if (count <= fields->cell_count) return true;
    Cell *cells = (Cell *)take_zeroed(memory, count * sizeof(Cell));
    if (!cells) return false;
    if (fields->cells) memcpy(cells, fields->cells, fields->cell_count * sizeof(Cell));
    give_back(memory, fields->cells, fields->cell_count * sizeof(Cell));
    fields->cells = cells;
    fields->cell_count = count;
    return true;
}

// Reads a text as a tape of its own. Returns false if there is no memory.
static bool read_tape(Memory *memory, Reader *in, bool is_json, Byte **result) {
    Reader text = read_text(in);
    Buffer tape = EMPTY_BUFFER;
    *result = NULL;
    if (in->failed || !bytes_left(&text)) return true;
    if (is_json) {
        if (skip_token(&text, "{")) json_container(memory, &text, &tape, TAG_MAP, 0);
        else reader_fail(&text);
        skip_spaces(&text);
        if (text.failed || bytes_left(&text)) reader_fail(in);
    } else {
        tape_text(memory, &tape, TAG_TEXT, text.at, bytes_left(&text));
    }
    if (!in->failed && !tape.failed) *result = (Byte *)take(memory, tape.size);
    if (*result) memcpy(*result, tape.bytes, tape.size);
    buffer_free(memory, &tape);
    return *result || in->failed;
}

// Reads a mask over a list of `count` words. Words after the first 64 are passed over.
static uint64_t read_word_mask(Reader *in, size_t count) {
    uint64_t bits = 0, byte = 128;
    for (size_t shift = 0; byte & 128; shift += 7) {
        byte = read_byte(in);
        if (shift < 64) bits |= (byte & 127) << shift;
    }
    return count < 64 ? bits & ((UINT64_C(1) << count) - 1) : bits;
}

// Reads one field. If that fails, the field keeps the value that it had.
static bool read_cell(GarrisonClient *client, Reader *in, Fields *fields, unsigned index) {
    const Field *field = &fields->table->fields[index];
    Cell *cell = &fields->cells[index], fresh = {0};
    switch (field->kind) {
    case KIND_STEP: fresh.bits = cell->bits + read_zigzag(in); break;
    case KIND_NUMBER: fresh.bits = read_zigzag(in); break;
    case KIND_ANGLE: fresh.bits = read_byte(in); break;
    case KIND_TICK: fresh.bits = (uint64_t)client->timeline.ticks[0] - read_zigzag(in); break;
    case KIND_WORD:
        fresh.bits = read_varint(in);
        if (fresh.bits >= word_count(fields->words, field->list)) reader_fail(in);
        break;
    case KIND_WORDS: fresh.bits = read_word_mask(in, word_count(fields->words, field->list)); break;
    case KIND_TEXT:
    case KIND_JSON:
        if (!read_tape(&client->memory, in, field->kind == KIND_JSON, &fresh.tape))
            return no_memory(client);
        if (!in->failed && has_field(fields, index)) free_tape(&client->memory, cell->tape);
        break;
    default: fresh.bits = read_varint(in);
    }
    if (in->failed) {
        const Buffer *names = &client->schema->names;
        return fail(&client->fault, BAD_FRAME, "frame: %s: %s: %s: is cut short, or not valid",
                    encoding_name(client->is_compact), text_at(names, fields->table->name),
                    text_at(names, field->name));
    }
    *cell = fresh;
    fields->present[index / 64] |= UINT64_C(1) << (index % 64);
    return true;
}

static bool bad_record(GarrisonClient *client, const Table *table, const char *reason) {
    return fail(&client->fault, BAD_FRAME, "frame: %s: %s: %s", encoding_name(client->is_compact),
                text_at(&client->schema->names, table->name), reason);
}

// Reads a mask whose bit 0 is the field `first`.
static bool read_mask(GarrisonClient *client, Reader *in, const Table *table, size_t first,
                      Mask *mask) {
    mask->count = 0;
    for (unsigned byte = 128; byte & 128; first += 7) {
        byte = read_byte(in);
        size_t index = first;
        for (unsigned bits = byte & 127; bits; bits >>= 1, index++) {
            if (!(bits & 1)) continue;
            if (index >= table->count)
                return bad_record(client, table, "a field is not in the welcome");
            mask->indexes[mask->count++] = (Byte)index;
        }
    }
    return !in->failed || bad_record(client, table, "a record is cut short");
}

static bool fit_mask(GarrisonClient *client, Fields *fields, const Mask *mask) {
    unsigned count = mask->count ? mask->indexes[mask->count - 1] + 1u : 0;
    return fit_cells(&client->memory, fields, count) || no_memory(client);
}

// Reads a mask, and the fields that it names.
static bool read_fields(GarrisonClient *client, Reader *in, Fields *fields, size_t first) {
    Mask mask;
    if (!read_mask(client, in, fields->table, first, &mask) || !fit_mask(client, fields, &mask))
        return false;
    for (unsigned i = 0; i < mask.count; i++) {
        if (!read_cell(client, in, fields, mask.indexes[i])) return false;
    }
    return true;
}

// Reads a new record. An `implied` field that it lacks has the value of a single byte of 0.
static bool read_new_fields(GarrisonClient *client, Reader *in, Fields *fields,
                            const Mask *implied) {
    if (!fit_mask(client, fields, implied) || !read_fields(client, in, fields, 0)) return false;
    for (unsigned i = 0; i < implied->count; i++) {
        Reader zero = reader_of("", 1);
        unsigned index = implied->indexes[i];
        if (!has_field(fields, index) && !read_cell(client, &zero, fields, index)) return false;
    }
    return true;
}

// A field that is not text, as a number. It is 0 if the record lacks it.
static double cell_number(const Fields *fields, unsigned index) {
    if (index >= fields->cell_count) return 0;
    double number = (double)to_signed(fields->cells[index].bits);
    switch (fields->table->fields[index].kind) {
    case KIND_STEP:
    case KIND_NUMBER: return number / 100;
    case KIND_ANGLE: return number * 360 / 256;
    case KIND_SECONDS: // to a millisecond, as `plain` has it
        return (double)real_value(number * 1000 / fields->words->schema->rate + 0.5).integer / 1000;
    default: return number;
    }
}

static GarrisonValue word_set_value(const Words *words, unsigned list, uint64_t bits) {
    GarrisonValue value = value_of(GARRISON_LIST);
    value.internal.words = words;
    value.internal.list = list;
    value.internal.bits = bits;
    for (; bits; bits &= bits - 1) value.size++;
    return value;
}

static GarrisonValue cell_value(const Fields *fields, unsigned index) {
    const Field *field = &fields->table->fields[index];
    const Cell *cell = &fields->cells[index];
    switch (field->kind) {
    case KIND_TEXT: return cell->tape ? tape_value(cell->tape) : value_of(GARRISON_NIL);
    case KIND_JSON: return cell->tape ? tape_value(cell->tape) : value_of(GARRISON_MAP);
    case KIND_WORD: return word_value(fields->words, field->list, (size_t)cell->bits);
    case KIND_WORDS: return word_set_value(fields->words, field->list, cell->bits);
    case KIND_FLAG: return integer_value(GARRISON_BOOL, cell->bits != 0);
    case KIND_OPTIONAL:
        return integer_value(cell->bits ? GARRISON_NUMBER : GARRISON_NIL, to_signed(cell->bits));
    case KIND_TICK:
    case KIND_WHOLE: return integer_value(GARRISON_NUMBER, to_signed(cell->bits));
    default: return real_value(cell_number(fields, index));
    }
}

GarrisonValue garrison_field(const GarrisonRecord *record, const char *name) {
    const Fields *fields = &record->fields;
    const Buffer *names = &fields->words->schema->names;
    for (unsigned i = 0; i < fields->cell_count; i++) {
        if (same(text_at(names, fields->table->fields[i].name), name) && has_field(fields, i))
            return cell_value(fields, i);
    }
    return value_of(GARRISON_NONE);
}
