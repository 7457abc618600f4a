// Time-sliced pathfinding: a path that is found between ticks, on the map as it was when it was
// requested.
#pragma once

#include "navigation/map_copy.h"
#include "navigation/paths.h"

// [python]
typedef struct SlicedPath SlicedPath;
enum Progress { PROGRESS_UNDER_WAY, PROGRESS_FOUND, PROGRESS_NO_WAY, PROGRESS_OUT_OF_MEMORY };

// Takes the parameters of gar_path, finds the same path, and does the first slice of the work. NULL
// if memory runs out. It may outlive the world.
SlicedPath *gar_sliced_path_new(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1,
                                const PathBody *body);
// Does about a millisecond of work, if any is left, and returns the Progress.
u8 gar_sliced_path_advance(SlicedPath *sliced);
// The Progress, without doing any work.
u8 gar_sliced_path_progress(const SlicedPath *sliced);
// The path, once it has been found. Its points last until gar_sliced_path_free.
FoundPath gar_sliced_path_found(const SlicedPath *sliced);
void gar_sliced_path_free(SlicedPath *sliced);
// [/python]
