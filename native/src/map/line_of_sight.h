// Line of sight: ray casts through the map for sight, blows, shots and sound. A `z` is a height
// above the map's zero, not above the ground. `map` may be any layer of the level.
//
// Lines are stopped by the ground, floors, walls, shut doors, obstacles and a mesh's triangles, and
// by the edge of the map. line_storeys.h says how high a cell reaches on a level with floors.
#pragma once

#include "core/surfaces.h"
#include "map/obstacle_index.h"
#include "map/ray.h"

// The fraction of the line from a to b that lies before the very point of the first hit, or
// LINE_UNSTOPPED.
f64 line_reach(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper);

// Whether nothing stops the line. The result is the same from either end, and a line never slips
// between two cells that meet at a corner.
bool line_clear(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper);

// Sound occlusion: the share of a sound's radius that is left at b. Each wall or floor multiplies
// it by `wall`, and each shut door by `door`, except one that the sound starts in. It stops early
// once less than `least` is left. Sound goes round obstacles, so they take nothing from it.
f64 line_muffling(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, f64 wall, f64 door, f64 least);

// True only if nothing stops any line within the box that has these corners. That one test can save
// many lines.
bool line_box_is_open(const Map *map, Spot low, Spot high);

// As line_clear, for the cells and triangles alone. The result changes only when a cell does.
bool line_clear_of_level(const Map *map, Spot a, Spot b, enum Stopper stopper);

// [python]
// As line_reach, for sight or for a `shot`. A surface that an end only touches does not stop it.
f64 gar_line_reach(const World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, bool shot);
// Whether there is line of sight between two points, `eye` metres above the ground at both ends.
bool gar_sight_line(const World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 eye);
// As gar_sight_line, but cells that only block sight, such as smoke, do not count.
bool gar_clear_of_walls(const World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 eye);
// [/python]

// A quick test for a flat map: whether nothing near could stop a line from a to b that keeps above
// the ground.
static inline bool line_is_in_the_open(const Map *map, Vec a, Vec b) {
    Vec from = map_local(map, a), to = map_local(map, b);
    f64 x0 = min(from.x, to.x), x1 = max(from.x, to.x), y0 = min(from.y, to.y),
        y1 = max(from.y, to.y);
    return (x0 >= 0) & (y0 >= 0) & (x1 < map->width) & (y1 < map->height) &&
           !bit_plane_any(&map->hinders_sight, (int)x0, (int)y0, (int)x1, (int)y1) &&
           !obstacles_near(map, a, b, 0);
}
