// Smell: of enemies near by, and of the trails that they leave.
//
// The ground of each layer is divided into squares, and each keeps its freshest scent mark. On a
// large map the squares wrap round, so a mark can replace one far away.
#pragma once

#include "core/spatial_hash.h"

// [python]
// For each unfaded mark in the box (x0, y0) to (x1, y1), writes x, y, a freshness from 1 down to 0,
// and z to `out`. `out` has room for `most` marks. Returns how many it wrote.
u32 gar_scents(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 *out, u32 most);
// [/python]

// Leaves a mark where each of w->lookers stands. A player always does. An NPC does only once a
// hostile NPC has used smell.
void smell_leave_scents(World *w);
// Lets an NPC that is not fighting smell enemies near by, or else find a fresher mark of a trail.
void smell_sniff(World *w, const Neighbour *self);
// Removes all of the actor's marks.
void smell_erase_trail(World *w, Handle actor);
