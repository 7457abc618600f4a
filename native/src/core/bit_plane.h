// One bit for each cell of the map, in tiles of 8 by 8. A few loads tell whether a box is empty.
#pragma once

#include "core/base.h"

// In cells: the side of a block, and the range of the distance field `nearness`.
enum { BLOCK = 4, NEARNESS_RANGE = 9, BLOCKS_IN_A_TILE = 4 };

typedef struct {
    u64 *tiles;
    // A coarse distance field, by block: NEARNESS_RANGE minus the distance to the nearest bit that
    // has ever been set.
    u8 *nearness;
    int across, width, height;
} BitPlane;

static inline size_t bit_plane_tiles(const BitPlane *plane) {
    return (size_t)plane->across * (size_t)((plane->height + 7) / 8);
}

static inline int bit_plane_tile(const BitPlane *plane, int x, int y) {
    return (y >> 3) * plane->across + (x >> 3);
}

// The cell must be on the map.
static inline bool bit_plane_get(const BitPlane *plane, int x, int y) {
    return plane->tiles[bit_plane_tile(plane, x, y)] >> ((y & 7) * 8 + (x & 7)) & 1;
}

static inline u8 *bit_plane_nearness(const BitPlane *plane, u32 x, u32 y) {
    return &plane->nearness[y / BLOCK * (u32)plane->across * 2 + x / BLOCK];
}

// Updates `nearness` for a bit that is about to be set.
static inline void bit_plane_note_near(BitPlane *plane, int x, int y) {
    const int REACH = NEARNESS_RANGE - 1;
    // A set neighbour is already nearer to every block on its side, so skip that side.
    int x0 = x && bit_plane_get(plane, x - 1, y) ? x : max_int(x - REACH, 0);
    int y0 = y && bit_plane_get(plane, x, y - 1) ? y : max_int(y - REACH, 0);
    int x1 = min_int(x + REACH, plane->width - 1), y1 = min_int(y + REACH, plane->height - 1);
    for (int top = y0 / BLOCK * BLOCK; top <= y1; top += BLOCK) {
        int down = max_int(max_int(top - y, y - (top + BLOCK - 1)), 0);
        for (int left = x0 / BLOCK * BLOCK; left <= x1; left += BLOCK) {
            int away = max_int(max_int(left - x, x - (left + BLOCK - 1)), down);
            u8 *nearness = bit_plane_nearness(plane, left, top);
            *nearness = (u8)max_int(*nearness, NEARNESS_RANGE - away);
        }
    }
}

static inline void bit_plane_set(BitPlane *plane, int x, int y, bool on) {
    u64 *tile = &plane->tiles[bit_plane_tile(plane, x, y)];
    u64 bit = 1ull << ((y & 7) * 8 + (x & 7));
    if (on && !(*tile & bit)) bit_plane_note_near(plane, x, y);
    *tile = on ? *tile | bit : *tile & ~bit;
}

// Updates `nearness` for a tile that has become full. It skips each side that has a full neighbour.
static inline void bit_plane_note_full(BitPlane *plane, int x, int y) {
    const int REACH = NEARNESS_RANGE - 1;
    const u64 *tile = &plane->tiles[bit_plane_tile(plane, x, y)];
    bool east = x + 8 < plane->width && tile[1] == ~0ull;
    bool south = y + 8 < plane->height && tile[plane->across] == ~0ull;
    int x0 = x && tile[-1] != ~0ull ? x - REACH : x;
    int y0 = y && tile[-plane->across] != ~0ull ? y - REACH : y;
    int x1 = min_int(x + 7 + !east * REACH, plane->width - 1);
    int y1 = min_int(y + 7 + !south * REACH, plane->height - 1);
    for (int top = y0; top <= y1; top += BLOCK) {
        int down = max_int(max_int(top - (y + 7), y - (top + BLOCK - 1)), 0);
        for (int left = x0; left <= x1; left += BLOCK) {
            int away = max_int(max_int(left - (x + 7), x - (left + BLOCK - 1)), down);
            u8 *nearness = bit_plane_nearness(plane, left, top);
            *nearness = (u8)max_int(*nearness, NEARNESS_RANGE - away);
        }
    }
}

// Replaces the tile that has its corner at (x, y).
static inline void bit_plane_set_tile(BitPlane *plane, int x, int y, u64 bits) {
    u64 *tile = &plane->tiles[bit_plane_tile(plane, x, y)], added = bits & ~*tile;
    if (*tile == bits) return;
    *tile = bits;
    if (bits == ~0ull) bit_plane_note_full(plane, x, y);
    for (; added && bits != ~0ull; added &= added - 1)
        bit_plane_note_near(plane, x + (__builtin_ctzll(added) & 7),
                            y + (__builtin_ctzll(added) >> 3));
}

// Prefetches the `nearness` of a point, which is given in cells.
static inline void bit_plane_prefetch(const BitPlane *plane, Vec at) {
    if ((at.x >= 0) & (at.y >= 0) & (at.x < plane->width) & (at.y < plane->height))
        prefetch(bit_plane_nearness(plane, (u32)at.x, (u32)at.y));
}

// Whether any cell from (x0, y0) to (x1, y1), both included, is set or off the map.
static inline bool bit_plane_any(const BitPlane *plane, int x0, int y0, int x1, int y1) {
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
    if ((right - left <= 2) & (bottom - top <= 2)) {
        // Most boxes are small, and nine loads are quicker than loops that cannot be predicted.
        int middle = (left + right) / 2;
        u64 between = -(u64)(right - left == 2), sets[3];
        for (int i = 0; i < 3; i++) {
            const u64 *own = row + (bottom - top) * i / 2 * plane->across;
            sets[i] = (own[left] & first) | (own[middle] & between) | (own[right] & last);
        }
        u64 stacked = -(u64)(top != bottom);
        return (sets[0] & rows & (lower | stacked)) | (sets[1] & -(u64)(bottom - top == 2)) |
               (sets[2] & lower & stacked);
    }
    for (int y = top;; y++, row += plane->across, rows = ~0ull) {
        u64 set = (row[left] & first) | (row[right] & last);
        for (int x = left + 1; x < right; x++) set |= row[x];
        if (y == bottom) return (found | (set & rows & lower)) != 0;
        found |= set & rows;
    }
}

// As bit_plane_any, for the box round a segment, in cells, widened by `margin`.
static inline bool bit_plane_any_near(const BitPlane *plane, Vec a, Vec b, f64 margin) {
    f64 x0 = min(a.x, b.x) - margin, x1 = max(a.x, b.x) + margin;
    f64 y0 = min(a.y, b.y) - margin, y1 = max(a.y, b.y) + margin;
    if (!(x0 >= 0 && y0 >= 0 && x1 < plane->width && y1 < plane->height)) return true;
    int left = (int)x0, top = (int)y0, right = (int)x1, bottom = (int)y1;
    int reach = (max_int(right - left, bottom - top) + 1) / 2;
    if (reach + *bit_plane_nearness(plane, (u32)(left + right) / 2, (u32)(top + bottom) / 2) <
        NEARNESS_RANGE)
        return false;
    return bit_plane_any(plane, left, top, right, bottom);
}
