// Surfaces above one another: which layer a position is on, and the height of the ground there.
//
// A position is a point and a height, and never names a layer. On a map of one layer, its height
// chooses nothing. Each function takes any layer of the level as `map`, unless it says `layer`.
#pragma once

#include "core/cells.h"

// A point on the surface that is nearest in height to `z`. A NaN `z` means the lowest.
typedef struct {
    Vec at;
    f64 z;
} Spot;

static inline Spot spot(Vec at, f64 z) { return (Spot){at, z}; }
static inline bool has_floors(const Map *map) { return map->layer_count > 1; }
// Whether the level has neither floors nor a mesh. It may still have heights.
static inline bool is_flat(const Map *map) { return !has_floors(map) & !map->triangles; }

// For the two functions below, on a level with floors.
const Map *surfaces_nearest(const Map *map, Cell c, f64 z);
const Map *surfaces_under(const Map *map, Cell c, f64 z);
// For map_ground, in an uneven cell.
f64 surfaces_slope(const Map *layer, Vec local);

// The layer whose surface is nearest in height to `z`, or the lowest for NaN. Layer 0 where there
// is no surface.
static inline const Map *map_layer_nearest(const Map *map, Vec at, f64 z) {
    return has_floors(map) ? surfaces_nearest(map, map_cell(map, at), z) : map;
}

// The layer of the highest surface that is under `z` or within a step above it, or else the lowest.
static inline const Map *map_layer_under(const Map *map, Vec at, f64 z) {
    return has_floors(map) ? surfaces_under(map, map_cell(map, at), z) : map;
}

// The layer on which the surface of cell `from` goes on into its neighbour `to`: the same layer if
// that is within a step, and else the nearest in height. It may still be too high a step.
static inline const Map *map_next_layer(const Map *layer, Cell from, Cell to) {
    if (!has_floors(layer) || map_steps(layer, from, to)) return layer;
    return surfaces_nearest(layer, to, map_height(layer, from));
}

// As map_next_layer, but NULL if that is more than a step up or down, or there is no floor.
static inline const Map *map_step_to(const Map *layer, Cell from, Cell to) {
    const Map *next = map_next_layer(layer, from, to);
    return fabs(map_height(next, to) - map_height(layer, from)) <= layer->max_step ? next : NULL;
}

// The height of a layer's ground. It is the cell's own at the centre of a cell, and slopes from
// there to each neighbour that is within a step, so that a walker's z never jumps.
static inline f64 map_ground(const Map *layer, Vec at) {
    if (!layer->has_heights) return 0;
    Vec local = map_local(layer, at);
    Cell c = cell_of(local);
    if (!map_contains(layer, c)) return 0;
    if (!isnan(map_level(layer, c))) return map_level(layer, c);
    return map_flags(layer, c) & CELL_UNEVEN ? surfaces_slope(layer, local) : map_height(layer, c);
}

// Prefetches what a step from this point will read.
static inline void map_prefetch_ground(const Map *map, Vec at) {
    Vec local = map_local(map, at);
    bit_plane_prefetch(&map->hinders_feet, local);
    if (!has_floors(map) || !map_contains(map, cell_of(local))) return;
    prefetch(map_level_entry(map, cell_of(local)));
    for (int k = 1; k < min_int(map->layer_count, 4); k++)
        bit_plane_prefetch(&map->layers[k]->hinders_feet, local);
}

static inline const Map *spot_layer(const Map *map, Spot s) {
    return map_layer_nearest(map, s.at, s.z);
}

static inline CellFlags spot_flags(const Map *map, Spot s) {
    return map_flags(spot_layer(map, s), map_cell(map, s.at));
}

// The point on this layer's ground. Where the layer has no floor, its height is `otherwise`.
static inline Spot spot_on(const Map *layer, Vec at, f64 otherwise) {
    f64 ground = map_ground(layer, at);
    return spot(at, ground > NO_FLOOR ? ground : is_sane(otherwise) ? otherwise : 0);
}

// The same position, with the exact height of its ground.
static inline Spot spot_grounded(const Map *map, Spot s) {
    return spot_on(spot_layer(map, s), s.at, s.z);
}

static inline f64 spot_ground(const Map *map, Spot s) { return spot_grounded(map, s).z; }

// What a caller's point means: the surface under `z`, or within a step above it. If `z` is NaN, the
// surface nearest in height to `near`, which is that of the actor concerned, or NaN for the lowest.
static inline Spot spot_meant(const Map *map, Vec at, f64 z, f64 near) {
    return is_sane(z) ? spot_on(map_layer_under(map, at, z), at, z)
                      : spot_grounded(map, spot(at, near));
}

static inline bool spot_is_open(const Map *map, Spot s) {
    return is_sane_vec(s.at) && !(spot_flags(map, s) & CELL_SOLID);
}

static inline OptionalPoint some_point(const Map *map, Spot s) {
    return (OptionalPoint){true, s.at.x, s.at.y, spot_ground(map, s)};
}

// The same height, at another point.
static inline Spot spot_at(Spot s, Vec at) { return spot(at, s.z); }

// The distance between two positions. Height counts only on a level with floors.
static inline f64 spot_distance2(const Map *map, Spot a, Spot b) {
    f64 away2 = distance2(a.at, b.at);
    return has_floors(map) ? away2 + square(a.z - b.z) : away2;
}

static inline f64 spot_distance(const Map *map, Spot a, Spot b) {
    return sqrt(spot_distance2(map, a, b));
}

// Whether two positions that are close, as seen from above, are also on the same surface or on one
// slope. It compares heights alone: each metre between them allows a metre of rise.
static inline bool on_same_floor(const Map *map, Spot a, Spot b) {
    return !has_floors(map) ||
           !(fabs(a.z - b.z) > min(map->max_step + distance(a.at, b.at), STOREY));
}

// Whether two positions are on the same floor, and within `radius` as seen from above.
static inline bool spots_within(const Map *map, Spot a, Spot b, f64 radius) {
    return distance2(a.at, b.at) <= radius * radius && on_same_floor(map, a, b);
}

static inline bool same_spot(const Map *map, Spot a, Spot b) {
    return same(a.at, b.at) && on_same_floor(map, a, b);
}
