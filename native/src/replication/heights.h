// Packs the map's heights for a client.
#pragma once

#include "core/base.h"

// [python]
// Writes rows of heights as msgpack lists, to the millimetre, and returns how many bytes that took.
// `out` must have room for 9 for each height and 3 for each row.
size_t gar_pack_heights(const f32 *heights, u32 width, u32 rows, u8 *out);
// [/python]
