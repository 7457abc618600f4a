// What a player could do to an NPC now, such as a stealth kill or a counter.
#pragma once

#include "core/base.h"

// [python]
// Updates Mind.context for each actor that sensed in this tick, and clears its perception override
// if that has ended.
void gar_offer_context(World *w);
// The Context bits of one actor as it is now; 0 if it is not alive.
u8 gar_context(World *w, Handle actor);
// [/python]
