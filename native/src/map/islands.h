// Surveys a level's ground: how many floors it has, and which parts are joined on foot.
//
// Ground is any cell with a floor whose terrain is not blocked. Doors count as open.
#pragma once

#include "core/base.h"

// [python]
// Cells that are joined by steps.
typedef struct {
    u32 cells;
    f64 x, y, z; // a point on it, away from its edges if it has one
} Island;

typedef struct {
    Island *islands; // NULL if there are none, or if memory ran out
    u32 count;
    bool out_of_memory;
} Islands;

// The most cells of ground in one column.
int gar_map_floors(const World *w);
// `points` has x, y and z for each. Writes to `found` the index of each one's island, or -1.
Islands gar_map_islands(const World *w, const f64 *points, u32 count, int *found);
void gar_islands_free(Islands *islands);
// [/python]
