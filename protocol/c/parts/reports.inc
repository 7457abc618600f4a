// ---- Reports -----------------------------------------------------------------------------------

// Keeps the place instead of any other of that actor. Returns false if there is no memory.
static bool keep_place(GarrisonClient *client, const Place *place) {
    Buffer *places = &client->places;
    HashMap *numbers = &client->place_numbers;
    uintptr_t number = (uintptr_t)map_find(numbers, (uint64_t)place->actor);
    if (number) {
        memcpy(places->bytes + (number - 1) * sizeof *place, place, sizeof *place);
        return true;
    }
    if (!map_reserve(&client->memory, numbers, numbers->count + 1)) return false;
    append(&client->memory, places, place, sizeof *place);
    if (places->failed) return false;
    map_put(numbers, (uint64_t)place->actor, (GarrisonRecord *)(uintptr_t)(numbers->count + 1));
    return true;
}

void garrison_report(GarrisonClient *client, int64_t actor, GarrisonVec at, double yaw,
                     GarrisonVec velocity) {
    if (client->state != GARRISON_ONLINE || client->unpolled_moves) return;
    at = garrison_from_engine(client->axes, at);
    velocity = garrison_from_engine(client->axes, velocity);
    double heading = garrison_from_yaw(client->axes, yaw);
    Place place = {actor, {at.x, at.y, at.z, heading, velocity.x, velocity.y}};
    if (keep_place(client, &place)) return;
    client->places.failed = false; // the earlier places are still there
    report(client, OUT_OF_MEMORY, NO_MEMORY);
}

const void *garrison_outgoing(GarrisonClient *client, size_t *size) {
    // While the socket is behind, places wait, so that newer ones can replace them.
    if (!client->output_offered) send_places(client);
    if (client->fault.code) drop(client);
    *size = client->output.size - client->output_sent;
    client->output_offered = *size != 0;
    return *size ? text_at(&client->output, (uint32_t)client->output_sent) : "";
}
