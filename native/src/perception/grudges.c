#include "perception/grudges.h"

#include "core/events.h"
#include "core/neighbours.h"
#include "perception/facts.h"
#include "perception/hearing.h"

#define FOR_GRUDGES(grudge, w, slot)                                                               \
    for (Grudge *grudge = grudges_of(w, slot), *end_ = grudge + GRUDGES_PER_ACTOR; grudge < end_;  \
         grudge++)

static bool can_hold(const World *w, u32 slot, u32 other) {
    const TypeTuning *is = &type_of(w, slot)->is;
    return is->grudge_ticks && !is->player && relation_of_sides(w, slot, other) == RELATION_NEUTRAL;
}

static void end(World *w, u32 slot, Grudge *grudge) {
    event_emit(w, EVENT_GRUDGE, w->identities[slot].handle, grudge->who, 0);
    *grudge = (Grudge){0};
}

// With no room left, it replaces the grudge that would fade first.
static void hold(World *w, u32 slot, Handle against, u32 until) {
    Grudge *held = grudge_against(w, slot, against);
    if (held) {
        if (until > held->until) held->until = until;
        return;
    }
    held = grudges_of(w, slot);
    FOR_GRUDGES(grudge, w, slot) {
        if (grudge->until < held->until) held = grudge;
    }
    if (held->who) end(w, slot, held);
    *held = (Grudge){against, until};
    w->clock.grudges = true;
    event_emit(w, EVENT_GRUDGE, w->identities[slot].handle, against, 1);
    facts_drop_stale(w, slot);
}

static u32 fades_at(const World *w, u32 slot) {
    return w->clock.tick + type_of(w, slot)->is.grudge_ticks;
}

// An NPC's stray shot or wide swing starts no feud.
static bool was_meant(const World *w, const Hit *hit) {
    u32 attacker = slot_of(hit->attacker);
    return hit->commanded || type_of(w, attacker)->is.player ||
           w->targeting[attacker].target == hit->victim;
}

// A victim that is killed or knocked out makes no sound, so it must be seen.
static bool is_witness(World *w, u32 slot, u32 victim, u32 attacker) {
    if (!(type_of(w, slot)->is.interpreters & INTERPRETER_ALLY_DAMAGED) || is_unconscious(w, slot))
        return false;
    if (w->minds[victim].health > 0 && !is_unconscious(w, victim) &&
        hearing_straight(w, slot, spot_of(w, victim), type_of(w, victim)->is.fight_radius) ==
            EARSHOT_IN)
        return true;
    Eyes eyes = sight_eyes(w, slot);
    return sight_is_clear(w, &eyes, victim) || sight_is_clear(w, &eyes, attacker);
}

void grudges_on_hit(World *w, const Hit *hit) {
    u32 victim = slot_of(hit->victim), attacker = slot_of(hit->attacker);
    if (!is_alive(w, hit->attacker) || relation_of_sides(w, victim, attacker) != RELATION_NEUTRAL ||
        w->identities[attacker].concealment || !was_meant(w, hit))
        return;
    if (can_hold(w, victim, attacker) && w->minds[victim].health > 0 && !is_unconscious(w, victim))
        hold(w, victim, hit->attacker, fades_at(w, victim));
    if (type_of(w, victim)->is.player) return; // its followers have the `defend_player` select
    neighbours_gather(w, w->bodies[victim].at, type_of(w, victim)->is.ally_range);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        if (slot == victim || relation_of_sides(w, slot, victim) != RELATION_ALLIED ||
            !can_hold(w, slot, attacker) || !is_witness(w, slot, victim, attacker))
            continue;
        hold(w, slot, hit->attacker, fades_at(w, slot));
        Spot from = hit->by_shot ? hit->shot_from : spot_of(w, attacker);
        facts_tell(w, slot, hit->attacker, from, LEARNT_WITNESS, hit->victim);
    }
}

void grudges_look(World *w, Eyes *eyes) {
    FOR_GRUDGES(grudge, w, eyes->slot) {
        if (is_alive(w, grudge->who) &&
            relation_of(w, eyes->slot, slot_of(grudge->who)) == RELATION_HOSTILE)
            sight_enemy(w, eyes, slot_of(grudge->who), false);
    }
}

bool grudge_is_shared(const World *w, u32 caller, u32 ally, Handle enemy) {
    if (!is_alive(w, enemy) || !grudge_against(w, caller, enemy)) return true;
    return can_hold(w, ally, slot_of(enemy)) ||
           relation_of(w, ally, slot_of(enemy)) == RELATION_HOSTILE;
}

void grudge_share(World *w, u32 caller, u32 ally, Handle enemy) {
    const Grudge *grudge = w->clock.grudges ? grudge_against(w, caller, enemy) : NULL;
    if (grudge && can_hold(w, ally, slot_of(enemy))) hold(w, ally, enemy, grudge->until);
}

void grudge_end(World *w, u32 slot, Handle against) {
    Grudge *grudge = w->clock.grudges && against ? grudge_against(w, slot, against) : NULL;
    if (grudge) end(w, slot, grudge);
}

void grudges_end_against_side(World *w, u32 slot, u8 side) {
    if (!w->clock.grudges) return;
    FOR_GRUDGES(grudge, w, slot) {
        if (is_present(w, grudge->who) && w->identities[slot_of(grudge->who)].side == side)
            end(w, slot, grudge);
    }
}

bool grudges_lapse(World *w, u32 slot, bool *any_left) {
    bool lapsed = false;
    FOR_GRUDGES(grudge, w, slot) {
        if (!grudge->who) continue;
        if (w->clock.tick < grudge->until && is_alive(w, grudge->who) &&
            w->identities[slot].alive &&
            relation_of_sides(w, slot, slot_of(grudge->who)) == RELATION_NEUTRAL) {
            *any_left = true;
        } else {
            end(w, slot, grudge);
            lapsed = true;
        }
    }
    return lapsed;
}

void grudges_clear(World *w, u32 slot) {
    if (w->clock.grudges) FOR_GRUDGES(grudge, w, slot) *grudge = (Grudge){0};
}
