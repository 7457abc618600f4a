// Reachability. A region is a set of rectangles that are connected on foot, and links and leaps are
// one-way passages between regions. The walker's graph must be up to date, and none of this is for
// use in a parallel pass.
#pragma once

#include "navigation/nav_graph.h"

// The region of two open nodes that are connected on foot, or else 0.
u32 nav_common_region(World *w, const Walker *walker, NavNode a, NavNode b);
// Whether the walker can get from one open node to another, by its links and leaps if need be.
bool nav_reaches(World *w, const Walker *walker, NavNode from, NavNode to);
// Finds the node nearest to `to` that can be reached from `from`; with a NULL `from`, any open
// node. On a level with floors it prefers the floor of `to`.
bool nav_nearest_node(World *w, const Walker *walker, const NavNode *from, Spot to, NavNode *found);

// The region's number holds until the graph is next repaired.
u32 region_of(NavGraph *graph, u32 rect);

// For graph_building.c. NULL if memory runs out.
struct Regions *regions_make(void);
void regions_free(struct Regions *regions);
// Call when these columns of tiles have new rectangles or portals. A new rectangle has region 0.
// The work is local, unless the edit has cut a region in two: then it covers the smaller part.
void regions_repair(World *w, NavGraph *graph, const u32 *columns, size_t count);
// Call when any region, link or leap may have changed.
void regions_forget_passages(NavGraph *graph);
