#include "perception/alerts.h"

#include "core/events.h"
#include "core/parallel.h"
#include "core/world.h"
#include "perception/stimuli.h"

// An NPC that has just heard a fight, or seen an ally in one, is not startled to see the enemy.
static bool expects_a_fight(const World *w, u32 slot) {
    const Attention *attention = &w->attentions[slot];
    return attention->stimulus >= STIMULUS_MELEE &&
           w->clock.tick - attention->noticed_at < type_of(w, slot)->is.forewarned_ticks;
}

static void list_triggered(void *world, u32 first, u32 end) {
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

u32 gar_alert_changes(World *w) { return parallel_for_lookers(w, list_triggered); }

bool gar_set_alertness(World *w, Handle actor, u8 level, u8 least_alert, bool weapon_ready) {
    if (!is_alive(w, actor) || level >= LEVELS || least_alert >= ALERTS) return false;
    Mind *mind = &w->minds[slot_of(actor)];
    if (level != mind->alertness) event_emit(w, EVENT_ALERTNESS, actor, 0, level);
    mind->alertness = level;
    mind->least_alert = least_alert;
    w->sense_requests[slot_of(actor)].icon_due = true;
    if (mind->weapon_ready && !weapon_ready) w->fighters[slot_of(actor)].drawn = false;
    mind->weapon_ready = weapon_ready;
    return mind->alert < least_alert;
}
