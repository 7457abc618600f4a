// Turns each standing order into a wished-for velocity, and signals those whose order has ended.
#pragma once

#include "base.h"

// [python]
// Moves nobody. Lists those who have come to a closed door, with the door as the reason.
u32 gar_steer(World *w);
// [/python]
