// Cuts one tile of open nodes into rectangles.
#pragma once

#include "navigation/nav_graph.h"

enum { MAX_TILE_RECTS = TILE_SIDE * TILE_SIDE };

// Fills in the bounds, layer and cost of the rectangles of the tile that starts at `corner`.
// Returns how many there are.
u32 nav_tile_cut(const Map *layer, const NavGrid *nav, Cell corner, NavRect rects[MAX_TILE_RECTS]);
