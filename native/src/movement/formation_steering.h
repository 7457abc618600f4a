// A figure keeping its place in its group.
#pragma once

#include "map/collision.h"
#include "movement/mover.h"

// The same among walls: the part of a formation that one cuts off folds back along it.
Vec formation_open_spot(const World *w, u32 slot, const Collider *collider);
// Returns whether it is under way.
bool formation_steer(const Mover *m);
