// What each test of a position query measures at a candidate.
#pragma once

#include "positions/context.h"

// Whether the test is a yes or a no, or a share: its value is then from 0 to 1.
bool measure_is_share(u8 test);
// The test's value, in the test's own unit. `set` is the candidate's. A test of the line of fire
// also sets where the candidate fires from.
f64 measure(QueryContext *c, const PositionTest *test, const CandidateSet *set, Candidate *one);
// Metres in a straight line to the nearest of an Anchor. No walk is shorter.
f64 measure_distance(QueryContext *c, u8 anchor, Spot place);
