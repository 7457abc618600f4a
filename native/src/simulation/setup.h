// Creates and frees a world, and gives it its actor types.
#pragma once

#include "core/tuning.h"

// [python]
// NULL for a size out of range, or if memory runs out. The map starts as level floor.
World *gar_world_new(u32 capacity, int width, int height, f64 cell, f64 origin_x, f64 origin_y,
                     f64 max_step, const Settings *settings);
void gar_world_free(World *w);

// False if the index is out of range, or the tuning does not suit the map or the tables.
bool gar_type_set(World *w, u32 index, const TypeTuning *tuning);
// [/python]
