#include "combat/melee.h"

#include "combat/damage.h"
#include "combat/line_of_attack.h"
#include "core/actor_random.h"
#include "core/actors.h"
#include "core/angle.h"
#include "core/events.h"
#include "core/neighbours.h"
#include "core/world.h"
#include "movement/hit_reaction.h"
#include "movement/off_ground.h"
#include "perception/facts.h"
#include "perception/hearing.h"

static const f64 COS_45 = 0.70710678;
// A throw fails if the enemy has been moved this many metres beyond the move's reach.
static const f64 THROW_SLACK = 1.6;
// Metres a second at which an enemy must be getting away, for a blow to be struck on the run.
static const f64 RUNNING_SPEED = 1;

static Technique *techniques_of(const World *w, u32 slot) {
    return &w->techniques[(size_t)w->identities[slot].type * TECHNIQUES_PER_ACTOR];
}

static u32 *cooldown_of(World *w, u32 slot, u32 index) {
    return &w->cooldowns[in_plane(w, slot, index)].until;
}

static bool is_blow(const Move *move) {
    return move->kind == MOVE_ATTACK || move->kind == MOVE_THROW;
}
static bool attacks(const Technique *technique) {
    return technique->branch == BRANCH_ATTACK || technique->branch == BRANCH_RISING;
}

bool gar_technique_set(World *w, u32 type, u32 index, const Technique *technique) {
    if (type >= MAX_TYPES || index >= TECHNIQUES_PER_ACTOR) return false;
    if (!technique->move_count || technique->move_count > MOVES_PER_TECHNIQUE) return false;
    ActorType *own = &w->types[type];
    w->techniques[type * TECHNIQUES_PER_ACTOR + index] = *technique;
    own->technique_count = (int)index + 1;
    if (technique->branch != BRANCH_ATTACK) return true;
    own->longest_reach = max(own->longest_reach, technique->reach);
    own->longest_closing = max(own->longest_closing, technique->closing);
    return true;
}

// How an attacker and its enemy stand to each other.
typedef struct {
    u32 slot, other;
    Vec way;
    f64 gap; // metres from the attacker's centre to the enemy's edge
    u8 quarter, guard;
} Matchup;

static u8 guard_against(const World *w, u32 defender, Vec way) {
    const Fighter *fighter = &w->fighters[defender];
    bool up = w->clock.tick < fighter->guard_until &&
              -dot(way, w->bodies[defender].heading) >= type_of(w, defender)->is.guard_cosine;
    return up ? fighter->stance : STANCE_NONE;
}

static Matchup matchup_of(const World *w, u32 slot, u32 other) {
    const Body *body = &w->bodies[slot];
    Vec offset = sub(w->bodies[other].at, body->at), way = normalize_or(offset, body->heading);
    f64 ahead = dot(way, body->heading);
    u8 side = cross(body->heading, way) > 0 ? QUARTER_RIGHT : QUARTER_LEFT;
    return (Matchup){
        .slot = slot,
        .other = other,
        .way = way,
        .gap = length(offset) - type_of(w, other)->is.radius,
        .quarter = ahead >= COS_45    ? QUARTER_FRONT
                   : ahead <= -COS_45 ? QUARTER_BACK
                                      : side,
        .guard = guard_against(w, other, way),
    };
}

static enum Prospect prospect_of(const Move *move, u8 guard) {
    if (!guard) return PROSPECT_NOT_BLOCKED;
    if (move->unblockable) return PROSPECT_UNBLOCKABLE;
    if (move->stance && move->stance != guard) return PROSPECT_MUST_CHANGE_STANCE;
    return move->on_block == EFFECT_STAGGER ? PROSPECT_STAGGERS
           : move->on_block                 ? PROSPECT_STUNS_BLOCK
                                            : PROSPECT_BLOCKED;
}

static bool ends_over_edge(const World *w, const Matchup *matchup, const Technique *technique) {
    const Map *map = &w->map;
    if (!map->has_edges && !map->has_heights && !map->has_harm) return false;
    Vec at = w->bodies[matchup->slot].at;
    for (const Move *move = technique->moves; move < technique->moves + technique->move_count;
         move++) {
        if (move->kind == MOVE_THROW || move->distance == 0) continue;
        f64 far = move->degrees == 0 ? clamp(matchup->gap, 0, move->distance) : move->distance;
        at = along(at, rotate(matchup->way, angle_vector(move->degrees)), far);
    }
    if (same(at, w->bodies[matchup->slot].at)) return false;
    Spot end = spot(at, w->bodies[matchup->slot].z);
    return spot_flags(map, end) & (CELL_EDGE | CELL_HARMFUL | CELL_VOID) ||
           spot_ground(map, end) < w->bodies[matchup->slot].z - map->max_step;
}

