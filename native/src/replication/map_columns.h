// Reads a strip of the map through all of its layers: the lowest surfaces, and what covers what.
#pragma once

#include "core/base.h"

// [python]
// The same cells of each layer. They may be a copy, so nothing here reads the world.
typedef struct {
    const u8 **terrains;
    const f32 **heights;
    u32 layers, cells;
} LayerStack;

// Writes the terrain and height of each column's lowest surface. A column with none gets the
// terrain `nothing` and the height 0.
void gar_lowest_surfaces(const LayerStack *stack, u8 nothing, u8 *terrains, f32 *heights);

enum { COVER_SLOTS = 4096, OPEN_SKY = 0x7FFFFFFF };
// So many cells are at the height `level`, with the next surface at `cover`, or else OPEN_SKY.
typedef struct {
    int level, cover;
    u32 cells;
} CoverCount;

// Counts the surfaces whose terrain has a 1 among the 256 bytes of `walkable`. Heights are rounded
// to multiples of `step` metres, and given in steps. `out` must be COVER_SLOTS zeroed rows. Returns
// how many rows it filled; pairs of heights past half of COVER_SLOTS are not counted.
u32 gar_count_cover(const LayerStack *stack, const u8 *walkable, f64 step, CoverCount *out);
// [/python]
