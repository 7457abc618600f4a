// Turns the rectangles that a graph search has found into waypoints: a funnel pulls the string
// taut, and ray casts over the graph then cut the corners that only the rectangles made.
#pragma once

#include "navigation/graph_search.h"
#include "navigation/smoothing.h"

// A stretch of nodes in one rectangle that the way must pass through.
typedef struct {
    Cell left, right;
    u32 rect;
} Gate;

typedef struct {
    Vec at; // as a node
    u32 rect;
    bool on_grid; // it lies within an open node, so that a ray can start from it
    bool exact;   // `waypoint` is filled in, and is not merely the node's centre
    Waypoint waypoint;
} Turn;

typedef struct {
    LIST(u32) corridor; // visits
    LIST(Gate) gates;
    LIST(Turn) turns;
    Smoothing smoothing;
} GraphPath;

void graph_path_free(GraphPath *path);
// For a search that has found its goal. Returns the metres that the way is long, by steps between
// neighbouring nodes.
f64 graph_path_begin(GraphPath *path, const GraphSearch *search, Spot from, Spot end);
// Adds waypoints until *allowance is used up, one for each rectangle that a ray crosses. Returns
// whether it has added the last.
bool graph_path_continue(GraphPath *path, const GraphSearch *search, Waypoints *points,
                         i64 *allowance);