static bool can_be_thrown(const World *w, u32 other) {
    const Fighter *fighter = &w->fighters[other];
    bool lies_open = w->targeting[other].hit_reaction && !fighter->was_thrown;
    if (w->clock.tick < fighter->spared_until && !lies_open) return false;
    return type_of(w, other)->is.rank != RANK_GIANT &&
           w->targeting[other].hit_reaction < HIT_REACTION_THROWN &&
           w->identities[other].mode == MODE_GROUND;
}

static const TechniqueWeight NOT_ON_OFFER = {.prospect = 1, .repeat = 1, .edge = 1};

static TechniqueWeight weigh_technique(World *w, const Matchup *matchup, u32 index) {
    u32 slot = matchup->slot;
    const Technique *technique = techniques_of(w, slot) + index;
    const TypeTuning *is = &type_of(w, slot)->is;
    TechniqueWeight result = NOT_ON_OFFER;
    if (!(technique->quarters & matchup->quarter || technique->generous) ||
        matchup->gap < technique->least)
        return result;
    if (technique->repeat_ticks && w->clock.tick < *cooldown_of(w, slot, index)) return result;
    if (attacks(technique)) {
        if (matchup->gap > weapon_of(w, slot)->is.reach * technique->reach + technique->closing)
            return result;
        if (technique->against_down &&
            w->targeting[matchup->other].hit_reaction != HIT_REACTION_DOWN)
            return result;
        const Move *move = technique->moves;
        while (!is_blow(move) && move < technique->moves + technique->move_count - 1) move++;
        if (move->kind == MOVE_THROW && !can_be_thrown(w, matchup->other)) return result;
        result.prospect = is->prospects[prospect_of(move, matchup->guard)];
    }
    const Fighter *fighter = &w->fighters[slot];
    for (int i = 0; fighter->last_technique == index + 1 && i < fighter->repeats; i++)
        result.repeat *= is->repeat_penalty;
    if (ends_over_edge(w, matchup, technique)) result.edge = is->edge_penalty;
    result.weight = technique->weight * result.prospect * result.repeat * result.edge;
    return result;
}

static bool are_two_living(const World *w, Handle actor, Handle enemy) {
    return is_alive(w, actor) && is_alive(w, enemy) && actor != enemy;
}

TechniqueWeight gar_technique_weight(World *w, Handle actor, Handle enemy, u32 index) {
    if (!are_two_living(w, actor, enemy) ||
        index >= (u32)type_of(w, slot_of(actor))->technique_count)
        return NOT_ON_OFFER;
    Matchup matchup = matchup_of(w, slot_of(actor), slot_of(enemy));
    return weigh_technique(w, &matchup, index);
}

// Leaves the running totals in `sums`, and returns the last.
static f64 weigh_branch(World *w, u32 slot, u32 other, u8 branch, f64 *sums) {
    Matchup matchup = matchup_of(w, slot, other);
    f64 total = 0;
    for (int i = 0; i < type_of(w, slot)->technique_count; i++) {
        if (techniques_of(w, slot)[i].branch == branch)
            total += weigh_technique(w, &matchup, (u32)i).weight;
        sums[i] = total;
    }
    return total;
}

bool melee_can_attack(World *w, u32 slot, u32 other) {
    f64 sums[TECHNIQUES_PER_ACTOR];
    return weigh_branch(w, slot, other, BRANCH_ATTACK, sums) > 0;
}

int gar_pick_technique(World *w, Handle actor, Handle enemy, u8 branch) {
    if (!are_two_living(w, actor, enemy)) return -1;
    f64 sums[TECHNIQUES_PER_ACTOR],
        total = weigh_branch(w, slot_of(actor), slot_of(enemy), branch, sums);
    if (!(total > 0)) return -1;
    f64 drawn = actor_random(w, slot_of(actor)) * total;
    int index = 0;
    while (sums[index] <= drawn && sums[index] < total) index++;
    return index;
}

static f64 damage_of(const World *w, u32 slot, const Move *move) {
    return weapon_of(w, slot)->is.modes[0].damage * move->damage * w->combat_stats[slot].damage;
}

bool gar_guard(World *w, Handle actor, u8 stance, u32 ticks) {
    if (!is_alive(w, actor) || stance >= STANCES || w->targeting[slot_of(actor)].hit_reaction)
        return false;
    w->fighters[slot_of(actor)].stance = stance;
    w->fighters[slot_of(actor)].guard_until = stance ? w->clock.tick + ticks : 0;
    return true;
}

