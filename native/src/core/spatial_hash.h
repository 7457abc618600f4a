// The spatial hash: the living actors, sorted into buckets. The buckets are deep and narrow,
// because a query pays for each row of buckets and not for each column.
//
// The buckets wrap round, so their number depends on the actors and not on the map. A query can
// therefore return a distant actor, and the caller must test the distance.
#pragma once

#include "core/simd_filter.h"

typedef struct {
    f32 x, y; // from the map's origin
    u32 slot : SLOT_BITS, member : 1,
        packed_radius : 11; // rounded up
    u32 side : 8, bucket : 24;
} Neighbour;

typedef struct {
    f32 feet, eyes;
} Heights;

enum { SIDE_BITS = 32 }; // the sides that a set of sides can hold
enum { MAX_NEWCOMERS = 512, PACKED_RADIUS_PER_METRE = 64, MAX_PACKED_RADIUS = 2047 };

typedef struct {
    Neighbour *entries, *unsorted;
    f32 *xs, *ys; // of the entries, for testing several at once
    u32 *order;   // their slots
    // 1 << side, or 0 from SIDE_BITS on. `sides` joins them all, and `high_sides` tells of any 0.
    u32 *side_bits, sides;
    bool high_sides;
    u32 *ranks; // by slot: its place within its bucket
    u32 *starts;
    u64 *found; // a bit for each slot, set only during neighbours_gather
    // The living players and their positions. A search that samples a crowd still tests each.
    u32 *players, player_count;
    f32 *player_xs, *player_ys;
    int across_bits, down_bits;
    // The actors that were spawned or teleported since the last sort.
    u32 newcomers[MAX_NEWCOMERS], newcomer_count;
    u32 count;
    // `nearly_sorted`: since the last sort, actors have only died or moved a `longest_stride`.
    bool sorted, nearly_sorted;
} SpatialHash;

// An iterator over the entries in a box. It returns them as a few contiguous runs.
typedef struct {
    const SpatialHash *hash;
    int row, last_row, first, count;
    bool wrapped;
} HashQuery;

enum { BUCKETS_PER_ACTOR = 2, HASH_OVERRUN = FILTER_OVERRUN };
static const f64 MAX_SEARCH_RADIUS = 1e5;
static const f64 BUCKET_WIDTH = 2, BUCKET_DEPTH = 16;

static inline size_t hash_max_buckets(u32 capacity) {
    return (size_t)capacity * BUCKETS_PER_ACTOR * 2 + 64;
}

static inline void hash_invalidate(SpatialHash *hash) {
    hash->sorted = hash->nearly_sorted = false;
}
// After deaths, or one pass of moves no longer than the world's `longest_stride`.
static inline void hash_mark_moved(SpatialHash *hash) { hash->sorted = false; }

// Nothing stands before the origin, so a negative coordinate can share the first bucket.
// The upper bound is for the positions in a damaged snapshot.
static inline int hash_bucket(f64 coordinate, f64 size) {
    return (int)clamp(coordinate * (1 / size), 0, 1e9);
}

// The corners are measured from the map's origin.
static inline HashQuery hash_query_box(const SpatialHash *hash, Vec low, Vec high) {
    int first = hash_bucket(low.x, BUCKET_WIDTH), row = hash_bucket(low.y, BUCKET_DEPTH);
    int across = 1 << hash->across_bits, down = 1 << hash->down_bits;
    return (HashQuery){
        .hash = hash,
        .row = row,
        .last_row = min_int(hash_bucket(high.y, BUCKET_DEPTH), row + down - 1),
        .first = first & (across - 1),
        .count = min_int(hash_bucket(high.x, BUCKET_WIDTH) - first + 1, across),
    };
}

static inline HashQuery hash_query_radius(const SpatialHash *hash, Vec centre, f64 radius) {
    return hash_query_box(hash, sub(centre, vec(radius, radius)), add(centre, vec(radius, radius)));
}

// Gives the next run of entries, or returns false if there is none.
static inline bool hash_query_next(HashQuery *query, const Neighbour **begin,
                                   const Neighbour **end) {
    if (query->row > query->last_row) return false;
    const SpatialHash *hash = query->hash;
    int across = 1 << hash->across_bits, from = query->first, to = from + query->count;
    const u32 *starts = hash->starts + (query->row & ((1 << hash->down_bits) - 1)) * across;
    if (to > across) {
        if (query->wrapped) from = 0, to -= across;
        else to = across;
        query->wrapped = !query->wrapped;
    }
    query->row += !query->wrapped;
    *begin = hash->entries + starts[from];
    *end = hash->entries + starts[to];
    return true;
}

static inline u32 hash_query_size(HashQuery query) {
    u32 size = 0;
    for (const Neighbour *begin, *end; hash_query_next(&query, &begin, &end);)
        size += (u32)(end - begin);
    return size;
}

// Visits one entry in every `stride`. `turn` chooses which, so that repeated calls cover all.
#define FOR_SAMPLE(near, query, stride, turn, ...)                                                 \
    for (size_t skip_ = (turn) % (stride), once_ = 1; once_; once_ = 0)                            \
        for (const Neighbour *run, *run_end; hash_query_next(&(query), &run, &run_end);            \
             skip_ -= (size_t)(run_end - run))                                                     \
            for (; skip_ < (size_t)(run_end - run); skip_ += (stride)) {                           \
                const Neighbour *near = run + skip_;                                               \
                __VA_ARGS__                                                                        \
            }

// `break` ends only the present run.
#define FOR_NEIGHBOURS(near, query)                                                                \
    for (const Neighbour *near, *near##_end; hash_query_next(&(query), &near, &near##_end);)       \
        for (; near < near##_end; near++)

// Runs the body for each entry that passes a member of `filters`, which gets the further arguments.
#define FOR_FILTERED(near, query, filter, ...)                                                     \
    for (const Neighbour *run, *run_end, *near; hash_query_next(&(query), &run, &run_end);)        \
        for (; run < run_end; run += min_int((int)(run_end - run), FILTERED_AT_ONCE))              \
            for (u64 passed = filters.filter((query).hash->xs + (run - (query).hash->entries),     \
                                             (query).hash->ys + (run - (query).hash->entries),     \
                                             (u32)min_int((int)(run_end - run), FILTERED_AT_ONCE), \
                                             __VA_ARGS__);                                         \
                 passed && (near = run + __builtin_ctzll(passed)); passed &= passed - 1)

// Bounds the cost of a query in a dense crowd: narrows a run to `most` entries. They lie round the
// searcher's own entry if that is in the run, and otherwise its slot chooses them.
static inline void hash_narrow_run(const Neighbour **begin, const Neighbour **end,
                                   const Neighbour *self, int most) {
    int spare = (int)(*end - *begin) - most;
    if (spare <= 0) return;
    bool among = self >= *begin && self < *end;
    *begin += among ? min_int(max_int((int)(self - *begin) - most / 2, 0), spare)
                    : (int)self->slot % (spare + 1);
    *end = *begin + most;
}

// From the map's origin.
static inline Vec neighbour_position(const Neighbour *entry) { return vec(entry->x, entry->y); }
