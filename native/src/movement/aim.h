// Turns heads and bodies toward what each actor looks at.
#pragma once

#include "core/base.h"

// [python]
// Turns each living actor's head by one tick toward its aim or target. Turns the body too, if that
// is free to turn.
void gar_update_aim(World *w);
// [/python]
