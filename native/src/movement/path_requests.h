// The queue of path requests: admitted in order within a budget, and searched for together.
#pragma once

#include "core/base.h"

// Serves World.requests, oldest first, until the work that their searches have done reaches
// Settings.path_budget, and empties it. An actor that is not served stays in ROUTE_WAITING, and
// asks again in the next tick.
void path_requests_serve(World *w);
