// ---- Frames ------------------------------------------------------------------------------------
//
// If a frame fails half way, the mirror is still sound, and the next full frame corrects it.

// Takes a leaving record out of the mirror. An actor lives on in its notice.
static bool remove_record(GarrisonClient *client, RecordSet *set, GarrisonRecord *record,
                          double due_tick) {
    Notice *left = NULL;
    if (set == &client->actors) {
        left = notice_new(client, GARRISON_LEFT);
        if (!left) return no_memory(client);
        left->actor = record;
        left->due_tick = due_tick;
        enqueue(&client->timed, left);
    }
    list_remove(&set->leaving, record);
    map_remove(&set->by_id, (uint64_t)record->id);
    if (!left) record_free(&client->memory, record);
    return true;
}

static bool remove_leaving(GarrisonClient *client) {
    RecordSet *sets[] = {&client->actors, &client->things};
    for (int i = 0; i < 2; i++) {
        while (sets[i]->leaving.first) {
            if (!remove_record(client, sets[i], sets[i]->leaving.first, client->timeline.ticks[0]))
                return false;
        }
    }
    return true;
}

static bool add_record(GarrisonClient *client, RecordSet *set, GarrisonRecord *record,
                       double due_tick) {
    if (!map_reserve(&client->memory, &set->by_id, set->by_id.count + 1)) return no_memory(client);
    if (set == &client->actors) {
        // Room is made now, so that garrison_poll cannot fail.
        bool has_room = map_reserve(&client->memory, &client->shown, client->actor_count + 1);
        Notice *entered = has_room ? notice_new(client, GARRISON_ENTERED) : NULL;
        if (!entered) return no_memory(client);
        entered->actor = record;
        entered->due_tick = due_tick;
        enqueue(&client->timed, entered);
        client->actor_count++;
    }
    map_put(&set->by_id, (uint64_t)record->id, record);
    list_append(&set->present, record);
    record->entered_in = record->sampled_in = client->timeline.frame;
    return true;
}

// Puts a record that has entered in the mirror. Returns the mirror's record, which is an older one
// if the id was there already; or NULL.
static GarrisonRecord *admit(GarrisonClient *client, RecordSet *set, GarrisonRecord *fresh,
                             double due_tick) {
    const Table *table = fresh->fields.table;
    unsigned id_field = table->roles[ROLE_ID];
    if (has_field(&fresh->fields, id_field))
        fresh->id = to_signed(fresh->fields.cells[id_field].bits);
    GarrisonRecord *old = map_find(&set->by_id, (uint64_t)fresh->id);
    if (fresh->id <= 0 || (old && !old->is_leaving)) {
        bad_record(client, table, "id: is missing, or is in view already");
        return NULL;
    }
    if (old && same(garrison_field(old, "type").text, garrison_field(fresh, "type").text)) {
        Fields fields = old->fields;
        old->fields = fresh->fields;
        fresh->fields = fields;
        set_leaving(set, old, false);
        return old;
    }
    if (old && !remove_record(client, set, old, due_tick)) return NULL;
    return add_record(client, set, fresh, due_tick) ? fresh : NULL;
}

static bool read_entered(GarrisonClient *client, Reader *in, RecordSet *set, const Table *table,
                         uint64_t row, const Mask *implied, double due_tick) {
    if (!map_reserve(&client->memory, &client->rows, client->rows.count + 1))
        return no_memory(client);
    GarrisonRecord *fresh = (GarrisonRecord *)take_zeroed(&client->memory, sizeof *fresh);
    if (!fresh) return no_memory(client);
    fresh->fields.table = table;
    fresh->fields.words = client->words;
    client->words->references++;
    GarrisonRecord *record = read_new_fields(client, in, &fresh->fields, implied)
                                 ? admit(client, set, fresh, due_tick)
                                 : NULL;
    if (record != fresh) record_free(&client->memory, fresh);
    if (!record) return false;
    map_put(&client->rows, row, record);
    record->move[0] = record->move[1] = 0;
    take_sample(&client->timeline, record);
    return true;
}

enum { PART_LEFT, PART_ENTERED, PART_CHANGED, PARTS };

