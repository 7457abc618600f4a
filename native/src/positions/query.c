#include "positions/query.h"

#include "navigation/path_ends.h"
#include "positions/candidates.h"
#include "positions/measures.h"

// Scores this close are equal, and then the candidate that was tried first wins.
static const f64 TIE = 1e-6;
// Seconds for which a claim lasts.
static const f64 CLAIM_TIME = 0.3;
// A body fits where this share of it does, since the middle of a cell may be a little too tight.
static const f64 FIT = 0.9;
// Metres. It is small enough that adding it to a score and taking it off again loses nothing.
static const f64 LONGEST_WALK = 1e4;
static const f64 SCAN_WORK = 0.002, FIT_WORK = 0.2, REACH_WORK = 0.3;

typedef struct {
    QueryContext context;
    const PositionQuery *query;
    u8 order[MAX_POSITION_TESTS]; // of its tests, the cheapest first
    u32 cheap;                    // how many of those are run on every candidate
    Candidate *best;
    f64 stops_at; // the work after which it tries no more candidates
    bool complete;
} Run;

static f64 points_for(const PositionTest *test, f64 value) {
    if (test->weight == 0) return 0;
    return test->weight * min(isnan(test->ideal) ? value : fabs(value - test->ideal), test->cap);
}

static bool passes(const PositionTest *test, f64 value) {
    return value >= test->least - TIE && value <= test->most + TIE;
}

// The most that a test which has not been run could give; -INFINITY if it is sure to fail.
static f64 most_points(Run *run, const PositionTest *test, const Candidate *one) {
    f64 low = 0, high = 1;
    if (!measure_is_share(test->test)) {
        QueryContext *c = &run->context;
        f64 straight =
            measure_distance(c, test->of, candidate_spot(one)) / max(c->units[test->unit], 1e-6);
        if (test->test == TEST_WALK) low = straight, high = max(straight, LONGEST_WALK);
        else high = straight;
    }
    low = max(low, test->least - TIE), high = min(high, test->most + TIE);
    if (low > high) return -INFINITY;
    f64 ends = max(points_for(test, low), points_for(test, high));
    return isnan(test->ideal) ? ends : max(ends, points_for(test, clamp(test->ideal, low, high)));
}

static bool run_test(Run *run, u8 index, Candidate *one) {
    const PositionTest *test = &run->query->tests[index];
    f64 value = one->values[index] = measure(&run->context, test, &run->query->sets[one->set], one);
    if (passes(test, value)) one->score += points_for(test, value);
    else one->failed = index;
    return one->failed != index;
}

static void run_cheap_tests(Run *run, Candidate *one) {
    const PositionQuery *query = run->query;
    one->score = query->sets[one->set].bonus;
    one->failed = TRIAL_UNTRIED;
    for (u32 i = 0; i < query->test_count; i++) one->values[i] = NAN;
    for (u32 i = 0; i < query->test_count; i++) {
        u8 index = run->order[i];
        if (i < run->cheap) {
            if (!run_test(run, index, one)) return;
        } else if ((one->score += most_points(run, &query->tests[index], one)) == -INFINITY) {
            one->failed = index;
            return;
        }
    }
}

static bool can_win(const Run *run, const Candidate *one) {
    return !run->best || one->score > run->best->score + TIE;
}

static bool has_room(Run *run, const Candidate *one) {
    QueryContext *c = &run->context;
    const CandidateSet *set = &run->query->sets[one->set];
    Spot place = candidate_spot(one);
    c->work += FIT_WORK;
    if (spot_flags(&c->w->map, place) & (CELL_EDGE | CELL_HARMFUL)) return false;
    // These places are named exactly, and a path ends as near to them as the body can get.
    if (set->pattern == PATTERN_POINT || set->pattern == PATTERN_NODES || set->straight)
        return true;
    Collider collider = path_collider(c->walker.radius * FIT);
    return collision_walk_cost(&c->w->map, place, place, &collider) >= 0;
}

static bool has_way(Run *run, const Candidate *one) {
    QueryContext *c = &run->context;
    c->work += REACH_WORK;
    return c->walker.nav &&
           path_reaches(c->w, &c->walker, spot_of(c->w, c->slot), candidate_spot(one));
}

