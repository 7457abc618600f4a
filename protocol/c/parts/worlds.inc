// ---- Entering a world, and moving to another ---------------------------------------------------

static bool take_schema(GarrisonClient *client, GarrisonValue welcome) {
    schema_release(&client->memory, client->schema);
    client->schema = (Schema *)take_zeroed(&client->memory, sizeof(Schema));
    if (!client->schema) return no_memory(client);
    client->schema->references = 1;
    return read_schema(client, client->schema, welcome) &&
           read_shapes(client, client->schema, garrison_get(welcome, "shapes"));
}

// Keeps a map's text, if it has one under this key.
static bool keep_item(GarrisonClient *client, Buffer *kept, GarrisonValue map, const char *key) {
    GarrisonValue item = garrison_get(map, key);
    return item.type != GARRISON_TEXT || keep_text(client, kept, item.text) || no_memory(client);
}

static bool empty_mirror(GarrisonClient *client) {
    cut_timeline(&client->timeline, client->timeline.ticks[0]);
    client->timeline.running = false;
    set_all_leaving(client, true);
    return remove_leaving(client);
}

static bool leave_world(GarrisonClient *client) {
    fail_unanswered(client, "the server now has another world");
    queue_free(client, &client->owned);
    buffer_free(&client->memory, &client->subscription);
    client->lacks_view = false;
    return empty_mirror(client);
}

static bool enter_world(GarrisonClient *client, GarrisonValue welcome) {
    if (client->world.size && !leave_world(client)) return false;
    if (!keep_text(client, &client->world, garrison_get(welcome, "world").text))
        return no_memory(client);
    client->seq = garrison_get(welcome, "seq").integer;
    return true;
}

int64_t garrison_moved_id(GarrisonValue welcome, int64_t old_id) {
    GarrisonValue ids = garrison_get(garrison_get(welcome, "moved"), "ids");
    for (GarrisonValue pair = garrison_first(ids); pair.type; pair = garrison_next(pair)) {
        GarrisonValue old = garrison_first(pair);
        if (old.integer == old_id) return garrison_next(old).integer;
    }
    return 0;
}

static bool check_move(GarrisonClient *client, GarrisonValue welcome) {
    GarrisonValue moved = garrison_get(welcome, "moved"), ids = garrison_get(moved, "ids");
    bool is_valid = garrison_get(welcome, "world_name").type == GARRISON_TEXT &&
                    garrison_get(moved, "from").type == GARRISON_TEXT && ids.type == GARRISON_LIST;
    for (GarrisonValue pair = garrison_first(ids); pair.type; pair = garrison_next(pair)) {
        GarrisonValue old = garrison_first(pair);
        is_valid = is_valid && is_count(old) && is_count(garrison_next(old));
    }
    return is_valid || fail(&client->fault, BAD_FRAME,
                            "welcome: moved: should have the name of a world, and pairs of ids");
}

// Writes a followed actor as the new world knows it. Returns false if it did not come along.
static bool carry_followed(Memory *memory, Buffer *tape, GarrisonValue who, GarrisonValue welcome) {
    if (who.type != GARRISON_NUMBER) {
        append(memory, tape, who.internal.at, tape_size(who.internal.at));
        return true;
    }
    int64_t id = garrison_moved_id(welcome, who.integer);
    if (id) tape_integer(memory, tape, id);
    return id != 0;
}

static void carry_follow(Memory *memory, Buffer *tape, GarrisonValue follow,
                         GarrisonValue welcome) {
    size_t start = tape_open(memory, tape, TAG_LIST);
    uint32_t count = 0;
    if (follow.type == GARRISON_LIST) {
        for (GarrisonValue who = garrison_first(follow); who.type; who = garrison_next(who))
            count += carry_followed(memory, tape, who, welcome);
    } else {
        count = carry_followed(memory, tape, follow, welcome);
    }
    tape_close(tape, start, count);
}

// Makes a subscription that of the new world.
static bool carry_subscription(GarrisonClient *client, Buffer *subscription,
                               GarrisonValue welcome) {
    Memory *memory = &client->memory;
    Buffer tape = EMPTY_BUFFER;
    size_t start = tape_open(memory, &tape, TAG_MAP);
    uint32_t count = 0;
    GarrisonValue item = garrison_first(tape_value(subscription->bytes));
    for (; item.type; item = garrison_next(item)) {
        if (same(item.key, "area") || same(item.key, "since")) continue;
        count++;
        tape_text(memory, &tape, TAG_TEXT, item.key, strlen(item.key));
        if (same(item.key, "follow") && item.type != GARRISON_NIL)
            carry_follow(memory, &tape, item, welcome);
        else append(memory, &tape, item.internal.at, tape_size(item.internal.at));
    }
    tape_close(&tape, start, count);
    bool is_written = !tape.failed;
    buffer_free(memory, is_written ? subscription : &tape);
    if (is_written) *subscription = tape;
    return is_written || no_memory(client);
}

static bool carry_subscriptions(GarrisonClient *client, GarrisonValue welcome) {
    for (Notice *request = client->unanswered.first; request; request = request->next) {
        if (has_text(tape_value(request->tape.bytes), "op", "subscribe") &&
            !carry_subscription(client, &request->tape, welcome))
            return false;
    }
    return !client->subscription.size || carry_subscription(client, &client->subscription, welcome);
}

static void carry_ownership(GarrisonClient *client, GarrisonValue welcome) {
    for (Notice *before = NULL, *next, *owned = client->owned.first; owned; owned = next) {
        next = owned->next;
        owned->owned_id = garrison_moved_id(welcome, owned->owned_id);
        if (owned->owned_id) before = owned;
        else notice_free(client, dequeue(&client->owned, before));
    }
}

// The server has carried this connection after its actors.
static bool on_moved(GarrisonClient *client, Buffer *tape) {
    GarrisonValue welcome = tape_value(tape->bytes);
    if (!check_move(client, welcome) || !take_schema(client, welcome)) return false;
    client->last_before_move = client->last_request;
    forget_places(client);
    forget_encoding(client);
    Notice *notice = notice_new(client, GARRISON_MOVED);
    if (!notice || !empty_mirror(client) || !keep_item(client, &client->token, welcome, "token") ||
        !keep_item(client, &client->world_name, welcome, "world_name") ||
        !carry_subscriptions(client, welcome) ||
        !keep_item(client, &client->world, welcome, "world")) {
        // It is half moved, so the next welcome must count as that of another world.
        client->world.bytes[0] = 0;
        notice_free(client, notice);
        return no_memory(client);
    }
    carry_ownership(client, welcome);
    client->seq = garrison_get(welcome, "seq").integer;

    // All that is of the old world comes before the notice, so that no id is mistaken.
    while (client->timed.first) enqueue(&client->immediate, dequeue(&client->timed, NULL));
    notice->tape = buffer_move(tape);
    notice->value = notice->tape.bytes;
    enqueue(&client->immediate, notice);
    client->unpolled_moves++;

    OpenContainer message = begin_message(client);
    send_text(client, &message, "op", "confirm");
    end_message(client, message);
    return !client->fault.code;
}
