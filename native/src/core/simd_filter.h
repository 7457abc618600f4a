// Tests many places at once, with the widest vectors that the processor has.
//
// Every width gives the same bits, as each lane's result is that of the plain operation.
#pragma once

#include "core/base.h"

// [python]
enum Vectors { VECTORS_SCALAR, VECTORS_BASELINE, VECTORS_AVX2, VECTORS_AVX512 };

// For the whole process. Takes the widest that the processor has up to this, and returns which.
u32 gar_set_vectors(u32 widest);
// [/python]

// A sieve takes at most this many places, and may read so many past the last.
enum { FILTERED_AT_ONCE = 64, FILTER_OVERRUN = 16 };

// Two cones and a circle about one point. An edge is the cosine of half of a cone's angle, squared
// with its sign kept.
typedef struct {
    f32 x, y, look_x, look_y, range2, edge, peripheral_range2, peripheral_edge, close2;
} Cones;

// Each returns a bit for each of the places that passes. There is at least one place.
typedef struct {
    u64 (*within)(const f32 *xs, const f32 *ys, u32 count, f32 x, f32 y, f32 reach2);
    u64 (*in_cones)(const f32 *xs, const f32 *ys, u32 count, const Cones *cones);
} Filters;

extern Filters filters;

// These are the tests, for numbers and for vectors alike. They take offsets from the centre.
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
