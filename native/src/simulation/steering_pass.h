// Turns each standing order into a wished-for velocity, by calling the folder that steers it.
#pragma once

#include "core/base.h"

// [python]
// Moves nobody. Lists those who have come to a closed door, with the door as the reason.
u32 gar_steer(World *w);
// [/python]