// Lets an NPC evade or block as a blow at it starts. It must see the attacker, and not be winding
// up a blow itself.
static void defend(World *w, u32 slot, u32 attacker, const Move *move) {
    const TypeTuning *is = &type_of(w, slot)->is;
    Handle self = w->identities[slot].handle, enemy = w->identities[attacker].handle;
    if (is->player || w->targeting[slot].hit_reaction || w->acts[slot].blow_at ||
        w->identities[slot].mode != MODE_GROUND)
        return;
    if (!w->targeting[slot].target || !random_chance(w, slot, is->notice)) return;
    f64 extra = damage_of(w, attacker, move) >= is->evade_threshold ? is->evade_extra : 0;
    bool evades = random_chance(w, slot, is->evade + extra);
    bool blocks =
        random_chance(w, slot, w->combat_stats[slot].attackers > 1 ? is->block_group : is->block);
    const Fact *fact = evades || blocks ? fact_about_enemy(w, slot, enemy) : NULL;
    if (!fact || !fact->visible) return;
    int index = evades ? gar_pick_technique(w, self, enemy, BRANCH_EVADE) : -1;
    if (index >= 0 && gar_perform_technique(w, self, enemy, (u32)index)) {
        event_emit(w, EVENT_DODGED, self, enemy, 0);
    } else if (blocks && weapon_of(w, slot)->is.kind == WEAPON_MELEE) {
        u8 stance = w->fighters[slot].stance ? w->fighters[slot].stance : STANCE_HIGH;
        if (move->stance && move->stance != stance && random_chance(w, slot, is->change_stance))
            stance = move->stance;
        gar_guard(w, self, stance, w->acts[attacker].blow_at - w->clock.tick + is->guard_ticks);
    }
}

Vec melee_running_velocity(const World *w, u32 slot, u32 other) {
    const Body *body = &w->bodies[slot], *theirs = &w->bodies[other];
    Vec way = normalize_or(sub(theirs->at, body->at), body->heading);
    f64 speed = dot(body->velocity, way);
    bool chases = speed > 0 && dot(theirs->velocity, way) >= RUNNING_SPEED;
    return chases ? clamp_length(theirs->velocity, speed) : vec(0, 0);
}

static void begin_move(World *w, u32 slot, u8 number, u8 step) {
    const Technique *technique = techniques_of(w, slot) + number - 1;
    const Move *move = &technique->moves[step];
    const FireMode *own = &weapon_of(w, slot)->is.modes[0];
    Fighter *fighter = &w->fighters[slot];
    Body *body = &w->bodies[slot];
    Handle enemy = w->histories[slot].blow_target;
    bool present = is_alive(w, enemy);
    Vec offset =
        present ? sub(w->bodies[slot_of(enemy)].at, body->at) : scale(body->heading, MAX_SPEED);
    Vec way = normalize_or(offset, body->heading);
    u32 wind_up = move->wind_up_ticks ? move->wind_up_ticks : own->wind_up_ticks;
    u32 ticks = move->ticks ? move->ticks : own->attack_ticks;
    if (is_blow(move) && ticks <= wind_up) ticks = wind_up + 1;

    actor_act(w, slot, move->action, ticks);
    w->acts[slot].ends_at = body->held_until = w->clock.tick + ticks;
    if (technique->branch != BRANCH_MANOEUVRE)
        keep_steady(w, slot, body->held_until + (step + 1 < technique->move_count));
    body->wish = vec(0, 0);
    fighter->technique = number;
    fighter->move = step;
    fighter->way_x = (f32)way.x;
    fighter->way_y = (f32)way.y;
    if (!technique->interruptible && !technique->generous && attacks(technique))
        w->orders[slot].footwork |= FOOTWORK_COMMITTED;

    f64 far = move->kind == MOVE_THROW ? 0 : move->distance;
    if (far > 0 && move->degrees == 0 && present) {
        f64 room =
            length(offset) - type_of(w, slot)->is.radius - type_of(w, slot_of(enemy))->is.radius;
        far = clamp(room - type_of(w, slot)->is.stop_short, 0, far);
    }
    Vec running = present && attacks(technique) && move->degrees == 0 && !body->placed
                      ? melee_running_velocity(w, slot, slot_of(enemy))
                      : vec(0, 0);
    if (far > 0 || !is_zero(running)) {
        Vec slide = clamp_length(along(running, rotate(way, angle_vector(move->degrees)),
                                       far / ((is_blow(move) ? wind_up : ticks) * w->dt)),
                                 MAX_SPEED);
        fighter->slide_x = (f32)slide.x;
        fighter->slide_y = (f32)slide.y;
        w->orders[slot].footwork |= FOOTWORK_SLIDING;
    }
    if (move->drops_shield)
        fighter->shield_down_until = w->clock.tick + type_of(w, slot)->is.shield_down_ticks;
    if (!is_blow(move)) return;
    w->acts[slot].blow_at = w->clock.tick + wind_up;
    w->targeting[slot].chase_since = w->clock.tick;
    fighter->guard_until = fighter->telegraph_until = 0;
    event_emit(w, EVENT_ATTACK, w->identities[slot].handle, present ? enemy : 0, 0);
    if (present) defend(w, slot_of(enemy), slot, move);
}

