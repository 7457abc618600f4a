#include "simulation/watches.h"

#include "core/world.h"

static f64 target_distance(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    return targeting->target ? spot_distance(&w->map, spot_of(w, slot), last_known(targeting)) : -1;
}

f64 gar_target_distance(const World *w, Handle actor) {
    return is_alive(w, actor) ? target_distance(w, slot_of(actor)) : -1;
}

static bool is_outside(f64 value, Vec range) { return value < range.x || value > range.y; }

static bool is_tripped(const World *w, u32 slot, f64 hour) {
    const Watch *watch = &w->watches[slot];
    u8 inputs = watch->inputs;
    if (!inputs || !w->identities[slot].alive) return false;
    return inputs & WATCH_EXPIRED || (inputs & WATCH_HOUR && is_outside(hour, watch->hour)) ||
           (inputs & WATCH_HEALTH && is_outside(w->minds[slot].health, watch->health)) ||
           (inputs & WATCH_HEALTH_SHARE &&
            is_outside(w->minds[slot].health / type_of(w, slot)->is.health, watch->health_share)) ||
           (inputs & WATCH_TARGET_DISTANCE &&
            is_outside(target_distance(w, slot), watch->target_distance));
}

u32 gar_watches_tripped(World *w, f64 hour, u32 most) {
    w->listed = 0;
    u32 slots = actor_slots(w);
    if (!slots) return 0;
    // Each tick starts farther on, so that no NPC waits for ever behind those in lower slots.
    u32 slot = (u32)((u64)w->clock.tick * most % slots);
    for (u32 i = 0; i < slots && w->listed < most; i++, slot = slot + 1 < slots ? slot + 1 : 0) {
        if (is_tripped(w, slot, hour)) list_actor(w, slot, 0);
    }
    return w->listed;
}

void gar_expire_watches(World *w, u32 type) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->identities[slot].handle && w->identities[slot].type == type)
            w->watches[slot].inputs |= WATCH_EXPIRED;
    }
}
