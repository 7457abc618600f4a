#include "watches.h"

#include "senses.h"
#include "world.h"

u32 gar_alert_changes(World *w) {
    w->listed = 0;
    for (size_t i = 0; i < w->lookers.count; i++) {
        u32 slot = w->lookers.items[i];
        Mind *mind = &w->minds[slot];
        const TypeTuning *is = &type_of(w, slot)->is;
        bool alarmed = mind->alarmed, roused = mind->alert == ALERT_COMBAT;
        mind->alarmed = false;
        if (!w->identities[slot].alive || is->player || alarmed == roused) continue;
        if (alarmed) list_actor(w, slot, 1);
        else if (!w->focuses[slot].target && w->clock.tick - mind->danger_at >= is->calm_ticks) {
            list_actor(w, slot, 0);
        }
    }
    return w->listed;
}

// With `all` false, stops at the first and lists nobody.
static bool find_idle_allies(World *w, u32 slot, bool all) {
    f64 radius = type_of(w, slot)->is.help_radius;
    const u8 *relations = w->relations[w->identities[slot].side];
    Vec at = sub(w->bodies[slot].at, w->map.origin);
    Neighbour self = {.x = (f32)at.x, .y = (f32)at.y};
    Sweep sweep = grid_sweep_round(&w->grid, at, radius);
    FOR_NEIGHBOURS_WHERE(near, sweep, &self, x * x + y * y <= (f32)(radius * radius), {
        bool idle = !(w->signals[near->slot].conditions & IS_HAS_TARGET);
        if (!(idle & (relations[near->side] == RELATION_ALLIED) & (near->slot != slot))) continue;
        if (!w->identities[near->slot].alive || type_of(w, near->slot)->is.player) continue;
        if (!all) return true;
        list_actor(w, near->slot, 0);
    })
    return false;
}

u32 gar_help_wanted(World *w) {
    w->listed = 0;
    if (!w->lookers.count) return 0;
    // Everyone has moved since the grid was sorted, but by less than matters to a shout.
    for (size_t i = 0; i < w->lookers.count; i++) {
        u32 slot = w->lookers.items[i];
        const Focus *focus = &w->focuses[slot];
        Mind *mind = &w->minds[slot];
        const TypeTuning *is = &type_of(w, slot)->is;
        if (w->clock.tick < mind->help_at || !w->identities[slot].alive || !is->help_ticks)
            continue;
        if (!focus->tracking || focus->target == mind->told_of) continue;
        mind->help_at = w->clock.tick + is->help_ticks;
        if (find_idle_allies(w, slot, false)) list_actor(w, slot, 0);
    }
    return w->listed;
}

u32 gar_tell_allies(World *w, Handle actor, Handle about) {
    w->listed = 0;
    const Fact *known = is_alive(w, actor) ? senses_fact(w, slot_of(actor), about) : NULL;
    if (!known) return 0;
    find_idle_allies(w, slot_of(actor), true);
    for (u32 i = 0; i < w->listed; i++) {
        senses_learn(w, w->listed_slots[i], about, SENSE_TOLD, senses_place(w, known), 0);
    }
    return w->listed;
}

u32 gar_collect_wakes(World *w) {
    w->listed = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        Signal *signal = &w->signals[slot];
        u32 reasons = signal->pending & (signal->waits | WAKE_ORDERS);
        u32 changed = signal->conditions ^ signal->conditions_seen;
        if (w->clock.tick >= signal->wake_at) reasons |= WAKE_TIME;
        signal->pending = 0;
        if (!(reasons | changed)) continue;
        signal->conditions_seen = signal->conditions;
        if (changed & type_of(w, slot)->is.watched_conditions) reasons |= WAKE_CONDITIONS;
        if (reasons && w->identities[slot].alive) list_actor(w, slot, reasons);
    }
    return w->listed;
}
