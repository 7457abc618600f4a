// Cuts each triangle along the lines between cells, and adds each piece to its column's solids.
#pragma once

#include "map/bake_state.h"

// About how many cells bake_solids would visit.
f64 bake_work(const Bake *bake, const f32 *vertices, const u32 *triangles, u32 count);
// Fills `solids` and `lowest_solid`. It stops early once there are more than `max_cells` solids.
void bake_solids(Bake *bake, const f32 *vertices, const u32 *triangles, u32 count);
// Whether the column is solid somewhere in something this tall that stands at this height.
bool bake_is_solid(const Bake *bake, u32 column, f64 height, f64 tall);

static inline bool bake_blocks_body(const Bake *bake, u32 column, f64 height) {
    return bake_is_solid(bake, column, height, bake->settings.headroom);
}
