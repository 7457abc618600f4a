// Steers a figure to its place in its battle group.
#pragma once

#include "map/collision.h"
#include "movement/mover.h"

// The figure's place in its formation, moved clear of walls. The part of a formation that a wall
// cuts off folds back along that wall.
Spot formation_open_spot(const World *w, u32 slot, const Collider *collider);
// The place `depth` metres back in the queue for a link: straight out from its foot. It is the foot
// itself for a link that goes straight up.
Spot formation_queue_spot(const Link *link, f64 depth);
// Sets the desired velocity for ORDER_RANK. Returns whether the figure is moving.
bool formation_steer(const Mover *m);
