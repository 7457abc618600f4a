// An NPC that sees its target tells the idle allies that can hear it.
#pragma once

#include "core/base.h"

// [python]
// Lists the NPCs that sensed in this tick, are due to call, see their target, and have an idle ally
// that would hear them. Returns how many.
u32 gar_help_wanted(World *w);
// Tells the idle allies that hear the actor where it last knew `about` to be. Lists those allies,
// and returns how many. Returns 0 if the actor has no fact about `about`.
u32 gar_tell_allies(World *w, Handle actor, Handle about);
// [/python]
