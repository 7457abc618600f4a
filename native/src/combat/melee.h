// Fighting by hand: weighing techniques, playing out their moves, and defending against them.
#pragma once

#include "core/tuning.h"

// [python]
// A type's techniques are set in order.
bool gar_technique_set(World *w, u32 type, u32 index, const Technique *technique);
typedef struct {
    f64 weight;                 // 0 if the technique is not on offer
    f64 prospect, repeat, edge; // the multipliers that went into it
} TechniqueWeight;
// The final weight of one of the actor's techniques against an enemy.
TechniqueWeight gar_technique_weight(World *w, Handle actor, Handle enemy, u32 index);
// One of a branch, in proportion to their final weights; -1 if none is offered.
int gar_pick_technique(World *w, Handle actor, Handle enemy, u8 branch);
// Plays out its moves, holding the body meanwhile. With no enemy it strikes at the air.
bool gar_perform_technique(World *w, Handle actor, Handle enemy, u32 index);
// Raises its guard for so many ticks, or lowers it with STANCE_NONE.
bool gar_guard(World *w, Handle actor, u8 stance, u32 ticks);
// Whom a blow to its front would hit, of those who are no allies; 0 for nobody.
Handle gar_melee_victim(World *w, Handle actor);
// [/python]

// Whether any attack is on offer against its target.
bool melee_can_attack(World *w, u32 slot, u32 other);
bool melee_can_be_countered(const World *w, u32 slot);
// When its `blow_at`, and its `ends_at`, have come.
void melee_land(World *w, u32 slot);
void melee_next_move(World *w, u32 slot);
