// ---- Receiving ---------------------------------------------------------------------------------

static bool on_welcome(GarrisonClient *client, Buffer *tape) {
    GarrisonValue welcome = tape_value(tape->bytes);
    if (!take_schema(client, welcome)) return false;
    if (!keep_item(client, &client->world_name, welcome, "world_name")) return false;

    Notice *notice = notice_new(client, GARRISON_WELCOME);
    if (!notice) return no_memory(client);
    notice->new_world =
        !client->world.size || !has_text(welcome, "world", text_at(&client->world, 0));
    if (notice->new_world && !enter_world(client, welcome)) {
        notice_free(client, notice);
        return false;
    }
    notice->tape = buffer_move(tape);
    notice->value = notice->tape.bytes;
    enqueue(&client->immediate, notice);

    client->state = GARRISON_ONLINE;
    client->last_resent = 0;
    for (Notice *owned = client->owned.first; owned; owned = owned->next)
        send_ownership(client, owned);
    if (client->subscription.size) send_subscription(client);
    for (Notice *request = client->unanswered.first; request; request = request->next) {
        if (request->was_sent) client->last_resent = request->request;
        send_request(client, request);
    }
    check_recovered(client);
    return !client->fault.code;
}

// Finds the unanswered request that has this `ref`, and the one before it.
static Notice *find_request(const GarrisonClient *client, GarrisonValue ref, Notice **before) {
    Notice *request =
        ref.type == GARRISON_NUMBER && ref.integer > 0 ? client->unanswered.first : NULL;
    for (*before = NULL; request && request->request != ref.integer; request = request->next)
        *before = request;
    return request;
}

static void disown(GarrisonClient *client, int64_t id) {
    Notice *before = NULL, *owned = client->owned.first;
    for (; owned && owned->owned_id != id; owned = owned->next) before = owned;
    if (owned) notice_free(client, dequeue(&client->owned, before));
}

// Turns a request into its result. Its tape must have been taken or freed.
static void answer(GarrisonClient *client, Notice *before, const Byte *value) {
    Notice *request = dequeue(&client->unanswered, before);
    request->value = value;
    enqueue(&client->immediate, request);
    check_recovered(client);
}

static bool on_frame(GarrisonClient *client, GarrisonValue frame) {
    static const Byte NIL[1] = {TAG_NIL};
    if (!apply_frame(client, frame)) return false;
    Notice *before, *request = find_request(client, garrison_get(frame, "ref"), &before);
    if (!request || !has_text(tape_value(request->tape.bytes), "op", "subscribe")) return true;
    buffer_free(&client->memory, &client->subscription);
    client->subscription = buffer_move(&request->tape);
    client->follows_nobody = client->lacks_view = false;
    answer(client, before, NIL);
    return true;
}

static bool on_result(GarrisonClient *client, Buffer *tape) {
    GarrisonValue message = tape_value(tape->bytes), result = garrison_get(message, "result");
    Notice *before, *request = find_request(client, garrison_get(message, "ref"), &before);
    if (!request) return true;
    GarrisonValue body = tape_value(request->tape.bytes);
    bool renews = has_text(body, "op", "renew") && request->request > client->last_before_move;
    if (renews && !keep_item(client, &client->token, body, "token")) return false;
    int64_t id = garrison_get(result, "id").integer;
    if (id > 0 && (has_text(body, "op", "own") || garrison_get(body, "own").type == GARRISON_MAP)) {
        Notice *owned = notice_new(client, GARRISON_RESULT);
        if (!owned) return no_memory(client);
        disown(client, id);
        owned->owned_id = id;
        owned->tape = buffer_move(&request->tape);
        enqueue(&client->owned, owned);
    }
    buffer_free(&client->memory, &request->tape);
    request->tape = buffer_move(tape);
    answer(client, before, result.internal.at);
    return true;
}

static void stop_following(GarrisonClient *client) {
    if (!client->subscription.size || client->follows_nobody) return;
    if (garrison_get(tape_value(client->subscription.bytes), "follow").type > GARRISON_NIL)
        client->follows_nobody = client->lacks_view = true;
}

// Not while the game's own subscription waits, since this one would replace it.
static bool restore_view(GarrisonClient *client) {
    if (!client->lacks_view) return true;
    for (const Notice *request = client->unanswered.first; request; request = request->next)
        if (has_text(tape_value(request->tape.bytes), "op", "subscribe")) return true;
    send_subscription(client);
    return !client->fault.code;
}

