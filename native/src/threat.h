// Threat: how much each known enemy matters, and which matters most.
#pragma once

#include "rows.h"

// [python]
// Scores the facts of those who have just looked. Lists those whose top threat has changed, or
// whose target has died.
u32 gar_rank_threats(World *w);
// The score of an actor's nth fact; 0 if that is no threat.
f64 gar_threat_score(World *w, Handle actor, u32 index);
// 0 is no target, and so is one who is not alive.
bool gar_set_target(World *w, Handle actor, Handle target);
// [/python]

// Returns whether the top threat has changed.
bool threat_choose(World *w, u32 slot);
