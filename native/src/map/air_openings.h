// A quick test that saves a search: whether air can pass from one storey to another nearby.
#pragma once

#include "map/air_graph.h"

// False only if every way between two pockets is longer than `metres`, because a floor with no
// opening lies between them. Its answers are cached in the air graph.
bool air_may_change_storey(World *w, const Pocket *a, const Pocket *b, f64 metres);
