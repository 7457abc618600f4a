#include "replication/change_log.h"

#include "core/world.h"

enum { MOST_ROWS_FOR_A_SLOT = 3 };

// Of the name, or else of the type.
static u16 identity_hash(const World *w, u32 slot) {
    const char *name = (const char *)&w->names[slot].name;
    u32 hash = name[0] ? 0 : w->identities[slot].type;
    for (u32 i = 0; i < NAME_BYTES && name[i]; i++) hash = hash * 31 + (u8)name[i];
    return (u16)(hash ^ hash >> 16);
}

bool gar_log_changes(const World *w, ChangeLog *log, u32 at) {
    u32 slots = actor_slots(w);
    if (slots > log->seen_room) return false;
    for (u32 slot = log->next_slot; slot < slots; slot++) {
        ActorChange *seen = &log->seen[slot];
        Handle handle = w->identities[slot].handle;
        u16 step = w->acts[slot].step;
        u8 alert = w->minds[slot].alert;
        if (handle == seen->handle && (!handle || (step == seen->step && alert == seen->alert)))
            continue;
        if (log->count + MOST_ROWS_FOR_A_SLOT > log->rows_room) {
            log->next_slot = slot;
            return false;
        }
        if (seen->handle && handle != seen->handle)
            log->rows[log->count++] = (ActorChange){seen->handle, at, 0, 0, CHANGE_LEFT};
        if (handle && handle != seen->handle)
            log->rows[log->count++] =
                (ActorChange){handle, at, identity_hash(w, slot), 0, CHANGE_ARRIVED};
        *seen = (ActorChange){handle, at, step, alert, CHANGE_STATE};
        if (handle) log->rows[log->count++] = *seen;
    }
    log->next_slot = 0;
    return true;
}

u32 gar_filter_changes(ActorChange *rows, u32 count, u64 id) {
    u32 kept = 0;
    for (u32 i = 0; i < count; i++)
        if (id_of(rows[i].handle) == id) rows[kept++] = rows[i];
    return kept;
}
