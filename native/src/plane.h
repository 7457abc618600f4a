// A bit for each cell, in tiles of 8 by 8, which tells in a few loads whether a box is empty.
#pragma once

#include "base.h"

typedef struct {
    u64 *tiles;
    u8 *troubled; // by tile: a bit has at some time been set in it or in one beside it
    int across, width, height;
} Plane;

static inline size_t plane_tiles(const Plane *plane) {
    return (size_t)plane->across * (size_t)((plane->height + 7) / 8);
}

static inline int plane_tile(const Plane *plane, int x, int y) {
    return (y >> 3) * plane->across + (x >> 3);
}

static inline void plane_set(Plane *plane, int x, int y, bool on) {
    u64 *tile = &plane->tiles[plane_tile(plane, x, y)];
    u64 bit = 1ull << ((y & 7) * 8 + (x & 7));
    for (int i = 0; on && !*tile && i < 9; i++) {
        int near_x = (x & ~7) + (i % 3 - 1) * 8, near_y = (y & ~7) + (i / 3 - 1) * 8;
        if (near_x >= 0 && near_y >= 0 && near_x < plane->width && near_y < plane->height)
            plane->troubled[plane_tile(plane, near_x, near_y)] = true;
    }
    *tile = on ? *tile | bit : *tile & ~bit;
}

// The cell must be on the map.
static inline bool plane_get(const Plane *plane, int x, int y) {
    return plane->tiles[plane_tile(plane, x, y)] >> ((y & 7) * 8 + (x & 7)) & 1;
}

// Starts the tile at a point, in cells, on its way from memory.
static inline void plane_fetch(const Plane *plane, Vec at) {
    if ((at.x >= 0) & (at.y >= 0) & (at.x < plane->width) & (at.y < plane->height))
        fetch(&plane->tiles[plane_tile(plane, (int)at.x, (int)at.y)]);
}

// Whether any cell from (x0, y0) to (x1, y1), both included, is set or off the map.
static inline bool plane_any(const Plane *plane, int x0, int y0, int x1, int y1) {
    if (x0 < 0 || y0 < 0 || x1 >= plane->width || y1 >= plane->height) return true;
    const u64 EACH_ROW = 0x0101010101010101u;
    int left = x0 >> 3, right = x1 >> 3, top = y0 >> 3, bottom = y1 >> 3;
    const u64 *row = plane->tiles + top * plane->across;

    u64 first = (u8)(0xFF << (x0 & 7)) * EACH_ROW, last = (u8)(0xFF >> (7 - (x1 & 7))) * EACH_ROW;
    u64 apart = left == right ? 0 : ~0ull;
    first &= last | apart;
    last &= apart;
    u64 lower = ~0ull >> ((7 - (y1 & 7)) * 8);
    u64 found = 0, rows = ~0ull << ((y0 & 7) * 8);
    for (int y = top;; y++, row += plane->across, rows = ~0ull) {
        u64 set = (row[left] & first) | (row[right] & last);
        for (int x = left + 1; x < right; x++) set |= row[x];
        if (y == bottom) return (found | (set & rows & lower)) != 0;
        found |= set & rows;
    }
}

// A quicker, rougher test for a box that is a few cells wide: false if all of its tiles are empty.
static inline bool plane_maybe_any(const Plane *plane, Vec centre, f64 reach) {
    f64 x0 = centre.x - reach, x1 = centre.x + reach, y0 = centre.y - reach, y1 = centre.y + reach;
    if (!((x0 >= 0) & (y0 >= 0) & (x1 < plane->width) & (y1 < plane->height) & (reach < 4)))
        return true;
    if (!plane->troubled[plane_tile(plane, (int)x0, (int)y0)]) return false;
    const u64 *top = plane->tiles + ((int)y0 >> 3) * plane->across;
    const u64 *bottom = plane->tiles + ((int)y1 >> 3) * plane->across;
    int left = (int)x0 >> 3, right = (int)x1 >> 3;
    return (top[left] | top[right] | bottom[left] | bottom[right]) != 0;
}

// As plane_any, for the box round a segment, in cells, widened by `margin`.
static inline bool plane_any_near(const Plane *plane, Vec a, Vec b, f64 margin) {
    f64 x0 = lesser(a.x, b.x) - margin, x1 = greater(a.x, b.x) + margin;
    f64 y0 = lesser(a.y, b.y) - margin, y1 = greater(a.y, b.y) + margin;
    if (!(x0 >= 0 && y0 >= 0 && x1 < plane->width && y1 < plane->height)) return true;
    // Half of the side of a box that is sure to lie within a tile and those beside it.
    const f64 NEAR = 7;
    if (greater(x1 - x0, y1 - y0) <= 2 * NEAR &&
        !plane->troubled[plane_tile(plane, (int)((x0 + x1) / 2), (int)((y0 + y1) / 2))])
        return false;
    return plane_any(plane, (int)x0, (int)y0, (int)x1, (int)y1);
}
