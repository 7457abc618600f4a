#include "combat.h"

#include "actors.h"
#include "angle.h"
#include "facts.h"
#include "hearing.h"
#include "lines.h"
#include "motion.h"
#include "orders.h"
#include "projectiles.h"
#include "travel.h"
#include "world.h"

// A fighter closes to the first share of its reach, and moves again only beyond the second.
static const f64 CLOSE_TO = 0.75, STRIKE_WITHIN = 0.92;
// How far, in metres, a target can have moved since it was last looked at.
static const f64 STALE_SIGHTING = 1.5;
static const f64 ELBOW_ROOM = 0.1, SHOT_CLEARANCE = 0.2;
static const f64 LINED_UP = 0.95; // the cosine of about 18 degrees
enum { BEARINGS = 12 };
static const f64 BEARING_STEP = 15;

static f64 chest_of(const World *w, u32 slot) {
    return w->bodies[slot].z + type_of(w, slot)->is.height * CHEST;
}

static f64 reach_to(const World *w, u32 slot, u32 other) {
    return type_of(w, slot)->is.reach + type_of(w, other)->is.radius;
}

static bool can_hit_from(const World *w, u32 slot, Vec at, f64 z, u32 other) {
    const TypeTuning *is = &type_of(w, slot)->is;
    if (is->weapon == WEAPON_MELEE && fabs(z - w->bodies[other].z) > is->reach) return false;
    return line_clear(&w->map, at, z + is->height * CHEST, w->bodies[other].at, chest_of(w, other),
                      STOPS_SHOTS);
}

static bool friend_in_line(World *w, u32 slot, Vec from, Vec to, u32 other) {
    grid_refresh(w);
    const u8 *relations = w->relations[w->identities[slot].side];
    Vec a = sub(from, w->map.origin), b = sub(to, w->map.origin), line = sub(b, a);
    f64 margin = w->widest_radius + SHOT_CLEARANCE;
    Sweep sweep = grid_sweep(&w->grid, vec(lesser(a.x, b.x) - margin, lesser(a.y, b.y) - margin),
                             vec(greater(a.x, b.x) + margin, greater(a.y, b.y) + margin));
    FOR_NEIGHBOURS(near, sweep) {
        if (relations[near->side] == RELATION_HOSTILE || near->slot == slot ||
            near->slot == other) {
            continue;
        }
        Vec at = vec(near->x, near->y);
        f64 share = dot(sub(at, a), line) / greater(dot(line, line), 1e-9);
        const TypeTuning *is = &type_of(w, near->slot)->is;
        if (share <= 0 || share >= 1) continue;
        if (distance2(at, along(a, line, share)) > square(is->radius + SHOT_CLEARANCE)) continue;
        f64 z = chest_of(w, slot) + (chest_of(w, other) - chest_of(w, slot)) * share;
        if (z >= w->bodies[near->slot].z && z <= w->bodies[near->slot].z + is->height) return true;
    }
    return false;
}

