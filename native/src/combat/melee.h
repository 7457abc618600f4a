// Melee: choosing techniques, playing their moves, and defending against them.
#pragma once

#include "core/tuning.h"

// [python]
// Sets the technique at `index` of a type. Set them in order from 0. False if an index is too high,
// or the technique has no moves or too many.
bool gar_technique_set(World *w, u32 type, u32 index, const Technique *technique);
typedef struct {
    f64 weight;                 // 0 if the technique is not on offer
    f64 prospect, repeat, edge; // the multipliers that went into it
} TechniqueWeight;
// The final weight of the actor's technique at `index` against an enemy.
TechniqueWeight gar_technique_weight(World *w, Handle actor, Handle enemy, u32 index);
// The index of a technique of a Branch, drawn in proportion to the final weights; -1 if none is on
// offer.
int gar_pick_technique(World *w, Handle actor, Handle enemy, u8 branch);
// Starts the technique at `index`, which holds the body until its moves end. With an `enemy` of 0
// the actor strikes at the air. False if the actor cannot act or attack yet.
bool gar_perform_technique(World *w, Handle actor, Handle enemy, u32 index);
// Raises the guard in a Stance for `ticks`, or lowers it with STANCE_NONE. False if the actor is
// not alive, or is in a hit reaction.
bool gar_guard(World *w, Handle actor, u8 stance, u32 ticks);
// The nearest actor, other than an ally, that a blow to the front would hit; 0 for none.
Handle gar_melee_victim(World *w, Handle actor);
// [/python]

// Whether any attack technique is on offer against `other`.
bool melee_can_attack(World *w, u32 slot, u32 other);
// Whether the NPC is telegraphing, or winding up a blow that can be blocked.
bool melee_can_be_countered(const World *w, u32 slot);
// Call when `blow_at` has come. Queues the hit or the block, or starts the throw.
void melee_land(World *w, u32 slot);
// Call when `ends_at` has come. Starts the next move, or ends the technique.
void melee_next_move(World *w, u32 slot);
// The velocity that the actor keeps through a blow at `other`. It is zero unless it is chasing a
// runner, and never more than its present speed.
Vec melee_running_velocity(const World *w, u32 slot, u32 other);
