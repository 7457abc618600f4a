// Smell: of those near by, and of the trails that they leave.
//
// The ground is cut into squares that each keep their freshest mark. The squares wrap round on a
// large map, where a mark can wipe out one far away.
#pragma once

#include "grid.h"

// [python]
// The first row from this one on whose mark has not faded, or -1. Makes the answer its x and y,
// and how fresh it is, from 1 down to 0.
i64 gar_next_scent(World *w, u32 row);
// [/python]

// Players always leave a trail. An NPC does once an enemy of its side has been able to smell.
void smell_leave_mark(World *w, u32 slot);
void smell_sniff(World *w, const Neighbour *self);
void smell_erase_trail(World *w, Handle actor);
