#include "combat/fighters.h"

#include "combat/shooting.h"
#include "combat/under_fire.h"
#include "core/actors.h"
#include "core/parallel.h"
#include "core/world.h"
#include "perception/looks.h"

// Hysteresis: a retreating enemy leaves a range only when it is `slack` beyond the limit.
static u8 range_case(const TypeTuning *is, u8 old, f64 away) {
    int was = old == RANGE_SHORT ? 0 : old == RANGE_MEDIUM || old == RANGE_MEDIUM_RETREAT ? 1 : 2;
    if (away > is->long_range + is->slack) return RANGE_LONG;
    f64 limits[] = {is->short_range, is->medium_range};
    int band = 0;
    while (band < 2 && away > limits[band] + (was <= band ? is->slack : 0)) band++;
    if (band == was) return old;
    if (band == 0) return RANGE_SHORT;
    return band == 1 ? (was == 0 ? RANGE_MEDIUM_RETREAT : RANGE_MEDIUM) : RANGE_LONG_RETREAT;
}

void update_range_case(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    const Targeting *targeting = &w->targeting[slot];
    CombatStats *stats = &w->combat_stats[slot];
    u8 range = targeting->target
                   ? range_case(is, stats->range,
                                spot_distance(&w->map, spot_of(w, slot), last_known(targeting)))
                   : RANGE_LONG;
    if (is->behaviours[range] != is->behaviours[stats->range]) wake(w, slot, WAKE_TACTICS);
    stats->range = range;
    set_condition(w, slot, IS_FAR,
                  targeting->target && (range == RANGE_LONG || range == RANGE_LONG_RETREAT));
}

static void update_fighter(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    const Targeting *targeting = &w->targeting[slot];
    CombatStats *stats = &w->combat_stats[slot];
    u32 now = w->clock.tick;
    update_range_case(w, slot);
    u8 range = stats->range;
    if (targeting->tracking && weapon_of(w, slot)->is.kind == WEAPON_RANGED &&
        is_alive(w, targeting->target))
        shooting_estimate_velocity(w, slot);
    if (is->shield > 0)
        stats->shielded = targeting->target && is->conducts[range] & CONDUCT_SHIELDS &&
                          now >= w->fighters[slot].shield_down_until;
    if (!is_due(w, slot, w->settings.friend_ticks)) return;
    if (stats->shot_at && under_fire_review(w, slot)) list_actor(w, slot, 0);
    if (w->minds[slot].alert && !targeting->tracking && is_searching(w, slot)) looks_note(w, slot);

    f64 seconds = w->settings.friend_ticks * w->dt, health = w->minds[slot].health;
    if (w->fighters[slot].stance && now >= w->fighters[slot].guard_until)
        w->fighters[slot].stance = STANCE_NONE;
    if (stats->duel && !is_alive(w, stats->duel)) stats->duel = 0;
    if (is->regeneration > 0 && health > 0 && health < is->regenerates_to &&
        (!targeting->target || is->conducts[range] & CONDUCT_REGENERATES) &&
        now - w->histories[slot].hurt_at >= is->regenerate_ticks) {
        actor_set_health(w, slot, min(health + is->regeneration * seconds, is->regenerates_to));
    }
}

static void prefetch_rows(const World *w, u32 slot) {
    prefetch(&w->bodies[slot].at), prefetch(&w->targeting[slot].last_known_position);
    prefetch(&w->targeting[slot].tracking), prefetch(&w->combat_stats[slot].range);
    prefetch(&w->fighters[slot].sampled_at), prefetch(&w->fighters[slot].stance);
    prefetch(&w->minds[slot].alert), prefetch(&w->signals[slot]);
}

static void update_fighters(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        prefetch_rows(w, looker_ahead(w, i, end));
        if (w->identities[w->lookers.items[i]].alive) update_fighter(w, w->lookers.items[i]);
    }
}

void gar_update_fighters(World *w) {
    u32 pinned = parallel_for_lookers(w, update_fighters);
    for (u32 i = 0; i < pinned; i++) under_fire_warn_allies(w, w->listed_slots[i]);
}
