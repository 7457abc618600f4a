#include "map/obstacle_index.h"

#include "core/world.h"

static struct ObstacleBounds bounds_of(const ObstacleIndex *index, const Obstacle *o) {
    if (!obstacle_exists(o)) return (struct ObstacleBounds){0};
    Box box = obstacle_box(o);
    Vec extent = box_extent(&box), low = sub(o->at, extent), high = add(o->at, extent);
    Vec from = sub(low, index->origin), to = sub(high, index->origin), per = index->bands_per_metre;
    return (struct ObstacleBounds){low,
                                   high,
                                   {obstacle_band(to.x, per.x) + 1, obstacle_band(to.y, per.y) + 1,
                                    OBSTACLE_BANDS - obstacle_band(from.x, per.x),
                                    OBSTACLE_BANDS - obstacle_band(from.y, per.y)}};
}

static void start_index(World *w) {
    ObstacleIndex *index = w->obstacle_index;
    index->rows = w->obstacles;
    index->origin = w->map.origin;
    index->bands_per_metre =
        scale(vec(1.0 / w->map.width, 1.0 / w->map.height), OBSTACLE_BANDS * w->map.per_metre);
}

static void cover(ObstacleIndex *index, const struct ObstacleBounds *one) {
    if (!one->bands[0]) return;
    index->low = vec(min(index->low.x, one->low.x), min(index->low.y, one->low.y));
    index->high = vec(max(index->high.x, one->high.x), max(index->high.y, one->high.y));
}

void obstacle_index_tighten(World *w) {
    ObstacleIndex *index = w->obstacle_index;
    index->low = vec(INFINITY, INFINITY), index->high = scale(index->low, -1);
    for (u32 row = 0; row < w->used[TABLE_OBSTACLES]; row++) cover(index, &index->bounds[row]);
}

void obstacle_index_update(World *w, u32 row) {
    ObstacleIndex *index = w->obstacle_index;
    if (!index->rows) start_index(w);
    struct ObstacleBounds old = index->bounds[row], now = bounds_of(index, &w->obstacles[row]);
    index->bounds[row] = now;
    cover(index, &now);
    for (int set = 0; set < 4; set++) {
        int end = max_int(old.bands[set], now.bands[set]);
        for (int band = min_int(old.bands[set], now.bands[set]); band < end; band++)
            index->sets[set][band][row / 64] ^= 1ull << row % 64;
    }
    if (!old.bands[0] == !now.bands[0]) return;
    index->count = now.bands[0] ? index->count + 1 : index->count - 1;
    index->words = index->count ? (u32)max(index->words, row / 64 + 1) : 0;
    for (int k = 0; k < w->map.layer_count; k++)
        w->map.layers[k]->obstacles = index->count ? index : NULL;
}

bool obstacle_index_any(const Map *map, Vec a, Vec b, f64 margin) {
    ObstacleQuery query = obstacle_query(map, a, b, margin);
    return obstacle_query_next(&query) != NULL;
}
