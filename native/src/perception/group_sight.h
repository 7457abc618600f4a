// A cheaper sight check for figures in battle groups. A figure sees only the nearest few figures of
// a hostile group. It sees any other actor as every NPC does.
#pragma once

#include "core/spatial_hash.h"
#include "perception/sight.h"

// For each group that is due, records the box in which enemies are near, and whether any enemy
// outside a group is in range. The spatial hash must be up to date.
void group_sight_update(World *w);
// Replaces sight_find for a figure whose group has only other groups in range. Writes the slots of
// the nearest enemies and of its target to `found`, and returns how many.
u32 group_sight_find(const World *w, Eyes *eyes, const Neighbour *self, u32 *found);
