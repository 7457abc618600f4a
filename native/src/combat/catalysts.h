// The things that enrage or terrify an NPC with a trait, such as fire.
#pragma once

#include "core/base.h"

// [python]
// Lists the NPCs that sensed in this tick, are due, and see a Catalyst that they react to. The
// reason is that Catalyst. Returns how many.
u32 gar_catalysts_met(World *w);
// [/python]
