// ---- Writing a request -------------------------------------------------------------------------

static bool put_checked_text(GarrisonClient *client, const char *key, const char *text) {
    size_t size = strlen(text);
    if (!is_utf8(text, size)) return fail(&client->draft_fault, INVALID, "%s: is not UTF-8", key);
    tape_text(&client->memory, &client->draft.tape, TAG_TEXT, text, size);
    return true;
}

// Counts a value in the open container, and writes its key. Returns whether to write the value.
static bool put_key(GarrisonClient *client, const char *key) {
    Draft *draft = &client->draft;
    Fault *fault = &client->draft_fault;
    if (!draft->depth || fault->code || draft->tape.failed) return false;
    OpenContainer *open = &draft->open[draft->depth - 1];
    open->count++;
    if (draft->tape.bytes[open->start] == TAG_LIST)
        return !key || fail(fault, INVALID, "%s: a value in a list should have no key", key);
    if (!key) return fail(fault, INVALID, "a value in a map needs a key");
    if (draft->depth == 1 && (same(key, "ref") || same(key, "encoding")))
        return fail(fault, INVALID, "%s: is set by the client", key);
    return put_checked_text(client, "a key", key);
}

static void open_container(GarrisonClient *client, Byte tag) {
    Draft *draft = &client->draft;
    if (draft->depth == MAX_REQUEST_DEPTH) {
        fail(&client->draft_fault, INVALID, "a request may be %d deep", MAX_REQUEST_DEPTH);
        return;
    }
    OpenContainer open = {tape_open(&client->memory, &draft->tape, tag), 0};
    draft->open[draft->depth++] = open;
}

static void close_container(Draft *draft) {
    const OpenContainer *open = &draft->open[--draft->depth];
    tape_close(&draft->tape, open->start, open->count);
}

static void discard_draft(GarrisonClient *client) {
    buffer_free(&client->memory, &client->draft.tape);
    client->draft.depth = client->draft.base = 0;
    client->draft_fault.code = NULL;
}

void garrison_put_bool(GarrisonClient *client, const char *key, bool value) {
    if (put_key(client, key))
        append_byte(&client->memory, &client->draft.tape, value ? TAG_TRUE : TAG_FALSE);
}

void garrison_put_integer(GarrisonClient *client, const char *key, int64_t value) {
    if (put_key(client, key)) tape_integer(&client->memory, &client->draft.tape, value);
}

void garrison_put_number(GarrisonClient *client, const char *key, double value) {
    if (put_key(client, key)) tape_real(&client->memory, &client->draft.tape, value);
}

void garrison_put_text(GarrisonClient *client, const char *key, const char *text) {
    if (!text) garrison_put_nil(client, key);
    else if (put_key(client, key)) put_checked_text(client, key ? key : "a text in a list", text);
}

void garrison_put_nil(GarrisonClient *client, const char *key) {
    if (put_key(client, key)) append_byte(&client->memory, &client->draft.tape, TAG_NIL);
}

static void put_vector(GarrisonClient *client, const char *key, GarrisonVec point, bool has_z) {
    point = garrison_from_engine(client->axes, point);
    garrison_begin_list(client, key);
    garrison_put_number(client, NULL, point.x);
    garrison_put_number(client, NULL, point.y);
    if (has_z) garrison_put_number(client, NULL, point.z);
    garrison_end(client);
}

void garrison_put_point(GarrisonClient *client, const char *key, GarrisonVec point) {
    put_vector(client, key, point, true);
}

void garrison_begin_list(GarrisonClient *client, const char *key) {
    if (put_key(client, key)) open_container(client, TAG_LIST);
}

void garrison_begin_map(GarrisonClient *client, const char *key) {
    if (put_key(client, key)) open_container(client, TAG_MAP);
}

void garrison_end(GarrisonClient *client) {
    Draft *draft = &client->draft;
    if (!draft->depth || draft->tape.failed) return;
    if (draft->depth > draft->base) close_container(draft);
    else fail(&client->draft_fault, INVALID, "garrison_end has no list or map to end");
}

void garrison_begin_request(GarrisonClient *client, const char *op) {
    discard_draft(client);
    open_container(client, TAG_MAP);
    client->draft.base = 1;
    garrison_put_text(client, "op", op);
    if (same(op, "hello")) fail(&client->draft_fault, INVALID, "op: the client sends hello itself");
}

