// Hit reactions: staggers, stuns, knockdowns, throws, executions and falls.
#pragma once

#include "core/world.h"

// [python]
// Starts the hit reaction for an Effect, for the time that the actor's type gives. False if the
// actor is not alive, is on a link, or is already in that state or a worse one. A knockout
// replaces any reaction but an execution, and starts again if the actor is unconscious already.
bool gar_apply_effect(World *w, Handle actor, u8 effect);
// Holds the victim for `ticks`, and then kills it, unless the actor `by` is dead or stunned or
// worse by then. False if either is not alive, or the victim is not on the ground.
bool gar_execute(World *w, Handle victim, Handle by, u32 ticks);
// Has an unconscious actor get up. False for any other.
bool gar_wake_up(World *w, Handle actor);
// Lists the actors that have passed out or woken since the last call. The reason is 1 for the
// first.
u32 gar_knockout_changes(World *w);
// [/python]

// Cancels the actor's blow or shot, and wakes its planner. Does nothing during a hit reaction.
void interrupt_attack(World *w, u32 slot);
// Holds the body in this reaction for `ticks`. HIT_REACTION_NONE frees it.
void hit_reaction_start(World *w, u32 slot, enum HitReaction hit_reaction, u32 ticks);
// Call when the reaction's `ends_at` has come. An actor that is down starts to rise.
void hit_reaction_end(World *w, u32 slot);
// Holds both actors until the thrower's move ends.
void hit_reaction_grapple(World *w, u32 thrower, u32 thrown);
// Call when the body leaves the ground. Sets IS_FALLING, and ends any reaction but a knockdown.
void hit_reaction_take_off(World *w, u32 slot);
// Call when the body is on the ground again.
void hit_reaction_land(World *w, u32 slot);
// Raises EVENT_HIT, with where the victim was struck, from which way and by what.
void hit_report(World *w, const Hit *hit, f64 damage);
