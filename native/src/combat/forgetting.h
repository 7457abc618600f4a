// Takes an actor out of what NPCs know, and has each of them choose its top threat again.
#pragma once

#include "core/base.h"

// [python]
// Lets awareness of another run out at once.
bool gar_forget(World *w, Handle actor, Handle about);
// After a removal or a change of side: drops every fact that no longer holds. With `forget`, so
// goes all that its enemies know of the actor. Lists those who must choose a target again.
u32 gar_purge_facts_about(World *w, Handle actor, bool forget);
// The same for one who has been removed, but only of those who were after it, which is far quicker.
// The rest drop their facts when they next tidy their rows.
u32 gar_purge_from_pursuers(World *w, Handle actor);
// [/python]
