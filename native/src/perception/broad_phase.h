// The broad phase of sight: a rough search of the spatial hash for those whom an NPC may see.
#pragma once

#include "core/spatial_hash.h"
#include "perception/sight.h"

// Call before a pass of sight_find, while the spatial hash is sorted. False if memory runs out.
bool sight_prepare(World *w);
// Writes the slots that may be in view to `found`, and returns how many. Also
// counts the allies and enemies near by, in `eyes`. In a crowd it takes the nearest enemies, the
// known actors, the players, and a sample of the rest that changes with each look.
u32 sight_find(const World *w, Eyes *eyes, const Neighbour *self, bool friends_too, u32 *found);
