// Steers the standing orders that have nothing to do with a fight. movement/orders.h describes
// them.
#pragma once

#include "movement/mover.h"

// Each sets the wished-for velocity, and returns whether the body is under way.
bool steer_go(const Mover *m);
bool steer_approach(const Mover *m);
bool steer_follow(const Mover *m);
bool steer_desire(const Mover *m);