// Runs the dear tests, and gives up on a candidate that can no longer win.
static void try_candidate(Run *run, Candidate *one) {
    const PositionQuery *query = run->query;
    one->failed = !has_room(run, one) ? TRIAL_NO_ROOM : TRIAL_UNTRIED;
    for (u32 i = run->cheap; i < query->test_count && one->failed == TRIAL_UNTRIED; i++) {
        u8 index = run->order[i];
        one->score -= most_points(run, &query->tests[index], one);
        if (run_test(run, index, one) && !run->context.ask->explain && !can_win(run, one)) return;
    }
    if (one->failed != TRIAL_UNTRIED) return;
    one->failed = has_way(run, one) ? TRIAL_PASSED : TRIAL_NO_WAY;
    if (one->failed == TRIAL_PASSED && can_win(run, one)) run->best = one;
}

// Tries the candidates from `first` on, the most promising first.
static void try_candidates(Run *run, u32 first) {
    QueryContext *c = &run->context;
    Candidate *items = c->w->candidates->items;
    // The scores are copied, so that the search for the highest reads little memory.
    f64 hopes[MAX_CANDIDATES];
    u16 indexes[MAX_CANDIDATES];
    u32 left = 0;
    for (u32 i = first; i < c->w->candidates->count; i++) {
        run_cheap_tests(run, &items[i]);
        hopes[left] = items[i].score, indexes[left] = (u16)i;
        left += items[i].failed == TRIAL_UNTRIED;
    }
    for (u32 tried = 0; tried < left; tried++) {
        u32 top = 0;
        for (u32 i = 1; i < left; i++) top = hopes[i] > hopes[top] + TIE ? i : top;
        c->work += SCAN_WORK * left;
        Candidate *one = &items[indexes[top]];
        hopes[top] = -INFINITY;
        if (!c->ask->explain && !can_win(run, one)) return;
        if (!(run->complete = c->work < run->stops_at)) return;
        try_candidate(run, one);
    }
}

static bool is_valid(const PositionQuery *query) {
    if (query->set_count > MAX_CANDIDATE_SETS || query->test_count > MAX_POSITION_TESTS)
        return false;
    for (const CandidateSet *s = query->sets; s < query->sets + query->set_count; s++) {
        if (s->pattern >= PATTERNS || s->around >= ANCHORS || s->against >= ANCHORS ||
            s->unit >= UNITS || !is_sane(s->bonus) || !is_sane(s->arc))
            return false;
    }
    for (const PositionTest *t = query->tests; t < query->tests + query->test_count; t++) {
        if (t->test >= TESTS || t->of >= ANCHORS || t->unit >= UNITS || !is_sane(t->weight))
            return false;
    }
    return true;
}

static void order_tests(Run *run) {
    u32 count = 0;
    for (int test = 0; test < TESTS; test++) {
        if (test == TEST_TAKEN) run->cheap = count;
        for (u8 i = 0; i < run->query->test_count; i++) {
            if (run->query->tests[i].test == test) run->order[count++] = i;
        }
    }
}

PositionAnswer gar_find_position(World *w, Handle actor, const PositionQuery *query,
                                 const PositionAsk *ask) {
    w->candidates->count = 0;
    if (!is_alive(w, actor) || !is_valid(query)) return (PositionAnswer){.node = -1};
    Run run;
    run.query = query, run.best = NULL, run.complete = true, run.stops_at = ask->most_work;
    context_begin(&run.context, w, slot_of(actor), ask);
    order_tests(&run);
    u32 first = 0;
    for (u8 i = 0; i < query->set_count && run.complete; i++) {
        // Making candidates has limits of its own, and must not leave no work for trying them.
        run.stops_at -= run.context.work;
        candidates_add(&run.context, &query->sets[i], i);
        run.stops_at += run.context.work;
        // Unless a set may be enough, all are tried together, which rules out more.
        if (i + 1u < query->set_count && query->enough == INFINITY) continue;
        try_candidates(&run, first);
        first = w->candidates->count;
        if (run.best && run.best->score >= query->enough - TIE) break;
    }
    PositionAnswer answer = {.node = -1, .work = run.context.work, .complete = run.complete};
    const Candidate *best = run.best;
    if (!best) return answer;
    if (ask->claim)
        w->claims[slot_of(actor)] = (PositionClaim){vec(best->x, best->y), (f32)best->z,
                                                    w->clock.tick + ticks_in(w, CLAIM_TIME)};
    return (PositionAnswer){true,         best->x,     best->y,    best->z,     best->fire_x,
                            best->fire_y, best->score, best->node, answer.work, answer.complete};
}

const Candidate *gar_candidate(const World *w, u32 index) {
    return index < w->candidates->count ? &w->candidates->items[index] : NULL;
}
