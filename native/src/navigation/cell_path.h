// Turns the nodes that a search over cells has found into waypoints, by string pulling.
#pragma once

#include "navigation/astar.h"
#include "navigation/smoothing.h"

typedef struct {
    Waypoints turns;
    Cell traced;     // the node up to which `turns` is filled
    f64 grid_length; // in metres
    Smoothing smoothing;
} CellPath;

// Whether the way from `start`, which jump point search has found, is really level and plain.
bool cell_path_is_plain(Search *search, const NavGrid *nav, Cell start, Cell goal);

// The two `continue` functions take one from *allowance for each cell that they cover, and return
// whether they have finished.
void cell_path_begin(CellPath *path, World *w, const NavGrid *nav, Spot from, Cell start);
bool cell_path_trace_continue(CellPath *path, Search *search, const NavGrid *nav, Cell goal,
                              Spot end, f64 *allowance);
bool cell_path_smooth_continue(CellPath *path, World *w, const Collider *collider,
                               Waypoints *points, f64 *allowance);

// In place of tracing: the turns of the shortest way off harmful ground. False if there is none.
bool cell_path_escape(CellPath *path, Search *search, Spot from);
