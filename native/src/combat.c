#include "combat.h"

#include "actors.h"
#include "angle.h"
#include "arms.h"
#include "attachment.h"
#include "circle.h"
#include "dodging.h"
#include "facts.h"
#include "fray.h"
#include "lines.h"
#include "melee.h"
#include "morale.h"
#include "motion.h"
#include "orders.h"
#include "projectiles.h"
#include "reeling.h"
#include "shooting.h"
#include "travel.h"

// A fighter closes to the first share of its reach, and moves again only beyond the second.
static const f64 CLOSE_TO = 0.75, STRIKE_WITHIN = 0.92;
// How far, in metres, a target can have moved since it was last looked at.
static const f64 STALE_SIGHTING = 1.5;
static const f64 ELBOW_ROOM = 0.1;
// One who charges stops this many metres short.
static const f64 POINT_BLANK = 2;
enum { BEARINGS = 12 };
static const f64 BEARING_STEP = 15;

static void apply_hit(World *w, const Hit *hit);

static f64 chest_of(const World *w, u32 slot) {
    return w->bodies[slot].z + type_of(w, slot)->is.height * CHEST;
}

bool combat_has_line(const World *w, u32 slot, u32 other) {
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const Body *body = &w->bodies[slot], *theirs = &w->bodies[other];
    if (weapon->kind == WEAPON_MELEE && fabs(body->z - theirs->z) > weapon->reach) return false;
    return line_clear(&w->map, body->at, chest_of(w, slot), theirs->at, chest_of(w, other),
                      STOPS_SHOTS);
}

bool combat_sees_from(const World *w, u32 slot, Vec place) {
    const Map *map = &w->map;
    const Targeting *targeting = &w->targeting[slot];
    return line_clear(map, place, map_ground(map, place) + type_of(w, slot)->is.eye,
                      targeting->last_known_position,
                      map_ground(map, targeting->last_known_position) +
                          type_of(w, slot_of(targeting->target))->is.eye,
                      STOPS_SIGHT);
}

bool gar_sees_target_from(World *w, Handle actor, f64 x, f64 y) {
    return is_alive(w, actor) && is_alive(w, w->targeting[slot_of(actor)].target) &&
           is_sane_vec(vec(x, y)) && combat_sees_from(w, slot_of(actor), vec(x, y));
}

static bool is_ready(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    bool attacks = targeting->style != STYLE_CLOSE && targeting->style != STYLE_RUN_DOWN;
    return attacks && w->clock.tick >= targeting->ready_at && !w->acts[slot].ends_at &&
           circle_lets_attack(w, slot);
}

// As against standing, or stepping about where it stands.
static bool is_closing(const World *w, u32 slot) {
    return w->bodies[slot].travelling && w->orders[slot].route != ROUTE_NONE;
}

static bool cannot_get_closer(const World *w, u32 slot) {
    return w->orders[slot].stalled * 4u > w->settings.blocked_ticks || w->bodies[slot].placed ||
           w->orders[slot].route == ROUTE_FAILED || w->targeting[slot].style == STYLE_STAY;
}

static bool stand_to_strike(World *w, u32 slot, u32 other, bool *ready) {
    const Body *body = &w->bodies[slot], *target = &w->bodies[other];
    const ActorType *type = type_of(w, slot);
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    f64 their_radius = type_of(w, other)->is.radius, reach = weapon->reach + their_radius;
    f64 away2 = distance2(body->at, target->at),
        nearest = type->is.radius + their_radius + ELBOW_ROOM;
    f64 within = reach * (is_closing(w, slot) ? CLOSE_TO : STRIKE_WITHIN);
    // One that has just missed a runner gets right up to it before the next blow.
    if (w->targeting[slot].outrun) within = nearest + (body->travelling ? 2 : 4) * ELBOW_ROOM;
    if (cannot_get_closer(w, slot)) within = reach;
    f64 wind_up = weapon->modes[0].wind_up_ticks * w->dt;
    f64 then2 =
        body->placed ? away2 : distance2(body->at, along(target->at, target->velocity, wind_up));
    // No use swinging at one who will have left by the time the blow lands.
    bool there = then2 <= reach * reach && away2 <= square(max(min(within, reach), nearest));
    bool may_lunge =
        type->longest_closing > 0 && away2 > reach * reach && then2 <= away2 &&
        is_due(w, slot, w->settings.look_ticks) &&
        away2 <= square(weapon->reach * type->longest_reach + their_radius + type->longest_closing);
    if (!there && !(may_lunge && w->orders[slot].route == ROUTE_DIRECT)) return false;
    if (!combat_has_line(w, slot, other)) return false;
    *ready = is_ready(w, slot);
    return there;
}

