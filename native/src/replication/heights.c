#include "replication/heights.h"

#include <string.h>

#include "replication/msgpack.h"

size_t gar_pack_heights(const f32 *heights, u32 width, u32 rows, u8 *out) {
    const u8 *start = out;
    for (u32 row = 0; row < rows; row++) {
        out = width < 16 ? pack_big_endian(out, (u8)(0x90 | width), 0, 0)
                         : pack_big_endian(out, 0xDC, width, 2);
        // A float's thousandfold is exact in a double, so this rounds as Python's `round` does.
        for (u32 x = 0; x < width; x++, heights++) {
            if (x && *heights == heights[-1]) memcpy(out, out - 9, 9), out += 9;
            else out = pack_number(out, rint(*heights * 1000.0) / 1000);
        }
    }
    return (size_t)(out - start);
}
