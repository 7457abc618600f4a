// The queue of path requests: admitted in order within a budget, and searched for together.
#pragma once

#include "core/base.h"

// Empties w->requests. Those that it has no budget for stay waiting, and ask again.
void path_requests_serve(World *w);
