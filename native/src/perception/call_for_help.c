#include "perception/call_for_help.h"

#include "core/group_table.h"
#include "core/parallel.h"
#include "core/simd_query.h"
#include "core/world.h"
#include "perception/facts.h"
#include "perception/grudges.h"
#include "perception/hearing.h"
#include "perception/stimuli.h"

static inline bool would_answer(const World *w, u32 caller, const Neighbour *near) {
    const u8 *relations = w->relations[w->identities[caller].side];
    if (!(!is_engaged_or_in_group(w, near->slot) & (relations[near->side] == RELATION_ALLIED) &
          (near->slot != caller)) ||
        !w->identities[near->slot].alive)
        return false;
    Handle enemy = w->targeting[caller].target;
    if (w->clock.grudges && !grudge_is_shared(w, caller, near->slot, enemy)) return false;
    // Skip an ally that has given up on this enemy, or sees it and may not go after it.
    const Fact *fact = fact_about_enemy(w, near->slot, enemy);
    return !fact || !(fact->standing == STANDING_SHUNNED ||
                      (fact->standing == STANDING_THREAT && fact->visible));
}

// The best that any idle ally hears a call in a straight line.
static Earshot idle_allies_earshot(const World *w, u32 slot) {
    f64 radius = type_of(w, slot)->is.help_radius;
    Vec at = sub(w->bodies[slot].at, w->map.origin);
    Earshot best = EARSHOT_OUT;
    FOR_WITHIN(near, &w->spatial_hash, at, radius) {
        if (!would_answer(w, slot, near)) continue;
        Earshot earshot = hearing_straight(w, near->slot, spot_of(w, slot), radius);
        if (earshot == EARSHOT_IN) return earshot;
        if (earshot > best) best = earshot;
    }
    return best;
}

// With `all`, lists every idle ally that hears a call. Otherwise returns whether there is one.
static bool find_idle_allies(World *w, u32 slot, bool all) {
    AirSearch call = hearing_source(w, spot_of(w, slot), type_of(w, slot)->is.help_radius);
    Vec at = sub(w->bodies[slot].at, w->map.origin);
    FOR_WITHIN(near, &w->spatial_hash, at, call.radius) {
        if (!would_answer(w, slot, near) || !hearing_reaches(w, &call, near->slot)) continue;
        if (!all) return true;
        list_actor(w, near->slot, 0);
    }
    return false;
}

// Actors have moved since the spatial hash was built, but too little to matter for a shout.
static void list_callers(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i];
        const Targeting *targeting = &w->targeting[slot];
        Mind *mind = &w->minds[slot];
        const TypeTuning *is = &type_of(w, slot)->is;
        if (w->clock.tick < mind->help_at || !w->identities[slot].alive || !is->help_ticks)
            continue;
        if (!targeting->tracking || targeting->target == mind->told_of ||
            is_group_member(w, slot) || is_dazed(w, slot))
            continue;
        mind->help_at = w->clock.tick + is->help_ticks;
        Earshot earshot = idle_allies_earshot(w, slot);
        if (earshot != EARSHOT_OUT) list_actor(w, slot, earshot);
    }
}

// Only the main thread may search for ways round walls, so that is done last.
u32 gar_help_wanted(World *w) {
    u32 callers = parallel_for_lookers(w, list_callers);
    w->listed = 0;
    for (u32 i = 0; i < callers; i++) {
        u32 slot = w->listed_slots[i];
        if (w->listed_reasons[i] == EARSHOT_IN || find_idle_allies(w, slot, false))
            list_actor(w, slot, 0);
    }
    return w->listed;
}

u32 gar_tell_allies(World *w, Handle actor, Handle about) {
    w->listed = 0;
    const Fact *known = is_alive(w, actor) ? fact_about(w, slot_of(actor), about) : NULL;
    if (!known || !is_alive(w, about)) return 0;
    find_idle_allies(w, slot_of(actor), true);
    Spot at = fact_spot(w, known);
    for (u32 i = 0; i < w->listed; i++) {
        grudge_share(w, slot_of(actor), w->listed_slots[i], about);
        facts_tell(w, w->listed_slots[i], about, at, LEARNT_TOLD, actor);
    }
    return w->listed;
}
