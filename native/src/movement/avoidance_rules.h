// How one body passes the bodies round it, or makes way for them.
#pragma once

#include "core/world.h"

// Two bodies count as touching within this gap, in metres.
static const f64 TOUCHING = 0.2;

// Writes the velocity of the actor in `slot` to `result`, given the `count` slots in `others` that
// are near it. Changes nothing in the world.
void avoidance_decide(const World *w, u32 slot, const u32 *others, u32 count,
                      AvoidanceResult *result);
// The velocity, in metres a second, with which a standing NPC goes back to its spot.
Vec avoidance_return(const World *w, u32 slot);
