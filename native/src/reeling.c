#include "reeling.h"

#include "actors.h"
#include "chance.h"

static const u16 ACTION_OF[REELS] = {ACTION_IDLE,   ACTION_RECOIL, ACTION_STUNNED, ACTION_DOWN,
                                     ACTION_GET_UP, ACTION_THROWN, ACTION_STRIKE,  ACTION_EXECUTED};
static const u32 CONDITION_OF[REELS] = {0,          IS_RECOILING, IS_FLOORED,   IS_FLOORED,
                                        IS_FLOORED, IS_GRAPPLING, IS_GRAPPLING, IS_GRAPPLING};

static void mark(World *w, u32 slot, enum Reel reel) {
    w->focuses[slot].reel = (u8)reel;
    set_condition(w, slot, IS_RECOILING | IS_FLOORED | IS_GRAPPLING, false);
    set_condition(w, slot, CONDITION_OF[reel], true);
    keep_steady(w, slot, 0);
}

void reeling_interrupt(World *w, u32 slot) {
    if (w->focuses[slot].reel) return;
    if (w->acts[slot].ends_at) actor_act(w, slot, ACTION_IDLE, 0);
    w->arms[slot].telegraph_until = 0;
    w->signals[slot].steady_until = 0;
    wake(w, slot, WAKE_ORDERS);
}

void reeling_set(World *w, u32 slot, enum Reel reel, u32 ticks) {
    Arms *arms = &w->arms[slot];
    actor_act(w, slot, w->identities[slot].mode == MODE_AIRBORNE ? ACTION_FALL : ACTION_OF[reel],
              ticks);
    mark(w, slot, reel);
    if (!reel) return;
    w->acts[slot].ends_at = w->bodies[slot].held_until = w->clock.tick + (ticks ? ticks : 1);
    w->bodies[slot].wish = vec(0, 0);
    w->orders[slot].footwork = 0;
    w->focuses[slot].turn_spent = true;
    arms->guard_until = arms->telegraph_until = arms->dodge_until = 0;
    arms->stance = STANCE_NONE;
}

bool gar_afflict(World *w, Handle actor, u8 effect) {
    if (!is_alive(w, actor) || !effect || effect > EFFECT_KNOCKDOWN) return false;
    u32 slot = slot_of(actor);
    const TypeTuning *is = &type_of(w, slot)->is;
    // The reels are in the same order as the effects. Nobody can be kept down, or kept stunned.
    if (w->focuses[slot].reel >= effect || w->identities[slot].mode == MODE_LINK) return false;
    u32 ticks = effect == EFFECT_STAGGER ? is->recoil_ticks
                : effect == EFFECT_STUN
                    ? is->stun_ticks
                    : draw_ticks(w, slot, is->least_down_ticks, is->most_down_ticks);
    reeling_set(w, slot, effect, ticks);
    if (effect == EFFECT_STAGGER) return true;
    w->arms[slot].spared_until = w->clock.tick + ticks + is->get_up_ticks + is->grace_ticks;
    w->arms[slot].was_thrown = false;
    return true;
}

bool gar_execute(World *w, Handle victim, Handle by, u32 ticks) {
    u32 slot = slot_of(victim);
    if (!is_alive(w, victim) || !is_alive(w, by) || w->identities[slot].mode != MODE_GROUND)
        return false;
    reeling_set(w, slot, REEL_EXECUTED, ticks);
    w->arms[slot].partner = by;
    return true;
}

// Nothing softens it, but it is spared if its executioner has been struck down meanwhile.
static void finish_execution(World *w, u32 slot) {
    Handle by = w->arms[slot].partner;
    if (!is_alive(w, by) || w->focuses[slot_of(by)].reel > REEL_RECOIL) return;
    event_emit(w, EVENT_HIT, by, w->identities[slot].handle, w->minds[slot].health);
    w->ledgers[slot].hurt_by = by;
    actor_set_health(w, slot, 0);
}

void reeling_end(World *w, u32 slot) {
    if (w->focuses[slot].reel == REEL_EXECUTED) finish_execution(w, slot);
    if (w->focuses[slot].reel != REEL_DOWN) {
        reeling_set(w, slot, REEL_NONE, 0);
    } else if (w->identities[slot].mode == MODE_GROUND) {
        reeling_set(w, slot, REEL_RISING, type_of(w, slot)->is.get_up_ticks);
        wake(w, slot, WAKE_RISING);
    }
}

void reeling_grapple(World *w, u32 thrower, u32 thrown) {
    // A tick longer, so that it is the thrower who ends it, if the thrower still can.
    reeling_set(w, thrown, REEL_THROWN, w->acts[thrower].ends_at - w->clock.tick + 1);
    mark(w, thrower, REEL_THROWING);
    w->orders[thrower].footwork = 0;
    w->arms[thrower].partner = w->identities[thrown].handle;
    w->arms[thrown].partner = w->identities[thrower].handle;
    event_emit(w, EVENT_THROWN, w->identities[thrower].handle, w->identities[thrown].handle, 0);
}

void reeling_take_off(World *w, u32 slot) {
    if (w->focuses[slot].reel == REEL_DOWN) w->acts[slot].action = ACTION_FALL;
    else reeling_set(w, slot, REEL_NONE, 0);
    set_condition(w, slot, IS_FALLING, true);
}

void reeling_land(World *w, u32 slot) {
    set_condition(w, slot, IS_FALLING, false);
    if (w->focuses[slot].reel && w->acts[slot].action == ACTION_FALL)
        w->acts[slot].action = ACTION_OF[w->focuses[slot].reel];
}
