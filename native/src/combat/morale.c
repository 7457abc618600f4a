#include "combat/morale.h"

#include "combat/shooting.h"
#include "core/actors.h"
#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/world.h"
#include "map/line_of_sight.h"
#include "perception/facts.h"
#include "perception/hearing.h"

// The search for fire looks at most this many cells to each side.
enum { MAX_FIRE_CELLS = 12 };

static void update_fear(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    const CombatStats *stats = &w->combat_stats[slot];
    if (!is->retreats || stats->fearless || stats->morale >= is->steady_above) {
        set_condition(w, slot, IS_AFRAID | IS_SHAKEN, false);
        return;
    }
    const Identity *self = &w->identities[slot];
    bool losing = self->foes_near > self->friends_near || stats->attackers > 1;
    if (stats->morale < is->afraid_below) set_condition(w, slot, IS_AFRAID | IS_SHAKEN, true);
    else if (stats->morale < is->shaken_below &&
             (losing || w->minds[slot].health >= is->health * is->shaken_below)) {
        // The NPC is outnumbered, or it lost its morale to others' deaths and not to wounds.
        set_condition(w, slot, IS_SHAKEN, true);
    }
}

void morale_shift(World *w, u32 slot, f64 by, bool may_jolt) {
    CombatStats *stats = &w->combat_stats[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    if (is->player || is_group_member(w, slot) || (by < 0 && stats->fearless)) return;
    stats->morale = (f32)clamp(stats->morale + by, 0, 1);
    if (may_jolt && fabs(by) >= is->jump) {
        stats->emboldened = by > 0;
        set_condition(w, slot, IS_JOLTED, true);
    }
    update_fear(w, slot);
}

bool gar_shift_morale(World *w, Handle actor, f64 by) {
    if (!is_alive(w, actor) || !is_sane(by)) return false;
    morale_shift(w, slot_of(actor), by, true);
    return true;
}

void morale_on_death(World *w, u32 dead) {
    Vec at = w->bodies[dead].at;
    neighbours_gather(w, at, w->settings.death_radius);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        const TypeTuning *is = &type_of(w, slot)->is;
        u8 relation = relation_of(w, slot, dead);
        if (!(is->interpreters & INTERPRETER_MORALE) || relation == RELATION_NEUTRAL ||
            is_group_member(w, slot))
            continue;
        // A death is heard only if there was a fight.
        const Fact *fact = fact_about(w, slot, w->identities[dead].handle);
        if (!(fact && fact->visible) && !(w->minds[slot].alert >= ALERT_MEDIUM &&
                                          hearing_reaches(w, slot, at, w->settings.death_radius)))
            continue;
        morale_shift(w, slot, relation == RELATION_ALLIED ? -is->ally_morale : is->enemy_morale,
                     true);
    }
}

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
                                distance(w->bodies[slot].at, targeting->last_known_position))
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

    f64 seconds = w->settings.friend_ticks * w->dt, health = w->minds[slot].health;
    if (w->fighters[slot].stance && now >= w->fighters[slot].guard_until)
        w->fighters[slot].stance = STANCE_NONE;
    if (stats->duel && !is_alive(w, stats->duel)) stats->duel = 0;
    if (stats->morale != (f32)is->morale) {
        stats->morale = (f32)clamp(is->morale, stats->morale - is->recovery * seconds,
                                   stats->morale + is->recovery * seconds);
    }
    if (is->retreats) update_fear(w, slot);
    if (is->regeneration > 0 && health > 0 && health < is->regenerates_to &&
        (!targeting->target || is->conducts[range] & CONDUCT_REGENERATES) &&
        now - w->histories[slot].hurt_at >= is->regenerate_ticks) {
        actor_set_health(w, slot, min(health + is->regeneration * seconds, is->regenerates_to));
    }
}

static void update_fighters(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        if (w->identities[w->lookers.items[i]].alive) update_fighter(w, w->lookers.items[i]);
    }
}

void gar_update_fighters(World *w) { parallel_for_lookers(w, update_fighters); }

static bool sees_fire(const World *w, u32 slot) {
    const Map *map = &w->map;
    const Body *body = &w->bodies[slot];
    Cell own = map_cell(map, body->at);
    int reach = (int)clamp(type_of(w, slot)->is.fire_range * map->per_metre, 1, MAX_FIRE_CELLS);
    for (int y = own.y - reach; map->has_harm && y <= own.y + reach; y++) {
        for (int x = own.x - reach; x <= own.x + reach; x++) {
            if (!(map_flags(map, (Cell){x, y}) & CELL_HARMFUL)) continue;
            Vec at = map_metres(map, vec(x + 0.5, y + 0.5));
            if (distance(at, body->at) <= type_of(w, slot)->is.fire_range &&
                gar_sight_line(w, body->at.x, body->at.y, at.x, at.y, type_of(w, slot)->is.eye))
                return true;
        }
    }
    return false;
}

static bool sees_beast(const World *w, u32 slot) {
    for (const Fact *fact = facts_of(w, slot); fact < facts_of(w, slot) + w->minds[slot].enemies;
         fact++) {
        if (fact->visible && is_alive(w, fact->who) &&
            type_of(w, slot_of(fact->who))->is.rank == RANK_BEAST &&
            distance(w->bodies[slot].at, fact_position(w, fact)) <=
                type_of(w, slot)->is.beast_range)
            return true;
    }
    return false;
}

static void list_catalysts(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i], minded = w->combat_stats[slot].catalysts,
            every = type_of(w, slot)->is.catalyst_ticks;
        if (!minded || !every || !is_due(w, slot, every) || !w->identities[slot].alive) continue;
        if (minded & CATALYST_FIRE && sees_fire(w, slot)) list_actor(w, slot, CATALYST_FIRE);
        else if (minded & CATALYST_BEASTS && sees_beast(w, slot))
            list_actor(w, slot, CATALYST_BEASTS);
    }
}

u32 gar_catalysts_met(World *w) { return parallel_for_lookers(w, list_catalysts); }

u32 gar_greetings_due(World *w) {
    w->listed = 0;
    for (size_t i = 0; i < w->lookers.count; i++) {
        u32 slot = w->lookers.items[i];
        if (!w->combat_stats[slot].greets || !w->identities[slot].alive ||
            w->minds[slot].alert > ALERT_LOW)
            continue;
        for (int n = w->minds[slot].enemies; n < w->minds[slot].enemies + w->minds[slot].friends;
             n++) {
            const Fact *fact = fact_at(w, slot, n);
            if (!fact->player || !fact->visible || !is_alive(w, fact->who)) continue;
            if (distance(w->bodies[slot].at, fact_position(w, fact)) >
                type_of(w, slot)->is.greeting_range)
                continue;
            list_actor(w, slot, slot_of(fact->who));
            break;
        }
    }
    return w->listed;
}
