#include "combat/forgetting.h"

#include "combat/threat.h"
#include "core/world.h"
#include "perception/facts.h"
#include "perception/grudges.h"
#include "perception/smell.h"

bool gar_forget(World *w, Handle actor, Handle about) {
    Fact *fact = is_alive(w, actor) ? fact_about(w, slot_of(actor), about) : NULL;
    if (!fact) return false;
    fact_expire(w, slot_of(actor), fact);
    threat_choose(w, slot_of(actor));
    return true;
}

// Otherwise the actor's queued sounds, its trail and the wounds that it dealt would reveal it again
// at once.
static void erase_traces(World *w, Handle actor) {
    for (u32 i = 0; i < w->used[TABLE_SOUNDS]; i++) {
        if (w->sounds[i].maker == actor) w->sounds[i].radius = 0;
    }
    smell_erase_trail(w, actor);
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->histories[slot].hurt_by == actor && w->minds[slot].health > 0)
            w->histories[slot].hurt_by = 0;
    }
}

u32 gar_purge_facts_about(World *w, Handle actor, bool forget) {
    w->listed = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (!w->identities[slot].alive) continue;
        bool concerned = w->identities[slot].handle == actor ||
                         w->targeting[slot].target == actor || w->minds[slot].told_of == actor ||
                         fact_about(w, slot, actor);
        if (forget) grudge_end(w, slot, actor);
        if (!concerned) continue;
        if (forget) facts_forget_enemy(w, slot, actor);
        facts_drop_stale(w, slot);
        threat_choose(w, slot);
        list_actor(w, slot, 0);
    }
    if (forget) erase_traces(w, actor);
    return w->listed;
}

// Lists the NPC, so that Python has it choose its target again.
static void review_enemies(World *w, u32 slot) {
    facts_drop_stale(w, slot);
    threat_choose(w, slot);
    request_sense(w, slot);
    list_actor(w, slot, 0);
}

u32 gar_review_sides(World *w, u8 a, u8 b) {
    w->listed = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        u8 side = w->identities[slot].side;
        if (!w->identities[slot].alive || (side != a && side != b)) continue;
        u8 other = side == a ? b : a;
        grudges_end_against_side(w, slot, other);
        bool concerned = false;
        FOR_FACTS(fact, w, slot) concerned |= w->identities[slot_of(fact->who)].side == other;
        if (concerned || w->targeting[slot].target || w->attentions[slot].stimulus)
            review_enemies(w, slot);
    }
    return w->listed;
}

u32 gar_lapse_grudges(World *w) {
    w->listed = 0;
    bool any_left = false;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (grudges_lapse(w, slot, &any_left)) review_enemies(w, slot);
    }
    w->clock.grudges = any_left;
    return w->listed;
}

u32 gar_purge_from_pursuers(World *w, Handle actor) {
    w->listed = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        const Mind *mind = &w->minds[slot];
        bool concerned = (w->targeting[slot].target == actor) | (mind->top_threat == actor) |
                         (mind->told_of == actor);
        if (!concerned || !w->identities[slot].alive) continue;
        facts_drop_stale(w, slot);
        threat_choose(w, slot);
        list_actor(w, slot, 0);
    }
    return w->listed;
}
