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
    Spot centre, claims[MAX_CLAIMS];
    Vec ahead;
    u32 claimed, seen_count;
    const f64 *seen;
    bool hunt;
    Walker walker;
    Spot best;
    f64 best_score;
} Searcher;

static void gather_claims(World *w, Searcher *s, f64 radius) {
    neighbours_gather(w, s->centre.at, radius + ALLY_MARGIN);
    for (size_t i = 0; i < w->gathered.count && s->claimed < MAX_CLAIMS; i++) {
        u32 other = w->gathered.items[i];
        const Order *order = &w->orders[other];
        if (other == s->slot || relation_of(w, s->slot, other) != RELATION_ALLIED) continue;
        Spot goal = order->order == ORDER_GO ? goal_of(order) : spot_of(w, other);
        if (w->attentions[other].news_at &&
            distance(goal.at, s->centre.at) <= radius + GOAL_SPACING)
            s->claims[s->claimed++] = goal;
    }
}

// The score without the line-of-sight test, which is costly.
static f64 base_score(const World *w, const Searcher *s, Spot place, f64 metres, bool hiding) {
    f64 score = -metres;
    if (s->hunt) {
        score = hiding * HIDING_WORTH + AHEAD_WORTH * dot(sub(place.at, s->centre.at), s->ahead) -
                (metres + distance(place.at, w->bodies[s->slot].at)) / 2;
    }
    for (u32 i = 0; i < s->claimed; i++) {
        f64 too_near = GOAL_SPACING - distance(place.at, s->claims[i].at);
        if (too_near > 0 && on_same_floor(&w->map, place, s->claims[i]))
            score -= CROWDING_COST * too_near;
    }
    for (u32 i = 0; i < s->seen_count; i++) {
        Spot seen = spot(vec(s->seen[3 * i], s->seen[3 * i + 1]), s->seen[3 * i + 2]);
        if (distance2(place.at, seen.at) < square(SEARCHED_RADIUS) &&
            on_same_floor(&w->map, place, seen))
            score -= SEARCHED_COST;
    }
    return score;
}

static bool is_out_of_sight(const World *w, const Searcher *s, Spot place) {
    const Body *body = &w->bodies[s->slot];
    f64 eye = type_of(w, s->slot)->is.eye;
    return !line_clear(&w->map, body->at, body->z + eye, place.at, place.z + eye, STOPS_SIGHT);
}

static bool may_go(World *w, const Searcher *s, Spot place) {
    u16 bounds = w->minds[s->slot].bounds;
    if (spot_flags(&w->map, place) & (CELL_SOLID | CELL_EDGE)) return false;
    return (!bounds || zone_contains(w, bounds - 1u, place)) &&
           path_reaches(w, &s->walker, spot_of(w, s->slot), place);
}

// Tries the cells of one layer that the flood fill has reached.
static void try_layer(World *w, Searcher *s, const Map *layer, f64 radius) {
    const Flood *flood = w->flood;
    int spacing = s->hunt ? max_int(floor_int(SPACING * layer->per_metre + 0.5), 1) : 1;
    for (int i = 0; i < flood->side * flood->side; i++) {
        Cell c = {flood->corner.x + i % flood->side, flood->corner.y + i / flood->side};
        f64 metres = flood_metres(flood, layer, c);
        if (metres > radius) continue;
        bool hiding = map_flags(layer, c) & CELL_HIDING;
        if (!hiding && (c.x + c.y) % spacing) continue;
        Spot place = spot(map_metres(layer, vec(c.x + 0.5, c.y + 0.5)), map_height(layer, c));
        f64 score = base_score(w, s, place, metres, hiding);
        if (s->hunt && score + UNSEEN_WORTH > s->best_score && is_out_of_sight(w, s, place))
            score += UNSEEN_WORTH;
        if (score > s->best_score && may_go(w, s, place)) s->best_score = score, s->best = place;
    }
}

OptionalPoint gar_search_spot(World *w, Handle actor, f64 x, f64 y, f64 z, f64 radius, bool hunt,
                              f64 ahead_x, f64 ahead_y, const f64 *seen, u32 count) {
    const Map *map = &w->map;
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y)) || !is_sane_vec(vec(ahead_x, ahead_y)))
        return no_point();
    if (!is_sane(radius) || !map_contains(map, map_cell(map, vec(x, y)))) return no_point();
    Searcher s = {.slot = slot_of(actor),
                  .walker = actor_walker(w, slot_of(actor)),
                  .centre = spot_for(w, slot_of(actor), x, y, z),
                  .ahead = normalize_or(vec(ahead_x, ahead_y), vec(0, 0)),
                  .seen = seen,
                  .seen_count = count,
                  .hunt = hunt,
                  .best_score = -INFINITY};
    gather_claims(w, &s, radius);
    if (!hunt && base_score(w, &s, s.centre, 0, false) == 0 && may_go(w, &s, s.centre))
        return some_point(map, s.centre);
    flood_fill(w->flood, map, s.centre, radius);
    for (int k = 0; k < map->layer_count; k++) {
        if (w->flood->layers >> k & 1) try_layer(w, &s, map->layers[k], radius);
    }
    return s.best_score > -INFINITY ? some_point(map, s.best) : no_point();
}

OptionalPoint gar_nearest_reachable(World *w, Handle actor, f64 x, f64 y, f64 z) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y))) return no_point();
    PathJob job = {.walker = actor_walker(w, slot_of(actor)), .from = spot_of(w, slot_of(actor))};
    if (!job.walker.nav || !path_choose_ends(w, &job, spot_for(w, slot_of(actor), x, y, z), true))
        return no_point();
    return some_point(&w->map, job.end);
}
