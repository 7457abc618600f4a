#include "combat/group_combat.h"

#include "core/group_table.h"
#include "perception/facts.h"

// Distances are in metres and times in seconds.
// A figure always fights an enemy that is at most this far beyond its weapon's reach.
static const f64 REACH_MARGIN = 0.6;
// Added to the limits for the enemy that the figure is fighting already.
static const f64 TARGET_HYSTERESIS = 1.2;
// A figure ignores an enemy that it has not sensed for this long.
static const f64 MAX_FACT_AGE = 1;
// Bracing does extra damage to a type whose `charge` is at least this.
static const f64 HEAVY_CHARGE = 2;
// Cosines from the group's facing: a blow is from the front above FRONT, and from the rear below
// REAR.
static const f64 FRONT = 0.2, REAR = -0.5;
// A blow or a shot wakes the group only after this long without one.
static const f64 WAKE_AFTER_QUIET = 2;
// A group turns to another shooter that is this much nearer.
static const f64 SHOOTER_HYSTERESIS = 5;

bool group_forbids_target(const World *w, u32 slot, const Fact *fact, f64 away) {
    const Group *group = group_of(w, slot);
    const GroupMember *member = &w->group_members[slot];
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    if (group->order >= GROUP_ORDER_FALL_BACK || w->identities[slot].mode != MODE_GROUND)
        return true;
    if (fact->standing != STANDING_THREAT ||
        w->clock.tick - fact->sensed_at > ticks_in(w, MAX_FACT_AGE))
        return true;
    u32 other = slot_of(fact->who);
    bool own = fact->who == w->minds[slot].top_threat, shoots = weapon->kind == WEAPON_RANGED;
    f64 reach = (shoots ? w->weapons[type_of(w, slot)->is.sidearm].is.reach : weapon->reach) +
                type_of(w, other)->is.radius;
    f64 leash = type_of(w, slot)->is.formation_leash;
    bool level = fabs(w->bodies[other].z - w->bodies[slot].z) <= reach;
    bool leads = member->rank < type_of(w, slot)->is.formation_ranks;
    // The ranks behind a melee wait their turn, and strike only what they can reach from there.
    if (!leads && !shoots && group->order == GROUP_ORDER_ATTACK && member->way == WAY_PLACE &&
        !group->funnels && is_group_member(w, other) && away > reach + own * REACH_MARGIN &&
        dot(sub(fact_position(w, fact), w->bodies[slot].at), group->facing) > FRONT * away)
        return true;
    if (level && away <= reach + REACH_MARGIN +
                             own * TARGET_HYSTERESIS * (group->order != GROUP_ORDER_MOVE)) {
        // The figure does not follow an enemy that backs away from the line.
        if (away <= reach + REACH_MARGIN ||
            distance(w->bodies[slot].at, formation_spot(w, slot)) < leash)
            return false;
    }
    if (shoots) {
        bool settled = own || !w->bodies[slot].travelling;
        return !group_is_halted(group) || !settled || group->piece || away > weapon->reach ||
               (member->mark && fact->who != member->mark && !fact->player);
    }
    if (!level || fact->out_of_reach || group->order == GROUP_ORDER_MOVE) return true;
    if (member->way != WAY_PLACE) return away > leash;
    bool free = group->order == GROUP_ORDER_ATTACK
                    ? leads || !group->in_open
                    : !is_group_member(w, other) || group->order_type >= GROUP_ROLE_OIL;
    Vec place = add(formation_spot(w, slot), vec(member->way_x, member->way_y));
    return !free || away > leash + own * TARGET_HYSTERESIS ||
           distance(fact_position(w, fact), place) > leash + own * TARGET_HYSTERESIS;
}

void group_note_target(World *w, u32 slot) {
    Group *group = group_of(w, slot);
    u32 other = slot_of(w->targeting[slot].target);
    group->kill_counter++;
    if (!is_group_member(w, other)) return;
    group->locked = group_of(w, other)->handle;
    group->lock_timer = w->battle.lock_ticks;
}

static enum Shock side_struck(const World *w, u32 victim, u32 attacker) {
    const Group *group = group_of(w, victim);
    if (group->formation == FORMATION_SQUARE) return SHOCK_FRONT;
    f64 ahead = dot(normalize_or(sub(w->bodies[attacker].at, w->bodies[victim].at), group->facing),
                    group->facing);
    return ahead >= FRONT ? SHOCK_FRONT : ahead > REAR ? SHOCK_FLANK : SHOCK_REAR;
}

