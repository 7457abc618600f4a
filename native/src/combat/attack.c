#include "combat/attack.h"

#include "combat/damage.h"
#include "combat/dodging.h"
#include "combat/fight_circle.h"
#include "combat/line_of_attack.h"
#include "combat/melee.h"
#include "combat/shooting.h"
#include "core/group_table.h"
#include "core/world.h"
#include "map/line_of_sight.h"

// Metres that a target can have moved since the NPC last looked at it.
static const f64 SIGHTING_MARGIN = 1.5;
// The smallest gap, in metres, that an attacker closes to.
static const f64 BODY_GAP = 0.1;
static bool is_ready(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    bool attacks = targeting->style != STYLE_CLOSE && targeting->style != STYLE_RUN_DOWN;
    return attacks && w->clock.tick >= targeting->ready_at && !w->acts[slot].ends_at &&
           fight_circle_lets_attack(w, slot);
}

// Whether the NPC follows a route, and is not just standing or sidestepping.
static bool is_closing(const World *w, u32 slot) {
    return w->bodies[slot].travelling && w->orders[slot].route != ROUTE_NONE;
}

static bool cannot_get_closer(const World *w, u32 slot) {
    return w->orders[slot].stalled * 4u > w->settings.blocked_ticks || w->bodies[slot].placed ||
           w->orders[slot].route == ROUTE_FAILED || w->targeting[slot].style == STYLE_STAY ||
           w->targeting[slot].style == STYLE_COVER;
}

static bool in_melee_position(World *w, u32 slot, u32 other, bool *ready) {
    const Body *body = &w->bodies[slot], *target = &w->bodies[other];
    const ActorType *type = type_of(w, slot);
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    f64 their_radius = type_of(w, other)->is.radius, reach = weapon->reach + their_radius;
    f64 away2 = distance2(body->at, target->at),
        nearest = type->is.radius + their_radius + BODY_GAP;
    f64 within = reach * (is_closing(w, slot) ? type_of(w, slot)->is.close_to
                                              : type_of(w, slot)->is.attack_within);
    // After missing a running target, the NPC gets right up to it before the next blow.
    if (w->targeting[slot].outrun) within = nearest + (body->travelling ? 2 : 4) * BODY_GAP;
    if (cannot_get_closer(w, slot)) within = reach;
    f64 wind_up = weapon->modes[0].wind_up_ticks * w->dt;
    Vec gain = sub(target->velocity, melee_running_velocity(w, slot, other));
    f64 then2 = body->placed ? away2 : distance2(body->at, along(target->at, gain, wind_up));
    // Do not swing at a target that will have left by the time the blow lands.
    bool there = then2 <= reach * reach && away2 <= square(max(min(within, reach), nearest));
    bool may_lunge =
        type->longest_closing > 0 && away2 > reach * reach && then2 <= away2 &&
        is_due(w, slot, w->settings.look_ticks) &&
        away2 <= square(weapon->reach * type->longest_reach + their_radius + type->longest_closing);
    if (!there && !(may_lunge && w->orders[slot].route == ROUTE_DIRECT)) return false;
    if (!has_line_of_attack(w, slot, other)) return false;
    *ready = is_ready(w, slot);
    return there;
}

static bool in_firing_position(World *w, u32 slot, u32 other, bool *ready) {
    const Body *body = &w->bodies[slot], *target = &w->bodies[other];
    const Weapon *weapon = weapon_of(w, slot);
    u8 style = w->targeting[slot].style;
    f64 away = distance(body->at, target->at),
        reach = weapon->is.reach + type_of(w, other)->is.radius;
    // It goes a little way into its reach, so that it need not set off at each step of its target.
    f64 within = is_closing(w, slot) ? reach * type_of(w, slot)->is.attack_within : reach;
    if (style != STYLE_HOLD)
        within = min(type_of(w, slot)->is.point_blank + !body->travelling, reach);
    bool there = away <= (cannot_get_closer(w, slot) ? reach : within);
    LineOfFire line;
    if (!(there || (style == STYLE_CHARGE && away <= reach)) ||
        !find_line_of_fire(w, &weapon->is, 0, figure_of(w, slot), figure_of(w, other), &line))
        return false;
    w->orders[slot].aimed = style == STYLE_CHARGE;
    bool lined_up = dot(body->heading, sub(target->at, body->at)) >= weapon->aim.x * away - 1e-9;
    *ready =
        lined_up && is_ready(w, slot) && weapon_is_loaded(w, slot) && !dodging_holds_fire(w, slot);
    return there;
}