static bool stand_to_shoot(World *w, u32 slot, u32 other, bool *ready) {
    const Body *body = &w->bodies[slot], *target = &w->bodies[other];
    const Weapon *weapon = weapon_of(w, slot);
    u8 style = w->targeting[slot].style;
    f64 away = distance(body->at, target->at),
        reach = weapon->is.reach + type_of(w, other)->is.radius;
    f64 within = is_closing(w, slot) ? weapon->is.preferred_range : reach * STRIKE_WITHIN;
    if (style != STYLE_HOLD) within = min(POINT_BLANK + !body->travelling, reach);
    bool there = away <= (cannot_get_closer(w, slot) ? reach : within),
         lobs = weapon->is.modes[0].gravity > 0;
    if (!(there || (style == STYLE_CHARGE && away <= reach)) ||
        !(lobs || combat_has_line(w, slot, other)))
        return false;
    w->orders[slot].aimed = style == STYLE_CHARGE;
    bool lined_up = dot(body->heading, sub(target->at, body->at)) >= weapon->aim.x * away - 1e-9;
    *ready =
        lined_up && is_ready(w, slot) && weapon_is_loaded(w, slot) && !dodging_holds_fire(w, slot);
    return there;
}

void combat_signal_reach(World *w, u32 slot, bool stands) {
    u32 other = slot_of(w->targeting[slot].target);
    if (weapon_of(w, slot)->is.kind == WEAPON_MELEE) {
        // A lunge would end in an ally's back. Those in the ranks push on regardless.
        if (!stands && !is_group_member(w, slot) &&
            shooting_friend_in_line(w, slot, w->bodies[slot].at, w->bodies[other].at,
                                    chest_of(w, other)))
            return;
        if (melee_can_attack(w, slot, other)) wake(w, slot, WAKE_IN_REACH | WAKE_STRIKE);
        return;
    }
    bool obstructed = shooting_friend_in_line(w, slot, w->bodies[slot].at, w->bodies[other].at,
                                              shooting_mark_height(w, slot, other));
    if (!obstructed || stands)
        wake(w, slot, obstructed ? WAKE_NO_LINE : WAKE_IN_REACH | WAKE_STRIKE);
}

bool combat_in_position(World *w, u32 slot, bool *ready) {
    const Targeting *targeting = &w->targeting[slot];
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const ActorType *type = type_of(w, slot);
    f64 farthest = weapon->reach * max(type->longest_reach, 1) + type->longest_closing +
                   w->widest_radius + STALE_SIGHTING;
    if (distance2(w->bodies[slot].at, targeting->last_known_position) > farthest * farthest)
        return false;
    if (!is_alive(w, targeting->target) || weapon->kind == WEAPON_NONE) return false;
    return (weapon->kind == WEAPON_MELEE ? stand_to_strike : stand_to_shoot)(
        w, slot, slot_of(targeting->target), ready);
}

bool gar_strike(World *w, Handle actor, u8 fire_mode) {
    if (!is_alive(w, actor)) return false;
    Handle target = w->targeting[slot_of(actor)].target;
    if (!is_alive(w, target)) return false;
    if (weapon_of(w, slot_of(actor))->is.kind == WEAPON_RANGED)
        return gar_shoot(w, actor, target, 0, 0, fire_mode);
    int index = gar_pick_technique(w, actor, target, BRANCH_ATTACK);
    return index >= 0 && gar_perform_technique(w, actor, target, (u32)index);
}

bool gar_beam(World *w, Handle actor, Handle enemy, f64 range, f64 damage) {
    if (!is_alive(w, actor) || !is_alive(w, enemy) || !is_sane(damage) || damage < 0) return false;
    u32 slot = slot_of(actor), other = slot_of(enemy);
    Vec from = w->bodies[slot].at, to = w->bodies[other].at;
    if (!(distance(from, to) <= range) ||
        shooting_friend_in_line(w, slot, from, to, chest_of(w, other)))
        return false;
    if (!line_clear(&w->map, from, chest_of(w, slot), to, chest_of(w, other), STOPS_SHOTS))
        return false;
    w->targeting[slot].chase_since = w->clock.tick;
    apply_hit(w, &(Hit){.attacker = actor,
                        .victim = enemy,
                        .damage = damage * w->combat_stats[slot].damage});
    return true;
}

void combat_queue_hit(World *w, Hit hit) { LIST_PUSH(w, w->hits, hit); }

static void note_quick_damage(World *w, u32 slot, f64 damage) {
    Fighter *fighter = &w->fighters[slot];
    bool quick = w->clock.tick - w->histories[slot].hurt_at <= w->settings.quick_ticks;
    fighter->quick_damage = (f32)min(fighter->quick_damage * quick + damage, 1e9);
    if (fighter->quick_damage < w->settings.quick_damage) return;
    fighter->quick_damage = 0;
    fighter->punished = true;
}

