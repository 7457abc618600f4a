#include "threat.h"

#include "senses.h"
#include "world.h"

// Nobody counts a crowd beyond this.
enum { MOST_COUNTED = 4 };
enum { FETCH_AHEAD = 4 };

// A long way round is walked to its end. Turning back halfway, it would only see the enemy again
// from where it began, and so on for ever.
static bool is_on_its_way(const World *w, u32 slot, const Fact *fact) {
    const Order *order = &w->orders[slot];
    return fact->who == w->focuses[slot].target && order->order == ORDER_ENGAGE &&
           (order->route == ROUTE_PATH || order->route == ROUTE_WAITING);
}

static f64 score(const World *w, u32 slot, const Fact *fact, f64 *away) {
    const TypeTuning *is = &type_of(w, slot)->is;
    bool lapsed = !fact->awareness | (w->clock.tick - fact->sensed_at >= is->lapse_ticks);
    if (lapsed && !is_on_its_way(w, slot, fact)) return 0;
    u32 other = slot_of(fact->who);
    if (!is_alive(w, fact->who) || relation_of(w, slot, other) != RELATION_HOSTILE) return 0;
    *away = distance(w->bodies[slot].at, senses_place(w, fact));
    f64 sum = is->threat_first[fact->first_sense] + is->threat_damage * fact->damage +
              is->threat_distance * greater(1 - *away * type_of(w, slot)->per_threat_metre, 0);
    // Who stands by an enemy is known only while it is in sight.
    const Identity *enemy = &w->identities[other];
    int allies = greater_int(enemy->foes_near - (*away < w->settings.near_distance), 0);
    sum += fact->visible * (is->threat_allies * lesser_int(allies, MOST_COUNTED) +
                            is->threat_opponents * lesser_int(enemy->friends_near, MOST_COUNTED));
    sum = lesser(sum * is->threat_weights[type_of(w, other)->is.rank], is->threat_max);
    if (!(sum >= is->threat_threshold)) return 0;
    // Scaled after the threshold, so that an enemy out of reach is still watched if there is no
    // other.
    return fact->out_of_reach && is->weapon != WEAPON_RANGED ? sum * is->threat_out_of_reach : sum;
}

bool threat_choose(World *w, u32 slot) {
    Mind *mind = &w->minds[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    const Fact *row = &w->facts[(size_t)slot * FACTS_PER_ACTOR];
    Handle best = 0;
    f64 highest = 0;
    for (int i = 0; i < mind->facts; i++) {
        f64 away = 0, own = score(w, slot, &row[i], &away);
        f64 margin = away <= is->reach + is->radius ? is->rival_in_reach : is->rival_beyond;
        own *= 1 + margin * (row[i].who == mind->top_threat);
        best = own > highest ? row[i].who : best;
        highest = greater(own, highest);
    }
    bool changed = best != mind->top_threat;
    mind->top_threat = best;
    return changed;
}

u32 gar_rank_threats(World *w) {
    w->listed = 0;
    for (size_t i = 0; i < w->lookers.count; i++) {
        u32 slot = w->lookers.items[i];
        if (i + FETCH_AHEAD < w->lookers.count)
            senses_fetch_row(w, w->lookers.items[i + FETCH_AHEAD]);
        if (!w->identities[slot].alive) continue;
        Handle target = w->focuses[slot].target;
        if (threat_choose(w, slot) || (target && !is_alive(w, target))) list_actor(w, slot, 0);
    }
    return w->listed;
}

f64 gar_threat_score(World *w, Handle actor, u32 index) {
    u32 slot = slot_of(actor);
    if (!is_alive(w, actor) || index >= w->minds[slot].facts) return 0;
    f64 away;
    return score(w, slot, &w->facts[(size_t)slot * FACTS_PER_ACTOR + index], &away);
}

bool gar_set_target(World *w, Handle actor, Handle target) {
    if (!is_alive(w, actor)) return false;
    if (target == actor || !is_alive(w, target)) target = 0;
    u32 slot = slot_of(actor);
    if (target == w->focuses[slot].target) return true;
    Order *order = &w->orders[slot];
    w->focuses[slot].target = target;
    w->focuses[slot].outrun = false;
    senses_track_target(w, slot);
    set_condition(w, slot, IS_HAS_TARGET, target != 0);
    wake(w, slot, WAKE_TARGET);
    if (order->order == ORDER_ENGAGE) {
        order->route = ROUTE_NONE;
        order->crowded_out = false;
    }
    return true;
}
