#include "simulation/wakes.h"

#include "combat/attack.h"
#include "core/parallel.h"
#include "core/world.h"

static void list_woken(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first; slot < end; slot++) {
        Signal *signal = &w->signals[slot];
        u32 reasons = signal->pending & (signal->waits | WAKE_ORDERS | WAKE_CONDITIONS);
        u64 changed = signal->conditions ^ signal->conditions_seen;
        reasons |= (w->clock.tick >= signal->wake_at) * WAKE_TIME;
        signal->pending = 0;
        // A corpse's `wake_at` has passed, and a branch for each corpse would be mispredicted.
        reasons *= w->identities[slot].alive;
        if (__builtin_expect(!(reasons | changed), 1)) continue;
        signal->conditions_seen = signal->conditions;
        if (changed & type_of(w, slot)->is.watched_conditions) reasons |= WAKE_CONDITIONS;
        if (reasons && w->identities[slot].alive) list_actor(w, slot, reasons);
    }
}

static bool may_simply_strike(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    return targeting->role != ROLE_TURN &&
           spot_distance(&w->map, spot_of(w, slot), last_known(targeting)) >=
               weapon_of(w, slot)->is.least_range;
}

u32 gar_collect_wakes(World *w) {
    u32 woken = parallel_for_slots(w, list_woken), kept = 0;
    for (u32 i = 0; i < woken; i++) {
        u32 slot = w->listed_slots[kept] = w->listed_slots[i];
        u32 reasons = w->listed_reasons[kept] = w->listed_reasons[i];
        if (i + PREFETCH_AHEAD < woken) {
            u32 later = w->listed_slots[i + PREFETCH_AHEAD];
            prefetch(&w->targeting[later]), prefetch(&w->fighters[later].technique),
                prefetch(&w->histories[later]);
        }
        if (reasons == WAKE_STRIKE && may_simply_strike(w, slot))
            gar_strike(w, w->identities[slot].handle, 0);
        else kept++;
    }
    return w->listed = kept;
}
