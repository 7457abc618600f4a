// The shortest way through open air from one source: round corners, through doorways and up
// stairwells. Distances are right to within about a tenth, and a metre.
//
// One search serves many listeners, and goes only as far as they need. Its work is bounded, so in a
// very large maze it may give up. A world has one search at a time, on the main thread.
#pragma once

#include "core/surfaces.h"

// [python]
// A running count of the pockets that searches have settled. Only its differences have a meaning.
u64 gar_air_work(const World *w);
// [/python]

// How many pockets may be settled. A pocket is about a square metre.
enum { AIR_WORK_PER_LISTENER = 1536, AIR_WORK_PER_SEARCH = 4 * AIR_WORK_PER_LISTENER };

typedef struct {
    Spot source;
    f64 radius; // how far the source carries, for a usual listener
    f64 door;   // each shut door on the way multiplies that
    bool started;
    u32 start, work_left;
} AirSearch;

// It costs nothing until it is first asked.
static inline AirSearch air_search(Spot source, f64 radius, f64 door) {
    return (AirSearch){
        .source = source, .radius = radius, .door = door, .work_left = AIR_WORK_PER_SEARCH};
}

// Whether a way leads to `to` that is at most `range` metres long, less the muffling of its doors.
bool air_reaches(World *w, AirSearch *search, Spot to, f64 range);
