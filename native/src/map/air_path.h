// The shortest way through open air from one source: round corners, through doorways and up
// stairwells. Distances are right to within about a tenth, and a metre.
//
// One search serves many listeners, and goes only as far as they need. Its work is bounded, so in a
// very large maze it may give up. A world has one search at a time, on the main thread.
#pragma once

#include "core/surfaces.h"

typedef struct {
    Spot source;
    f64 radius; // how far the source carries, for a usual listener
    f64 door;   // each shut door on the way multiplies that
    bool started;
    u32 start, work_left;
} AirSearch;

// It costs nothing until it is first asked.
static inline AirSearch air_search(Spot source, f64 radius, f64 door) {
    return (AirSearch){.source = source, .radius = radius, .door = door};
}

// Whether a way leads to `to` that is at most `range` metres long, less the muffling of its doors.
bool air_reaches(World *w, AirSearch *search, Spot to, f64 range);
