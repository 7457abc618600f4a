// What baking takes and gives. See map/bake.h.
#pragma once

#include "core/base.h"

// [python]
typedef struct {
    int width, height; // in cells
    f64 cell, max_step, headroom;
    f64 min_normal_z; // the cosine of the steepest slope that is ground
    u64 max_cells;    // the most of width * height * layers
} BakeSettings;

enum BakeStatus {
    BAKE_DONE,
    BAKE_NO_MEMORY,
    BAKE_TOO_MUCH_OVERLAP, // the triangles cover each column so often that it would take minutes
    BAKE_TOO_MANY_LAYERS,
    BAKE_TOO_MANY_CELLS
};

enum BakedCell { BAKED_GROUND, BAKED_WALL };

typedef struct {
    int status;
    int layers; // 0 if there is no ground. It is also given when it is what is too large.
    // For each cell, row by row and layer by layer: a BakedCell, and its height or NO_FLOOR.
    u8 *kinds;
    f32 *heights;
} Baked;
// [/python]
