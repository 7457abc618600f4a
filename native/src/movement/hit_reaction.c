#include "movement/hit_reaction.h"

#include "core/actor_random.h"
#include "core/actors.h"
#include "core/events.h"
#include "core/world.h"

static const u16 ACTION_OF[HIT_REACTIONS] = {ACTION_IDLE,   ACTION_RECOIL,  ACTION_STUNNED,
                                             ACTION_DOWN,   ACTION_GET_UP,  ACTION_THROWN,
                                             ACTION_STRIKE, ACTION_EXECUTED};
static const u32 CONDITION_OF[HIT_REACTIONS] = {
    0, IS_RECOILING, IS_FLOORED, IS_FLOORED, IS_FLOORED, IS_GRAPPLING, IS_GRAPPLING, IS_GRAPPLING};

static void set_hit_reaction(World *w, u32 slot, enum HitReaction hit_reaction) {
    w->targeting[slot].hit_reaction = (u8)hit_reaction;
    set_condition(w, slot, IS_RECOILING | IS_FLOORED | IS_GRAPPLING, false);
    set_condition(w, slot, CONDITION_OF[hit_reaction], true);
    keep_steady(w, slot, 0);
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
    if (!is_alive(w, actor) || !effect || effect > EFFECT_KNOCKDOWN) return false;
    u32 slot = slot_of(actor);
    const TypeTuning *is = &type_of(w, slot)->is;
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
    event_emit(w, EVENT_HIT, by, w->identities[slot].handle, w->minds[slot].health);
    w->histories[slot].hurt_by = by;
    actor_set_health(w, slot, 0);
}

void hit_reaction_end(World *w, u32 slot) {
    if (w->targeting[slot].hit_reaction == HIT_REACTION_EXECUTED) finish_execution(w, slot);
    if (w->targeting[slot].hit_reaction != HIT_REACTION_DOWN) {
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
    if (w->targeting[slot].hit_reaction == HIT_REACTION_DOWN) w->acts[slot].action = ACTION_FALL;
    else hit_reaction_start(w, slot, HIT_REACTION_NONE, 0);
    set_condition(w, slot, IS_FALLING, true);
}

void hit_reaction_land(World *w, u32 slot) {
    set_condition(w, slot, IS_FALLING, false);
    if (w->targeting[slot].hit_reaction && w->acts[slot].action == ACTION_FALL)
        w->acts[slot].action = ACTION_OF[w->targeting[slot].hit_reaction];
}
