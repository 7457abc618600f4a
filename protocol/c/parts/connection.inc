// ---- The connection ----------------------------------------------------------------------------

static bool has_connection(const GarrisonClient *client) {
    return client->state == GARRISON_GREETING || client->state == GARRISON_ONLINE;
}

static void fail_unanswered(GarrisonClient *client, const char *message) {
    while (client->unanswered.first)
        fail_request(client, dequeue(&client->unanswered, NULL), DISCONNECTED, message);
}

static void end_connection(GarrisonClient *client) {
    buffer_free(&client->memory, &client->input);
    buffer_free(&client->memory, &client->output);
    client->output_sent = 0;
    client->output_offered = false;
    forget_places(client);
    forget_encoding(client);
    for (Notice *before = NULL, *next, *request = client->unanswered.first; request;
         request = next) {
        next = request->next;
        if (request->was_sent && has_text(tape_value(request->tape.bytes), "op", "step")) {
            fail_request(client, dequeue(&client->unanswered, before), DISCONNECTED,
                         "the connection was lost during a step, so some ticks may have run");
        } else if (request->request <= client->last_before_move) {
            fail_request(client, dequeue(&client->unanswered, before), DISCONNECTED,
                         "the connection was lost after a move to another world");
        } else {
            before = request;
        }
    }
}

static void give_up(GarrisonClient *client) {
    end_connection(client);
    fail_unanswered(client, "there is no connection to the server");
    client->state = GARRISON_CLOSED;
    client->recovering = false;
}

static void start_recovering(GarrisonClient *client) {
    if (client->recovering) return;
    client->recovering = true;
    client->give_up_at = client->now + client->reconnect_seconds;
    client->retry_seconds = FIRST_RETRY_SECONDS;
}

// Only an answer to every resent request shows that a connection works. Without that test, a
// request that always ends the connection would be resent for ever.
static void check_recovered(GarrisonClient *client) {
    const Notice *oldest = client->unanswered.first;
    if (!oldest || oldest->request > client->last_resent) client->recovering = false;
}

// Drops the connection, reports any fault, and plans the next try.
static void drop(GarrisonClient *client) {
    const char *code = client->fault.code;
    if (code) report(client, code, client->fault.message);
    client->fault.code = NULL;
    start_recovering(client);
    if (client->now >= client->give_up_at) {
        if (code != DISCONNECTED) report(client, DISCONNECTED, "the server cannot be reached");
        give_up(client);
        return;
    }
    end_connection(client);
    // Jitter, so that clients do not all come back at once after a restart.
    double jitter = 0.75 + (double)(scramble(++client->random) & 1023) / 2048;
    client->deadline = smaller(client->now + client->retry_seconds * jitter, client->give_up_at);
    client->retry_seconds = smaller(2 * client->retry_seconds, LAST_RETRY_SECONDS);
    client->state = GARRISON_WAITING;
}

void garrison_connected(GarrisonClient *client, double now) {
    set_time(client, now);
    end_connection(client);
    start_recovering(client);
    client->state = GARRISON_GREETING;
    client->deadline = now + client->welcome_seconds;
    send_hello(client);
    if (client->fault.code) drop(client);
}

void garrison_disconnected(GarrisonClient *client, double now) {
    set_time(client, now);
    if (has_connection(client) || client->state == GARRISON_CONNECT) drop(client);
}

GarrisonState garrison_update(GarrisonClient *client, double now) {
    set_time(client, now);
    if (client->state == GARRISON_WAITING && now >= client->deadline) {
        client->state = GARRISON_CONNECT;
    } else if (client->state == GARRISON_GREETING && now >= client->deadline) {
        fail(&client->fault, DISCONNECTED, "the server sent no welcome within %g s",
             client->welcome_seconds);
        drop(client);
    }
    if (now >= client->trim_at) {
        trim(&client->memory);
        client->trim_at = now + TRIM_SECONDS;
    }
    return client->state;
}