static bool is_braced_against(const World *w, u32 slot, u32 other) {
    return is_group_member(w, slot) && type_of(w, slot)->is.brace > 1 &&
           group_of(w, slot)->order < GROUP_ORDER_FALL_BACK &&
           side_struck(w, slot, other) == SHOCK_FRONT;
}

static f64 damage_multiplier(World *w, u32 slot, u32 victim, bool by_hand) {
    const Group *group = group_of(w, slot);
    const TypeTuning *is = &type_of(w, slot)->is;
    f64 weight = group->might * (w->clock.tick < group->boost_until ? group->boost_damage : 1);
    if (!by_hand) return weight;
    if (w->clock.tick < w->group_members[slot].tired_until) weight *= w->battle.tired;
    if (w->clock.tick < w->group_members[slot].charged_until && !is_braced_against(w, victim, slot))
        weight *= is->charge;
    w->group_members[slot].charged_until = 0;
    bool stops_horse =
        type_of(w, victim)->is.charge >= HEAVY_CHARGE && is_braced_against(w, slot, victim);
    return stops_horse ? weight * is->brace : weight;
}

// The group keeps to one shooter, unless a better one turns up: one that is in no group, and then
// one that is nearer.
static void note_shooter(const World *w, Group *group, u32 attacker, u32 now) {
    u32 old = slot_of(group->shooter);
    if (old != attacker && is_alive(w, group->shooter) &&
        now - group->shooter_hit_at <= w->battle.shooter_ticks / 2) {
        bool alone = !is_group_member(w, attacker), old_alone = !is_group_member(w, old);
        bool nearer = distance(w->bodies[attacker].at, group->centroid) + SHOOTER_HYSTERESIS <
                      distance(group->shooter_at, group->centroid);
        if (alone == old_alone ? !nearer : old_alone) return;
    }
    group->shooter = w->identities[attacker].handle;
    group->shooter_at = w->bodies[attacker].at;
    group->shooter_z = w->bodies[attacker].z;
    group->shooter_hit_at = now;
}

f64 group_take_hit(World *w, const Hit *hit, f64 damage) {
    u32 slot = slot_of(hit->victim), attacker = slot_of(hit->attacker),
        now = w->clock.tick + !w->clock.tick;
    bool known = is_present(w, hit->attacker), by_figure = known && is_group_member(w, attacker);
    if (by_figure && !hit->commanded) damage *= damage_multiplier(w, attacker, slot, hit->by_hand);
    if (!is_group_member(w, slot)) return damage;
    Group *group = group_of(w, slot);
    const TypeTuning *is = group_tuning(w, group);
    if (!hit->commanded)
        damage *= (now < group->boost_until ? group->boost_harm : 1) / max(group->might, 1e-3);
    bool by_hand = known && (hit->by_hand || hit->commanded);
    if (!by_hand && !hit->commanded && !hit->unshielded) {
        bool climbing = w->identities[slot].mode == MODE_LINK &&
                        w->links[w->path_states[slot].link].kind == LINK_LADDER;
        damage *= climbing ? w->battle.exposed : 1 - group->cover;
    }
    f64 shock = w->battle.shocks[by_hand ? side_struck(w, slot, attacker) : SHOCK_SHOTS];
    shock *= (group->steadied ? w->battle.steadied : 1) / max(is->nerve, 1e-3);
    f64 share = min(damage, w->minds[slot].health) / (is->health * max(group->mustered, 1));
    group->morale = (f32)max(group->morale - shock * share, 0);
    if (known && relation_of(w, slot, attacker) != RELATION_HOSTILE) return damage;
    // A game that resolves its own shots reports them as commanded damage from far off.
    if (known && (!by_hand || spot_distance(&w->map, spot_of(w, slot), spot_of(w, attacker)) >
                                  is->formation_leash))
        note_shooter(w, group, attacker, now);
    u32 *last = by_hand ? &group->struck_at : &group->shot_at;
    if (by_figure && (by_hand || !group->busy)) group->struck_by = group_of(w, attacker)->handle;
    if (!*last || now - *last > ticks_in(w, WAKE_AFTER_QUIET))
        group->wake_reasons |= by_hand ? GROUP_WAKE_STRUCK : GROUP_WAKE_SHOT;
    *last = now;
    return damage;
}
