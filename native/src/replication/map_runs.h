// Packs strips of the map's cells as runs, for the compact `map` query. docs/protocol.md has the
// format.
#pragma once

#include "core/base.h"

// [python]
// Both return how many bytes they wrote. `out` must have room for RUN_BYTES for each cell.
enum { RUN_BYTES = 5 };
// `heights` tells which cells have no floor. It may be NULL, if all have one.
size_t gar_pack_terrain_runs(const u8 *terrains, const f32 *heights, u32 cells, u8 *out);
// Heights are rounded to the millimetre, and clamped to 100 km.
size_t gar_pack_height_runs(const f32 *heights, u32 width, u32 rows, u8 *out);
// [/python]
