#include "watches.h"

#include "combat.h"
#include "facts.h"
#include "groups.h"
#include "hearing.h"
#include "melee.h"
#include "notice.h"

// One who has just heard a fight, or seen a friend in one, is not startled to see the enemy.
static bool expects_a_fight(const World *w, u32 slot) {
    static const f64 JUST_NOW = 5;
    const Attention *attention = &w->attentions[slot];
    return attention->stimulus >= STIMULUS_MELEE &&
           w->clock.tick - attention->noticed_at < ticks_in(w, JUST_NOW);
}

static void list_roused(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i];
        Mind *mind = &w->minds[slot];
        u32 now = w->clock.tick, reasons = mind->alert_triggers;
        mind->alert_triggers = 0;
        if (reasons & TRIGGER_ENEMY) {
            mind->alert_decays_at = now + type_of(w, slot)->is.calm_ticks;
            if (mind->alert == ALERT_COMBAT) reasons &= is_engaged(w, slot) ? 0 : TRIGGER_NOTICED;
            else if (expects_a_fight(w, slot)) reasons &= ~(u32)TRIGGER_STARTLED;
        } else if (reasons & TRIGGER_RECOGNISING) {
            mind->alert_triggers = reasons & TRIGGER_NOTICED;
            reasons = 0;
        }
        reasons |=
            ((mind->alert > mind->least_alert) & (now >= mind->alert_decays_at)) * TRIGGER_DECAY;
        reasons |= ((mind->review_at != 0) & (now >= mind->review_at)) * TRIGGER_REVIEW;
        if (reasons && w->identities[slot].alive && !type_of(w, slot)->is.player)
            list_actor(w, slot, reasons);
    }
}

u32 gar_alert_changes(World *w) { return parallel_for_lookers(w, list_roused); }

// With `all` false, stops at the first and lists nobody.
static bool find_idle_allies(World *w, u32 slot, bool all) {
    f64 radius = type_of(w, slot)->is.help_radius;
    const u8 *relations = w->relations[w->identities[slot].side];
    Vec at = sub(w->bodies[slot].at, w->map.origin);
    FOR_WITHIN(near, &w->grid, at, radius) {
        if (!(!is_engaged_or_in_group(w, near->slot) & (relations[near->side] == RELATION_ALLIED) &
              (near->slot != slot)))
            continue;
        if (!w->identities[near->slot].alive ||
            !hearing_reaches(w, near->slot, w->bodies[slot].at, radius))
            continue;
        // One who has given up on this enemy, or may not go after it, knows all that it needs to.
        const Fact *fact = fact_about_enemy(w, near->slot, w->targeting[slot].target);
        if (fact && (fact->standing == STANDING_SHUNNED ||
                     (fact->standing == STANDING_THREAT && fact->visible)))
            continue;
        if (!all) return true;
        list_actor(w, near->slot, 0);
    }
    return false;
}

// Everyone has moved since the grid was sorted, but by less than matters to a shout.
static void list_callers(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i];
        const Targeting *targeting = &w->targeting[slot];
        Mind *mind = &w->minds[slot];
        const TypeTuning *is = &type_of(w, slot)->is;
        if (w->clock.tick < mind->help_at || !w->identities[slot].alive || !is->help_ticks)
            continue;
        if (!targeting->tracking || targeting->target == mind->told_of || is_group_member(w, slot))
            continue;
        mind->help_at = w->clock.tick + is->help_ticks;
        if (find_idle_allies(w, slot, false)) list_actor(w, slot, 0);
    }
}

u32 gar_help_wanted(World *w) { return parallel_for_lookers(w, list_callers); }

u32 gar_tell_allies(World *w, Handle actor, Handle about) {
    w->listed = 0;
    const Fact *known = is_alive(w, actor) ? fact_about(w, slot_of(actor), about) : NULL;
    if (!known || !is_alive(w, about)) return 0;
    find_idle_allies(w, slot_of(actor), true);
    Vec at = fact_place(w, known);
    for (u32 i = 0; i < w->listed; i++) {
        gar_tell(w, w->identities[w->listed_slots[i]].handle, about, at.x, at.y,
                 AWARENESS_DEFINITE);
    }
    return w->listed;
}

