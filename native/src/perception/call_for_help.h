// An NPC that sees its target tells the idle allies who can hear it.
#pragma once

#include "core/base.h"

// [python]
// Of those who have just looked: who sees its target while an idle ally is within call.
u32 gar_help_wanted(World *w);
// Tells the allies within an actor's call who have no target where it knows another to be.
// Lists them.
u32 gar_tell_allies(World *w, Handle actor, Handle about);
// [/python]
