// What one run of a position query knows: its anchors, the asker's allies, and the work so far.
#pragma once

#include "combat/line_of_attack.h"
#include "navigation/nav_grid.h"
#include "positions/definition.h"

enum { MAX_IN_ANCHOR = 4, MAX_ALLIES = 48 };

typedef struct Candidates {
    Candidate items[MAX_CANDIDATES];
    u32 count;
} Candidates;

// An ally near the asker. Its place is where it is going, if it has somewhere to go.
typedef struct {
    u32 slot;
    Spot place;
    bool teammate; // it fights the same target, or both are searching
} Ally;

// The actors or the point that an Anchor stands for, the nearest first.
typedef struct {
    Spot places[MAX_IN_ANCHOR];
    u32 slots[MAX_IN_ANCHOR]; // of the actor whose body each has; the asker's for a point
    u32 count;
    bool known;
} AnchorPlaces;

typedef struct {
    World *w;
    u32 slot;
    const PositionAsk *ask;
    Walker walker;
    Vec direction;
    f64 units[UNITS], work;
    AnchorPlaces anchors[ANCHORS];
    Ally allies[MAX_ALLIES];
    u32 ally_count;
    bool allies_known;
} QueryContext;

void context_begin(QueryContext *c, World *w, u32 slot, const PositionAsk *ask);
// These two are worked out when they are first needed.
const AnchorPlaces *context_anchor(QueryContext *c, u8 anchor);
void context_find_allies(QueryContext *c);
// As line_clear, and counts its work.
bool context_line_clear(QueryContext *c, Spot a, Spot b, enum Stopper stopper);
// The work of one ray of this length.
f64 context_ray_work(const QueryContext *c, f64 metres);

static inline Spot candidate_spot(const Candidate *one) {
    return spot(vec(one->x, one->y), one->z);
}
