// A way that is found a little at a time, between ticks, on the map as it was when it was asked
// for.
//
// It reads the world's own map until that is about to change, and from then on a copy.
#pragma once

#include "core/base.h"

// [python]
typedef struct SlicedPath SlicedPath;
enum Progress { PROGRESS_UNDER_WAY, PROGRESS_FOUND, PROGRESS_NO_WAY, PROGRESS_OUT_OF_MEMORY };

// Takes what gar_path does, comes to the same way, and does the first part of the work. NULL if
// memory runs out. It may outlive the world.
SlicedPath *gar_sliced_path_new(World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 radius,
                                u64 link_rules);
// Does about a millisecond's more, if there is any to do, and returns the Progress.
u8 gar_sliced_path_advance(SlicedPath *sliced);
u8 gar_sliced_path_progress(const SlicedPath *sliced);
// Of a way that has been found: its length before smoothing, and x and y for each of its points.
f64 gar_sliced_path_length(const SlicedPath *sliced);
size_t gar_sliced_path_count(const SlicedPath *sliced);
const f64 *gar_sliced_path_points(const SlicedPath *sliced);
void gar_sliced_path_free(SlicedPath *sliced);
// [/python]

// Call before any change to the cells or links that could alter a way.
void sliced_paths_detach(World *w);
