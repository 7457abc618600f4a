// ---- Events ------------------------------------------------------------------------------------

static bool list_events(GarrisonClient *client, GarrisonValue events, Queue *queue) {
    for (GarrisonValue event = garrison_first(events); event.type; event = garrison_next(event)) {
        GarrisonValue tick = garrison_get(event, "tick");
        if (!is_count(tick))
            return fail(&client->fault, BAD_FRAME, "frame: events: each should have a tick");
        Notice *notice = notice_with(client, GARRISON_EVENT, event);
        if (!notice) return no_memory(client);
        notice->due_tick = smaller(tick.number, client->timeline.ticks[0]);
        enqueue(queue, notice);
    }
    return true;
}

static inline void tape_key(Memory *memory, Buffer *tape, const char *key) {
    tape_text(memory, tape, TAG_TEXT, key, strlen(key));
}

static void read_scaled(Memory *memory, Reader *in, Buffer *tape, double scale) {
    tape_real(memory, tape, (double)to_signed(read_zigzag(in)) / scale);
}

static void read_event_value(Memory *memory, Reader *in, Buffer *tape, unsigned kind,
                             double scale) {
    if (kind == SHAPE_NUMBER) {
        read_scaled(memory, in, tape, scale);
        return;
    }
    Reader text = kind == SHAPE_TEXT ? read_text(in) : *in;
    uint64_t number = kind == SHAPE_TEXT ? bytes_left(&text) : read_varint(in);
    if (kind == SHAPE_WHOLE || (kind == SHAPE_OPTIONAL && number)) {
        tape_integer(memory, tape, to_signed(number));
    } else if (kind == SHAPE_FLAG) {
        append_byte(memory, tape, number ? TAG_TRUE : TAG_FALSE);
    } else if (!number) {
        append_byte(memory, tape, TAG_NIL);
    } else if (kind == SHAPE_TEXT) {
        tape_text(memory, tape, TAG_TEXT, text.at, bytes_left(&text));
    } else {
        size_t start = tape_open(memory, tape, TAG_LIST);
        for (uint64_t i = 0; i < number && !in->failed; i++) read_scaled(memory, in, tape, scale);
        tape_close(tape, start, (uint32_t)number);
    }
}

// Copies a text of a shape to a tape, and returns what follows it.
static const Byte *copy_name(Memory *memory, Buffer *tape, const Byte *name) {
    append(memory, tape, name, tape_size(name));
    return name + tape_size(name);
}

// Each of these two adds the items of an event to its open map, and returns how many.
static uint32_t read_shaped_event(GarrisonClient *client, Reader *in, Buffer *tape,
                                  uint64_t shape) {
    Memory *memory = &client->memory;
    const Buffer *starts = &client->schema->shape_starts;
    if (shape >= starts->size / sizeof(uint32_t)) return reader_fail(in);
    const Byte *at =
        client->schema->shapes.bytes + load_u32(starts->bytes + shape * sizeof(uint32_t));
    tape_key(memory, tape, "kind");
    at = copy_name(memory, tape, at);
    uint32_t count = *at++;
    for (uint32_t i = 0; i < count && !in->failed; i++) {
        at = copy_name(memory, tape, at);
        unsigned kind = *at++;
        double scale = 1;
        if (has_scale(kind)) {
            memcpy(&scale, at, sizeof scale);
            at += sizeof scale;
        }
        read_event_value(memory, in, tape, kind, scale);
    }
    return 1 + count;
}

static uint32_t read_other_event(Memory *memory, Reader *in, Buffer *tape) {
    Reader map = read_span(in, read_varint(in));
    size_t start = tape->size;
    unpack(memory, &map, tape, 0);
    if (tape->failed) return 0;
    if (map.failed || bytes_left(&map)) return reader_fail(in);
    Byte *header = tape->bytes + start;
    GarrisonValue event = tape_value(header);
    if (garrison_get(event, "kind").type != GARRISON_TEXT) return reader_fail(in);
    tape->size -= CONTAINER_HEADER;
    memmove(header, header + CONTAINER_HEADER, tape->size - start);
    return (uint32_t)event.size;
}

static bool read_events(GarrisonClient *client, Reader in, Queue *queue) {
    Memory *memory = &client->memory;
    uint64_t tick = (uint64_t)client->timeline.ticks[0], seq = 0;
    while (bytes_left(&in)) {
        Notice *notice = notice_new(client, GARRISON_EVENT);
        if (!notice) return no_memory(client);
        enqueue(queue, notice);
        Buffer *tape = &notice->tape;
        if (!buffer_grow(memory, tape, USUAL_EVENT_BYTES)) return no_memory(client);
        uint64_t head = read_varint(&in), shape = head / 2;
        if (head & 1) tick += read_zigzag(&in);
        seq += read_varint(&in);
        tape_open(memory, tape, TAG_MAP);
        tape_key(memory, tape, "seq");
        tape_integer(memory, tape, to_signed(seq));
        tape_key(memory, tape, "tick");
        tape_integer(memory, tape, to_signed(tick));
        uint32_t count = shape ? read_shaped_event(client, &in, tape, shape - 1)
                               : read_other_event(memory, &in, tape);
        if (in.failed || tick > (uint64_t)MAX_EXACT || seq > (uint64_t)MAX_EXACT)
            return fail(&client->fault, BAD_FRAME, "frame: events: one is cut short, or not valid");
        if (tape->failed) return no_memory(client);
        tape_close(tape, 0, count + 2);
        notice->value = tape->bytes;
        notice->due_tick = smaller((double)tick, client->timeline.ticks[0]);
    }
    return true;
}

// Queues all of a frame's events or none, so that none comes twice after a reconnection.
static bool queue_events(GarrisonClient *client, GarrisonValue events) {
    Queue queue = {NULL, NULL};
    bool is_read = client->is_compact
                       ? read_events(client, reader_of(events.text, events.size), &queue)
                       : list_events(client, events, &queue);
    if (!is_read) queue_free(client, &queue);
    while (queue.first) enqueue(&client->timed, dequeue(&queue, NULL));
    return is_read;
}
