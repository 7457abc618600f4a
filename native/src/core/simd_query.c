#include "core/simd_query.h"

#include "core/simd.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

_Static_assert((int)QUERY_LANES <= (int)HASH_OVERRUN, "a step reads whole lanes");

// A bit for each of the entries from `first` that come before `end`.
static inline u32 lanes_before(u32 first, u32 end) {
    return (1u << (end - first < QUERY_LANES ? end - first : QUERY_LANES)) - 1;
}

static inline u32 lanes_other_than(u32 first, u32 self) {
    return ~(1u << (self - first < QUERY_LANES ? self - first : QUERY_LANES));
}

// Each of these writes out the lanes whose bits are set, and returns how many they are.

static inline u32 keep_indexes(u32 first, u32 lanes, u32 *out) {
    u32 count = 0;
    for (; lanes; lanes &= lanes - 1) out[count++] = first + (u32)__builtin_ctz(lanes);
    return count;
}

static inline u32 keep_values(const u32 *values, u32 lanes, u32 *out) {
    u32 count = 0;
    for (; lanes; lanes &= lanes - 1) out[count++] = values[__builtin_ctz(lanes)];
    return count;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,popcnt")))
#define AVX512 __attribute__((target("avx512f,avx512dq,popcnt")))

AVX512 static inline u32 compress(__m512i values, u32 lanes, u32 *out) {
    _mm512_storeu_si512(out, _mm512_maskz_compress_epi32((__mmask16)lanes, values));
    return (u32)__builtin_popcount(lanes);
}

AVX512 static inline u32 compress_indexes(u32 first, u32 lanes, u32 *out) {
    __m512i steps = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    return compress(_mm512_add_epi32(_mm512_set1_epi32((int)first), steps), lanes, out);
}

AVX512 static inline u32 compress_values(const u32 *values, u32 lanes, u32 *out) {
    return compress(_mm512_loadu_si512(values), lanes, out);
}
#endif

// Gives the runs of a query that has no more than two, and returns whether both are short.
static inline bool two_short_runs(const HashQuery *query, u32 runs[4]) {
    const SpatialHash *hash = query->hash;
    int across = 1 << hash->across_bits, rows = (1 << hash->down_bits) - 1;
    u32 further_rows = (u32)(query->last_row - query->row);
    if ((further_rows > 1) | query->wrapped | (query->count < 1) |
        (query->first + query->count > across))
        return false;
    const u32 *top = hash->starts + (query->row & rows) * across + query->first;
    const u32 *bottom = hash->starts + (query->last_row & rows) * across + query->first;
    runs[0] = top[0], runs[1] = top[query->count];
    runs[2] = bottom[0], runs[3] = bottom[(u32)query->count * further_rows];
    return (runs[1] - runs[0] <= QUERY_LANES) & (runs[3] - runs[2] <= QUERY_LANES);
}

static inline bool next_run(HashQuery *query, u32 *first, u32 *end) {
    const Neighbour *begin, *beyond;
    if (!hash_query_next(query, &begin, &beyond)) return false;
    *first = (u32)(begin - query->hash->entries), *end = (u32)(beyond - query->hash->entries);
    return true;
}

// Defines both queries for one width. `TRUE_LANES` makes a bit of each lane of a comparison.
#define DEFINE_QUERIES(name, WIDTH, TARGET, TRUE_LANES, KEEP_INDEXES, KEEP_VALUES)                 \
    typedef f32 Floats_##name __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));      \
    typedef int32_t Ints_##name __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));    \
                                                                                                   \
    TARGET static inline u32 gather_step_##name(const Within *within, u32 first, u32 end,          \
                                                u32 *out) {                                        \
        const SpatialHash *hash = within->query.hash;                                              \
        u32 passed = 0;                                                                            \
        for (u32 i = 0; i < QUERY_LANES; i += WIDTH) {                                             \
            Floats_##name dx = *(const Floats_##name *)(hash->xs + first + i) - within->x;         \
            Floats_##name dy = *(const Floats_##name *)(hash->ys + first + i) - within->y;         \
            passed |= TRUE_LANES(FILTER_WITHIN(dx, dy, within->reach2)) << i;                      \
        }                                                                                          \
        return KEEP_INDEXES(first, passed & lanes_before(first, end), out);                        \
    }                                                                                              \
                                                                                                   \
    TARGET static void gather_##name(Within *within) {                                             \
        u32 count = 0, next = within->next, end = within->end, runs[4], *found = within->found;    \
        if (next >= end && two_short_runs(&within->query, runs)) {                                 \
            count = gather_step_##name(within, runs[0], runs[1], found);                           \
            within->count = count + gather_step_##name(within, runs[2], runs[3], found + count);   \
            within->more = false;                                                                  \
            return;                                                                                \
        }                                                                                          \
        for (; count < FOUND_AT_ONCE; next += QUERY_LANES) {                                       \
            if (next >= end && !(within->more = next_run(&within->query, &next, &end))) break;     \
            count += gather_step_##name(within, next, end, found + count);                         \
        }                                                                                          \
        within->count = count, within->next = next, within->end = end;                             \
    }                                                                                              \
                                                                                                   \
    TARGET static bool glance_##name(HashQuery *query, Glance *restrict own, u32 *found) {         \
        const SpatialHash *hash = query->hash;                                                     \
        u32 count = 0, friends = 0, foes = 0, size = 0;                                            \
        for (u32 first, end; next_run(query, &first, &end);) {                                     \
            if ((size += end - first) > own->most) return false;                                   \
            do {                                                                                   \
                u32 seen = 0, near = 0, hostile = 0, allied = 0, wanted = 0;                       \
                for (u32 i = 0; i < QUERY_LANES; i += WIDTH) {                                     \
                    Floats_##name dx = *(const Floats_##name *)(hash->xs + first + i);             \
                    Floats_##name dy = *(const Floats_##name *)(hash->ys + first + i);             \
                    Ints_##name sides = *(const Ints_##name *)(hash->side_bits + first + i);       \
                    dx -= own->cones.x, dy -= own->cones.y;                                        \
                    Floats_##name away2 = dx * dx + dy * dy;                                       \
                    Floats_##name ahead = FILTER_AHEAD(&own->cones, dx, dy);                       \
                    ahead *= (Floats_##name)((Ints_##name)ahead & INT32_MAX);                      \
                    seen |= TRUE_LANES(FILTER_IN_CONES(&own->cones, away2, ahead)) << i;           \
                    near |= TRUE_LANES(away2 < own->near2) << i;                                   \
                    hostile |= TRUE_LANES((sides & (int32_t)own->hostile) != 0) << i;              \
                    allied |= TRUE_LANES((sides & (int32_t)own->allied) != 0) << i;                \
                    wanted |= TRUE_LANES((sides & (int32_t)own->wanted) != 0) << i;                \
                }                                                                                  \
                u32 others = lanes_before(first, end) & lanes_other_than(first, own->self);        \
                friends += (u32)__builtin_popcount(others & near & allied);                        \
                foes += (u32)__builtin_popcount(others & near & hostile);                          \
                count += KEEP_VALUES(hash->order + first, others & seen & wanted, found + count);  \
            } while ((first += QUERY_LANES) < end);                                                \
        }                                                                                          \
        own->count = count, own->friends = friends, own->foes = foes;                              \
        return true;                                                                               \
    }

#define TRUE_OF_1(held) (u32)((held)[0] & 1)
DEFINE_QUERIES(scalar, 1, , TRUE_OF_1, keep_indexes, keep_values)
DEFINE_QUERIES(baseline, LANES, , lanes_true, keep_indexes, keep_values)
#ifdef __x86_64__
DEFINE_QUERIES(avx2, 8, AVX2, TRUE_OF_8, keep_indexes, keep_values)
DEFINE_QUERIES(avx512, 16, AVX512, TRUE_OF_16, compress_indexes, compress_values)
#endif

Queries queries = {gather_baseline, glance_baseline};

u32 gar_set_vectors(u32 widest) {
    static const Queries BY_VECTORS[] = {
        {gather_scalar, glance_scalar},
        {gather_baseline, glance_baseline},
#ifdef __x86_64__
        {gather_avx2, glance_avx2},
        {gather_avx512, glance_avx512},
#endif
    };
    u32 vectors = filters_set_vectors(widest);
    queries = BY_VECTORS[vectors];
    return vectors;
}