bool gar_perform_technique(World *w, Handle actor, Handle enemy, u32 index) {
    if (!is_alive(w, actor) || enemy == actor ||
        index >= (u32)type_of(w, slot_of(actor))->technique_count)
        return false;
    u32 slot = slot_of(actor), now = w->clock.tick;
    const Technique *technique = techniques_of(w, slot) + index;
    Targeting *targeting = &w->targeting[slot];
    Fighter *fighter = &w->fighters[slot];
    bool rising =
        technique->branch == BRANCH_RISING && targeting->hit_reaction == HIT_REACTION_RISING;
    if ((targeting->hit_reaction && !rising) || !is_grounded(w, slot)) return false;
    if (attacks(technique) &&
        (weapon_of(w, slot)->is.kind != WEAPON_MELEE || targeting->role >= ROLE_WAITING))
        return false;
    if (technique->branch == BRANCH_ATTACK && (now < targeting->ready_at || w->acts[slot].blow_at))
        return false;
    if (rising) hit_reaction_start(w, slot, HIT_REACTION_NONE, 0);
    if (attacks(technique)) {
        targeting->ready_at = now + (u32)clamp(weapon_of(w, slot)->is.modes[0].interval_ticks *
                                                       (f64)w->combat_stats[slot].interval +
                                                   0.5,
                                               1, 1e9);
        fighter->repeats =
            fighter->last_technique == index + 1 ? (u8)min_int(fighter->repeats + 1, 8) : 1;
        fighter->last_technique = (u8)(index + 1);
    }
    if (technique->repeat_ticks) *cooldown_of(w, slot, index) = now + technique->repeat_ticks;
    w->histories[slot].blow_target = enemy;
    event_emit(w, EVENT_TECHNIQUE, actor, is_alive(w, enemy) ? enemy : 0, technique->name);
    begin_move(w, slot, (u8)(index + 1), 0);
    return true;
}

// NULL if the actor is performing no move. The bounds are checked, because a snapshot may hold any
// value.
static const Move *present_move(const World *w, u32 slot) {
    const Fighter *fighter = &w->fighters[slot];
    const Technique *technique =
        fighter->technique ? techniques_of(w, slot) + fighter->technique - 1 : NULL;
    return technique && fighter->move < technique->move_count ? &technique->moves[fighter->move]
                                                              : NULL;
}

bool melee_can_be_countered(const World *w, u32 slot) {
    const Move *move = w->acts[slot].blow_at ? present_move(w, slot) : NULL;
    if (w->clock.tick < w->fighters[slot].spared_until) return false;
    return move ? !move->unblockable : w->clock.tick < w->fighters[slot].telegraph_until;
}

static bool reaches(const World *w, u32 slot, const Matchup *matchup, f64 share, Vec way) {
    const Weapon *weapon = weapon_of(w, slot);
    return matchup->gap <= weapon->is.reach * share &&
           dot(matchup->way, way) >= weapon->half_arc.x - 1e-6 &&
           has_line_of_attack(w, slot, matchup->other);
}

