#include "movement/hit_reaction.h"

#include "core/actor_random.h"
#include "core/actors.h"
#include "core/events.h"
#include "core/world.h"
#include "map/stature.h"

static const u16 ACTION_OF[HIT_REACTIONS] = {ACTION_IDLE,   ACTION_RECOIL,   ACTION_STUNNED,
                                             ACTION_DOWN,   ACTION_GET_UP,   ACTION_THROWN,
                                             ACTION_STRIKE, ACTION_EXECUTED, ACTION_UNCONSCIOUS};
static const u32 CONDITION_OF[HIT_REACTIONS] = {
    0,          IS_RECOILING, IS_FLOORED,   IS_FLOORED,
    IS_FLOORED, IS_GRAPPLING, IS_GRAPPLING, IS_GRAPPLING,
    IS_FLOORED};

static void set_hit_reaction(World *w, u32 slot, enum HitReaction hit_reaction) {
    w->targeting[slot].hit_reaction = (u8)hit_reaction;
    set_condition(w, slot, IS_RECOILING | IS_FLOORED | IS_GRAPPLING, false);
    set_condition(w, slot, CONDITION_OF[hit_reaction], true);
    keep_steady(w, slot, 0);
    bool unconscious = hit_reaction == HIT_REACTION_UNCONSCIOUS;
    if (unconscious == is_unconscious(w, slot)) return;
    w->poses[slot].unconscious = unconscious;
    w->clock.posed = w->clock.knockouts_due = true;
}

static Vec3 unit(Vec3 way) {
    f64 size = sqrt(square(way.x) + square(way.y) + square(way.z));
    return size > 1e-9 ? (Vec3){way.x / size, way.y / size, way.z / size} : (Vec3){0, 0, 0};
}

void hit_report(World *w, const Hit *hit, f64 damage) {
    u32 slot = slot_of(hit->victim), other = slot_of(hit->attacker);
    Spot at = hit->at;
    Vec3 way = hit->way;
    u16 weapon = hit->weapon;
    if (!hit->by_shot) at = spot(w->bodies[slot].at, chest_height(w, slot));
    if (!hit->by_shot && is_present(w, hit->attacker)) {
        Vec level = sub(at.at, w->bodies[other].at);
        way = (Vec3){level.x, level.y, at.z - chest_height(w, other)};
        at.at = along(at.at, normalize_or(level, vec(0, 0)), -type_of(w, slot)->is.radius);
        if (hit->kind == DAMAGE_MELEE || hit->kind == DAMAGE_EXECUTION)
            weapon = w->targeting[other].in_hand;
    }
    event_emit(w, EVENT_HIT, hit->attacker, hit->victim, damage);
    event_describe_last(w, at, unit(way), weapon, hit->kind);
}

void interrupt_attack(World *w, u32 slot) {
    if (w->targeting[slot].hit_reaction) return;
    if (w->acts[slot].ends_at) actor_act(w, slot, ACTION_IDLE, 0);
    w->fighters[slot].telegraph_until = 0;
    w->signals[slot].steady_until = 0;
    wake(w, slot, WAKE_ORDERS);
}

void hit_reaction_start(World *w, u32 slot, enum HitReaction hit_reaction, u32 ticks) {
    Fighter *fighter = &w->fighters[slot];
    actor_act(w, slot,
              w->identities[slot].mode == MODE_AIRBORNE ? ACTION_FALL : ACTION_OF[hit_reaction],
              ticks);
    set_hit_reaction(w, slot, hit_reaction);
    if (!hit_reaction) return;
    w->acts[slot].ends_at = w->bodies[slot].held_until = w->clock.tick + (ticks ? ticks : 1);
    w->bodies[slot].wish = vec(0, 0);
    w->orders[slot].footwork = 0;
    w->targeting[slot].turn_spent = true;
    fighter->guard_until = fighter->telegraph_until = fighter->dodge_until = 0;
    fighter->stance = STANCE_NONE;
}

bool gar_apply_effect(World *w, Handle actor, u8 effect) {
    if (!is_alive(w, actor) || !effect || effect > EFFECT_KNOCKOUT) return false;
    u32 slot = slot_of(actor);
    const TypeTuning *is = &type_of(w, slot)->is;
    if (effect == EFFECT_KNOCKOUT && is->unconscious_ticks) {
        if (w->identities[slot].mode == MODE_LINK ||
            w->targeting[slot].hit_reaction == HIT_REACTION_EXECUTED)
            return false;
        hit_reaction_start(w, slot, HIT_REACTION_UNCONSCIOUS, is->unconscious_ticks);
        return true;
    }
    if (effect == EFFECT_KNOCKOUT) effect = EFFECT_STUN;
    // HitReaction and Effect have the same order. A repeated effect does not restart, so that no
    // actor can be stun-locked.
    if (w->targeting[slot].hit_reaction >= effect || w->identities[slot].mode == MODE_LINK)
        return false;
    u32 ticks = effect == EFFECT_STAGGER ? is->recoil_ticks
                : effect == EFFECT_STUN
                    ? is->stun_ticks
                    : random_ticks(w, slot, is->least_down_ticks, is->most_down_ticks);
    hit_reaction_start(w, slot, effect, ticks);
    if (effect == EFFECT_STAGGER) return true;
    w->fighters[slot].spared_until = w->clock.tick + ticks + is->get_up_ticks + is->grace_ticks;
    w->fighters[slot].was_thrown = false;
    return true;
}

