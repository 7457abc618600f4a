// Time-sliced pathfinding: a path that is found between ticks, on the map as it was when it was
// requested.
//
// It reads the world's own map until that is about to change, and from then on a copy.
#pragma once

#include "core/base.h"

// [python]
typedef struct SlicedPath SlicedPath;
enum Progress { PROGRESS_UNDER_WAY, PROGRESS_FOUND, PROGRESS_NO_WAY, PROGRESS_OUT_OF_MEMORY };

// Takes the parameters of gar_path, finds the same path, and does the first slice of the work. NULL
// if memory runs out. It may outlive the world.
SlicedPath *gar_sliced_path_new(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1,
                                f64 radius, u64 link_rules);
// Does about a millisecond of work, if any is left, and returns the Progress.
u8 gar_sliced_path_advance(SlicedPath *sliced);
// The Progress, without doing any work.
u8 gar_sliced_path_progress(const SlicedPath *sliced);
// For a path that was found: its length in metres before smoothing.
f64 gar_sliced_path_length(const SlicedPath *sliced);
// How many points it has.
size_t gar_sliced_path_count(const SlicedPath *sliced);
// x and y for each point. They last until gar_sliced_path_free.
const f64 *gar_sliced_path_points(const SlicedPath *sliced);
void gar_sliced_path_free(SlicedPath *sliced);
// [/python]

// Gives sliced paths their own copy of the map. Call it before any change to cells or links.
void sliced_paths_detach(World *w);