static LineOfFire chest_to_chest(const World *w, u32 slot, u32 other) {
    return (LineOfFire){figure_point(figure_of(w, slot), CHEST),
                        figure_point(figure_of(w, other), CHEST)};
}

void attack_signal_ready(World *w, u32 slot, bool stands) {
    u32 other = slot_of(w->targeting[slot].target);
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    if (weapon->kind == WEAPON_MELEE) {
        // Do not lunge into an ally's back. Figures in a group lunge anyway.
        if (!stands && !is_group_member(w, slot) &&
            endangers_friend(w, slot, weapon, chest_to_chest(w, slot, other)))
            return;
        if (melee_can_attack(w, slot, other)) wake(w, slot, WAKE_IN_REACH | WAKE_STRIKE);
        return;
    }
    LineOfFire line;
    find_line_of_fire(w, weapon, 0, figure_of(w, slot), figure_of(w, other), &line);
    bool obstructed = endangers_friend(w, slot, weapon, line);
    // In cover, it waits for the ally to pass.
    if (!obstructed || (stands && !is_using_cover(w, slot)))
        wake(w, slot, obstructed ? WAKE_NO_LINE : WAKE_IN_REACH | WAKE_STRIKE);
}

bool attack_in_position(World *w, u32 slot, bool *ready) {
    const Targeting *targeting = &w->targeting[slot];
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const ActorType *type = type_of(w, slot);
    f64 farthest = weapon->reach * max(type->longest_reach, 1) + type->longest_closing +
                   w->widest_radius + SIGHTING_MARGIN;
    if (distance2(w->bodies[slot].at, targeting->last_known_position) > farthest * farthest)
        return false;
    if (!is_alive(w, targeting->target) || weapon->kind == WEAPON_NONE) return false;
    return (weapon->kind == WEAPON_MELEE ? in_melee_position : in_firing_position)(
        w, slot, slot_of(targeting->target), ready);
}

bool gar_strike(World *w, Handle actor, u8 fire_mode) {
    if (!is_alive(w, actor)) return false;
    Handle target = w->targeting[slot_of(actor)].target;
    if (!is_alive(w, target)) return false;
    if (weapon_of(w, slot_of(actor))->is.kind == WEAPON_RANGED)
        return gar_shoot(w, actor, target, 0, 0, 0, fire_mode);
    int index = gar_pick_technique(w, actor, target, BRANCH_ATTACK);
    return index >= 0 && gar_perform_technique(w, actor, target, (u32)index);
}

bool gar_beam(World *w, Handle actor, Handle enemy, f64 range, f64 damage) {
    if (!is_alive(w, actor) || !is_alive(w, enemy) || !is_sane(damage) || damage < 0) return false;
    u32 slot = slot_of(actor), other = slot_of(enemy);
    Vec from = w->bodies[slot].at, to = w->bodies[other].at;
    if (!(distance(from, to) <= range) ||
        endangers_friend(w, slot, &(WeaponTuning){0}, chest_to_chest(w, slot, other)))
        return false;
    if (!line_clear(&w->map, from, chest_height(w, slot), to, chest_height(w, other), STOPS_SHOTS))
        return false;
    w->targeting[slot].chase_since = w->clock.tick;
    apply_hit(w, &(Hit){.attacker = actor,
                        .victim = enemy,
                        .kind = DAMAGE_BEAM,
                        .damage = damage * w->combat_stats[slot].damage});
    return true;
}
