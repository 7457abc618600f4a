// How one body gets past, or makes way for, those round it.
#pragma once

#include "core/world.h"

// In metres: how far ahead a mover looks, how near one must be to make way, and a gap that is none.
static const f64 TOUCHING = 0.2;

void avoidance_decide(const World *w, u32 slot, const u32 *others, u32 count,
                      AvoidanceResult *stride);
// The velocity with which one who stands goes back to where it was.
Vec avoidance_return(const World *w, u32 slot);
