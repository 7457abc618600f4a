// A* over the rectangles of the navigation graph.
//
// Each rectangle is entered once. Its visit keeps the last corner of the way there and the view
// from that corner, so a way's cost is close to that of the taut string, and not of a zigzag.
#pragma once

#include "navigation/nav_graph.h"

typedef struct {
    f32 x, y;
} NodePoint;

// The last corner of a way, and the two points between which it can go straight on.
typedef struct {
    NodePoint corner, left, right;
    f32 cost; // to the corner, in cells
} Funnel;

typedef struct {
    u32 rect, state;
    u32 before; // a visit
    u32 portal; // in NavGraph.portals, unless it came by a link
    u16 link;   // in NavGraph.links, counted from 1
    bool closed;
    bool pinned; // the way enters exactly at `funnel.corner`
    f32 estimate;
    Funnel funnel;
} RectVisit;

typedef struct {
    f32 key;
    u32 visit;
} OpenRect;

typedef struct {
    World *w;
    Walker walker;
    NavNode start, goal;
    u32 goal_rect;
    u32 found;              // the visit that reached the goal, or NO_RECT
    LIST(RectVisit) visits; // the first is the start's
    LIST(u32) visit_of;     // by state; true only if that visit has the state
    LIST(OpenRect) heap;
    // The box round the entries of the links that beat walking, and the least cost from there on.
    NodePoint links_low, links_high;
    f32 by_link;
} GraphSearch;

void graph_search_free(GraphSearch *search);
// The nodes must be open, and the walker's graph up to date.
void graph_search_begin(GraphSearch *search, World *w, const Walker *walker, NavNode start,
                        NavNode goal);
// Closes rectangles until *allowance is used up, one for each. Returns whether the search is over.
bool graph_search_continue(GraphSearch *search, i64 *allowance);

// For a search that has found its goal: the way's cost in cells, and whether it only walks.
f64 graph_search_cost(const GraphSearch *search);
bool graph_search_on_foot(const GraphSearch *search);

// What a leap costs beyond its length, in metres.
static const f64 LEAP_COST = 3;
