#include "groups/deployment.h"

#include <stdlib.h>

#include "core/angle.h"
#include "core/world.h"
#include "groups/formation.h"
#include "map/collision.h"
#include "map/flood_fill.h"
#include "navigation/graph_building.h"
#include "navigation/nav_regions.h"
#include "navigation/paths.h"

// Points round a group are tried in rings. Each ring covers RING squared distances.
enum { RING = 1024, MAX_REACH = 1 << 16 };
// Metres of detour that a place may always have, to get round a rock.
static const f64 DETOUR_SLACK = 4;

typedef struct {
    Spot spot;
    f64 radius;
    u32 next; // in its chain, from 1
} Claim;

typedef struct {
    World *w;
    Claim *claims;
    u32 *chains, mask, claimed;
    f64 bucket;
    u64 tries;
    LIST(Cell) ring, sorted;
    // For the group that is being placed.
    Deployment *deployment;
    Walker walker;
    Spot middle;
    bool flooded; // w->flood has the walks from its middle
} Placer;

static u32 *chain_of(const Placer *placer, int column, int row) {
    return &placer->chains[((u32)column + (u32)row * 40507u) & placer->mask];
}

static bool is_claimed(const Placer *placer, Spot place, Cell own) {
    for (int row = own.y - 1; row <= own.y + 1; row++) {
        for (int column = own.x - 1; column <= own.x + 1; column++) {
            for (u32 i = *chain_of(placer, column, row); i; i = placer->claims[i - 1].next) {
                const Claim *other = &placer->claims[i - 1];
                if (distance(place.at, other->spot.at) <
                        placer->deployment->radius + other->radius &&
                    on_same_floor(&placer->w->map, place, other->spot))
                    return true;
            }
        }
    }
    return false;
}

// A long walk is beyond the flood fill, so a place that far out always passes.
static bool is_near_on_foot(Placer *placer, Spot place) {
    World *w = placer->w;
    const Map *map = &w->map;
    f64 metres = distance(placer->middle.at, place.at) * w->battle.detour + DETOUR_SLACK;
    Collider collider = path_collider(min(placer->deployment->radius, map->cell / 4));
    if (metres > flood_reach(map) ||
        collision_walk_cost(map, placer->middle, place, &collider) >= 0)
        return true;
    if (!placer->flooded) flood_fill(w->flood, map, placer->middle, flood_reach(map), false);
    placer->flooded = true;
    return flood_metres(w->flood, spot_layer(map, place), map_cell(map, place.at)) <= metres;
}

// The cheapest tests come first.
static void try_place(Placer *placer, Vec at) {
    World *w = placer->w;
    const Map *map = &w->map;
    Spot place = spot_grounded(map, spot_at(placer->middle, at));
    if (!is_sane_vec(at) || spot_flags(map, place) & (CELL_SOLID | CELL_BARRED)) return;
    if (fabs(place.z - placer->middle.z) > 2 * map->max_step) return;
    Cell own = cell_of(scale(sub(at, map->origin), 1 / placer->bucket));
    if (is_claimed(placer, place, own) ||
        !path_reaches(w, &placer->walker, placer->middle, place) ||
        !gar_has_room(w, at.x, at.y, place.z, placer->deployment->radius) ||
        !is_near_on_foot(placer, place))
        return;
    u32 *chain = chain_of(placer, own.x, own.y);
    placer->claims[placer->claimed] = (Claim){place, placer->deployment->radius, *chain};
    *chain = ++placer->claimed;
    placer->deployment->found++;
}

// The least whole number whose square is at least this.
static int root_above(i64 value) { return value > 0 ? (int)ceil(sqrt((f64)value)) : 0; }

static u32 place_in_ring(Cell c, i64 inner) {
    return (u32)((i64)c.x * c.x + (i64)c.y * c.y - inner);
}

// Leaves the ring's points within a box in `sorted`: by distance, then x, then y.
static void list_ring(Placer *placer, i64 inner, Cell low, Cell high) {
    u32 starts[RING + 1] = {0};
    int widest = root_above(inner + RING);
    placer->ring.count = placer->sorted.count = 0;
    for (int x = max_int(low.x, -widest); x <= min_int(high.x, widest); x++) {
        int near = root_above(inner - (i64)x * x), far = root_above(inner + RING - (i64)x * x) - 1;
        for (int y = max_int(-far, low.y); y <= min_int(-max_int(near, 1), high.y); y++)
            LIST_PUSH(placer->w, placer->ring, (Cell){x, y});
        for (int y = max_int(near, low.y); y <= min_int(far, high.y); y++)
            LIST_PUSH(placer->w, placer->ring, (Cell){x, y});
    }
    if (!LIST_FIT(placer->w, placer->sorted, placer->ring.count)) return;
    const Cell *points = placer->ring.items;
    for (size_t i = 0; i < placer->ring.count; i++) starts[place_in_ring(points[i], inner) + 1]++;
    for (u32 i = 1; i < RING; i++) starts[i] += starts[i - 1];
    for (size_t i = 0; i < placer->ring.count; i++)
        placer->sorted.items[starts[place_in_ring(points[i], inner)]++] = points[i];
    placer->sorted.count = placer->ring.count;
}

