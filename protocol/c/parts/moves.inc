// ---- The actors that change in a `compact` frame -----------------------------------------------

// The bits of a record's head byte.
enum { HEAD_MOVE = 3, HEAD_HEADING = 4, HEAD_LOOKS_AHEAD = 8, HEAD_LOOK = 16, HEAD_MASK = 32 };
enum { SMALL_MOVE = 1, LARGE_MOVE = 2, SKIP_SHIFT = 6, LONG_SKIP = 3, LONGEST_KEPT_MOVE = 127 };
// The fields that the head speaks of.
enum { FIELD_X, FIELD_Y, FIELD_HEADING, FIELD_LOOK, HEAD_FIELDS };

static bool has_head_fields(const Table *table) {
    const Field *fields = table->fields;
    return table->count >= HEAD_FIELDS && fields[FIELD_X].kind == KIND_STEP &&
           fields[FIELD_Y].kind == KIND_STEP && fields[FIELD_HEADING].kind == KIND_ANGLE &&
           fields[FIELD_LOOK].kind == KIND_ANGLE;
}

static void set_head_field(Fields *fields, unsigned index, uint64_t bits) {
    fields->cells[index].bits = bits;
    fields->present[0] |= UINT64_C(1) << index;
}

// In two's complement, as steps are.
static void read_move(Reader *in, GarrisonRecord *record, unsigned how) {
    uint64_t move[2] = {(uint64_t)record->move[0], (uint64_t)record->move[1]};
    if (how == SMALL_MOVE) {
        uint64_t byte = read_byte(in);
        move[0] += (byte >> 4) - 8;
        move[1] += (byte & 15) - 8;
    } else if (how == LARGE_MOVE) {
        move[0] += read_zigzag(in);
        move[1] += read_zigzag(in);
    }
    bool is_kept = move[0] + LONGEST_KEPT_MOVE <= 2 * LONGEST_KEPT_MOVE &&
                   move[1] + LONGEST_KEPT_MOVE <= 2 * LONGEST_KEPT_MOVE;
    Fields *fields = &record->fields;
    for (unsigned i = FIELD_X; i <= FIELD_Y; i++) {
        record->move[i] = (int8_t)(is_kept ? to_signed(move[i]) : 0);
        if (move[i]) set_head_field(fields, i, fields->cells[i].bits + move[i]);
    }
}

static bool read_change(GarrisonClient *client, Reader *in, GarrisonRecord *record, unsigned head) {
    Fields *fields = &record->fields;
    if (!fit_cells(&client->memory, fields, HEAD_FIELDS)) return no_memory(client);
    if (head & HEAD_MOVE) read_move(in, record, head & HEAD_MOVE);
    if (head & HEAD_HEADING) set_head_field(fields, FIELD_HEADING, read_byte(in));
    if (head & HEAD_LOOKS_AHEAD)
        set_head_field(fields, FIELD_LOOK, fields->cells[FIELD_HEADING].bits);
    if (head & HEAD_LOOK) set_head_field(fields, FIELD_LOOK, read_byte(in));
    if (in->failed) return bad_record(client, fields->table, "a record is cut short");
    return !(head & HEAD_MASK) || read_fields(client, in, fields, HEAD_FIELDS);
}

static bool read_moves(GarrisonClient *client, Reader *in, const Table *table, uint64_t count) {
    if (!has_head_fields(table))
        return bad_record(client, table, "the first fields should be x, y, heading and look");
    for (uint64_t row = 0; count; count--, row++) {
        unsigned head = read_byte(in);
        uint64_t more = head >> SKIP_SHIFT == LONG_SKIP ? read_varint(in) : 0;
        row += (head >> SKIP_SHIFT) + more;
        if (in->failed || more > MAX_ROW || row > MAX_ROW)
            return bad_record(client, table, "a row is cut short, or is too large");
        GarrisonRecord *record = map_find(&client->rows, row);
        if (!record) return bad_record(client, table, "a row changes, but has not entered");
        if (!read_change(client, in, record, head)) return false;
        take_sample(&client->timeline, record);
    }
    return true;
}