bool gar_wake_up(World *w, Handle actor) {
    if (!is_alive(w, actor) || !is_unconscious(w, slot_of(actor))) return false;
    u32 slot = slot_of(actor);
    hit_reaction_start(w, slot, HIT_REACTION_RISING, type_of(w, slot)->is.get_up_ticks);
    return true;
}

u32 gar_knockout_changes(World *w) {
    w->listed = 0;
    for (u32 slot = 0; w->clock.knockouts_due && slot < actor_slots(w); slot++) {
        Pose *pose = &w->poses[slot];
        if (pose->unconscious == pose->listed_out) continue;
        pose->listed_out = pose->unconscious;
        if (w->identities[slot].alive) list_actor(w, slot, pose->unconscious);
    }
    w->clock.knockouts_due = false;
    return w->listed;
}

bool gar_execute(World *w, Handle victim, Handle by, u32 ticks) {
    u32 slot = slot_of(victim);
    if (!is_alive(w, victim) || !is_alive(w, by) || w->identities[slot].mode != MODE_GROUND)
        return false;
    hit_reaction_start(w, slot, HIT_REACTION_EXECUTED, ticks);
    w->fighters[slot].partner = by;
    return true;
}

// No shield reduces an execution. The victim lives if the executioner has been stunned, floored or
// killed meanwhile.
static void finish_execution(World *w, u32 slot) {
    Handle by = w->fighters[slot].partner;
    if (!is_alive(w, by) || w->targeting[slot_of(by)].hit_reaction > HIT_REACTION_RECOIL) return;
    Hit hit = {.attacker = by, .victim = w->identities[slot].handle, .kind = DAMAGE_EXECUTION};
    hit_report(w, &hit, w->minds[slot].health);
    w->histories[slot].hurt_by = by;
    actor_set_health(w, slot, 0);
}

void hit_reaction_end(World *w, u32 slot) {
    if (w->targeting[slot].hit_reaction == HIT_REACTION_EXECUTED) finish_execution(w, slot);
    if (w->targeting[slot].hit_reaction == HIT_REACTION_UNCONSCIOUS) {
        // One that is carried or falling wakes once it lies on the ground.
        if (w->identities[slot].mode == MODE_GROUND) gar_wake_up(w, w->identities[slot].handle);
    } else if (w->targeting[slot].hit_reaction != HIT_REACTION_DOWN) {
        hit_reaction_start(w, slot, HIT_REACTION_NONE, 0);
    } else if (w->identities[slot].mode == MODE_GROUND) {
        hit_reaction_start(w, slot, HIT_REACTION_RISING, type_of(w, slot)->is.get_up_ticks);
        wake(w, slot, WAKE_RISING);
    }
}

void hit_reaction_grapple(World *w, u32 thrower, u32 thrown) {
    // One tick longer than the thrower's move, so that the thrower ends the hold if it still can.
    hit_reaction_start(w, thrown, HIT_REACTION_THROWN,
                       w->acts[thrower].ends_at - w->clock.tick + 1);
    set_hit_reaction(w, thrower, HIT_REACTION_THROWING);
    w->orders[thrower].footwork = 0;
    w->fighters[thrower].partner = w->identities[thrown].handle;
    w->fighters[thrown].partner = w->identities[thrower].handle;
    event_emit(w, EVENT_THROWN, w->identities[thrower].handle, w->identities[thrown].handle, 0);
}

void hit_reaction_take_off(World *w, u32 slot) {
    if (w->targeting[slot].hit_reaction == HIT_REACTION_DOWN || is_unconscious(w, slot))
        w->acts[slot].action = ACTION_FALL;
    else hit_reaction_start(w, slot, HIT_REACTION_NONE, 0);
    set_condition(w, slot, IS_FALLING, true);
}

void hit_reaction_land(World *w, u32 slot) {
    set_condition(w, slot, IS_FALLING, false);
    if (w->targeting[slot].hit_reaction && w->acts[slot].action == ACTION_FALL)
        w->acts[slot].action = ACTION_OF[w->targeting[slot].hit_reaction];
}
