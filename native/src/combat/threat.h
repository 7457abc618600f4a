// Threat: how much each known enemy matters, and which matters most.
#pragma once

#include "core/base.h"

// [python]
// Scores the facts of those who have just looked, if they have news or are due. Lists those whose
// top threat has changed, or whose target has died, or been lost or found again, and those with
// bounds who are kept told of someone. One who has been set on its top threat is not listed if it
// need only turn to another that it is sure of.
u32 gar_rank_threats(World *w);
// The score of an actor's nth fact; 0 if that is no threat.
f64 gar_threat_score(World *w, Handle actor, u32 index);
// 0 is no target, and so is one who is not alive.
bool gar_set_target(World *w, Handle actor, Handle target);
// Changes how an enemy counts. One that is shunned is so for so many ticks, or until it strikes or
// comes within reach.
bool gar_set_standing(World *w, Handle actor, Handle about, u8 standing, u32 ticks);
// [/python]

// Returns whether the top threat has changed.
bool threat_choose(World *w, u32 slot);
