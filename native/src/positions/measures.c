#include "positions/measures.h"

#include "core/angle.h"
#include "core/neighbours.h"
#include "core/random.h"
#include "map/zones.h"
#include "navigation/paths.h"
#include "perception/light.h"
#include "perception/looks.h"

// Metres. It stands for a distance to nothing, or for no way.
static const f64 FAR = 1e4;
// A gunman leans out in steps of this many metres, and this much farther than just clears the edge.
static const f64 LEAN_STEP = 0.4, LEAN_MARGIN = 0.3;
static const f64 ITEM_WORK = 0.005, LIGHT_WORK = 1, WALK_WORK = 0.5, PATH_WORK = 8, FRIEND_WORK = 1;
// Units of our work in one of Settings.path_budget.
static const f64 PATH_UNIT = 0.4;

bool measure_is_share(u8 test) { return test >= TEST_HIDING && test < TEST_CLEARANCE; }

f64 measure_distance(QueryContext *c, u8 anchor, Spot place) {
    const AnchorPlaces *of = context_anchor(c, anchor);
    f64 nearest2 = FAR * FAR;
    for (u32 i = 0; i < of->count; i++)
        nearest2 = min(nearest2, spot_distance2(&c->w->map, place, of->places[i]));
    return sqrt(nearest2);
}

static f64 angle_from_allies(QueryContext *c, Vec centre, Vec at) {
    context_find_allies(c);
    c->work += ITEM_WORK * c->ally_count;
    Vec way = normalize_or(sub(at, centre), vec(1, 0)), nearest = scale(way, -1);
    for (const Ally *ally = c->allies; ally < c->allies + c->ally_count; ally++) {
        if (!ally->teammate) continue;
        Vec theirs = normalize_or(sub(ally->place.at, centre), nearest);
        if (dot(theirs, way) > dot(nearest, way)) nearest = theirs;
    }
    return gar_angle_of(dot(nearest, way), fabs(cross(nearest, way)));
}

static bool is_avoided(QueryContext *c, Spot place, f64 within) {
    c->work += ITEM_WORK * c->ask->avoid_count;
    for (const f64 *p = c->ask->avoid, *end = p + 3 * c->ask->avoid_count; p && p < end; p += 3) {
        if (spots_within(&c->w->map, place, spot(vec(p[0], p[1]), p[2]), within)) return true;
    }
    return false;
}

static bool is_taken(QueryContext *c, Spot place, f64 within) {
    context_find_allies(c);
    c->work += ITEM_WORK * c->ally_count;
    for (const Ally *ally = c->allies; ally < c->allies + c->ally_count; ally++) {
        if (spots_within(&c->w->map, place, ally->place, within)) return true;
    }
    return false;
}

static bool has_looked_at(QueryContext *c, u32 slot, Spot place, f64 within) {
    const World *w = c->w;
    f64 eye = type_of(w, slot)->is.eye;
    c->work += ITEM_WORK * LOOKS_PER_ACTOR;
    for (u32 i = 0; i < LOOKS_PER_ACTOR; i++) {
        const Look *look = look_of(w, slot, i);
        Spot from = look_spot(w, look);
        if (look->until > w->clock.tick && spots_within(&w->map, from, place, within) &&
            context_line_clear(c, spot(from.at, from.z + eye), spot(place.at, place.z + eye / 2),
                               STOPS_SIGHT))
            return true;
    }
    return false;
}

static bool is_searched(QueryContext *c, u8 by, Spot place, f64 within) {
    if (by != ANCHOR_ALLIES && has_looked_at(c, c->slot, place, within)) return true;
    if (by == ANCHOR_SELF) return false;
    context_find_allies(c);
    for (const Ally *ally = c->allies; ally < c->allies + c->ally_count; ally++) {
        if (has_looked_at(c, ally->slot, place, within)) return true;
    }
    return false;
}

static u8 posture_of(const World *w, u32 slot, u8 stance) {
    return stance < POSTURES ? stance : w->clock.posed ? w->poses[slot].posture : POSTURE_STAND;
}

// Cover that hides only the middle of a body would be lost at its first step aside.
static bool covers_both_shoulders(QueryContext *c, Figure own, Figure shooter) {
    Vec at = own.feet.at, across = right_of(normalize_or(sub(shooter.feet.at, at), vec(1, 0)));
    for (int side = -1; side <= 1; side++) {
        own.feet.at = along(at, across, side * type_of(c->w, c->slot)->is.radius);
        c->work += context_ray_work(c, distance(at, shooter.feet.at));
        if (!is_covered_from(c->w, own, shooter)) return false;
    }
    return true;
}

