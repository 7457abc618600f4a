// ---- Notices -----------------------------------------------------------------------------------

static void enqueue(Queue *queue, Notice *notice) {
    notice->next = NULL;
    *(queue->last ? &queue->last->next : &queue->first) = notice;
    queue->last = notice;
}

// Removes the notice after `before`, or the first if that is NULL. Returns NULL if there is none.
static Notice *dequeue(Queue *queue, Notice *before) {
    Notice **link = before ? &before->next : &queue->first, *notice = *link;
    if (!notice) return NULL;
    *link = notice->next;
    if (queue->last == notice) queue->last = before;
    return notice;
}

static Notice *notice_new(GarrisonClient *client, GarrisonNoticeKind kind) {
    Notice *notice = (Notice *)take_zeroed(&client->memory, sizeof *notice);
    if (!notice) return NULL;
    notice->kind = kind;
    notice->code = notice->message = "";
    notice->frame = client->timeline.frame;
    return notice;
}

static void notice_free(GarrisonClient *client, Notice *notice) {
    if (!notice) return;
    if (notice->kind == GARRISON_LEFT) {
        record_free(&client->memory, notice->actor);
        client->actor_count--;
    }
    buffer_free(&client->memory, &notice->tape);
    give_back(&client->memory, notice, sizeof *notice);
}

static void queue_free(GarrisonClient *client, Queue *queue) {
    while (queue->first) notice_free(client, dequeue(queue, NULL));
}

// Makes a notice with its own copy of a value, or returns NULL.
static Notice *notice_with(GarrisonClient *client, GarrisonNoticeKind kind, GarrisonValue value) {
    Notice *notice = notice_new(client, kind);
    if (!notice) return NULL;
    append(&client->memory, &notice->tape, value.internal.at, tape_size(value.internal.at));
    notice->value = notice->tape.bytes;
    if (notice->value) return notice;
    notice_free(client, notice);
    return NULL;
}

// Reports an error that belongs to no request. `code` is kept, and `message` is copied.
static void report(GarrisonClient *client, const char *code, const char *message) {
    Notice *notice = notice_new(client, GARRISON_ERROR);
    if (notice) append_text(&client->memory, &notice->tape, message, strlen(message));
    if (!notice || notice->tape.failed) {
        notice_free(client, notice);
        client->lost_a_notice = true;
        return;
    }
    notice->code = code;
    notice->message = text_at(&notice->tape, 0);
    enqueue(&client->immediate, notice);
}

// Turns a request into its error. Both texts must last as long as the request does.
static void fail_request(GarrisonClient *client, Notice *request, const char *code,
                         const char *message) {
    request->kind = GARRISON_ERROR;
    request->code = code;
    request->message = message;
    enqueue(&client->immediate, request);
}

static Notice *next_due(GarrisonClient *client) {
    const Notice *timed = client->timed.first;
    const Timeline *line = &client->timeline;
    if (client->immediate.first) return dequeue(&client->immediate, NULL);
    if (!timed || (timed->frame > line->cut_in && timed->due_tick > line->drawn)) return NULL;
    return dequeue(&client->timed, NULL);
}

bool garrison_poll(GarrisonClient *client, GarrisonNotice *notice) {
    GarrisonNotice result = {GARRISON_ERROR, 0, NULL, value_of(GARRISON_NONE), "", "", false};
    notice_free(client, client->polled);
    const Notice *due = client->polled = client->lost_a_notice ? NULL : next_due(client);
    bool found = due || client->lost_a_notice;
    if (due) {
        result.kind = due->kind;
        result.request = due->request;
        result.actor = due->actor;
        result.value = tape_value(due->value);
        result.code = due->code;
        result.message = due->message;
        result.new_world = due->new_world;
        if (due->kind == GARRISON_MOVED) client->unpolled_moves--;
        if (due->kind == GARRISON_LEFT) map_remove(&client->shown, (uint64_t)due->actor->id);
        if (due->kind == GARRISON_ENTERED)
            map_put(&client->shown, (uint64_t)due->actor->id, due->actor);
    } else if (found) {
        result.code = OUT_OF_MEMORY;
        result.message = NO_MEMORY;
        client->lost_a_notice = false;
    }
    *notice = result;
    return found;
}
