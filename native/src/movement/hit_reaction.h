// Staggers, stuns, knockdowns, throws, executions and falls: the times when a body is not its own.
#pragma once

#include "core/base.h"
#include "core/enums.h"

// [python]
// Does nothing to one who is in a worse way already.
bool gar_apply_effect(World *w, Handle actor, u8 effect);
// Holds it for so long, and then it dies. False if it is not on the ground.
bool gar_execute(World *w, Handle victim, Handle by, u32 ticks);
// [/python]

// Ends the blow or shot that it is making, and lets another step take over.
void interrupt_attack(World *w, u32 slot);
void hit_reaction_start(World *w, u32 slot, enum HitReaction hit_reaction, u32 ticks);
// When its `ends_at` has come.
void hit_reaction_end(World *w, u32 slot);
// Holds both until the thrower's move ends.
void hit_reaction_grapple(World *w, u32 thrower, u32 thrown);
void hit_reaction_take_off(World *w, u32 slot);
void hit_reaction_land(World *w, u32 slot);