void melee_land(World *w, u32 slot) {
    const Move *move = present_move(w, slot);
    Handle self = w->identities[slot].handle, enemy = w->histories[slot].blow_target;
    w->orders[slot].footwork &= (u8)~FOOTWORK_SLIDING;
    if (!move || !are_two_living(w, self, enemy)) return;
    const Fighter *fighter = &w->fighters[slot];
    const Weapon *weapon = weapon_of(w, slot);
    u32 other = slot_of(enemy);
    Matchup matchup = matchup_of(w, slot, other);
    sound_from(w, slot, weapon->is.sound, type_of(w, slot)->is.fight_radius * weapon->is.loudness,
               false);
    w->targeting[slot].outrun |= matchup.gap > weapon->is.reach * move->reach;
    bool homes = techniques_of(w, slot)[fighter->technique - 1].interruptible;
    Vec way = vec(fighter->way_x, fighter->way_y);
    if (!reaches(w, slot, &matchup, move->reach, way) &&
        !(homes && reaches(w, slot, &matchup, move->reach, w->bodies[slot].heading)))
        return;

    if (prospect_of(move, matchup.guard) >= PROSPECT_STAGGERS) {
        event_emit(w, EVENT_BLOCKED, enemy, self, 0);
        queue_hit(w, (Hit){.attacker = self,
                           .victim = enemy,
                           .damage = BLOCKED,
                           .effect = move->on_block,
                           .by_hand = true});
    } else if (move->kind != MOVE_THROW) {
        queue_hit(w, (Hit){.attacker = self,
                           .victim = enemy,
                           .damage = damage_of(w, slot, move),
                           .effect = move->effect,
                           .kind = DAMAGE_MELEE,
                           .by_hand = true});
    } else if (can_be_thrown(w, other) && w->acts[slot].ends_at > w->clock.tick) {
        hit_reaction_grapple(w, slot, other);
    }
}

static void finish_throw(World *w, u32 slot, const Move *move) {
    Handle self = w->identities[slot].handle, enemy = w->fighters[slot].partner;
    u32 other = slot_of(enemy);
    if (!is_alive(w, enemy) || w->targeting[other].hit_reaction != HIT_REACTION_THROWN ||
        w->fighters[other].partner != self)
        return;
    hit_reaction_start(w, other, HIT_REACTION_NONE, 0);
    // A game may have put its player somewhere else meanwhile.
    if (matchup_of(w, slot, other).gap > weapon_of(w, slot)->is.reach * move->reach + THROW_SLACK ||
        !has_line_of_attack(w, slot, other))
        return;
    w->fighters[other].punished = true;
    if (move->distance > 0) {
        Vec way = rotate(
            normalize_or(sub(w->bodies[other].at, w->bodies[slot].at), w->bodies[slot].heading),
            angle_vector(move->degrees));
        event_emit(w, EVENT_PUSHED, enemy, 0, w->bodies[other].z);
        event_place_last(w, along(w->bodies[other].at, way, move->distance));
        gar_push(w, enemy, way.x * move->distance, way.y * move->distance,
                 type_of(w, slot)->is.throw_ticks);
    }
    queue_hit(w, (Hit){.attacker = self,
                       .victim = enemy,
                       .damage = damage_of(w, slot, move),
                       .effect = EFFECT_KNOCKDOWN,
                       .kind = DAMAGE_MELEE,
                       .unshielded = true});
}

void melee_next_move(World *w, u32 slot) {
    const Move *move = present_move(w, slot);
    u8 number = w->fighters[slot].technique, next = (u8)(w->fighters[slot].move + 1);
    if (w->targeting[slot].hit_reaction == HIT_REACTION_THROWING) {
        if (move) finish_throw(w, slot, move);
        hit_reaction_start(w, slot, HIT_REACTION_NONE, 0);
    }
    const Technique *technique = move ? techniques_of(w, slot) + number - 1 : NULL;
    Handle enemy = w->histories[slot].blow_target;
    bool goes_on = technique && next < technique->move_count && (!enemy || is_alive(w, enemy));
    if (goes_on && technique->interruptible && enemy) {
        f64 reach =
            weapon_of(w, slot)->is.reach * technique->reach + technique->moves[next].distance;
        goes_on = matchup_of(w, slot, slot_of(enemy)).gap <= reach + type_of(w, slot)->is.break_off;
    }
    if (goes_on) {
        begin_move(w, slot, number, next);
        return;
    }
    w->acts[slot].ends_at = 0;
    w->fighters[slot].technique = 0;
    w->orders[slot].footwork &= FOOTWORK_DODGING;
    w->targeting[slot].turn_spent |= technique && attacks(technique);
}

Handle gar_melee_victim(World *w, Handle actor) {
    if (!is_alive(w, actor)) return 0;
    u32 slot = slot_of(actor);
    const ActorType *type = type_of(w, slot);
    f64 nearest = weapon_of(w, slot)->is.reach * type->longest_reach + type->longest_closing;
    Handle found = 0;
    neighbours_gather(w, w->bodies[slot].at, nearest + w->widest_radius);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 other = w->gathered.items[i];
        if (relation_of(w, slot, other) == RELATION_ALLIED) continue;
        Matchup matchup = matchup_of(w, slot, other);
        if (matchup.gap <= nearest && reaches(w, slot, &matchup, INFINITY, w->bodies[slot].heading))
            nearest = matchup.gap, found = w->identities[other].handle;
    }
    return found;
}
