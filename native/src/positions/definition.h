// What a position query is made of. config/schema/positions.py describes each member.
#pragma once

#include "core/base.h"

// [python]
enum { MAX_CANDIDATES = 1024, MAX_CANDIDATE_SETS = 8, MAX_POSITION_TESTS = 16 };
enum { MAX_QUERY_RADIUS = 100 }; // metres

// What a set of candidates or a test refers to.
enum Anchor { ANCHOR_SELF, ANCHOR_TARGET, ANCHOR_POINT, ANCHOR_ENEMIES, ANCHOR_ALLIES, ANCHORS };
// What lengths are multiples of.
enum Unit {
    UNIT_METRES,
    UNIT_GIVEN,
    UNIT_REACH,
    UNIT_PREFERRED_RANGE,
    UNIT_LEAST_RANGE,
    UNIT_SIGHT,
    UNITS
};
enum Pattern {
    PATTERN_POINT,
    PATTERN_RING,
    PATTERN_GRID,
    PATTERN_HIDING,
    PATTERN_COVER,
    PATTERN_NODES,
    PATTERNS
};
// From the cheapest to the dearest. Those from TEST_TAKEN on are run only when they could matter.
enum Test {
    TEST_DISTANCE,
    TEST_ALONG,
    TEST_HEIGHT,
    TEST_ANGLE_FROM_ALLIES,
    TEST_HIDING,
    TEST_IN_AREA,
    TEST_AVOIDED,
    TEST_RANDOM,
    TEST_TAKEN,
    TEST_SEARCHED,
    TEST_COVERED_FROM,
    TEST_HIDDEN_FROM,
    TEST_LINE_OF_FIRE,
    TEST_LIGHT,
    TEST_CLEARANCE,
    TEST_WALK,
    TESTS
};

typedef struct {
    f64 least, radius, spacing, arc, bonus;
    u32 count, rings;
    u8 pattern, around, against, unit;
    bool straight;
} CandidateSet;

// A candidate passes if the test's value is from `least` to `most`. It scores `weight` times that
// value, or times the value's distance from `ideal` unless that is NaN, but at most times `cap`.
typedef struct {
    f64 least, most, weight, ideal, cap, within;
    u8 test, of, unit;
    u8 stance; // a Posture, or POSTURES for the present one
    bool inverted;
} PositionTest;

typedef struct {
    CandidateSet sets[MAX_CANDIDATE_SETS];
    PositionTest tests[MAX_POSITION_TESTS];
    u32 set_count, test_count;
    f64 enough; // once a candidate scores this, later sets are not tried
} PositionQuery;

// What the caller gives. Each point has a NaN x if it is not given.
typedef struct {
    f64 x, y, z;
    f64 way_x, way_y; // the direction; by default, straight away from the point
    f64 distance;
    Handle target;    // in place of the actor's own; 0 for that
    const f64 *nodes; // x, y, z and the index of its set, for each
    const f64 *avoid; // x, y and z of each
    u32 node_count, avoid_count;
    f64 ambient; // the light of the sky
    f64 most_work;
    bool explain; // every test is run on every candidate that has not yet failed one
    bool claim;   // the actor's allies count the answer as its place, until it has set out
} PositionAsk;

// A Candidate's `failed`, if it is not the index of a test.
enum Trial { TRIAL_PASSED = 100, TRIAL_UNTRIED, TRIAL_NO_ROOM, TRIAL_NO_WAY };

typedef struct {
    f64 x, y, z, fire_x, fire_y;
    f64 score;                      // until it has been tried, the most that it could score
    f64 values[MAX_POSITION_TESTS]; // NaN for a test that has not been run
    f64 walked;                     // metres on foot from the centre of its set, or NaN
    f64 path_length;                // from the asker, once a test has needed that; or NaN
    int node;
    u8 set, failed;
} Candidate;
// [/python]