bool combat_take_stand(World *w, u32 slot) {
    const Focus *focus = &w->focuses[slot];
    const Body *body = &w->bodies[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    f64 farthest = is->reach + w->widest_radius + STALE_SIGHTING;
    if (distance2(body->at, focus->quarry) > farthest * farthest) return false;
    if (!is_alive(w, focus->target) || is->weapon == WEAPON_NONE) return false;

    u32 other = slot_of(focus->target);
    const Body *target = &w->bodies[other];
    f64 away2 = distance2(body->at, target->at), reach = reach_to(w, slot, other);
    f64 nearest = is->radius + type_of(w, other)->is.radius + ELBOW_ROOM;
    f64 close_to = is->weapon == WEAPON_RANGED ? is->preferred_range : reach * CLOSE_TO;
    f64 within = body->travelling ? close_to : reach * STRIKE_WITHIN;
    // One that has just missed a runner gets right up to it before the next blow.
    if (focus->outrun) within = nearest + (body->travelling ? ELBOW_ROOM : 3 * ELBOW_ROOM);
    if (is->weapon == WEAPON_MELEE && !target->placed && !body->placed) {
        // No use swinging at one who will have left by the time the blow lands.
        Vec then = along(target->at, target->velocity, is->wind_up_ticks * w->dt);
        if (distance2(body->at, then) > reach * reach) return false;
    }
    // One that cannot get closer attacks from where it is.
    if (w->orders[slot].stalled * 4u > w->settings.blocked_ticks || body->placed ||
        w->orders[slot].route == ROUTE_FAILED) {
        within = reach;
    }
    if (away2 > square(greater(lesser(within, reach), nearest))) return false;
    if (!can_hit_from(w, slot, body->at, body->z, other)) return false;

    if (w->clock.tick < focus->ready_at) return true;
    if (dot(body->heading, sub(target->at, body->at)) < LINED_UP * sqrt(away2)) return true;
    bool obstructed =
        is->weapon == WEAPON_RANGED && friend_in_line(w, slot, body->at, target->at, other);
    wake(w, slot, obstructed ? WAKE_NO_LINE : WAKE_IN_REACH);
    return true;
}

u32 gar_strike(World *w, Handle actor) {
    if (!is_alive(w, actor)) return 0;
    u32 slot = slot_of(actor);
    const TypeTuning *is = &type_of(w, slot)->is;
    Focus *focus = &w->focuses[slot];
    if (is->weapon == WEAPON_NONE || !is_alive(w, focus->target)) return 0;
    if (w->clock.tick < focus->ready_at || w->identities[slot].mode != MODE_GROUND) return 0;
    gar_act(w, actor, is->weapon == WEAPON_MELEE ? ACTION_STRIKE : ACTION_SHOOT, is->attack_ticks,
            true);
    w->acts[slot].blow_at = w->clock.tick + is->wind_up_ticks;
    w->ledgers[slot].blow_target = focus->target;
    focus->ready_at = w->clock.tick + is->interval_ticks;
    focus->chase_since = w->clock.tick;
    event_emit(w, EVENT_ATTACK, actor, focus->target, 0);
    return is->attack_ticks;
}

void combat_queue_hit(World *w, Handle attacker, Handle victim, f64 damage) {
    LIST_PUSH(w, w->hits, (Hit){attacker, victim, damage});
}

static void land_blow(World *w, u32 slot, u32 other) {
    const Body *body = &w->bodies[slot];
    const ActorType *type = type_of(w, slot);
    Vec offset = sub(w->bodies[other].at, body->at);
    f64 away = length(offset);
    if (away > reach_to(w, slot, other)) {
        w->focuses[slot].outrun = true;
        return;
    }
    if (dot(offset, body->heading) < type->half_arc.x * away - 1e-9) return;
    if (!can_hit_from(w, slot, body->at, body->z, other)) return;
    combat_queue_hit(w, w->identities[slot].handle, w->identities[other].handle, type->is.damage);
}

// It shoots at where it believes the target will be.
static void loose_shot(World *w, u32 slot, u32 other) {
    const Focus *focus = &w->focuses[slot];
    const Body *body = &w->bodies[slot], *target = &w->bodies[other];
    const Fact *fact = fact_about(w, slot, w->identities[other].handle);
    if (!fact) return;
    Vec mark = fact_place(w, fact);
    if (fact->visible || (focus->tracking && focus->target == fact->who)) {
        f64 flight = distance(body->at, target->at) / type_of(w, slot)->is.shot_speed;
        mark = along(target->at, target->velocity, flight);
    }
    projectile_launch(w, slot, chest_of(w, slot), mark, chest_of(w, other));
}

static void apply_hit(World *w, const Hit *hit) {
    if (!is_alive(w, hit->victim)) return;
    u32 slot = slot_of(hit->victim);
    Mind *mind = &w->minds[slot];
    event_emit(w, EVENT_HIT, hit->attacker, hit->victim, hit->damage);
    if (mind->health <= 0) return;
    w->ledgers[slot].hurt_by = hit->attacker;
    w->ledgers[slot].hurt_at = w->clock.tick + !w->clock.tick; // 0 is never
    actor_set_health(w, slot, mind->health - hit->damage);
    wake(w, slot, WAKE_HURT);
    if (mind->health > 0 && is_alive(w, hit->attacker)) {
        facts_feel_blow(w, slot, hit->attacker, hit->damage);
    }
}

void gar_resolve_combat(World *w) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        Act *act = &w->acts[slot];
        if (!act->blow_at || act->blow_at > w->clock.tick) continue;
        act->blow_at = 0;
        Handle target = w->ledgers[slot].blow_target;
        if (!w->identities[slot].alive || !is_alive(w, target)) continue;
        const TypeTuning *is = &type_of(w, slot)->is;
        sound_from(w, slot, is->weapon_sound, is->fight_radius, false);
        if (is->weapon == WEAPON_MELEE) land_blow(w, slot, slot_of(target));
        else loose_shot(w, slot, slot_of(target));
    }
    projectiles_fly(w);
    for (size_t i = 0; i < w->hits.count; i++) apply_hit(w, &w->hits.items[i]);
    w->hits.count = 0;
}