static void place_overflow(Placer *placer, Vec middle) {
    const Map *map = &placer->w->map;
    const Deployment *own = placer->deployment;
    f64 reach = min(own->reach, MAX_REACH);
    Vec from = scale(sub(map->origin, middle), 1 / own->spacing),
        to = along(from, vec(map->width, map->height), map->cell / own->spacing);
    Cell low = {(int)clamp(from.x - 1, -reach, 0), (int)clamp(from.y - 1, -reach, 0)},
         high = {(int)clamp(to.x + 1, 0, reach), (int)clamp(to.y + 1, 0, reach)};
    f64 farthest2 = square(max(-low.x, high.x)) + square(max(-low.y, high.y));
    for (i64 inner = 0; (f64)inner <= farthest2 && own->found < own->count && placer->tries;
         inner += RING) {
        list_ring(placer, inner, low, high);
        for (size_t i = 0; i < placer->sorted.count && own->found < own->count && placer->tries;
             i++) {
            placer->tries--;
            try_place(placer,
                      along(middle, vec(placer->sorted.items[i].x, placer->sorted.items[i].y),
                            own->spacing));
        }
    }
}

// Engines may have been left where a group forms up.
static Spot off_obstacles(World *w, const Walker *walker, Spot at) {
    NavNode node;
    bool covered = w->map.obstacles && !(spot_flags(&w->map, at) & CELL_BARRED) &&
                   nav_graph_for(w, walker) && !nav_node_beside(&w->map, walker->nav, at, &node);
    return covered && nav_nearest_node(w, walker, NULL, at, &node)
               ? nav_node_spot(&w->map, walker->nav, node)
               : at;
}

static void place_group(Placer *placer, Deployment *own) {
    World *w = placer->w;
    Vec middle = vec(own->x, own->y);
    if (!is_sane_vec(middle) || !is_sane(own->heading) || own->type >= MAX_TYPES ||
        own->formation >= FORMATIONS || !(own->radius > 0 && own->spacing > 0))
        return;
    placer->deployment = own;
    placer->flooded = false;
    placer->walker = plain_walker(w, own->radius);
    placer->middle = off_obstacles(w, &placer->walker, spot_given(w, own->x, own->y, own->z));
    if (!path_reaches(w, &placer->walker, placer->middle, placer->middle)) return;
    Vec way = angle_vector(own->heading);
    FormationShape shape =
        formation_shape(w, own->type, (u8)own->formation, own->files, own->count);
    f64 front = formation_front(&shape, own->count);
    for (u32 place = 0; place < own->count; place++) {
        Vec offset = formation_offset(&shape, place);
        try_place(placer, along(along(middle, way, front - offset.x), right_of(way), offset.y));
    }
    place_overflow(placer, middle);
}

bool gar_find_deployment_places(World *w, Deployment *deployments, u32 count, u64 tries,
                                f64 *places) {
    Placer placer = {.w = w, .tries = tries, .bucket = w->map.cell / 64, .mask = 255};
    u64 members = 0;
    for (u32 i = 0; i < count; i++) {
        deployments[i].found = 0;
        members += deployments[i].count;
        placer.bucket = max(2 * deployments[i].radius, placer.bucket);
    }
    if (members > 1u << SLOT_BITS) return true;
    while (placer.mask < 4 * members) placer.mask = 2 * placer.mask + 1;
    placer.claims = malloc((members + 1) * sizeof *placer.claims);
    placer.chains = calloc(placer.mask + 1, sizeof *placer.chains);
    bool made = placer.claims && placer.chains;
    for (u32 i = 0; made && i < count; i++) {
        if (deployments[i].count) place_group(&placer, &deployments[i]);
    }
    for (u32 i = 0; i < placer.claimed; i++) {
        Spot place = placer.claims[i].spot;
        *places++ = place.at.x, *places++ = place.at.y, *places++ = place.z;
    }
    free(placer.claims);
    free(placer.chains);
    free(placer.ring.items);
    free(placer.sorted.items);
    return made;
}
