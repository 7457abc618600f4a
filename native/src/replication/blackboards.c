#include "replication/blackboards.h"

#include <stdlib.h>
#include <string.h>

#include "core/world.h"

bool gar_set_data(World *w, Handle actor, const char *msgpack, u32 msgpack_size, const char *json,
                  u32 json_size) {
    if (!is_present(w, actor) || msgpack_size > MAX_DATA_BYTES || json_size > MAX_DATA_BYTES)
        return false;
    Blackboards *all = w->blackboards;
    u32 slot = slot_of(actor);
    if (!LIST_FIT(w, all->by_slot, (size_t)slot + 1)) return false;
    while (all->by_slot.count <= slot) all->by_slot.items[all->by_slot.count++] = NULL;
    free(all->by_slot.items[slot]);
    Blackboard *made = msgpack_size ? malloc(sizeof *made + msgpack_size + json_size) : NULL;
    all->by_slot.items[slot] = made;
    w->out_of_memory |= msgpack_size && !made;
    if (!made) return !msgpack_size;
    *made = (Blackboard){++all->versions, msgpack_size, json_size};
    memcpy(made->bytes, msgpack, msgpack_size);
    memcpy(made->bytes + msgpack_size, json, json_size);
    all->longest = (u32)max(all->longest, max(msgpack_size, json_size));
    return true;
}

const Blackboard *blackboard_of(const World *w, u32 slot) {
    return slot < w->blackboards->by_slot.count ? w->blackboards->by_slot.items[slot] : NULL;
}

void blackboards_free(World *w) {
    if (!w->blackboards) return;
    for (size_t slot = 0; slot < w->blackboards->by_slot.count; slot++)
        free(w->blackboards->by_slot.items[slot]);
    free(w->blackboards->by_slot.items);
}
