// A bit for each cell, in tiles of 8 by 8, which tells in a few loads whether a box is empty.
#pragma once

#include "base.h"

typedef struct {
    u64 *tiles;
    int across, width, height;
} Plane;

static inline size_t plane_bytes(int width, int height) {
    return (size_t)((width + 7) / 8) * (size_t)((height + 7) / 8) * sizeof(u64);
}

static inline void plane_set(Plane *plane, int x, int y, bool on) {
    u64 *tile = &plane->tiles[(y >> 3) * plane->across + (x >> 3)];
    u64 bit = 1ull << ((y & 7) * 8 + (x & 7));
    *tile = on ? *tile | bit : *tile & ~bit;
}

// The cell must be on the map.
static inline bool plane_get(const Plane *plane, int x, int y) {
    return plane->tiles[(y >> 3) * plane->across + (x >> 3)] >> ((y & 7) * 8 + (x & 7)) & 1;
}

// Whether any cell from (x0, y0) to (x1, y1), both included, is set or off the map.
static inline bool plane_any(const Plane *plane, int x0, int y0, int x1, int y1) {
    if (x0 < 0 || y0 < 0 || x1 >= plane->width || y1 >= plane->height) return true;
    for (int ty = y0 >> 3; ty <= y1 >> 3; ty++) {
        for (int tx = x0 >> 3; tx <= x1 >> 3; tx++) {
            u64 tile = plane->tiles[ty * plane->across + tx];
            if (!tile) continue;
            int left = greater_int(x0 - tx * 8, 0), right = lesser_int(x1 - tx * 8, 7);
            int top = greater_int(y0 - ty * 8, 0), bottom = lesser_int(y1 - ty * 8, 7);
            u64 columns = (u64)((0xFF << left) & (0xFF >> (7 - right))) * 0x0101010101010101u;
            u64 rows = (~0ull << (top * 8)) & (~0ull >> ((7 - bottom) * 8));
            if (tile & columns & rows) return true;
        }
    }
    return false;
}

// The same for the box round a segment, in cells, widened by `margin`.
static inline bool plane_any_near(const Plane *plane, Vec a, Vec b, f64 margin) {
    f64 x0 = lesser(a.x, b.x) - margin, x1 = greater(a.x, b.x) + margin;
    f64 y0 = lesser(a.y, b.y) - margin, y1 = greater(a.y, b.y) + margin;
    if (!(x0 >= 0 && y0 >= 0 && x1 < plane->width && y1 < plane->height)) return true;
    return plane_any(plane, (int)x0, (int)y0, (int)x1, (int)y1);
}