static void reel_from(World *w, u32 slot, const Hit *hit, f64 damage) {
    if (hit->by_hand && w->targeting[slot].hit_reaction == HIT_REACTION_DOWN &&
        w->acts[slot].action_tick != w->clock.tick) {
        hit_reaction_end(w, slot);
    } else if (hit->effect && (damage >= type_of(w, slot)->is.poise || hit->damage == BLOCKED ||
                               hit->unshielded)) {
        bool thrown = hit->unshielded && !hit->commanded;
        if (hit->commanded || thrown || w->clock.tick >= w->fighters[slot].spared_until)
            gar_apply_effect(w, hit->victim, hit->effect);
        w->fighters[slot].was_thrown |= thrown;
    }
    if (w->targeting[slot].role != ROLE_TURN || hit->damage == BLOCKED || !hit->attacker) return;
    w->targeting[slot].turn_spent = w->clock.circles_dirty = true;
}

static void apply_hit(World *w, const Hit *hit) {
    if (!is_alive(w, hit->victim)) return;
    Handle shield = hit->commanded ? 0 : attachment_shield(w, slot_of(hit->victim), hit->attacker);
    if (shield) {
        event_emit(w, EVENT_BLOCKED, hit->victim, hit->attacker, 0);
        apply_hit(w, &(Hit){.attacker = hit->attacker,
                            .victim = shield,
                            .damage = hit->damage,
                            .commanded = true});
        return;
    }
    u32 slot = slot_of(hit->victim), now = w->clock.tick + !w->clock.tick; // 0 is never
    const TypeTuning *is = &type_of(w, slot)->is;
    const CombatStats *stats = &w->combat_stats[slot];
    Mind *mind = &w->minds[slot];
    f64 full = max(hit->damage, 0) * stats->harm;
    if (w->used[TABLE_GROUPS] && hit->damage != BLOCKED) full = group_take_hit(w, hit, full);
    f64 damage = full * (stats->shielded && !hit->unshielded ? 1 - is->shield : 1);
    if (hit->damage != BLOCKED) event_emit(w, EVENT_HIT, hit->attacker, hit->victim, damage);
    if (mind->health <= 0 || (is->player && w->settings.game_resolves_players && !hit->commanded))
        return;
    if (hit->by_hand) w->fighters[slot].punched_at = now;
    if (hit->damage != BLOCKED) {
        note_quick_damage(w, slot, full);
        w->histories[slot].hurt_by = hit->attacker;
        w->histories[slot].hurt_at = now;
        actor_set_health(w, slot, mind->health - damage);
        morale_shift(w, slot, -is->wound_morale * damage / is->health, false);
        wake(w, slot, WAKE_HURT);
    } else if (!w->acts[slot].ends_at && !w->bodies[slot].travelling) {
        actor_act(w, slot, ACTION_BLOCK, is->recoil_ticks);
    }
    if (mind->health <= 0) return;
    reel_from(w, slot, hit, damage);
    if (is_alive(w, hit->attacker) && !w->identities[slot_of(hit->attacker)].concealment) {
        Vec from = hit->by_shot ? hit->shot_from : w->bodies[slot_of(hit->attacker)].at;
        facts_feel_blow(w, slot, hit->attacker, from, damage);
    } else if (!is->player && (hit->attacker || hit->commanded)) {
        mind->alert_triggers |= TRIGGER_ENEMY; // though it cannot tell who
        request_sense(w, slot);
    }
}

void gar_resolve_combat(World *w) {
    u32 now = w->clock.tick;
    // All blows land before any move ends, so that nobody's slot gives it the start.
    u32 *due = w->listed_slots, count = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        const Act *act = &w->acts[slot];
        due[count] = slot;
        count += (act->blow_at - 1 < now) | (act->ends_at - 1 < now);
    }
    for (u32 i = 0; i < count; i++) {
        u32 slot = due[i];
        if (w->acts[slot].blow_at - 1 >= now) continue;
        w->acts[slot].blow_at = 0;
        if (!w->identities[slot].alive) continue;
        if (w->fighters[slot].technique) melee_land(w, slot);
        else if (weapon_of(w, slot)->is.kind == WEAPON_RANGED) shooting_fire(w, slot);
    }
    for (u32 i = 0; i < count; i++) {
        u32 slot = due[i];
        u8 hit_reaction = w->targeting[slot].hit_reaction;
        if (w->acts[slot].ends_at - 1 >= now) continue;
        if (!w->identities[slot].alive) w->acts[slot].ends_at = 0;
        else if (hit_reaction && hit_reaction != HIT_REACTION_THROWING) hit_reaction_end(w, slot);
        else if (hit_reaction || w->fighters[slot].technique) melee_next_move(w, slot);
        else shooting_finish(w, slot);
        w->clock.circles_dirty |= w->targeting[slot].role == ROLE_TURN;
    }
    projectiles_fly(w);
    for (size_t i = 0; i < w->hits.count; i++) apply_hit(w, &w->hits.items[i]);
    w->hits.count = 0;
    drops_expire(w);
}

