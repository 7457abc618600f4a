// Takes an actor out of what NPCs know, and has each of them choose its top threat again.
#pragma once

#include "core/base.h"

// [python]
// Ends the actor's awareness of `about` at once. False if it has no such fact.
bool gar_forget(World *w, Handle actor, Handle about);
// Call after a removal or a change of side. Drops every fact about the actor that no longer holds.
// With `forget`, its enemies forget it, and its sounds and trail are erased. Lists the NPCs that
// must choose a target again, and returns how many.
u32 gar_purge_facts_about(World *w, Handle actor, bool forget);
// A much quicker gar_purge_facts_about for a removed actor. It visits only the NPCs that were after
// that actor. The others drop their facts in facts_age_friends.
u32 gar_purge_from_pursuers(World *w, Handle actor);
// After the relation of two sides has changed: ends the grudges between them, and has their NPCs
// sort what they know of each other again. Lists those that must choose their targets again.
u32 gar_review_sides(World *w, u8 a, u8 b);
// Ends the grudges that have faded, and lists the NPCs that held them.
u32 gar_lapse_grudges(World *w);
// [/python]
