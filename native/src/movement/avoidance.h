// Bends each wished-for velocity round other bodies, and then moves everyone.
#pragma once

#include "core/base.h"

// [python]
// Every body decides from where the others stood before the pass.
void gar_avoid(World *w);
// [/python]