bool gar_damage(World *w, Handle victim, Handle attacker, f64 amount) {
    if (!is_alive(w, victim) || !is_sane(amount) || amount < 0) return false;
    apply_hit(w, &(Hit){attacker, victim, amount});
    return true;
}

static void die(World *w, u32 slot) {
    Body *body = &w->bodies[slot];
    motion_set_down(w, slot);
    order_stand(w, slot);
    actor_act(w, slot, ACTION_DIE, 0);
    facts_forget_all(w, slot);
    body->velocity = body->wish = vec(0, 0);
    body->travelling = false;
    w->focuses[slot] = (Focus){0};
    set_condition(w, slot, IS_HAS_TARGET | IS_TARGET_LOST | IS_HOPELESS | IS_OBSTRUCTED, false);
    Mind *mind = &w->minds[slot];
    mind->alert = mind->least_alert = mind->alertness = mind->weapon_ready = 0;
    mind->icon = 0;
    w->heeds[slot].news_at = 0;
    w->identities[slot].alive = false;
    grid_blur(&w->grid);
}

u32 gar_deaths(World *w) {
    w->listed = 0;
    for (size_t i = 0; i < w->dying.count; i++) {
        Handle actor = w->dying.items[i];
        if (!is_alive(w, actor) || w->minds[slot_of(actor)].health > 0) continue;
        die(w, slot_of(actor));
        event_emit(w, EVENT_DIED, actor, w->ledgers[slot_of(actor)].hurt_by, 0);
        list_actor(w, slot_of(actor), 0);
    }
    w->dying.count = 0;
    // Whoever was fighting them chooses again before it next acts.
    for (u32 slot = 0; w->listed && slot < actor_slots(w); slot++) {
        Handle target = w->focuses[slot].target;
        if (target && w->identities[slot].alive && !is_alive(w, target)) {
            stir(w, slot);
            w->minds[slot].rerank = true;
        }
    }
    return w->listed;
}

bool gar_attack_position(World *w, Handle actor, f64 range) {
    u32 slot = slot_of(actor);
    if (!is_alive(w, actor) || !is_alive(w, w->focuses[slot].target) || !is_sane(range))
        return false;
    const Map *map = &w->map;
    u32 other = slot_of(w->focuses[slot].target);
    Vec at = w->bodies[slot].at, quarry = w->focuses[slot].quarry;
    Vec bearing = unit_or(sub(at, quarry), scale(w->bodies[slot].heading, -1));
    Walker walker = travel_walker(w, slot);
    Footing footing = path_footing(walker.radius);
    // Its own bearing first, and then ever farther round on either side.
    for (int i = 0; i < 2 * BEARINGS; i++) {
        f64 turn = BEARING_STEP * ((i + 1) / 2) * (((u32)i + slot) % 2 ? 1 : -1);
        Vec place = along(quarry, rotate(bearing, angle_vector(turn)), range);
        if (walls_walk_cost(map, place, place, &footing) < 0) continue;
        f64 z = map_ground(map, place) + type_of(w, slot)->is.height * CHEST;
        f64 mark_z = map_ground(map, quarry) + type_of(w, other)->is.height * CHEST;
        if (!line_clear(map, place, z, quarry, mark_z, STOPS_SIGHT)) continue;
        if (friend_in_line(w, slot, place, quarry, other)) continue;
        if (gar_reaches(w, at.x, at.y, place.x, place.y, walker.radius, walker.link_rules)) {
            return answer_point(w, place);
        }
    }
    return false;
}