static bool read_section(GarrisonClient *client, Reader *in, uint64_t tag, uint64_t count,
                         double previous_tick) {
    uint64_t number = tag / PARTS, part = tag % PARTS, row = 0;
    if (number >= client->schema->table_count) return true;
    const Table *table = &client->schema->tables[number];
    if (number && table->roles[ROLE_ID] == MAX_FIELDS) return true; // a newer table, not of things
    RecordSet *set = number ? &client->things : &client->actors;
    Mask implied = {{0}, 0};
    if (client->is_compact) {
        if (!number && part == PART_CHANGED) return read_moves(client, in, table, count);
        if (part == PART_ENTERED && !read_mask(client, in, table, 0, &implied)) return false;
    }
    for (; count; count--) {
        if (client->is_compact) row = 0; // its rows do not count from the last
        uint64_t step = read_varint(in);
        if (in->failed || step > MAX_ROW - row)
            return bad_record(client, table, "a row is cut short, or is too large");
        row += step;
        uint64_t key = number << 32 | row;
        GarrisonRecord *record = map_find(&client->rows, key);
        if (part == PART_ENTERED) {
            if (record) return bad_record(client, table, "a row enters twice");
            if (!read_entered(client, in, set, table, key, &implied, previous_tick)) return false;
        } else if (!record) {
            return bad_record(client, table, "a row changes or leaves, but has not entered");
        } else if (part == PART_LEFT) {
            map_remove(&client->rows, key);
            set_leaving(set, record, true);
        } else {
            if (!read_fields(client, in, &record->fields, 0)) return false;
            take_sample(&client->timeline, record);
        }
    }
    return true;
}

static bool read_sections(GarrisonClient *client, GarrisonValue bytes, double previous_tick) {
    Reader in = reader_of(bytes.text, bytes.size);
    if (!read_new_words(client, &in)) return false;
    while (bytes_left(&in)) {
        uint64_t tag = read_varint(&in);
        uint64_t count = read_varint(&in);
        Reader section = read_span(&in, read_varint(&in));
        if (in.failed) {
            return fail(&client->fault, BAD_FRAME, "frame: %s: a section is cut short",
                        encoding_name(client->is_compact));
        }
        if (!read_section(client, &section, tag, count, previous_tick)) return false;
    }
    return true;
}

static bool check_frame(GarrisonClient *client, GarrisonValue frame) {
    const char *wrong = NULL;
    bool is_compact = client->is_compact;
    if (!is_count(garrison_get(frame, "tick"))) wrong = "tick: should be a whole number";
    else if (!is_count(garrison_get(frame, "seq"))) wrong = "seq: should be a whole number";
    else if (garrison_get(frame, "full").type != GARRISON_BOOL) wrong = "full: should be a boolean";
    else if (garrison_get(frame, encoding_name(is_compact)).type != GARRISON_BYTES)
        wrong = is_compact ? "compact: should be bytes" : "packed: should be bytes";
    else if (garrison_get(frame, "events").type != (is_compact ? GARRISON_BYTES : GARRISON_LIST))
        wrong = is_compact ? "events: should be bytes" : "events: should be a list";
    return !wrong || fail(&client->fault, BAD_FRAME, "frame: %s", wrong);
}

static bool apply_frame(GarrisonClient *client, GarrisonValue frame) {
    client->is_compact = garrison_get(frame, "compact").type != GARRISON_NONE;
    if (!check_frame(client, frame)) return false;
    bool is_full = garrison_get(frame, "full").integer != 0;
    bool has_ref = garrison_get(frame, "ref").type > GARRISON_NIL;
    double previous_tick = client->timeline.ticks[0];
    advance_timeline(client, garrison_get(frame, "tick").number, is_full && !has_ref);
    if (is_full || !client->words) {
        forget_encoding(client);
        if (!start_words(client)) return false;
        set_all_leaving(client, true);
    }
    GarrisonValue sections = garrison_get(frame, encoding_name(client->is_compact));
    if (!read_sections(client, sections, previous_tick)) return false;

    GarrisonValue count = garrison_get(frame, "missed");
    Notice *missed = count.integer ? notice_with(client, GARRISON_MISSED, count) : NULL;
    if (count.integer && !missed) return no_memory(client);
    if (!queue_events(client, garrison_get(frame, "events"))) {
        notice_free(client, missed);
        return false;
    }
    if (missed) enqueue(&client->immediate, missed);
    client->seq = garrison_get(frame, "seq").integer;
    return remove_leaving(client);
}
