// Paths that go round bodies. Not for use in a parallel pass.
#pragma once

#include "navigation/paths.h"

// Leaves a path in w->paths->points for a job whose walker and `from` are set, as if the blockers
// were walls. False unless it leads all the way to `to`. It builds the graph's tiles round the
// blockers twice, so it costs far more than other paths.
bool path_round_blockers(World *w, PathJob job, Spot to, const Blockers *blockers);
