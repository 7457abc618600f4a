// Builds the navigation graphs when they are first needed, and repairs them after edits.
#pragma once

#include "navigation/nav_graph.h"

// The walker's graph, up to date. NULL if memory runs out. Not for use in a parallel pass, which
// may read `walker->nav->graph` if this has been called since the last edit.
NavGraph *nav_graph_for(World *w, const Walker *walker);

// Call after a change to a rectangle of cells on any layer; with an empty one, to the links. The
// grids are brought up to date at once, and each graph when it is next needed.
void navigation_refresh(World *w, CellRect rect);
// As that, for a door that has opened or closed. Only the grids that doors stop are affected.
void navigation_refresh_door(World *w, CellRect rect);
// Call when these nodes of one grid have been opened or closed.
void nav_graph_invalidate(World *w, NavGrid *nav, CellRect nodes);
// Frees every grid and graph.
void navigation_free(World *w);
