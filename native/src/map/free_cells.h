// Finds the nearest place that is not in a wall.
#pragma once

#include "core/surfaces.h"

// Sets *found to the nearest point in a cell that is not solid, on the same floor if that has one
// near. False if the map has none.
bool nearest_free_cell(const Map *map, Spot place, f64 radius, Spot *found);