static void open_command(GarrisonClient *client, const char *name) {
    garrison_begin_map(client, "command");
    client->draft.base = client->draft.depth;
    garrison_put_text(client, "do", name);
}

void garrison_begin_command(GarrisonClient *client, const char *name) {
    garrison_begin_request(client, "command");
    open_command(client, name);
}

void garrison_begin_query(GarrisonClient *client, const char *what) {
    garrison_begin_request(client, "query");
    garrison_put_text(client, "what", what);
}

// Returns the draft as a request, or NULL with a fault.
static Notice *finish_draft(GarrisonClient *client) {
    Draft *draft = &client->draft;
    Fault *fault = &client->draft_fault;
    if (draft->tape.failed) fail(fault, OUT_OF_MEMORY, NO_MEMORY);
    if (!draft->depth) fail(fault, INVALID, "garrison_send has no request: begin one first");
    if (draft->depth > draft->base) fail(fault, INVALID, "a list or a map has no garrison_end");
    if (fault->code) return NULL;
    Notice *request = notice_new(client, GARRISON_RESULT);
    if (!request) {
        fail(fault, OUT_OF_MEMORY, NO_MEMORY);
        return NULL;
    }
    while (draft->depth) close_container(draft);
    request->tape = buffer_move(&draft->tape);
    return request;
}

// A report has no number, and does not wait for a connection or an answer.
static void send_once(GarrisonClient *client, Notice *request) {
    if (client->state == GARRISON_ONLINE && !client->unpolled_moves) send_request(client, request);
    notice_free(client, request);
    if (client->fault.code) drop(client);
}

GarrisonRequest garrison_send(GarrisonClient *client) {
    Notice *request = finish_draft(client);
    if (!request) report(client, client->draft_fault.code, client->draft_fault.message);
    discard_draft(client);
    if (!request) return 0;
    if (has_text(tape_value(request->tape.bytes), "op", "report")) {
        send_once(client, request);
        return 0;
    }
    request->request = ++client->last_request;
    enqueue(&client->unanswered, request);
    if (client->state == GARRISON_CLOSED) give_up(client);
    if (client->state == GARRISON_ONLINE) send_request(client, request);
    if (client->fault.code) drop(client);
    return client->last_request;
}

GarrisonRequest garrison_spawn(GarrisonClient *client, const char *type, const char *side,
                               const char *name, GarrisonVec at, double yaw, double grace) {
    garrison_begin_request(client, "command");
    if (grace >= 0) {
        garrison_begin_map(client, "own");
        garrison_put_number(client, "grace", grace);
        garrison_end(client);
    }
    open_command(client, "spawn");
    garrison_put_text(client, "type", type);
    garrison_put_text(client, "side", side);
    if (name) garrison_put_text(client, "name", name);
    garrison_put_point(client, "at", at);
    garrison_put_number(client, "heading", garrison_from_yaw(client->axes, yaw));
    return garrison_send(client);
}

GarrisonRequest garrison_place(GarrisonClient *client, int64_t actor, GarrisonVec at, double yaw,
                               GarrisonVec velocity) {
    garrison_begin_command(client, "place");
    garrison_put_integer(client, "actor", actor);
    garrison_put_point(client, "at", at);
    garrison_put_number(client, "heading", garrison_from_yaw(client->axes, yaw));
    put_vector(client, "velocity", velocity, false);
    return garrison_send(client);
}

GarrisonRequest garrison_renew(GarrisonClient *client, const char *token) {
    garrison_begin_request(client, "renew");
    garrison_put_text(client, "token", token);
    if (client->state == GARRISON_CLOSED && !client->draft_fault.code && !keep_token(client, token))
        fail(&client->draft_fault, OUT_OF_MEMORY, NO_MEMORY);
    return garrison_send(client);
}

GarrisonRequest garrison_damage(GarrisonClient *client, int64_t target, double amount, int64_t by) {
    garrison_begin_command(client, "damage");
    garrison_put_integer(client, "target", target);
    garrison_put_number(client, "amount", amount);
    if (by) garrison_put_integer(client, "by", by);
    return garrison_send(client);
}

GarrisonRequest garrison_subscribe(GarrisonClient *client, int64_t follow, double radius,
                                   double rate) {
    garrison_begin_request(client, "subscribe");
    if (follow) {
        garrison_put_integer(client, "follow", follow);
        garrison_put_number(client, "radius", radius / units_in_a_metre(client->axes));
    }
    if (rate > 0) garrison_put_number(client, "rate", rate);
    return garrison_send(client);
}