// The share of the anchor's actors whose eyes, or whose shots, would not reach the asker.
static f64 share_shut_out(QueryContext *c, const PositionTest *test, Spot place) {
    const World *w = c->w;
    const AnchorPlaces *of = context_anchor(c, test->of);
    Figure own = figure_at(w, c->slot, place, posture_of(w, c->slot, test->stance));
    bool sight = test->test == TEST_HIDDEN_FROM;
    u32 shut_out = 0;
    for (u32 i = 0; i < of->count; i++) {
        Figure other = figure_at(w, of->slots[i], of->places[i], POSTURE_STAND);
        f64 away = distance(other.feet.at, place.at);
        if (!sight) shut_out += covers_both_shoulders(c, own, other);
        else if (spot_flags(&w->map, place) & CELL_HIDING &&
                 away > type_of(w, of->slots[i])->is.hidden_range)
            shut_out++;
        else shut_out += !context_line_clear(c, figure_eyes(other), figure_eyes(own), STOPS_SIGHT);
    }
    return of->count ? (f64)shut_out / of->count : 1;
}

static bool can_attack_from(QueryContext *c, Spot place, Figure target) {
    World *w = c->w;
    const WeaponTuning *weapon = &weapon_of(w, c->slot)->is;
    Figure own = figure_at(w, c->slot, place, POSTURE_STAND);
    if (!context_line_clear(c, figure_eyes(own), figure_eyes(target), STOPS_SIGHT)) return false;
    LineOfFire line = {figure_point(own, CHEST), figure_point(target, CHEST)};
    c->work += FRIEND_WORK + 2 * context_ray_work(c, distance(place.at, target.feet.at));
    bool clear = weapon->kind == WEAPON_RANGED
                     ? find_line_of_fire(w, weapon, 0, own, target, &line)
                     : fabs(place.z - target.feet.z) <= weapon->reach &&
                           context_line_clear(c, line.muzzle, line.mark, STOPS_SHOTS);
    return clear && !endangers_friend(w, c->slot, weapon, line);
}

static bool can_lean_to(QueryContext *c, Spot place, Spot aside, Figure target) {
    Collider collider = {.radius = type_of(c->w, c->slot)->is.radius,
                         .barriers = CELL_BARRED | CELL_SOLID | CELL_EDGE | CELL_HARMFUL};
    if (!spot_is_open(&c->w->map, aside) || !can_attack_from(c, aside, target)) return false;
    c->work += WALK_WORK;
    return collision_walk_cost(&c->w->map, place, aside, &collider) >= 0;
}

static bool has_line_of_fire(QueryContext *c, const PositionTest *test, Candidate *one) {
    const World *w = c->w;
    const AnchorPlaces *of = context_anchor(c, test->of);
    if (!of->count) return false;
    Figure target =
        figure_at(w, of->slots[0], of->places[0], posture_of(w, of->slots[0], test->stance));
    Spot place = candidate_spot(one);
    if (can_attack_from(c, place, target)) return true;
    Vec across = right_of(normalize_or(sub(target.feet.at, place.at), vec(1, 0)));
    for (int i = 2; i / 2 * LEAN_STEP <= min(test->within, MAX_QUERY_RADIUS); i++) {
        Vec way = scale(across, i % 2 ? 1 : -1);
        Spot edge = spot_at(place, along(place.at, way, i / 2 * LEAN_STEP));
        Spot beyond = spot_at(place, along(edge.at, way, LEAN_MARGIN));
        if (!context_line_clear(c, figure_eyes(figure_at(w, c->slot, edge, POSTURE_STAND)),
                                figure_eyes(target), STOPS_SIGHT) ||
            !can_lean_to(c, place, beyond, target))
            continue;
        one->fire_x = beyond.at.x, one->fire_y = beyond.at.y;
        return true;
    }
    return false;
}

// The corners of a walk. They last until the next.
typedef struct {
    const Waypoint *points;
    size_t count; // 0 if there is no way
    Waypoint ends[2];
} Walk;

