// What sliced paths see of the map: the world's own memory until that is about to change, and from
// then on a copy.
#pragma once

#include "navigation/nav_graph.h"

typedef struct MapCopy MapCopy;

// A view of the map as it is now. NULL if memory runs out.
MapCopy *map_copy_acquire(World *w);
// Accepts NULL.
void map_copy_release(MapCopy *map_copy);

// A world that has only the map and its links.
World *map_copy_world(MapCopy *map_copy);
// Adds a grid and its graph, which must be up to date, to a view that has just been acquired.
NavGrid *map_copy_grid(MapCopy *map_copy, const NavGrid *live);

// Gives sliced paths their own copy of the map. Call it before any change to cells or links.
void sliced_paths_detach(World *w);
// As that, before a door opens or closes. Only paths that doors stop need a copy then.
void sliced_paths_detach_for_door(World *w);
