#include "perception/allies.h"

#include "core/world.h"
#include "map/line_of_sight.h"
#include "perception/facts.h"
#include "perception/range.h"
#include "perception/sight.h"
#include "perception/stimuli.h"

// News keeps its first time as it is passed on, and only newer news counts. So two NPCs can never
// keep each other alert.
static void notice_ally_trouble(World *w, u32 slot, enum Stimulus stimulus, u32 other,
                                u32 happened_at) {
    Attention *attention = &w->attentions[slot];
    if (!happened_at ||
        (attention->latest_news_at &&
         happened_at < attention->latest_news_at + type_of(w, slot)->is.ally_news_ticks))
        return;
    if (notice(w, slot, stimulus, w->identities[other].handle, spot_of(w, other)))
        attention->latest_news_at = happened_at;
}

void allies_watch(World *w, const Eyes *eyes, u32 other, bool tracking) {
    u32 slot = eyes->slot, now = w->clock.tick;
    const TypeTuning *is = &eyes->type->is;
    if (!sight_friend(w, eyes, other, false) || relation_of(w, slot, other) != RELATION_ALLIED ||
        is_unconscious(w, other))
        return;
    if (range2_between(&w->map, spot_of(w, slot), spot_of(w, other)) > square(is->ally_range))
        return;
    const History *theirs = &w->histories[other];
    bool attacked = theirs->hurt_at && now - theirs->hurt_at < is->ally_hurt_ticks &&
                    is_present(w, theirs->hurt_by) &&
                    relation_of(w, slot, slot_of(theirs->hurt_by)) == RELATION_HOSTILE;
    const Targeting *targeting = &w->targeting[other];
    bool fighting = tracking && is_alive(w, targeting->target) &&
                    relation_of(w, slot, slot_of(targeting->target)) == RELATION_HOSTILE;
    if (attacked && is->interpreters & INTERPRETER_ALLY_DAMAGED) {
        notice_ally_trouble(w, slot, STIMULUS_ALLY_DAMAGED, other, theirs->hurt_at);
    } else if (fighting || w->minds[other].alert >= ALERT_HIGH) {
        if (!(is->interpreters & INTERPRETER_ALLY_THREATENED)) return;
        notice_ally_trouble(w, slot, STIMULUS_ALLY_THREATENED, other,
                            fighting ? now : w->attentions[other].news_at);
    } else if (is->interpreters & INTERPRETER_ALLY_DISTURBED &&
               w->minds[slot].alert == ALERT_LULL) {
        u32 latest_news_at = w->attentions[slot].latest_news_at,
            news_at = w->attentions[other].news_at;
        if (news_at > latest_news_at)
            notice(w, slot, STIMULUS_ALLY_DISTURBED, w->identities[other].handle,
                   spot_of(w, other));
    }
}

// Whether it is too late for an NPC in a fight to count as having seen the death.
static bool is_stale(const World *w, u32 corpse) {
    return w->histories[corpse].examined || w->identities[corpse].alive ||
           w->clock.tick - w->acts[corpse].action_tick > w->settings.witness_ticks;
}

static void look_at_corpse(World *w, u32 corpse, u32 slot) {
    History *dead = &w->histories[corpse];
    if (is_engaged_or_in_group(w, slot)) {
        // An NPC that sees an ally die in a fight has no need to examine the body later.
        if (is_stale(w, corpse)) return;
        const Body *own = &w->bodies[slot], *theirs = &w->bodies[corpse];
        f64 eye = type_of(w, slot)->is.eye;
        dead->examined =
            line_clear(&w->map, own->at, own->z + eye, theirs->at, theirs->z + eye, STOPS_SIGHT);
        return;
    }
    if (!(type_of(w, slot)->is.interpreters & INTERPRETER_DEAD_BODY)) return;
    Eyes eyes = sight_eyes(w, slot);
    if (sight_friend(w, &eyes, corpse, false) != VIEW_CLEAR) return;
    const Fact *fact = fact_about(w, slot, w->identities[corpse].handle);
    if (fact && !fact->startled) notice(w, slot, STIMULUS_BODY, fact->who, spot_of(w, corpse));
}

void gar_renew_body(World *w, Handle actor) {
    if (!is_present(w, actor)) return;
    w->histories[slot_of(actor)].examined = false;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        Fact *fact = w->identities[slot].alive ? fact_about(w, slot, actor) : NULL;
        if (fact && relation_of(w, slot, slot_of(actor)) == RELATION_ALLIED) fact->startled = false;
    }
}

void allies_notice_corpse(World *w, u32 corpse) {
    if (type_of(w, corpse)->is.fixed) return;
    const u8 *relations = w->relations[w->identities[corpse].side];
    Vec at = sub(w->bodies[corpse].at, w->map.origin);
    f64 range = w->settings.body_range;
    HashQuery query = hash_query_radius(&w->spatial_hash, at, range);
    u32 stride = hash_query_size(query) / w->settings.crowd + 1;
    u32 *allies = w->due, count = 0;
    FOR_SAMPLE(near, query, stride, w->clock.tick / w->settings.body_ticks, {
        bool in_range = distance2(vec(near->x, near->y), at) <= range * range;
        allies[count] = near->slot;
        count += in_range & (relations[near->side] == RELATION_ALLIED) & (near->slot != corpse);
    })
    // Most are fighting, and an old body is nothing to them.
    bool stale = is_stale(w, corpse);
    u32 kept = 0;
    for (u32 i = 0; i < count; i++) {
        u32 slot = allies[kept] = allies[i];
        kept += !(stale & is_engaged_or_in_group(w, slot));
    }
    for (u32 i = 0; i < kept; i++) look_at_corpse(w, corpse, allies[i]);
}
