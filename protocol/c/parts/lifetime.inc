// ---- Making and freeing a client ---------------------------------------------------------------

GarrisonClient *garrison_create(uint64_t seed, const GarrisonConfig *config) {
    GarrisonConfig settings;
    if (config) settings = *config;
    else memset(&settings, 0, sizeof settings);
    if (!settings.allocate || !settings.release) {
        settings.allocate = default_allocate;
        settings.release = default_release;
    }
    GarrisonClient *client = (GarrisonClient *)settings.allocate(settings.context, sizeof *client);
    if (!client) return NULL;
    memset(client, 0, sizeof *client);
    client->memory.allocate = settings.allocate;
    client->memory.release = settings.release;
    client->memory.context = settings.context;
    client->memory.release_at_once = settings.release_at_once;
    client->axes = settings.axes;
    client->welcome_seconds =
        settings.welcome_seconds > 0 ? settings.welcome_seconds : WELCOME_SECONDS;
    client->reconnect_seconds = settings.reconnect_seconds;
    if (gap(settings.reconnect_seconds, 0) <= 0) client->reconnect_seconds = RECONNECT_SECONDS;
    client->seed = seed;
    client->random = scramble(seed);
    client->rows.salt = client->shown.salt = client->place_numbers.salt = client->random;
    client->actors.by_id.salt = client->things.by_id.salt = client->random;
    client->state = GARRISON_CONNECT;
    client->stays = settings.stay;
    if ((!settings.token || keep_token(client, settings.token)) &&
        (!settings.world || keep_text(client, &client->world_name, settings.world)))
        return client;
    garrison_destroy(client);
    return NULL;
}

static void set_free(Memory *memory, RecordSet *set) {
    for (GarrisonRecord *next, *record = set->present.first; record; record = next) {
        next = record->next;
        record_free(memory, record);
    }
    map_free(memory, &set->by_id);
}

void garrison_destroy(GarrisonClient *client) {
    if (!client) return;
    Memory *memory = &client->memory;
    give_up(client);
    discard_draft(client);
    notice_free(client, client->polled);
    queue_free(client, &client->immediate);
    queue_free(client, &client->timed);
    queue_free(client, &client->owned);
    set_free(memory, &client->actors);
    set_free(memory, &client->things);
    map_free(memory, &client->shown);
    schema_release(memory, client->schema);
    buffer_free(memory, &client->subscription);
    buffer_free(memory, &client->token);
    buffer_free(memory, &client->world);
    buffer_free(memory, &client->world_name);
    trim(memory); // the first marks every block as unused
    trim(memory);
    memory->release(memory->context, client, sizeof *client);
}
