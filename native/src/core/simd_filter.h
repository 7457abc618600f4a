// Tests many positions at once, with the widest SIMD instructions that the processor has.
//
// Every width gives the same bits, as each lane's result is that of the plain operation.
#pragma once

#include "core/base.h"

// [python]
enum Vectors { VECTORS_SCALAR, VECTORS_BASELINE, VECTORS_AVX2, VECTORS_AVX512 };
// [/python]

// A filter takes at most FILTERED_AT_ONCE positions, and may read FILTER_OVERRUN past the last.
enum { FILTERED_AT_ONCE = 64, FILTER_OVERRUN = 16 };

// A field of view: two cones and a circle about one point. An edge is the cosine of half of a
// cone's angle, squared with its sign kept.
typedef struct {
    f32 x, y, look_x, look_y, range2, edge, peripheral_range2, peripheral_edge, close2;
} Cones;

// Each filter returns a bit for each position that passes. `count` must be at least 1.
typedef struct {
    u64 (*within)(const f32 *xs, const f32 *ys, u32 count, f32 x, f32 y, f32 reach2);
    u64 (*in_cones)(const f32 *xs, const f32 *ys, u32 count, const Cones *cones);
} Filters;

extern Filters filters;

// The part of gar_set_vectors that chooses `filters`.
u32 filters_set_vectors(u32 widest);

// The tests themselves, for scalars and vectors alike. They take offsets from the centre.
#define FILTER_WITHIN(x, y, reach2) ((x) * (x) + (y) * (y) <= (reach2))
#define FILTER_AHEAD(cones, x, y) ((x) * (cones)->look_x + (y) * (cones)->look_y)
#define FILTER_IN_CONES(cones, away2, ahead2)                                                      \
    ((((away2) <= (cones)->range2) & ((ahead2) >= (cones)->edge * (away2))) |                      \
     (((away2) <= (cones)->peripheral_range2) &                                                    \
      ((ahead2) >= (cones)->peripheral_edge * (away2))) |                                          \
     ((away2) <= (cones)->close2))

static inline bool cones_contain(const Cones *cones, f32 x, f32 y) {
    x -= cones->x, y -= cones->y;
    f32 ahead = FILTER_AHEAD(cones, x, y);
    return FILTER_IN_CONES(cones, x * x + y * y, ahead * fabsf(ahead));
}
