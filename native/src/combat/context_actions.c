#include "combat/context_actions.h"

#include "combat/melee.h"
#include "core/parallel.h"
#include "core/world.h"
#include "perception/looks.h"
#include "perception/senses.h"
#include "perception/stimuli.h"

// It was fighting a moment ago, or it is wary and on the hunt.
static bool expects_attack(const World *w, u32 slot) {
    if (w->minds[slot].alert < ALERT_MEDIUM) return false;
    return (w->targeting[slot].target && w->minds[slot].alert == ALERT_COMBAT) ||
           (is_searching(w, slot) && w->clock.tick < w->histories[slot].wary_until);
}

static u8 context_of(const World *w, u32 slot) {
    const Mind *mind = &w->minds[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    if (w->targeting[slot].hit_reaction == HIT_REACTION_EXECUTED) return 0;
    bool unaware = !is_engaged(w, slot) && (is_unconscious(w, slot) || !expects_attack(w, slot));
    int open = unaware * CONTEXT_STEALTH_KILL |
               (mind->health < is->execute_below) * CONTEXT_EXECUTE |
               (mind->alert <= ALERT_LOW) * CONTEXT_TALK;
    if (is_unconscious(w, slot)) open &= ~CONTEXT_TALK;
    if (w->targeting[slot].role == ROLE_TURN && melee_can_be_countered(w, slot))
        open |= CONTEXT_COUNTER;
    if (open & (CONTEXT_STEALTH_KILL | CONTEXT_EXECUTE)) open |= CONTEXT_DOMINATE;
    if (is->context & CONTEXT_MOUNT && !w->attachments[slot].bond) open |= CONTEXT_MOUNT;
    return (u8)(open & is->context * w->identities[slot].alive);
}

static void offer_context(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i];
        Mind *mind = &w->minds[slot];
        mind->context = context_of(w, slot);
        if (mind->attending && override_has_ended(w, slot)) mind->attending = false;
    }
}

void gar_offer_context(World *w) { parallel_for_lookers(w, offer_context); }

u8 gar_context(World *w, Handle actor) {
    return is_alive(w, actor) ? context_of(w, slot_of(actor)) : 0;
}
