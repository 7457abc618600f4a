// The broad phase for obstacles: finds those whose bounds overlap a rectangle, in order of row.
//
// The map is cut into bands along each axis. Each band has a bit set of the obstacles that end in
// or after it, and one of those that start in or before it. So a query of any size joins four sets,
// and an obstacle that moves changes a bit only when it crosses into another band.
#pragma once

#include "core/cells.h"
#include "core/world_rows.h"
#include "map/box.h"

enum { OBSTACLE_BANDS = 256, OBSTACLE_WORDS = OBSTACLE_ROWS / 64 };

// Map.obstacles points to this while there is any obstacle, and is NULL otherwise.
typedef struct ObstacleIndex {
    const Obstacle *rows;
    u32 count, words;
    Vec origin, bands_per_metre;
    Vec low, high; // a rectangle that holds them all, and may be too large
    struct ObstacleBounds {
        Vec low, high;
        int bands[4]; // how many bands of each of `sets`, from the first, have its bit
    } bounds[OBSTACLE_ROWS];
    u64 sets[4][OBSTACLE_BANDS][OBSTACLE_WORDS];
} ObstacleIndex;

static inline bool obstacle_exists(const Obstacle *o) { return o->handle || o->piece; }

static inline Box obstacle_box(const Obstacle *o) {
    return (Box){o->at, o->facing, scale(o->size, 0.5)};
}

// Call after a row has been filled, moved or cleared.
void obstacle_index_update(World *w, u32 row);
// Shrinks the rectangle that holds them all. It only saves time.
void obstacle_index_tighten(World *w);

typedef struct {
    const ObstacleIndex *index;
    const u64 *sets[4];
    Vec low, high;
    u32 word;
    u64 bits;
} ObstacleQuery;

static inline int obstacle_band(f64 offset, f64 bands_per_metre) {
    return (int)clamp(offset * bands_per_metre, 0, OBSTACLE_BANDS - 1);
}

// For the rectangle round a and b, widened by `margin`. The map must have obstacles.
static inline ObstacleQuery obstacle_query(const Map *map, Vec a, Vec b, f64 margin) {
    const ObstacleIndex *index = map->obstacles;
    Vec low = vec(min(a.x, b.x) - margin, min(a.y, b.y) - margin);
    Vec high = vec(max(a.x, b.x) + margin, max(a.y, b.y) + margin);
    Vec from = sub(low, index->origin), to = sub(high, index->origin), per = index->bands_per_metre;
    return (ObstacleQuery){
        .index = index,
        .sets = {index->sets[0][obstacle_band(from.x, per.x)],
                 index->sets[1][obstacle_band(from.y, per.y)],
                 index->sets[2][OBSTACLE_BANDS - 1 - obstacle_band(to.x, per.x)],
                 index->sets[3][OBSTACLE_BANDS - 1 - obstacle_band(to.y, per.y)]},
        .low = low,
        .high = high};
}

// NULL after the last.
static inline const Obstacle *obstacle_query_next(ObstacleQuery *q) {
    for (;;) {
        for (; !q->bits; q->word++) {
            u32 k = q->word;
            if (k == q->index->words) return NULL;
            q->bits = q->sets[0][k] & q->sets[1][k] & q->sets[2][k] & q->sets[3][k];
        }
        u32 row = (q->word - 1) * 64 + (u32)__builtin_ctzll(q->bits);
        const struct ObstacleBounds *bounds = &q->index->bounds[row];
        q->bits &= q->bits - 1;
        if ((bounds->low.x <= q->high.x) & (bounds->high.x >= q->low.x) &
            (bounds->low.y <= q->high.y) & (bounds->high.y >= q->low.y))
            return &q->index->rows[row];
    }
}

// Use `return` or `continue` in its body: `break` does not end it.
#define FOR_OBSTACLES_NEAR(o, map, a, b, margin)                                                   \
    for (ObstacleQuery query = obstacle_query(map, a, b, margin); query.index; query.index = NULL) \
        for (const Obstacle *o; (o = obstacle_query_next(&query));)

// Whether the bounds of any obstacle, at any height, are within `margin` of the box round a and b.
bool obstacle_index_any(const Map *map, Vec a, Vec b, f64 margin);

// As that, for the rectangle that holds them all.
static inline bool obstacles_may_be_near(const Map *map, Vec a, Vec b, f64 margin) {
    const ObstacleIndex *index = map->obstacles;
    return index &&
           (min(a.x, b.x) - margin <= index->high.x) & (max(a.x, b.x) + margin >= index->low.x) &
               (min(a.y, b.y) - margin <= index->high.y) & (max(a.y, b.y) + margin >= index->low.y);
}

static inline bool obstacles_near(const Map *map, Vec a, Vec b, f64 margin) {
    return obstacles_may_be_near(map, a, b, margin) && obstacle_index_any(map, a, b, margin);
}
