#include "navigation/search_spots.h"

#include "core/neighbours.h"
#include "core/world.h"
#include "map/flood_fill.h"
#include "map/line_of_sight.h"
#include "map/zones.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// Searchers keep their goals this many metres apart, and one place is searched to this radius.
static const f64 GOAL_SPACING = 3, SEARCHED_RADIUS = 2.5;
// A spot's score is in metres that are worth walking.
static const f64 HIDING_WORTH = 14, UNSEEN_WORTH = 9, CROWDING_COST = 5, SEARCHED_COST = 30,
                 AHEAD_WORTH = 0.9;
// The goals of allies count if the allies are up to this far beyond the radius.
static const f64 ALLY_MARGIN = 30;
// Open ground is tried at this spacing, and hiding places cell by cell.
static const f64 SPACING = 1.9;
enum { MAX_CLAIMS = 24 };

typedef struct {
    u32 slot;
    f64 z;
    Vec centre, ahead, claims[MAX_CLAIMS];
    u32 claimed, seen_count;
    const f64 *seen;
    bool hunt;
} Searcher;

static void gather_claims(World *w, Searcher *s, f64 radius) {
    neighbours_gather(w, s->centre, radius + ALLY_MARGIN);
    for (size_t i = 0; i < w->gathered.count && s->claimed < MAX_CLAIMS; i++) {
        u32 other = w->gathered.items[i];
        const Order *order = &w->orders[other];
        if (other == s->slot || relation_of(w, s->slot, other) != RELATION_ALLIED) continue;
        Vec goal = order->order == ORDER_GO ? order->goal : w->bodies[other].at;
        if (w->attentions[other].news_at && distance(goal, s->centre) <= radius + GOAL_SPACING)
            s->claims[s->claimed++] = goal;
    }
}

// The score without the line-of-sight test, which is costly.
static f64 base_score(const World *w, const Searcher *s, Vec at, f64 metres, bool hiding) {
    f64 score = -metres;
    if (s->hunt) {
        score = hiding * HIDING_WORTH + AHEAD_WORTH * dot(sub(at, s->centre), s->ahead) -
                (metres + distance(at, w->bodies[s->slot].at)) / 2;
    }
    for (u32 i = 0; i < s->claimed; i++)
        score -= CROWDING_COST * max(GOAL_SPACING - distance(at, s->claims[i]), 0);
    for (u32 i = 0; i < s->seen_count; i++) {
        if (distance2(at, vec(s->seen[3 * i], s->seen[3 * i + 1])) < square(SEARCHED_RADIUS))
            score -= SEARCHED_COST;
    }
    return score;
}

static bool is_out_of_sight(const World *w, const Searcher *s, Vec at) {
    const Body *body = &w->bodies[s->slot];
    f64 eye = type_of(w, s->slot)->is.eye;
    return !line_clear(&w->map, body->at, body->z + eye, at,
                       spot_ground(&w->map, spot(at, s->z)) + eye, STOPS_SIGHT);
}

static bool may_go(World *w, const Searcher *s, const Walker *walker, Vec at) {
    u16 bounds = w->minds[s->slot].bounds;
    Spot place = spot_grounded(&w->map, spot(at, s->z));
    if (spot_flags(&w->map, place) & (CELL_SOLID | CELL_EDGE)) return false;
    return (!bounds || zone_contains(w, bounds - 1u, place)) &&
           path_reaches(w, walker, spot_of(w, s->slot), place);
}

OptionalPoint gar_search_spot(World *w, Handle actor, f64 x, f64 y, f64 z, f64 radius, bool hunt,
                              f64 ahead_x, f64 ahead_y, const f64 *seen, u32 count) {
    const Map *map = &w->map;
    Vec centre = vec(x, y), found = centre;
    if (!is_alive(w, actor) || !is_sane_vec(centre) || !is_sane_vec(vec(ahead_x, ahead_y)))
        return no_point();
    if (!is_sane(radius) || !map_contains(map, map_cell(map, centre))) return no_point();
    Searcher s = {.slot = slot_of(actor),
                  .centre = centre,
                  .z = spot_for(w, slot_of(actor), x, y, z).z,
                  .ahead = normalize_or(vec(ahead_x, ahead_y), vec(0, 0)),
                  .seen = seen,
                  .seen_count = count,
                  .hunt = hunt};
    Walker walker = actor_walker(w, s.slot);
    gather_claims(w, &s, radius);
    if (!hunt && base_score(w, &s, centre, 0, false) == 0 && may_go(w, &s, &walker, centre))
        return some_point(map, spot(centre, s.z));

    const Flood *flood = w->flood;
    flood_fill(w->flood, map, centre, radius, FLOOD_FEET);
    int spacing = hunt ? max_int(floor_int(SPACING * map->per_metre + 0.5), 1) : 1;
    f64 best = -INFINITY;
    for (int i = 0; i < flood->side * flood->side; i++) {
        Cell c = {flood->corner.x + i % flood->side, flood->corner.y + i / flood->side};
        f64 metres = flood_metres(flood, map, c);
        bool hiding = map_flags(map, c) & CELL_HIDING;
        if (metres > radius || !(hiding || (c.x + c.y) % spacing == 0)) continue;
        Vec at = map_metres(map, vec(c.x + 0.5, c.y + 0.5));
        f64 score = base_score(w, &s, at, metres, hiding);
        if (hunt && score + UNSEEN_WORTH > best && is_out_of_sight(w, &s, at))
            score += UNSEEN_WORTH;
        if (score > best && may_go(w, &s, &walker, at)) best = score, found = at;
    }
    return best > -INFINITY ? some_point(map, spot(found, s.z)) : no_point();
}

OptionalPoint gar_nearest_reachable(World *w, Handle actor, f64 x, f64 y, f64 z) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y))) return no_point();
    PathJob job = {.walker = actor_walker(w, slot_of(actor)), .from = spot_of(w, slot_of(actor))};
    if (!job.walker.nav || !path_choose_ends(w, &job, spot_for(w, slot_of(actor), x, y, z), true))
        return no_point();
    return some_point(&w->map, job.end);
}
