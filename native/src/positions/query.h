// The position query: candidates are made, filtered by tests, and scored, and the best is the
// answer. It changes nothing in the world but the asker's claim.
//
// Cheap tests run on every candidate. Rays and paths are spent on the most promising first, and
// stop when no other candidate could win.
#pragma once

#include "positions/definition.h"

// [python]
typedef struct {
    bool found;
    f64 x, y, z;
    f64 fire_x, fire_y; // where a test of the line of fire leans out to; otherwise x and y
    f64 score;
    int node;      // its index in PositionAsk.nodes, or -1
    f64 work;      // counted in units that take about a microsecond
    bool complete; // false if it ran out of work, and this is only the best so far
} PositionAnswer;

// `actor` is the one that would stand there. The answer is the same with and without `explain`,
// unless work runs out.
PositionAnswer gar_find_position(World *w, Handle actor, const PositionQuery *query,
                                 const PositionAsk *ask);
// The candidates of the latest query, which last until the next. NULL past the last.
const Candidate *gar_candidate(const World *w, u32 index);
// [/python]
