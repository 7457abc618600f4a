// Steers the standing orders that are not part of a fight. movement/orders.h describes them.
#pragma once

#include "movement/mover.h"

// Each sets the desired velocity (Body.wish) for its order, and returns whether the body is moving.
bool steer_go(const Mover *m);
bool steer_approach(const Mover *m);
bool steer_follow(const Mover *m);
bool steer_desire(const Mover *m);
