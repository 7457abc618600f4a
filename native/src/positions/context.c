#include "positions/context.h"

#include "core/neighbours.h"
#include "perception/acuity.h"
#include "perception/facts.h"
#include "perception/looks.h"
#include "perception/stimuli.h"

// Metres within which allies count.
static const f64 ALLY_RANGE = 35;
static const f64 NEIGHBOUR_WORK = 0.05, CELL_WORK = 0.01, MESH_RAY_WORK = 0.6;

// Keeps the nearest to the asker.
static void add_to_anchor(const QueryContext *c, AnchorPlaces *anchor, Spot place, u32 slot) {
    Vec own = c->w->bodies[c->slot].at;
    u32 at = anchor->count;
    for (; at && distance2(own, place.at) < distance2(own, anchor->places[at - 1].at); at--) {
        if (at == MAX_IN_ANCHOR) continue;
        anchor->places[at] = anchor->places[at - 1];
        anchor->slots[at] = anchor->slots[at - 1];
    }
    if (at == MAX_IN_ANCHOR) return;
    anchor->places[at] = spot_grounded(&c->w->map, place);
    anchor->slots[at] = slot;
    anchor->count += anchor->count < MAX_IN_ANCHOR;
}

// Without a target, the point stands for it, and the reverse.
static void place_target_and_point(QueryContext *c) {
    const World *w = c->w;
    const PositionAsk *ask = c->ask;
    const Targeting *targeting = &w->targeting[c->slot];
    AnchorPlaces *target = &c->anchors[ANCHOR_TARGET], *point = &c->anchors[ANCHOR_POINT];
    if (is_present(w, ask->target))
        add_to_anchor(c, target, spot_of(w, slot_of(ask->target)), slot_of(ask->target));
    else if (is_present(w, targeting->target))
        add_to_anchor(c, target, last_known(targeting), slot_of(targeting->target));
    if (is_sane_vec(vec(ask->x, ask->y)))
        add_to_anchor(c, point, spot_for(w, c->slot, ask->x, ask->y, ask->z), c->slot);
    if (!target->count) *target = *point;
    if (!point->count) *point = *target;
    target->known = point->known = true;
}

void context_begin(QueryContext *c, World *w, u32 slot, const PositionAsk *ask) {
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    c->w = w, c->slot = slot, c->ask = ask;
    c->walker = actor_walker(w, slot);
    c->work = 0, c->ally_count = 0, c->allies_known = false;
    for (int i = 0; i < ANCHORS; i++) c->anchors[i].count = 0, c->anchors[i].known = false;
    c->units[UNIT_METRES] = 1;
    c->units[UNIT_GIVEN] = is_sane(ask->distance) ? max(ask->distance, 0) : 1;
    c->units[UNIT_REACH] = weapon->reach;
    c->units[UNIT_PREFERRED_RANGE] =
        weapon->kind == WEAPON_RANGED ? weapon->preferred_range : weapon->reach;
    c->units[UNIT_LEAST_RANGE] = weapon->least_range;
    c->units[UNIT_SIGHT] = type_of(w, slot)->is.sight_range * acuity_of(w, slot).sight;
    add_to_anchor(c, &c->anchors[ANCHOR_SELF], spot_of(w, slot), slot);
    c->anchors[ANCHOR_SELF].known = true;
    place_target_and_point(c);
    const Body *body = &w->bodies[slot];
    const AnchorPlaces *point = &c->anchors[ANCHOR_POINT];
    Vec away = point->count ? sub(body->at, point->places[0].at) : body->heading;
    Vec given = vec(ask->way_x, ask->way_y);
    c->direction = is_sane_vec(given) ? normalize_or(given, vec(0, 0))
                                      : normalize_or(away, scale(body->heading, -1));
}

static Spot place_of(const World *w, u32 slot) {
    const PositionClaim *claim = &w->claims[slot];
    if (w->clock.tick < claim->until) return spot(claim->at, claim->z);
    if (is_using_cover(w, slot)) return spot(w->covers[slot].at, w->covers[slot].z);
    return w->orders[slot].order == ORDER_GO ? goal_of(&w->orders[slot]) : spot_of(w, slot);
}

static bool is_teammate(const World *w, u32 slot, u32 other) {
    if (!is_engaged(w, slot)) return is_searching(w, other);
    return is_engaged(w, other) && w->targeting[other].target == w->targeting[slot].target;
}

// With more than there is room for, teammates and the nearest are kept.
static f64 ally_rank(const QueryContext *c, const Ally *ally) {
    return distance2(ally->place.at, c->w->bodies[c->slot].at) / (ally->teammate ? 16 : 1);
}

void context_find_allies(QueryContext *c) {
    if (c->allies_known) return;
    c->allies_known = true;
    World *w = c->w;
    neighbours_gather(w, w->bodies[c->slot].at, ALLY_RANGE);
    c->work += NEIGHBOUR_WORK * (f64)w->gathered.count;
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 near = w->gathered.items[i];
        if (near == c->slot || relation_of(w, c->slot, near) != RELATION_ALLIED) continue;
        Ally ally = {near, place_of(w, near), is_teammate(w, c->slot, near)};
        // A full list is changed at one place for each newcomer, which keeps a crowd cheap.
        Ally *other = &c->allies[c->ally_count < MAX_ALLIES ? c->ally_count : i % MAX_ALLIES];
        if (c->ally_count < MAX_ALLIES) *other = ally, c->ally_count++;
        else if (ally_rank(c, &ally) < ally_rank(c, other)) *other = ally;
    }
}

const AnchorPlaces *context_anchor(QueryContext *c, u8 which) {
    const World *w = c->w;
    AnchorPlaces *anchor = &c->anchors[which];
    if (anchor->known) return anchor;
    anchor->known = true;
    if (which == ANCHOR_ALLIES) {
        context_find_allies(c);
        for (const Ally *ally = c->allies; ally < c->allies + c->ally_count; ally++) {
            if (ally->teammate) add_to_anchor(c, anchor, spot_of(w, ally->slot), ally->slot);
        }
        return anchor;
    }
    for (int i = 0; i < w->minds[c->slot].enemies; i++) {
        const Fact *fact = facts_of(w, c->slot) + i;
        if (fact->standing != STANDING_NONE && is_alive(w, fact->who))
            add_to_anchor(c, anchor, fact_spot(w, fact), slot_of(fact->who));
    }
    return anchor;
}

f64 context_ray_work(const QueryContext *c, f64 metres) {
    const Map *map = &c->w->map;
    return map->triangles ? MESH_RAY_WORK
                          : CELL_WORK * (3 + metres * map->per_metre * map->layer_count);
}

bool context_line_clear(QueryContext *c, Spot a, Spot b, enum Stopper stopper) {
    c->work += context_ray_work(c, distance(a.at, b.at));
    return line_clear(&c->w->map, a.at, a.z, b.at, b.z, stopper);
}
