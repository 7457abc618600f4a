// Jump point search over rows of bits: the fast search, for level ground of one cost.
#pragma once

#include "navigation/astar.h"
#include "navigation/nav_grid.h"

// The search, between search_begin and search_end. Closes up to `most` nodes, and returns whether
// it is over. It treats every open node as level and of cost 1, and ignores links. From a node, the
// path to its next node runs straight first and then diagonally.
bool jps_continue(Search *search, NavGrid *nav, u64 most);
