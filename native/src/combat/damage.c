#include "combat/damage.h"

#include "combat/group_combat.h"
#include "combat/morale.h"
#include "combat/rhythm.h"
#include "combat/under_fire.h"
#include "core/actors.h"
#include "core/events.h"
#include "movement/hit_reaction.h"
#include "perception/facts.h"
#include "perception/grudges.h"

// The actor that the victim holds between itself and this attacker, or 0.
static Handle human_shield(const World *w, u32 slot, Handle attacker) {
    const Attachment *own = &w->attachments[slot];
    if (own->bond != BOND_SHIELDED || !is_present(w, attacker)) return 0;
    const Body *body = &w->bodies[slot];
    Vec way = normalize_or(sub(w->bodies[slot_of(attacker)].at, body->at), body->heading);
    return dot(way, body->heading) >= type_of(w, slot)->is.human_shield_cosine ? own->partner : 0;
}

static void note_quick_damage(World *w, u32 slot, f64 damage) {
    Fighter *fighter = &w->fighters[slot];
    bool quick = w->clock.tick - w->histories[slot].hurt_at <= w->settings.quick_ticks;
    fighter->quick_damage = (f32)min(fighter->quick_damage * quick + damage, 1e9);
    if (fighter->quick_damage < w->settings.quick_damage) return;
    fighter->quick_damage = 0;
    fighter->punished = true;
}

static void react_to_hit(World *w, u32 slot, const Hit *hit, f64 damage) {
    if (hit->by_hand && hit->effect != EFFECT_KNOCKOUT &&
        w->targeting[slot].hit_reaction == HIT_REACTION_DOWN &&
        w->acts[slot].action_tick != w->clock.tick) {
        hit_reaction_end(w, slot);
    } else if (hit->effect && (damage >= type_of(w, slot)->is.poise || hit->damage == BLOCKED ||
                               hit->unshielded)) {
        bool thrown = hit->unshielded && !hit->commanded;
        if (hit->commanded || thrown || w->clock.tick >= w->fighters[slot].spared_until)
            gar_apply_effect(w, hit->victim, hit->effect);
        w->fighters[slot].was_thrown |= thrown;
    }
    if (w->targeting[slot].role == ROLE_WAITING && hit->attacker &&
        hit->attacker == w->targeting[slot].target)
        rhythm_provoke(w, slot);
    if (w->targeting[slot].role != ROLE_TURN || hit->damage == BLOCKED || !hit->attacker) return;
    w->targeting[slot].turn_spent = w->clock.circles_dirty = true;
}

// A game that resolves its own guns reports their hits with the `damage` command.
static bool comes_from_afar(const World *w, u32 slot, const Hit *hit) {
    return is_present(w, hit->attacker) &&
           (hit->kind == DAMAGE_BEAM ||
            (hit->commanded &&
             spot_distance(&w->map, spot_of(w, slot), spot_of(w, slot_of(hit->attacker))) >
                 type_of(w, slot)->is.short_range));
}

void apply_hit(World *w, const Hit *hit) {
    if (!is_alive(w, hit->victim)) return;
    Handle shield = hit->commanded ? 0 : human_shield(w, slot_of(hit->victim), hit->attacker);
    if (shield) {
        event_emit(w, EVENT_BLOCKED, hit->victim, hit->attacker, 0);
        apply_hit(w, &(Hit){.attacker = hit->attacker,
                            .victim = shield,
                            .weapon = hit->weapon,
                            .kind = hit->kind,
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
    if (hit->damage != BLOCKED) hit_report(w, hit, damage);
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
    if (mind->health > 0) react_to_hit(w, slot, hit, damage);
    if (is_alive(w, hit->attacker) && w->shelters.count && w->settings.exposed_ticks) {
        w->under_fire[slot_of(hit->attacker)].exposed_until = now + w->settings.exposed_ticks;
        w->identities[slot_of(hit->attacker)].concealment &= (u8)~CONCEALMENT_SHELTERED;
    }
    grudges_on_hit(w, hit);
    if (hit->by_shot) under_fire_hit(w, slot, hit->attacker, hit->shot_from);
    else if (comes_from_afar(w, slot, hit))
        under_fire_hit(w, slot, hit->attacker, spot_of(w, slot_of(hit->attacker)));
    if (mind->health <= 0 || is_unconscious(w, slot)) return;
    if (is_alive(w, hit->attacker) && !w->identities[slot_of(hit->attacker)].concealment) {
        Spot from = hit->by_shot ? hit->shot_from : spot_of(w, slot_of(hit->attacker));
        facts_on_damage(w, slot, hit->attacker, from, damage);
    } else if (!is->player && (hit->attacker || hit->commanded)) {
        mind->alert_triggers |= TRIGGER_ENEMY; // alerted, although the attacker is unknown
        request_sense(w, slot);
    }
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
