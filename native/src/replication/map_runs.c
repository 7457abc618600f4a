#include "replication/map_runs.h"

#include "core/cells.h"
#include "replication/msgpack.h"

// In millimetres. With it, every varint fits 31 bits, which any language can decode.
static const f64 MAX_HEIGHT = 1e8;

typedef struct {
    u8 *out;
    u32 value, count;
} RunWriter;

static void end_run(RunWriter *runs) {
    if (runs->count) runs->out = pack_varint(runs->out, runs->value << 1 | (runs->count > 1));
    if (runs->count > 1) runs->out = pack_varint(runs->out, runs->count);
    runs->count = 0;
}

static inline void put(RunWriter *runs, u32 value) {
    if (value != runs->value) end_run(runs);
    runs->value = value;
    runs->count++;
}

size_t gar_pack_terrain_runs(const u8 *terrains, const f32 *heights, u32 cells, u8 *out) {
    RunWriter runs = {.out = out};
    for (u32 i = 0; i < cells; i++)
        put(&runs, heights && heights[i] == NO_FLOOR ? 0 : terrains[i] + 1u);
    end_run(&runs);
    return (size_t)(runs.out - out);
}

static inline int millimetres(f32 height) {
    return height == NO_FLOOR ? 0 : (int)rint(clamp(height * 1000.0, -MAX_HEIGHT, MAX_HEIGHT));
}

// Each cell gives how much more it rises from the row before than the cell to its left does. That
// is 0 on any plane, so floors and ramps become long runs.
size_t gar_pack_height_runs(const f32 *heights, u32 width, u32 rows, u8 *out) {
    RunWriter runs = {.out = out};
    for (u32 row = 0; row < rows; row++, heights += width) {
        const f32 *before = row ? heights - width : NULL;
        int last_rise = 0;
        for (u32 x = 0; x < width; x++) {
            f32 from = before ? before[x] : 0;
            int rise = heights[x] == from ? 0 : millimetres(heights[x]) - millimetres(from);
            int change = rise - last_rise;
            put(&runs, change < 0 ? ~((u32)change << 1) : (u32)change << 1);
            last_rise = rise;
        }
    }
    end_run(&runs);
    return (size_t)(runs.out - out);
}
