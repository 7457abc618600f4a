// Staggers, stuns, knockdowns, throws, executions and falls: the times when a body is not its own.
#pragma once

#include "world.h"

// [python]
// Does nothing to one who is in a worse way already.
bool gar_afflict(World *w, Handle actor, u8 effect);
// Holds it for so long, and then it dies. False if it is not on the ground.
bool gar_execute(World *w, Handle victim, Handle by, u32 ticks);
// [/python]

// Ends the blow or shot that it is making, and lets another step take over.
void reeling_interrupt(World *w, u32 slot);
void reeling_set(World *w, u32 slot, enum Reel reel, u32 ticks);
// When its `ends_at` has come.
void reeling_end(World *w, u32 slot);
// Holds both until the thrower's move ends.
void reeling_grapple(World *w, u32 thrower, u32 thrown);
void reeling_take_off(World *w, u32 slot);
void reeling_land(World *w, u32 slot);
