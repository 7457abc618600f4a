// What a player could do to an NPC now, such as a stealth kill or a counter.
#pragma once

#include "core/base.h"

// [python]
// Works out what a player could do to each of those who have just looked.
void gar_offer_context(World *w);
// The same for one actor, as it is now.
u8 gar_context(World *w, Handle actor);
// [/python]
