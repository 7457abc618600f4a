// The combat pass of a tick.
#pragma once

#include "core/base.h"

// [python]
// Lands the blows that are due, moves projectiles, and then applies all damage together.
void gar_resolve_combat(World *w);
// [/python]