static void find_walk(QueryContext *c, Spot from, Spot to, Walk *walk) {
    World *w = c->w;
    Collider collider = path_collider(c->walker.radius);
    *walk = (Walk){walk->ends, 2, {waypoint_at(from, 0), waypoint_at(to, 0)}};
    c->work += WALK_WORK;
    if (collision_walk_cost(&w->map, from, to, &collider) >= 0) return;
    PathJob job = {.walker = c->walker, .from = from};
    walk->count = 0;
    c->work += PATH_WORK;
    if (!job.walker.nav || !path_choose_ends(w, &job, to, false)) return;
    path_search(w->paths, &job, 1);
    if (path_trace(w->paths, &job))
        walk->points = w->paths->points.items, walk->count = w->paths->points.count;
    c->work += PATH_UNIT * w->paths->work;
}

static f64 length_of(const Walk *walk) {
    f64 metres = walk->count ? 0 : FAR;
    for (size_t i = 1; i < walk->count; i++)
        metres += distance(walk->points[i - 1].point, walk->points[i].point);
    return metres;
}

// How near the asker's walk comes to the anchor. A first leg that leads away from it does not
// count.
static f64 clearance_of(QueryContext *c, const AnchorPlaces *of, Candidate *one) {
    Walk walk;
    find_walk(c, spot_of(c->w, c->slot), candidate_spot(one), &walk);
    one->path_length = length_of(&walk);
    f64 nearest2 = walk.count ? FAR * FAR : 0;
    for (size_t i = 1; i < walk.count; i++) {
        Vec a = walk.points[i - 1].point, b = walk.points[i].point;
        for (const Spot *other = of->places; other < of->places + of->count; other++) {
            if (i > 1 || dot(sub(b, a), sub(other->at, a)) > 0)
                nearest2 = min(nearest2, distance2_to_segment(other->at, a, b));
        }
    }
    return sqrt(nearest2);
}

static f64 length_measured(QueryContext *c, const PositionTest *test, const CandidateSet *set,
                           Candidate *one) {
    Spot place = candidate_spot(one);
    const AnchorPlaces *of = context_anchor(c, test->of);
    f64 straight = measure_distance(c, test->of, place);
    if (test->test == TEST_DISTANCE || !of->count) return straight;
    if (test->test == TEST_ALONG) return dot(sub(place.at, of->places[0].at), c->direction);
    if (test->test == TEST_HEIGHT) return place.z - of->places[0].z;
    if (test->test == TEST_CLEARANCE) return min(clearance_of(c, of, one), straight);
    f64 known = set->around == test->of ? one->walked : NAN;
    if (isnan(known) && test->of == ANCHOR_SELF) known = one->path_length;
    if (!isnan(known)) return max(known, straight);
    Walk walk;
    find_walk(c, of->places[0], place, &walk);
    return max(length_of(&walk), straight);
}

static f64 share_measured(QueryContext *c, const PositionTest *test, Candidate *one) {
    World *w = c->w;
    Spot place = candidate_spot(one);
    u16 bounds = w->minds[c->slot].bounds;
    switch (test->test) {
    case TEST_HIDING: return (spot_flags(&w->map, place) & CELL_HIDING) != 0;
    case TEST_IN_AREA: return !bounds || zone_contains(w, bounds - 1u, place);
    case TEST_AVOIDED: return is_avoided(c, place, test->within);
    case TEST_TAKEN: return is_taken(c, place, test->within);
    case TEST_SEARCHED: return is_searched(c, test->of, place, test->within);
    case TEST_LINE_OF_FIRE: return has_line_of_fire(c, test, one);
    case TEST_LIGHT:
        c->work += LIGHT_WORK;
        return clamp(gar_light_at(w, one->x, one->y, one->z, c->ask->ambient), 0, 1);
    case TEST_RANDOM: {
        // The NPC's stream is read and not advanced, since a query changes nothing.
        u64 stream = random_mix(w->histories[c->slot].random ^ (u64)w->clock.tick << 32) +
                     (u64)(one - w->candidates->items);
        stream = random_mix(stream);
        return random_next(&stream);
    }
    default: return share_shut_out(c, test, place);
    }
}

f64 measure(QueryContext *c, const PositionTest *test, const CandidateSet *set, Candidate *one) {
    c->work += 4 * ITEM_WORK;
    if (measure_is_share(test->test)) {
        f64 share = share_measured(c, test, one);
        return test->inverted ? 1 - share : share;
    }
    if (test->test != TEST_ANGLE_FROM_ALLIES)
        return length_measured(c, test, set, one) / max(c->units[test->unit], 1e-6);
    const AnchorPlaces *of = context_anchor(c, test->of);
    return of->count ? angle_from_allies(c, of->places[0].at, vec(one->x, one->y)) : 180;
}
