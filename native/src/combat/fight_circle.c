#include "combat/fight_circle.h"

#include "combat/fight_ring.h"
#include "core/neighbours.h"
#include "movement/hit_reaction.h"
#include "perception/facts.h"

// Metres from a target within which those that hold its turns are looked for.
static const f64 RIVALS_WITHIN = 40;

void set_role(World *w, u32 slot, u8 role) {
    Targeting *targeting = &w->targeting[slot];
    if (role != targeting->role || targeting->turn_spent)
        w->fighters[slot].role_since = w->clock.tick;
    targeting->turn_spent = false;
    if (role == targeting->role) return;
    if (targeting->role == ROLE_TURN) w->fighters[slot].turn_ended_at = w->clock.tick;
    if ((role == ROLE_STANDING_OFF) != (targeting->role == ROLE_STANDING_OFF))
        targeting->ring_radius = 0;
    if (role >= ROLE_WAITING && targeting->role < ROLE_WAITING &&
        (w->orders[slot].order == ORDER_ENGAGE || w->acts[slot].blow_at))
        interrupt_attack(w, slot);
    targeting->role = role;
    set_condition(w, slot, IS_WAITING, role >= ROLE_WAITING);
    set_condition(w, slot, IS_STANDING_OFF, role == ROLE_STANDING_OFF);
}

bool fight_circle_lets_attack(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    if (targeting->role) return targeting->role == ROLE_TURN && !targeting->turn_spent;
    return !has_fight_circle(w, slot_of(targeting->target)) || !competes_for_turn(w, slot);
}

static bool is_full(const World *w, u32 slot, u32 other) {
    const Settings *s = &w->settings;
    u32 others = w->combat_stats[other].attackers;
    return others && (others + 1) * s->weights[type_of(w, slot)->is.rank] >
                         s->capacities[type_of(w, other)->is.rank];
}

// As is_full, but with the true weights of the attackers that the enemy knows of.
static bool is_full_by_weight(const World *w, u32 slot, u32 other) {
    const Settings *s = &w->settings;
    u32 unknown = w->combat_stats[other].attackers, weight = 0;
    for (int i = 0; unknown && i < w->minds[other].enemies; i++) {
        u32 rival = slot_of(facts_of(w, other)[i].who);
        if (rival == slot || w->targeting[rival].target != w->identities[other].handle ||
            weapon_of(w, rival)->is.kind == WEAPON_RANGED)
            continue;
        weight += s->weights[type_of(w, rival)->is.rank];
        unknown--;
    }
    return weight + (unknown + 1) * s->weights[type_of(w, slot)->is.rank] >
           s->capacities[type_of(w, other)->is.rank];
}

// Whether the NPC's target has a turn to spare for a shot, or else for a blow.
static bool has_free_turn(World *w, u32 slot, bool shoots) {
    Handle target = w->targeting[slot].target;
    u32 taken = 0;
    neighbours_gather(w, w->bodies[slot_of(target)].at, RIVALS_WITHIN);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 other = w->gathered.items[i];
        taken += other != slot && w->targeting[other].target == target &&
                 w->targeting[other].role == ROLE_TURN &&
                 (weapon_of(w, other)->is.kind == WEAPON_RANGED) == shoots;
    }
    return taken < (shoots ? w->settings.shot_turns : w->settings.turns);
}

bool gar_swap_costs_turn(World *w, Handle actor) {
    u32 slot = slot_of(actor);
    return is_alive(w, actor) && w->targeting[slot].role == ROLE_TURN &&
           is_alive(w, w->targeting[slot].target) &&
           !has_free_turn(w, slot, weapon_of(w, slot)->is.kind != WEAPON_RANGED);
}

void fight_circle_change_weapon(World *w, u32 slot) {
    u8 role = w->targeting[slot].role;
    w->clock.circles_dirty |= role != ROLE_NONE;
    if (role != ROLE_TURN || has_free_turn(w, slot, weapon_of(w, slot)->is.kind == WEAPON_RANGED))
        return;
    set_role(w, slot, ROLE_WAITING);
    w->fighters[slot].role_since = (u32)min(w->targeting[slot].ready_at, w->clock.tick);
}

void fight_circle_join(World *w, u32 slot) {
    Targeting *targeting = &w->targeting[slot];
    u32 other = slot_of(targeting->target);
    bool claiming = targeting->target && competes_for_turn(w, slot),
         centre = claiming && has_fight_circle(w, other);
    bool settling = targeting->role == ROLE_WAITING && is_settling(w, slot);
    bool waits = centre || (claiming && weapon_of(w, slot)->is.kind != WEAPON_RANGED &&
                            (settling || (can_tell_crowd(w, slot) && is_full(w, slot, other))));
    // Count the NPC at once, or every NPC that chooses in this tick would think that there is room.
    if (claiming && weapon_of(w, slot)->is.kind != WEAPON_RANGED &&
        w->combat_stats[other].attackers < UINT8_MAX)
        w->combat_stats[other].attackers++;
    w->clock.circles_dirty |= centre || targeting->role == ROLE_TURN;
    targeting->ring_radius = 0;
    w->fighters[slot].sampled_at = 0;
    if (waits || targeting->role) set_role(w, slot, waits ? ROLE_WAITING : ROLE_NONE);
    if (!waits) w->fighters[slot].role_since = w->clock.tick;
}

f64 fight_circle_crowding(const World *w, u32 slot, const Fact *fact, bool closely) {
    const Targeting *targeting = &w->targeting[slot];
    if (weapon_of(w, slot)->is.kind == WEAPON_RANGED) return 0;
    // An unseen enemy counts as being as crowded as the present target. Otherwise the NPC would
    // keep switching between them.
    if (targeting->target == fact->who || !fact->visible)
        return targeting->role == ROLE_STANDING_OFF ||
               (targeting->role == ROLE_WAITING &&
                !has_fight_circle(w, slot_of(targeting->target)));
    u32 other = slot_of(fact->who), others = w->combat_stats[other].attackers;
    if (!others) return 0;
    if (has_fight_circle(w, other)) return others >= w->settings.space_opponents;
    return closely ? is_full_by_weight(w, slot, other) : is_full(w, slot, other);
}

OptionalPoint gar_ring_place(World *w, Handle actor) {
    const Targeting *targeting = is_alive(w, actor) ? &w->targeting[slot_of(actor)] : NULL;
    if (!targeting || !targeting->target || !targeting->ring_radius) return no_point();
    Vec place = along(targeting->last_known_position, w->bearings[targeting->ring_bearing],
                      (f64)targeting->ring_radius / RING_UNITS);
    return some_point(&w->map, spot_at(last_known(targeting), place));
}
