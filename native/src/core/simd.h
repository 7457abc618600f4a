// Four numbers at a time. Each lane's result is the same as that of the plain operation.
#pragma once

#include <string.h>

#include "core/base.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// As lanes_true, for code that is compiled for AVX2 or AVX-512.
#define TRUE_OF_8(held) (u32) _mm256_movemask_ps((__m256)(held))
#define TRUE_OF_16(held) (u32) _mm512_movepi32_mask((__m512i)(held))

enum { LANES = 4 };
typedef f32 Floats __attribute__((vector_size(16)));
typedef int32_t Ints __attribute__((vector_size(16)));

static inline Floats floats_at(const f32 *first) {
    Floats four;
    memcpy(&four, first, sizeof four);
    return four;
}

// A bit for each lane in which a comparison held.
static inline u32 lanes_true(Ints held) {
#ifdef __SSE2__
    return (u32)_mm_movemask_ps((__m128)held);
#else
    return (u32)((held[0] & 1) | (held[1] & 2) | (held[2] & 4) | (held[3] & 8));
#endif
}

// A bit for each of sixteen bytes that has this value.
static inline u32 bytes_equal_to(const u8 *bytes, u8 value) {
#ifdef __SSE2__
    __m128i sixteen = _mm_loadu_si128((const __m128i *)bytes);
    return (u32)_mm_movemask_epi8(_mm_cmpeq_epi8(sixteen, _mm_set1_epi8((char)value)));
#else
    u32 equal = 0;
    for (int i = 0; i < 16; i++) equal |= (u32)(bytes[i] == value) << i;
    return equal;
#endif
}

// As lanes_true, for four comparisons. The first has the lowest four bits.
static inline u32 lanes_true_of_four(Ints a, Ints b, Ints c, Ints d) {
#ifdef __SSE2__
    return (u32)_mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32((__m128i)a, (__m128i)b),
                                                  _mm_packs_epi32((__m128i)c, (__m128i)d)));
#else
    return lanes_true(a) | lanes_true(b) << 4 | lanes_true(c) << 8 | lanes_true(d) << 12;
#endif
}
