// Smell: of those near by, and of the trails that they leave.
//
// The ground is cut into squares that each keep their freshest mark. The squares wrap round on a
// large map, where a mark can wipe out one far away.
#pragma once

#include "core/spatial_hash.h"

// [python]
// Writes x, y and a freshness from 1 down to 0 for each mark in a box that has not faded, up to
// `most` of them. Returns how many.
u32 gar_scents(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 *out, u32 most);
// [/python]

// Players always leave a trail. An NPC does once an enemy of its side has been able to smell.
void smell_leave_scent(World *w, u32 slot);
void smell_sniff(World *w, const Neighbour *self);
void smell_erase_trail(World *w, Handle actor);
