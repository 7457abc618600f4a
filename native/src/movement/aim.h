// Turns every head toward what it attends to, and the bodies of those who are not walking.
#pragma once

#include "core/base.h"

// [python]
void gar_update_aim(World *w);
// [/python]
