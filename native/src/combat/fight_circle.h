// The fight circle: the rules by which one attacker holds a turn (attack token), or waits for one.
// combat/arranging.h hands the turns out.
#pragma once

#include "core/world.h"
#include "perception/stimuli.h"

// [python]
// The actor's place on the ring round its target. Not found if it has none.
OptionalPoint gar_ring_place(World *w, Handle actor);
// Whether the NPC would lose its turn by swapping between a ranged and a melee weapon.
bool gar_swap_costs_turn(World *w, Handle actor);
// [/python]

static inline bool competes_for_turn(const World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    // Members of a pack attack on their own timers, and take no turns.
    return is_engaged(w, slot) && !is->player && !w->targeting[slot].pack &&
           !(is->conducts[w->combat_stats[slot].range] & CONDUCT_ABSTAINS) &&
           (weapon_of(w, slot)->is.kind != WEAPON_RANGED || weapon_is_loaded(w, slot));
}

// An NPC that has only just begun to wait for room, or to fight, keeps to that for a moment.
static inline bool is_settling(const World *w, u32 slot) {
    u32 since = w->fighters[slot].role_since;
    return since && w->clock.tick < since + w->settings.settle_ticks;
}

// An NPC that is far from a target which it has yet to see cannot know that there is no room.
static inline bool can_tell_crowd(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    return targeting->tracking || distance2(w->bodies[slot].at, targeting->last_known_position) <
                                      square(type_of(w, slot)->is.sight_range);
}

// Gives the NPC a Role, with its conditions. One that must now wait breaks off its attack.
void set_role(World *w, u32 slot, u8 role);
// Call when the NPC's target has changed. Against a player or a champion, it starts by waiting.
void fight_circle_join(World *w, u32 slot);
// 1 if the enemy in `fact` has no room for this NPC as a melee attacker, and otherwise 0. Unless
// `closely`, it assumes that the other attackers weigh as much as this NPC.
f64 fight_circle_crowding(const World *w, u32 slot, const Fact *fact, bool closely);
// False while the NPC needs a turn and has no unspent one.
bool fight_circle_lets_attack(const World *w, u32 slot);
// Call when the NPC swaps between a ranged and a melee weapon. These have separate turns, so
// unless one of the other kind is free, it gives up its turn, and counts as having waited since its
// last attack.
void fight_circle_change_weapon(World *w, u32 slot);
