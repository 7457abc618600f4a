// What the paths over cells and over the graph share while they are smoothed.
#pragma once

#include "core/actor_rows.h"
#include "core/memory.h"

typedef LIST(Waypoint) Waypoints;

// The state of smoothing, as indexes of turns: where the line starts, the next end to try, and the
// farthest end that works.
typedef struct {
    size_t from, to, best;
    f64 by_turns;
} Smoothing;

// Smoothing looks past this many turns that it cannot reach for one that it can.
enum { SMOOTHING_LOOKAHEAD = 2 };
