#include "combat/threat.h"

#include "combat/fight_circle.h"
#include "combat/fighters.h"
#include "combat/group_combat.h"
#include "combat/under_fire.h"
#include "core/group_table.h"
#include "core/parallel.h"
#include "core/world.h"
#include "map/zones.h"
#include "perception/facts.h"
#include "perception/stimuli.h"
#include "perception/tracking.h"

// The NPC takes no new target outside its pursuit area, unless that enemy is in reach, or shoots
// from near by. It keeps its top threat until it has left the area itself.
static bool is_off_limits(const World *w, u32 slot, const Fact *fact, f64 away) {
    const Mind *mind = &w->minds[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    if (mind->ignores_beyond > 0 && away > mind->ignores_beyond) return true;
    if (!mind->bounds || !is->keeps_to_bounds ||
        zone_contains(w, mind->bounds - 1u, fact_spot(w, fact)) ||
        under_fire_lets_sally(w, slot, fact->who, fact_spot(w, fact)))
        return false;
    bool strayed = w->signals[slot].conditions & IS_OUT_OF_BOUNDS;
    if (fact->who == mind->top_threat && !strayed) return false;
    return strayed || away > weapon_of(w, slot)->is.reach || !fact->visible;
}

static f64 threat_score(const World *w, u32 slot, const Fact *fact, bool closely, f64 *away) {
    const TypeTuning *is = &type_of(w, slot)->is;
    if (fact->standing != STANDING_THREAT && fact->standing != STANDING_LOST) return 0;
    u32 other = slot_of(fact->who);
    if (!is_alive(w, fact->who) || relation_of(w, slot, other) != RELATION_HOSTILE ||
        is_unconscious(w, other))
        return 0;
    *away = spot_distance(&w->map, spot_of(w, slot), fact_spot(w, fact));
    if ((w->minds[slot].bounds || w->minds[slot].ignores_beyond > 0) &&
        is_off_limits(w, slot, fact, *away))
        return 0;
    if (is_group_member(w, slot) && group_forbids_target(w, slot, fact, *away)) return 0;
    f64 sum = is->threat_first[fact->first_sense] + is->threat_damage * fact->damage +
              is->threat_distance * max(1 - *away * type_of(w, slot)->per_threat_metre, 0);
    // The NPC knows who stands near an enemy only while that enemy is in sight.
    const Identity *enemy = &w->identities[other];
    int allies = max_int(enemy->foes_near - (*away < w->settings.near_distance), 0);
    sum +=
        fact->visible * (is->threat_allies * min_int(allies, is->threat_most_near) +
                         is->threat_opponents * min_int(enemy->friends_near, is->threat_most_near));
    f64 weight = is->threat_weights[type_of(w, other)->is.rank];
    if (!(min(sum * weight, is->threat_max) >= is->threat_threshold)) return 0;
    // A crowd makes another enemy the better choice, but does not make this one no threat. If it
    // did, the NPC would drop its target, so leave the crowd, and take that target again.
    sum += is->threat_crowding * fight_circle_crowding(w, slot, fact, closely);
    sum = clamp(sum * weight, is->threat_threshold / 2, is->threat_max);
    // Scaled after the threshold, so that a lost or unreachable enemy still counts if there is no
    // other.
    sum *= fact->standing == STANDING_LOST ? is->threat_unsure : 1;
    return fact->out_of_reach && weapon_of(w, slot)->is.kind != WEAPON_RANGED
               ? sum * is->threat_out_of_reach
               : sum;
}

static void review_standing(World *w, u32 slot, Fact *fact) {
    const TypeTuning *is = &type_of(w, slot)->is;
    if (fact->standing != STANDING_SHUNNED) {
        bool lapsed = !fact->awareness | (w->clock.tick - fact->sensed_at >= is->lapse_ticks);
        // In cover, it has a patience of its own.
        if (lapsed && fact->standing && !is_using_cover(w, slot)) fact->standing = STANDING_NONE;
        return;
    }
    bool at_hand = fact->visible && !fact->out_of_reach &&
                   spot_distance2(&w->map, spot_of(w, slot), fact_spot(w, fact)) <=
                       square(weapon_of(w, slot)->is.reach + is->radius);
    if (at_hand || w->clock.tick >= w->minds[slot].shuns_until) fact->standing = STANDING_NONE;
}

static inline Handle greatest_threat(World *w, u32 slot, bool closely) {
    const Mind *mind = &w->minds[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    Fact *row = facts_of(w, slot);
    Handle best = 0;
    f64 highest = 0;
    for (int i = 0; i < mind->enemies; i++) {
        review_standing(w, slot, &row[i]);
        f64 away = 0, own = threat_score(w, slot, &row[i], closely, &away);
        f64 margin = away <= weapon_of(w, slot)->is.reach + is->radius ? is->rival_in_reach
                                                                       : is->rival_beyond;
        own *= 1 + margin * (row[i].who == mind->top_threat);
        best = own > highest ? row[i].who : best;
        highest = max(own, highest);
    }
    return best;
}

bool threat_choose(World *w, u32 slot) {
    Mind *mind = &w->minds[slot];
    Handle best = greatest_threat(w, slot, false);
    // Check a change with the true weights. Otherwise the NPC would leave for an enemy that has no
    // room, come back, and leave again.
    if (best != mind->top_threat && is_alive(w, mind->top_threat))
        best = greatest_threat(w, slot, true);
    bool changed = best != mind->top_threat;
    mind->top_threat = best;
    return changed;
}

static void prefetch_ranker(const World *w, u32 slot) {
    prefetch(&w->minds[slot].enemies), prefetch(&w->minds[slot].top_threat);
    prefetch(&w->bodies[slot].at), prefetch(&w->signals[slot]), prefetch(facts_of(w, slot));
}

static void prefetch_enemies(const World *w, u32 slot) {
    for (const Fact *fact = facts_of(w, slot), *end = fact + w->minds[slot].enemies; fact < end;
         fact++) {
        prefetch(&w->identities[slot_of(fact->who)]);
        prefetch(&w->combat_stats[slot_of(fact->who)].attackers);
        prefetch(&w->combat_stats[slot_of(fact->who)].duel);
    }
}

// Whether C may switch the target without asking the selects: the NPC is under no order to attack,
// is not striking back, and has no search to start or end.
static bool need_only_turn(const World *w, u32 slot) {
    const Mind *mind = &w->minds[slot];
    if (mind->target_changed || mind->told_of || !mind->top_threat || !is_engaged(w, slot) ||
        w->signals[slot].conditions & IS_PROVOKED || type_of(w, slot)->is.asks_selects)
        return false;
    return fact_about_enemy(w, slot, mind->top_threat)->standing == STANDING_THREAT;
}

// Writes the lookers that must rank their threats to w->due, from `first` on. Returns the end.
static u32 list_due(World *w, u32 first, u32 end) {
    u32 next = first;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->due[next] = w->lookers.items[i];
        const Mind *mind = &w->minds[slot];
        bool due = w->identities[slot].alive &
                   (mind->rerank | mind->target_changed | (mind->bounds && mind->told_of));
        next += due;
        if (mind->bounds && due)
            set_condition(w, slot, IS_OUT_OF_BOUNDS,
                          !zone_contains(w, mind->bounds - 1u, spot_of(w, slot)));
    }
    return next;
}

static void rank_threats(void *world, u32 first, u32 end) {
    World *w = world;
    end = list_due(w, first, end);
    for (u32 i = first; i < end; i++) {
        if (i + 2 * PREFETCH_AHEAD < end) prefetch_ranker(w, w->due[i + 2 * PREFETCH_AHEAD]);
        if (i + PREFETCH_AHEAD < end) facts_prefetch(w, w->due[i + PREFETCH_AHEAD]);
        if (i + PREFETCH_AHEAD / 2 < end) prefetch_enemies(w, w->due[i + PREFETCH_AHEAD / 2]);
        u32 slot = w->due[i];
        Mind *mind = &w->minds[slot];
        Handle target = w->targeting[slot].target;
        bool set_on_top = target == mind->top_threat;
        // A revealed enemy may have crossed the edge of the pursuit area.
        bool review = mind->target_changed || (mind->bounds && mind->told_of);
        if (threat_choose(w, slot) || review || (target && !is_alive(w, target)))
            list_actor(w, slot, set_on_top && need_only_turn(w, slot));
        mind->target_changed = mind->rerank = false;
    }
}

static void prefetch_for_switch(const World *w, u32 slot) {
    prefetch(&w->fighters[slot].sampled_at), prefetch(&w->fighters[slot].weapon);
    prefetch(&w->orders[slot].order), prefetch(&w->combat_stats[slot]);
}

u32 gar_rank_threats(World *w) {
    parallel_for_lookers(w, rank_threats);
    u32 kept = 0;
    for (u32 i = 0; i < w->listed; i++) {
        u32 slot = w->listed_slots[kept] = w->listed_slots[i];
        if (i + PREFETCH_AHEAD < w->listed)
            prefetch_for_switch(w, w->listed_slots[i + PREFETCH_AHEAD]);
        if (!w->listed_reasons[i]) kept++;
        else gar_set_target(w, w->identities[slot].handle, w->minds[slot].top_threat);
    }
    return w->listed = kept;
}

bool gar_set_standing(World *w, Handle actor, Handle about, u8 standing, u32 ticks) {
    u32 slot = slot_of(actor);
    Fact *fact = is_alive(w, actor) ? fact_about_enemy(w, slot, about) : NULL;
    if (!fact || standing >= STANDINGS) return false;
    fact->standing = standing;
    if (standing == STANDING_SHUNNED) w->minds[slot].shuns_until = w->clock.tick + ticks;
    threat_choose(w, slot);
    track_target(w, slot);
    return true;
}

f64 gar_threat_score(World *w, Handle actor, u32 index) {
    u32 slot = slot_of(actor);
    if (!is_alive(w, actor) || index >= w->minds[slot].enemies) return 0;
    f64 away;
    return threat_score(w, slot, facts_of(w, slot) + index, true, &away);
}

bool gar_set_target(World *w, Handle actor, Handle target) {
    if (!is_alive(w, actor)) return false;
    if (target == actor || !is_alive(w, target)) target = 0;
    u32 slot = slot_of(actor);
    if (target == w->targeting[slot].target) {
        // One that has found its target again should not have to wait for a turn that is free.
        w->clock.circles_dirty |= w->targeting[slot].role == ROLE_WAITING && target &&
                                  has_fight_circle(w, slot_of(target)) && is_engaged(w, slot);
        return true;
    }
    Order *order = &w->orders[slot];
    if (w->targeting[slot].target) w->histories[slot].former_target = w->targeting[slot].target;
    w->targeting[slot].target = target;
    w->targeting[slot].outrun = false;
    w->targeting[slot].chase_since = w->clock.tick;
    track_target(w, slot);
    w->minds[slot].target_changed = false;
    set_condition(w, slot, IS_HAS_TARGET, target != 0);
    wake(w, slot, WAKE_TARGET);
    update_range_case(w, slot);
    fight_circle_join(w, slot);
    if (target && is_group_member(w, slot)) group_note_target(w, slot);
    if (order->order == ORDER_ENGAGE || order->order == ORDER_CIRCLE) {
        order->route = ROUTE_NONE;
        order->crowded_out = false;
    }
    return true;
}
