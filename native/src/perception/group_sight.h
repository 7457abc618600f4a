// What a figure can see from the ranks. Of a hostile group it makes out only the few who are
// nearest; anyone else it sees as any NPC would.
#pragma once

#include "perception/sight.h"

// Notes, for each group, which enemies are about. The grid must be sorted.
void group_sight_update(World *w);
// In place of sight_find, for one whose group has no strangers about.
u32 group_sight_find(const World *w, Eyes *eyes, const Neighbour *self, u32 *found);