static u8 context_of(const World *w, u32 slot) {
    const Mind *mind = &w->minds[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    if (w->targeting[slot].hit_reaction == HIT_REACTION_EXECUTED) return 0;
    int open = !is_engaged(w, slot) * CONTEXT_STEALTH_KILL |
               (mind->health < is->execute_below) * CONTEXT_EXECUTE |
               (mind->alert <= ALERT_LOW) * CONTEXT_TALK;
    if (w->targeting[slot].role == ROLE_TURN && melee_can_be_countered(w, slot))
        open |= CONTEXT_COUNTER;
    if (open & (CONTEXT_STEALTH_KILL | CONTEXT_EXECUTE)) open |= CONTEXT_DOMINATE;
    if (is->context & CONTEXT_MOUNT && !w->attachments[slot].bond) open |= CONTEXT_MOUNT;
    return (u8)(open & is->context * w->identities[slot].alive);
}

static void offer_context(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++)
        w->minds[w->lookers.items[i]].context = context_of(w, w->lookers.items[i]);
}

void gar_offer_context(World *w) { parallel_for_lookers(w, offer_context); }

u8 gar_context(World *w, Handle actor) {
    return is_alive(w, actor) ? context_of(w, slot_of(actor)) : 0;
}

bool gar_set_alertness(World *w, Handle actor, u8 level, u8 least_alert, u16 icon,
                       bool weapon_ready) {
    if (!is_alive(w, actor) || level >= LEVELS || least_alert >= ALERTS) return false;
    Mind *mind = &w->minds[slot_of(actor)];
    if (level != mind->alertness) event_emit(w, EVENT_ALERTNESS, actor, 0, level);
    mind->alertness = level;
    mind->least_alert = least_alert;
    mind->icon = icon;
    if (mind->weapon_ready && !weapon_ready) w->fighters[slot_of(actor)].drawn = false;
    mind->weapon_ready = weapon_ready;
    return mind->alert < least_alert;
}

typedef struct {
    u32 slot, now;
    u16 line;
} Speech;

static bool has_just_spoken(const World *w, u32 other, const void *context) {
    const Speech *speech = context;
    const History *theirs = &w->histories[other];
    if (!theirs->said_at || relation_of(w, speech->slot, other) != RELATION_ALLIED) return false;
    const TypeTuning *is = &type_of(w, speech->slot)->is;
    return speech->now - theirs->said_at <
           (theirs->said == speech->line ? is->same_line_ticks : is->any_line_ticks);
}

bool gar_speak(World *w, Handle actor, u16 line) {
    if (!is_alive(w, actor) || type_of(w, slot_of(actor))->is.silent) return false;
    u32 slot = slot_of(actor), now = w->clock.tick + 1; // 0 is never
    const TypeTuning *is = &type_of(w, slot)->is;
    History *history = &w->histories[slot];
    if (history->said_at && now - history->said_at < is->talk_ticks) return false;
    if (grid_any(w, w->bodies[slot].at, is->talk_radius, has_just_spoken,
                 &(Speech){slot, now, line}))
        return false;
    history->said_at = now;
    history->said = line;
    event_emit(w, EVENT_TALK, actor, 0, line);
    return true;
}

static void list_woken(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first; slot < end; slot++) {
        Signal *signal = &w->signals[slot];
        u32 reasons = signal->pending & (signal->waits | WAKE_ORDERS);
        u64 changed = signal->conditions ^ signal->conditions_seen;
        if (w->clock.tick >= signal->wake_at) reasons |= WAKE_TIME;
        signal->pending = 0;
        if (!(reasons | changed)) continue;
        signal->conditions_seen = signal->conditions;
        if (changed & type_of(w, slot)->is.watched_conditions) reasons |= WAKE_CONDITIONS;
        if (reasons && w->identities[slot].alive) list_actor(w, slot, reasons);
    }
}

static bool may_simply_strike(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    return targeting->role != ROLE_TURN &&
           distance(w->bodies[slot].at, targeting->last_known_position) >=
               weapon_of(w, slot)->is.least_range;
}

u32 gar_collect_wakes(World *w) {
    u32 woken = parallel_for_slots(w, list_woken), kept = 0;
    for (u32 i = 0; i < woken; i++) {
        u32 slot = w->listed_slots[kept] = w->listed_slots[i];
        u32 reasons = w->listed_reasons[kept] = w->listed_reasons[i];
        if (i + PREFETCH_AHEAD < woken) {
            u32 later = w->listed_slots[i + PREFETCH_AHEAD];
            prefetch(&w->targeting[later]), prefetch(&w->fighters[later].technique),
                prefetch(&w->histories[later]);
        }
        if (reasons == WAKE_STRIKE && may_simply_strike(w, slot))
            gar_strike(w, w->identities[slot].handle, 0);
        else kept++;
    }
    return w->listed = kept;
}
