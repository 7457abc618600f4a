// Straight lines through the air: for sight, blows and shots.
#pragma once

#include "core/cells.h"

// What a cell must be to stop each kind of line. High ground stops both.
enum Stopper { STOPS_SIGHT = CELL_OPAQUE, STOPS_SHOTS = CELL_OPAQUE | CELL_SOLID };

// The share of the line that lies before whatever stops it; more than 1 if nothing does.
f64 line_reach(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper);

// Gives the same answer from either end, and never slips between two cells that meet at a corner.
bool line_clear(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, enum Stopper stopper);

// The share of a sound's radius that is left after the walls and shut doors on the way. Whatever
// the sound starts in does not count. It looks no further once less than `least` is left.
f64 line_muffling(const Map *map, Vec a, f64 a_z, Vec b, f64 b_z, f64 wall, f64 door, f64 least);

// [python]
// For eyes at the same height above the ground at both ends.
bool gar_sight_line(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 eye);
// The same, with smoke left out.
bool gar_clear_of_walls(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 eye);
// [/python]
