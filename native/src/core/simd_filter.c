#include "core/simd_filter.h"

#include "core/simd.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

static u64 within_scalar(const f32 *xs, const f32 *ys, u32 count, f32 x, f32 y, f32 reach2) {
    u64 passed = 0;
    for (u32 i = 0; i < count; i++) passed |= (u64)FILTER_WITHIN(xs[i] - x, ys[i] - y, reach2) << i;
    return passed;
}

static u64 in_cones_scalar(const f32 *xs, const f32 *ys, u32 count, const Cones *cones) {
    u64 passed = 0;
    for (u32 i = 0; i < count; i++) passed |= (u64)cones_contain(cones, xs[i], ys[i]) << i;
    return passed;
}

// Defines both filters for one width. `TRUE_LANES` makes a bit of each lane of a comparison.
#define DEFINE_FILTERS(name, WIDTH, TARGET, TRUE_LANES)                                            \
    typedef f32 Floats_##name __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));      \
    typedef int32_t Ints_##name __attribute__((vector_size(4 * WIDTH)));                           \
                                                                                                   \
    TARGET static u64 within_##name(const f32 *xs, const f32 *ys, u32 count, f32 x, f32 y,         \
                                    f32 reach2) {                                                  \
        u64 passed = 0;                                                                            \
        for (u32 i = 0; i < count; i += WIDTH) {                                                   \
            Floats_##name dx = *(const Floats_##name *)(xs + i) - x;                               \
            Floats_##name dy = *(const Floats_##name *)(ys + i) - y;                               \
            passed |= (u64)TRUE_LANES(FILTER_WITHIN(dx, dy, reach2)) << i;                         \
        }                                                                                          \
        return passed & ~0ull >> (FILTERED_AT_ONCE - count);                                       \
    }                                                                                              \
                                                                                                   \
    TARGET static u64 in_cones_##name(const f32 *xs, const f32 *ys, u32 count,                     \
                                      const Cones *cones) {                                        \
        u64 passed = 0;                                                                            \
        for (u32 i = 0; i < count; i += WIDTH) {                                                   \
            Floats_##name dx = *(const Floats_##name *)(xs + i) - cones->x;                        \
            Floats_##name dy = *(const Floats_##name *)(ys + i) - cones->y;                        \
            Floats_##name away2 = dx * dx + dy * dy, ahead = FILTER_AHEAD(cones, dx, dy);          \
            ahead *= (Floats_##name)((Ints_##name)ahead & INT32_MAX);                              \
            passed |= (u64)TRUE_LANES(FILTER_IN_CONES(cones, away2, ahead)) << i;                  \
        }                                                                                          \
        return passed & ~0ull >> (FILTERED_AT_ONCE - count);                                       \
    }

DEFINE_FILTERS(baseline, LANES, , lanes_true)
Filters filters = {within_baseline, in_cones_baseline};

#ifdef __x86_64__
DEFINE_FILTERS(avx2, 8, __attribute__((target("avx2"))), TRUE_OF_8)
DEFINE_FILTERS(avx512, 16, __attribute__((target("avx512f,avx512dq"))), TRUE_OF_16)
#endif

u32 filters_set_vectors(u32 widest) {
#ifdef __x86_64__
    if (widest >= VECTORS_AVX512 && __builtin_cpu_supports("avx512dq")) {
        filters = (Filters){within_avx512, in_cones_avx512};
        return VECTORS_AVX512;
    }
    if (widest >= VECTORS_AVX2 && __builtin_cpu_supports("avx2")) {
        filters = (Filters){within_avx2, in_cones_avx2};
        return VECTORS_AVX2;
    }
#endif
    filters = widest ? (Filters){within_baseline, in_cones_baseline}
                     : (Filters){within_scalar, in_cones_scalar};
    return widest ? VECTORS_BASELINE : VECTORS_SCALAR;
}
