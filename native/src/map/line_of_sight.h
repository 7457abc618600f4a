// Line of sight: ray casts through the map for sight, blows, shots and sound. A `z` is a height
// above the map's zero, not above the ground.
#pragma once

#include "core/surfaces.h"

// The flags that a cell must all have to stop each kind of line. High ground stops both kinds.
enum Stopper { STOPS_SIGHT = CELL_OPAQUE, STOPS_SHOTS = CELL_OPAQUE | CELL_SOLID };

// The fraction of the line from a to b that lies before the first hit; more than 1 if there is
// none.
f64 line_reach(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper);

// Whether nothing stops the line. The result is the same from either end, and a line never slips
// between two cells that meet at a corner.
bool line_clear(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper);

// Sound occlusion: the share of a sound's radius that is left at b. Each wall multiplies it by
// `wall`, and each shut door by `door`, except one that the sound starts in. It stops early once
// less than `least` is left.
f64 line_muffling(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, f64 wall, f64 door, f64 least);

// [python]
// Whether there is line of sight between two points, `eye` metres above the ground at both ends.
bool gar_sight_line(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 eye);
// As gar_sight_line, but cells that only block sight, such as smoke, do not count.
bool gar_clear_of_walls(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 eye);
// [/python]
