// Threat: how much each known enemy matters, and which matters most.
#pragma once

#include "core/base.h"

// [python]
// Chooses the top threat of each NPC that sensed in this tick and has news or is due. Lists an NPC,
// for Python's selects, if its top threat has changed; if its target has died, been lost or been
// found; or if it has a pursuit area and a revealed enemy. Returns how many. An NPC that only has
// to switch from one top threat to the next is switched here and not listed, unless its type has
// `asks_selects`.
u32 gar_rank_threats(World *w);
// The score of the enemy at `index` among the actor's facts; 0 if that is no threat.
f64 gar_threat_score(World *w, Handle actor, u32 index);
// Sets the target, and signals WAKE_TARGET if it changes. A `target` that is 0, not alive or the
// actor itself clears it. False if the actor is not alive.
bool gar_set_target(World *w, Handle actor, Handle target);
// Sets the Standing of an enemy. STANDING_SHUNNED lasts for `ticks`, or until that enemy hits the
// actor or comes within reach. False if the actor has no fact about that enemy.
bool gar_set_standing(World *w, Handle actor, Handle about, u8 standing, u32 ticks);
// [/python]

// Updates Mind.top_threat. Returns whether it has changed.
bool threat_choose(World *w, u32 slot);