static bool on_error(GarrisonClient *client, Buffer *tape) {
    static const char *const UNREADABLE[] = {"bad_frame", "too_large", "too_deep"};
    static const char *const FINAL[] = {"unauthorized", "unsupported_version", "not_found"};
    GarrisonValue message = tape_value(tape->bytes), ref = garrison_get(message, "ref");
    const char *code = garrison_get(message, "code").text;
    bool is_greeting = client->state == GARRISON_GREETING;
    bool is_unreadable = ref.type <= GARRISON_NIL && index_of(code, UNREADABLE, 3) < 3;
    bool has_expired = ref.type <= GARRISON_NIL && same(code, "unauthorized");
    bool is_report = same(ref.text, "report");
    if (!*code) return fail(&client->fault, BAD_FRAME, "error: code: should be text");

    if (has_expired && !is_greeting && waiting_token(client)) return false; // to try that one

    Notice *before = NULL, *notice = NULL;
    if (!is_greeting) {
        if (ref.integer < 0 && ref.integer > INT64_MIN) { // the actor is gone, or is not ours
            if (same(code, "not_found") || same(code, "refused")) disown(client, -ref.integer);
            return true;
        }
        // The server answers in order, so what it could not read is the oldest request.
        if (is_unreadable || find_request(client, ref, &before))
            notice = dequeue(&client->unanswered, before);
        else if (ref.type > GARRISON_NIL && !same(ref.text, AGAIN) && !is_report) return true;
        if (same(ref.text, AGAIN) && same(code, "not_found")) stop_following(client);
        check_recovered(client);
    }
    if (!notice) notice = notice_new(client, GARRISON_ERROR);
    if (!notice) return no_memory(client);
    buffer_free(&client->memory, &notice->tape);
    notice->tape = buffer_move(tape);
    if (is_report) notice->value = notice->tape.bytes;
    fail_request(client, notice, code, garrison_get(message, "message").text);
    if (is_greeting ? index_of(code, FINAL, 3) < 3 : has_expired) client->state = GARRISON_CLOSED;
    return !is_greeting && !is_unreadable && !has_expired && restore_view(client);
}

// Returns false if the connection must end.
static bool dispatch(GarrisonClient *client, Buffer *tape) {
    GarrisonValue message = tape_value(tape->bytes), op = garrison_get(message, "op");
    bool is_online = client->state == GARRISON_ONLINE;
    if (op.type != GARRISON_TEXT)
        return fail(&client->fault, BAD_FRAME, "a message should be a map with the text `op`");
    if (same(op.text, "error")) return on_error(client, tape);
    if (same(op.text, "welcome")) {
        if (!is_online) return on_welcome(client, tape);
        return garrison_get(message, "moved").type <= GARRISON_NIL || on_moved(client, tape);
    }
    if (!same(op.text, "frame") && !same(op.text, "result")) return true;
    if (!is_online) return fail(&client->fault, BAD_FRAME, "a %s came before the welcome", op.text);
    return same(op.text, "frame") ? on_frame(client, message) : on_result(client, tape);
}

static bool on_message(GarrisonClient *client, Reader in) {
    Buffer tape = EMPTY_BUFFER;
    bool ok;
    unpack(&client->memory, &in, &tape, 0);
    if (in.failed || bytes_left(&in)) {
        ok = fail(&client->fault, BAD_FRAME,
                  "a message should be one msgpack map, with texts in UTF-8, at most %d deep",
                  MAX_DEPTH);
    } else {
        ok = tape.failed ? no_memory(client) : dispatch(client, &tape);
    }
    buffer_free(&client->memory, &tape);
    return ok;
}

// How many bytes the message at the start of `in` has in all, as far as is known yet.
static uint64_t message_size(Reader in) {
    return PREFIX_BYTES + (bytes_left(&in) < PREFIX_BYTES ? 0 : read_big_endian(&in, PREFIX_BYTES));
}

// A whole message is read where it lies. Only a part of one is copied, to wait for the rest.
static bool read_stream(GarrisonClient *client, Reader in) {
    Buffer *input = &client->input;
    for (;;) {
        Reader known = input->size ? reader_of(input->bytes, input->size) : in;
        uint64_t size = message_size(known);
        if (size - PREFIX_BYTES > MAX_MESSAGE_BYTES) {
            return fail(&client->fault, "too_large", "a message of %llu bytes is over 256 MiB",
                        (unsigned long long)(size - PREFIX_BYTES));
        }
        if (size <= bytes_left(&known)) {
            if (!input->size) read_span(&in, size);
            if (!on_message(client,
                            reader_of(known.at + PREFIX_BYTES, (size_t)size - PREFIX_BYTES)))
                return false;
            buffer_free(&client->memory, input);
        } else if (bytes_left(&in)) {
            size_t wanted = (size_t)size - input->size;
            Reader part = read_span(&in, wanted < bytes_left(&in) ? wanted : bytes_left(&in));
            append(&client->memory, input, part.at, bytes_left(&part));
            if (input->failed) return no_memory(client);
        } else {
            return true;
        }
    }
}

bool garrison_receive(GarrisonClient *client, const void *bytes, size_t size, double now) {
    set_time(client, now);
    if (!has_connection(client)) return false;
    if (!size || read_stream(client, reader_of(bytes, size))) return true;
    set_all_leaving(client, false);
    if (client->state == GARRISON_CLOSED) give_up(client);
    else drop(client);
    return false;
}
