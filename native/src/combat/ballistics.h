// The flight of a shot: how it is launched to reach a point, and whether its way is clear.
#pragma once

#include "core/surfaces.h"

// The slope of the lower of the two arcs that reach a point `away` metres off and `rise` higher; 1
// (45 degrees) if neither does.
f64 launch_slope(const FireMode *fire, f64 away, f64 rise);
f64 launch_speed(const FireMode *fire, f64 away, f64 rise);
// Where to aim from `from`, to hit a target that is at `at` and keeps its velocity.
Vec lead_target(const FireMode *fire, Vec from, Vec at, Vec velocity, f64 rise);
// Whether the line or the arc of a shot gets past all walls and floors. Both ends have their true
// heights.
bool flight_is_clear(const Map *map, const FireMode *fire, Spot from, Spot to);
