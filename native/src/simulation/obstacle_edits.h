// Adds, moves and removes obstacles, and brings paths and bodies up to date with them.
//
// An obstacle is parked while it stands still or creeps: paths then go round it. One that moves is
// in no path, so that it causes no replanning, and walkers steer round it as they meet it. Each ram
// and siege tower has an obstacle too, which has no name and is not streamed.
#pragma once

#include "core/base.h"

// [python]
// Adds an obstacle, and returns its row. (x, y, z) is the middle of its base, and `length` is along
// `heading`. Its velocity is in metres a second. -1 if there are MAX_OBSTACLES, the point is off
// the map, or a size or the speed is out of range.
int gar_obstacle_add(World *w, const char *name, f64 x, f64 y, f64 z, f64 length, f64 width,
                     f64 height, f64 heading, f64 vx, f64 vy);
// Changes an obstacle. A NaN x, length, heading or vx keeps its position, size, heading or
// velocity. False for a row that has none, or for what gar_obstacle_add refuses.
bool gar_obstacle_change(World *w, u32 row, f64 x, f64 y, f64 z, f64 length, f64 width, f64 height,
                         f64 heading, f64 vx, f64 vy);
// Removes the obstacle in a row.
void gar_obstacle_remove(World *w, u32 row);
// Makes, moves and removes the obstacles of siege engines, to match the table of pieces.
void gar_obstacles_follow_engines(World *w);
// One tick: follows the engines, moves each obstacle by its velocity, and pushes bodies aside.
void gar_obstacles_update(World *w);
// [/python]

// Indexes the table after it has been loaded. False if a row is not valid.
bool obstacles_restore(World *w);
