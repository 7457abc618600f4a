// ---- Sending -----------------------------------------------------------------------------------

// The `ref` of the subscription that is made again. That of an `own` is minus the actor's id.
static const char AGAIN[] = "again";

// A message is a length and a map, whose headers are filled in at its end.
static OpenContainer begin_message(GarrisonClient *client) {
    const Byte headers[PREFIX_BYTES + 5] = {0, 0, 0, 0, 0xDF, 0, 0, 0, 0};
    OpenContainer message = {client->output.size, 0};
    append(&client->memory, &client->output, headers, sizeof headers);
    return message;
}

static void end_message(GarrisonClient *client, OpenContainer message) {
    Buffer *out = &client->output;
    if (out->failed) {
        no_memory(client);
        return;
    }
    store_big_endian(out->bytes + message.start, out->size - message.start - PREFIX_BYTES, 4);
    store_big_endian(out->bytes + message.start + PREFIX_BYTES + 1, message.count, 4);
}

static void send_key(GarrisonClient *client, OpenContainer *message, const char *key) {
    pack_text(&client->memory, &client->output, key);
    message->count++;
}

static void send_text(GarrisonClient *client, OpenContainer *message, const char *key,
                      const char *text) {
    send_key(client, message, key);
    pack_text(&client->memory, &client->output, text);
}

static void send_integer(GarrisonClient *client, OpenContainer *message, const char *key,
                         int64_t value) {
    send_key(client, message, key);
    pack_integer(&client->memory, &client->output, value);
}

// Sends a map's items, except those with the `count` keys in `except`.
static void send_items(GarrisonClient *client, OpenContainer *message, GarrisonValue map,
                       const char *const *except, unsigned count) {
    for (GarrisonValue item = garrison_first(map); item.type; item = garrison_next(item)) {
        if (index_of(item.key, except, count) < count) continue;
        send_key(client, message, item.key);
        pack(&client->memory, &client->output, item);
    }
}

// That of the latest `renew` that has no answer, or NULL.
static const char *waiting_token(const GarrisonClient *client) {
    const char *token = NULL;
    for (const Notice *request = client->unanswered.first; request; request = request->next) {
        GarrisonValue body = tape_value(request->tape.bytes);
        if (has_text(body, "op", "renew")) token = garrison_get(body, "token").text;
    }
    return token;
}

// Replaces the text in `kept`, unless there is no memory.
static bool keep_text(GarrisonClient *client, Buffer *kept, const char *text) {
    Buffer copy = EMPTY_BUFFER;
    append_text(&client->memory, &copy, text, strlen(text));
    bool is_kept = !copy.failed;
    buffer_free(&client->memory, is_kept ? kept : &copy);
    if (is_kept) *kept = copy;
    return is_kept;
}

static bool keep_token(GarrisonClient *client, const char *token) {
    return keep_text(client, &client->token, token);
}

static void send_hello(GarrisonClient *client) {
    const char *token = waiting_token(client); // the one before it may have expired
    if (!token && client->token.size) token = text_at(&client->token, 0);
    OpenContainer message = begin_message(client);
    send_text(client, &message, "op", "hello");
    send_integer(client, &message, "version", PROTOCOL_VERSION);
    if (token) send_text(client, &message, "token", token);
    if (client->world_name.size)
        send_text(client, &message, "world", text_at(&client->world_name, 0));
    send_text(client, &message, "carry", client->stays ? "never" : "confirm");
    end_message(client, message);
}

static void forget_places(GarrisonClient *client) {
    buffer_free(&client->memory, &client->places);
    map_free(&client->memory, &client->place_numbers);
}

static void send_report(GarrisonClient *client, size_t first, size_t count) {
    Memory *memory = &client->memory;
    OpenContainer message = begin_message(client);
    send_text(client, &message, "op", "report");
    send_key(client, &message, "places");
    pack_header(memory, &client->output, false, count);
    for (size_t i = first; i < first + count; i++) {
        Place place;
        memcpy(&place, client->places.bytes + i * sizeof place, sizeof place);
        const size_t numbers = sizeof place.numbers / sizeof *place.numbers;
        pack_header(memory, &client->output, false, 1 + numbers);
        pack_integer(memory, &client->output, place.actor);
        for (size_t at = 0; at < numbers; at++)
            pack_real(memory, &client->output, place.numbers[at]);
    }
    end_message(client, message);
}

static void send_places(GarrisonClient *client) {
    size_t count = client->places.size / sizeof(Place);
    if (!count) return;
    for (size_t at = 0; at < count; at += MAX_REPORT_ROWS)
        send_report(client, at, count - at < MAX_REPORT_ROWS ? count - at : MAX_REPORT_ROWS);
    forget_places(client);
}

static void send_encoding(GarrisonClient *client, OpenContainer *message) {
    send_text(client, message, "encoding", encoding_name(client->schema->has_shapes));
}

static void send_request(GarrisonClient *client, Notice *request) {
    static const char *const KEYED[] = {"command", "batch", "load", "create_world"};
    GarrisonValue body = tape_value(request->tape.bytes);
    send_places(client);
    OpenContainer message = begin_message(client);
    send_items(client, &message, body, NULL, 0);
    if (has_text(body, "op", "subscribe")) send_encoding(client, &message);
    if (request->request) send_integer(client, &message, "ref", request->request);
    if (index_of(garrison_get(body, "op").text, KEYED, 4) < 4 && !garrison_get(body, "key").type) {
        char key[40];
        snprintf(key, sizeof key, "%016llx%llx", (unsigned long long)client->seed,
                 (unsigned long long)request->request);
        send_text(client, &message, "key", key);
    }
    end_message(client, message);
    request->was_sent = true;
}

static void send_ownership(GarrisonClient *client, const Notice *owned) {
    static const char *const REPLACED[] = {"op", "actor", "again"};
    GarrisonValue body = tape_value(owned->tape.bytes), terms = garrison_get(body, "own");
    OpenContainer message = begin_message(client);
    send_text(client, &message, "op", "own");
    send_integer(client, &message, "actor", owned->owned_id);
    send_integer(client, &message, "ref", -owned->owned_id);
    send_key(client, &message, "again");
    pack(&client->memory, &client->output, integer_value(GARRISON_BOOL, 1));
    send_items(client, &message, terms.type ? terms : body, REPLACED, 3);
    end_message(client, message);
}

static void send_subscription(GarrisonClient *client) {
    static const char *const REPLACED[] = {"since", "follow"};
    OpenContainer message = begin_message(client);
    send_items(client, &message, tape_value(client->subscription.bytes), REPLACED,
               client->follows_nobody ? 2 : 1);
    if (client->follows_nobody) {
        const Byte empty_list = 0x90;
        send_key(client, &message, "follow");
        append(&client->memory, &client->output, &empty_list, 1);
    }
    client->lacks_view = false;
    send_encoding(client, &message);
    send_integer(client, &message, "since", client->seq);
    send_text(client, &message, "ref", AGAIN);
    end_message(client, message);
}

void garrison_sent(GarrisonClient *client, size_t size) {
    Buffer *out = &client->output;
    size_t waiting = out->size - client->output_sent;
    if (size < waiting) {
        client->output_sent += size;
        if (client->output_sent < out->size / 2) return;
        memmove(out->bytes, out->bytes + client->output_sent, waiting - size);
        out->size = waiting - size;
    } else {
        buffer_free(&client->memory, out);
        client->output_offered = false;
    }
    client->output_sent = 0;
}
