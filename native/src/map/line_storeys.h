// Ray casts through the cells of a level that has floors or is from a mesh. line_of_sight.h is the
// way in: this is only the cells' part of it.
//
// On drawn floors, layer 0 is solid below its height, and an upper cell is solid from its floor's
// base up to its height. On a mesh the triangles are the ground, so only opaque cells count.
// An opaque cell rises by its terrain's `tall`, and at most to the floor or the ceiling above it.
#pragma once

#include "core/surfaces.h"
#include "map/ray.h"

// The fraction of the line that lies before the first cell that stops it; more than 1 if none does.
f64 storeys_reach(const Map *map, Spot a, Spot b, enum Stopper stopper);
// As line_muffling, for the cells alone.
f64 storeys_muffling(const Map *map, Spot a, Spot b, f64 wall, f64 door, f64 least);
// False only if no cell stops any line within the box.
bool storeys_near_box(const Map *map, Spot low, Spot high);
// The height of the floor or the ceiling above a cell's ground, or INFINITY under the open sky.
f64 storeys_ceiling(const Map *layer, Cell c);
// Whether storeys_ceiling is at least `z`. It is often quicker.
bool storeys_has_room(const Map *layer, Cell c, f64 z);
