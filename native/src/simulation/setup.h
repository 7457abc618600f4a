// Creates and frees a world, and gives it its actor types.
#pragma once

#include "core/tuning.h"

// [python]
// A world for `capacity` actors, on `layers` level layers of `width` by `height` cells. `cell` is
// the side of a cell, (origin_x, origin_y) the map's top left corner, and `max_step` the highest
// step that a walker can take. NULL for a size out of range, or if memory runs out.
World *gar_world_new(u32 capacity, int width, int height, int layers, f64 cell, f64 origin_x,
                     f64 origin_y, f64 max_step, const Settings *settings);
// Accepts NULL.
void gar_world_free(World *w);

// Defines or redefines an actor type. False if the index is out of range, or the tuning does not
// suit the map or the tables.
bool gar_type_set(World *w, u32 index, const TypeTuning *tuning);
// [/python]