bool gar_damage(World *w, Handle victim, Handle attacker, f64 amount, u8 effect, bool unshielded) {
    if (!is_alive(w, victim) || !is_sane(amount) || amount < 0) return false;
    apply_hit(w, &(Hit){.attacker = attacker,
                        .victim = victim,
                        .damage = amount,
                        .effect = effect,
                        .unshielded = unshielded,
                        .commanded = true});
    return true;
}

static void die(World *w, u32 slot) {
    Body *body = &w->bodies[slot];
    motion_set_down(w, slot);
    if (!type_of(w, slot)->is.player) gar_drop_weapon(w, w->identities[slot].handle);
    w->clock.circles_dirty |= w->targeting[slot].role == ROLE_TURN;
    w->combat_stats[slot].shielded = false;
    w->combat_stats[slot].duel = 0;
    w->fighters[slot].stance = STANCE_NONE;
    order_stand(w, slot);
    actor_act(w, slot, ACTION_DIE, 0);
    facts_forget_all(w, slot);
    gar_group_remove_member(w, w->identities[slot].handle);
    body->velocity = body->wish = vec(0, 0);
    body->travelling = false;
    w->targeting[slot] = (Targeting){0};
    set_condition(w, slot,
                  IS_HAS_TARGET | IS_TARGET_LOST | IS_HOPELESS | IS_OBSTRUCTED | IS_WAITING |
                      IS_STANDING_OFF,
                  false);
    Mind *mind = &w->minds[slot];
    mind->alert = mind->least_alert = mind->alertness = mind->weapon_ready = 0;
    mind->icon = 0;
    w->attentions[slot].news_at = 0;
    w->identities[slot].alive = false;
    grid_mark_moved(&w->grid);
}

// Whoever was fighting one who has died chooses again before it next acts.
static void stir_the_bereft(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first; slot < end; slot++) {
        Handle target = w->targeting[slot].target;
        if (target && w->identities[slot].alive && !is_alive(w, target)) {
            request_sense(w, slot);
            w->minds[slot].rerank = true;
        }
    }
}

u32 gar_deaths(World *w) {
    w->listed = 0;
    for (size_t i = 0; i < w->dying.count; i++) {
        Handle actor = w->dying.items[i];
        if (!is_alive(w, actor) || w->minds[slot_of(actor)].health > 0) continue;
        die(w, slot_of(actor));
        event_emit(w, EVENT_DIED, actor, w->histories[slot_of(actor)].hurt_by, 0);
        morale_on_death(w, slot_of(actor));
        list_actor(w, slot_of(actor), 0);
    }
    w->dying.count = 0;
    if (w->listed) parallel_for(w, stir_the_bereft, w, actor_slots(w), 4 * SLOTS_PER_BATCH);
    return w->listed;
}

bool gar_attack_position(World *w, Handle actor, f64 range) {
    u32 slot = slot_of(actor);
    if (!is_alive(w, actor) || !is_alive(w, w->targeting[slot].target) || !is_sane(range))
        return false;
    const Map *map = &w->map;
    u32 other = slot_of(w->targeting[slot].target);
    Vec at = w->bodies[slot].at, last_known_position = w->targeting[slot].last_known_position;
    Vec bearing = unit_or(sub(at, last_known_position), scale(w->bodies[slot].heading, -1));
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    Walker walker = travel_walker(w, slot);
    Collider collider = path_collider(walker.radius);
    // Its own bearing first, and then ever farther round on either side.
    for (int i = 0; i < 2 * BEARINGS; i++) {
        f64 turn = BEARING_STEP * ((i + 1) / 2) * (((u32)i + slot) % 2 ? 1 : -1);
        Vec place = along(last_known_position, rotate(bearing, angle_vector(turn)), range);
        if (walls_walk_cost(map, place, place, &collider) < 0) continue;
        f64 z = map_ground(map, place) + type_of(w, slot)->is.height * CHEST;
        f64 mark_z = map_ground(map, last_known_position) + type_of(w, other)->is.height * CHEST;
        if (weapon->kind == WEAPON_MELEE &&
            fabs(map_ground(map, place) - map_ground(map, last_known_position)) > weapon->reach)
            continue;
        if (!line_clear(map, place, z, last_known_position, mark_z, STOPS_SIGHT) ||
            !combat_sees_from(w, slot, place))
            continue;
        if (shooting_friend_in_line(w, slot, place, last_known_position, mark_z)) continue;
        if (gar_reaches(w, at.x, at.y, place.x, place.y, walker.radius, walker.link_rules)) {
            return answer_point(w, place);
        }
    }
    return false;
}
