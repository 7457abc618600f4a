#include "groups/deployment.h"

#include <stdlib.h>

#include "core/angle.h"
#include "core/world.h"
#include "groups/formation.h"
#include "map/collision.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// The lattice round a group is walked in rings, each of so many squared distances.
enum { RING = 1024, MOST_REACH = 1 << 16 };

typedef struct {
    Vec at;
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
    // Of the group in hand.
    Deployment *deployment;
    Walker walker;
    Cell middle;
    f64 level;
} Muster;

static u32 *chain_of(const Muster *m, int column, int row) {
    return &m->chains[((u32)column + (u32)row * 40507u) & m->mask];
}

static bool is_claimed(const Muster *m, Vec at, Cell own) {
    for (int row = own.y - 1; row <= own.y + 1; row++) {
        for (int column = own.x - 1; column <= own.x + 1; column++) {
            for (u32 i = *chain_of(m, column, row); i; i = m->claims[i - 1].next) {
                const Claim *other = &m->claims[i - 1];
                if (distance(at, other->at) < m->deployment->radius + other->radius) return true;
            }
        }
    }
    return false;
}

// The cheapest tests come first.
static void try_place(Muster *m, Vec at) {
    World *w = m->w;
    const Map *map = &w->map;
    if (!is_sane_vec(at) || map_flags(map, map_cell(map, at)) & (CELL_SOLID | CELL_BARRED)) return;
    if (fabs(map_ground(map, at) - m->level) > 2 * map->max_step) return;
    Cell node, own = cell_of(scale(sub(at, map->origin), 1 / m->bucket));
    if (is_claimed(m, at, own) || !path_node_beside(w, &m->walker, at, &node) ||
        !nav_same_region(w, m->walker.nav, m->middle, node) ||
        !gar_has_room(w, at.x, at.y, m->deployment->radius))
        return;
    u32 *chain = chain_of(m, own.x, own.y);
    m->claims[m->claimed] = (Claim){at, m->deployment->radius, *chain};
    *chain = ++m->claimed;
    m->deployment->found++;
}

// The least whole number whose square is at least this.
static int root_above(i64 value) { return value > 0 ? (int)ceil(sqrt((f64)value)) : 0; }

static u32 place_in_ring(Cell c, i64 inner) {
    return (u32)((i64)c.x * c.x + (i64)c.y * c.y - inner);
}

// Leaves the ring's points within a box in `sorted`: by distance, then x, then y.
static void list_ring(Muster *m, i64 inner, Cell low, Cell high) {
    u32 starts[RING + 1] = {0};
    int widest = root_above(inner + RING);
    m->ring.count = m->sorted.count = 0;
    for (int x = max_int(low.x, -widest); x <= min_int(high.x, widest); x++) {
        int near = root_above(inner - (i64)x * x), far = root_above(inner + RING - (i64)x * x) - 1;
        for (int y = max_int(-far, low.y); y <= min_int(-max_int(near, 1), high.y); y++)
            LIST_PUSH(m->w, m->ring, (Cell){x, y});
        for (int y = max_int(near, low.y); y <= min_int(far, high.y); y++)
            LIST_PUSH(m->w, m->ring, (Cell){x, y});
    }
    if (!LIST_FIT(m->w, m->sorted, m->ring.count)) return;
    const Cell *points = m->ring.items;
    for (size_t i = 0; i < m->ring.count; i++) starts[place_in_ring(points[i], inner) + 1]++;
    for (u32 i = 1; i < RING; i++) starts[i] += starts[i - 1];
    for (size_t i = 0; i < m->ring.count; i++)
        m->sorted.items[starts[place_in_ring(points[i], inner)]++] = points[i];
    m->sorted.count = m->ring.count;
}

static void overflow(Muster *m, Vec middle) {
    const Map *map = &m->w->map;
    const Deployment *own = m->deployment;
    f64 reach = min(own->reach, MOST_REACH);
    Vec from = scale(sub(map->origin, middle), 1 / own->spacing),
        to = along(from, vec(map->width, map->height), map->cell / own->spacing);
    Cell low = {(int)clamp(from.x - 1, -reach, 0), (int)clamp(from.y - 1, -reach, 0)},
         high = {(int)clamp(to.x + 1, 0, reach), (int)clamp(to.y + 1, 0, reach)};
    f64 farthest2 = square(max(-low.x, high.x)) + square(max(-low.y, high.y));
    for (i64 inner = 0; (f64)inner <= farthest2 && own->found < own->count && m->tries;
         inner += RING) {
        list_ring(m, inner, low, high);
        for (size_t i = 0; i < m->sorted.count && own->found < own->count && m->tries; i++) {
            m->tries--;
            try_place(m,
                      along(middle, vec(m->sorted.items[i].x, m->sorted.items[i].y), own->spacing));
        }
    }
}

static void post(Muster *m, Deployment *own) {
    World *w = m->w;
    Vec middle = vec(own->x, own->y);
    if (!is_sane_vec(middle) || !is_sane(own->heading) || own->type >= MAX_TYPES ||
        own->formation >= FORMATIONS || !(own->radius > 0 && own->spacing > 0))
        return;
    m->deployment = own;
    m->walker = (Walker){nav_grid_for(w, body_cells(&w->map, own->radius)), own->radius, 0, false};
    m->level = map_ground(&w->map, middle);
    if (!m->walker.nav || !path_node_beside(w, &m->walker, middle, &m->middle)) return;
    Vec way = angle_vector(own->heading);
    FormationShape shape =
        formation_shape(&w->types[own->type].is, (u8)own->formation, own->files, own->count);
    f64 front = formation_front(&shape, own->count);
    for (u32 place = 0; place < own->count; place++) {
        Vec offset = formation_offset(&shape, place);
        try_place(m, along(along(middle, way, front - offset.x), right_of(way), offset.y));
    }
    overflow(m, middle);
}

bool gar_find_deployment_places(World *w, Deployment *deployments, u32 count, u64 tries,
                                f64 *places) {
    Muster m = {.w = w, .tries = tries, .bucket = w->map.cell / 64, .mask = 255};
    u64 group_members = 0;
    for (u32 i = 0; i < count; i++) {
        deployments[i].found = 0;
        group_members += deployments[i].count;
        m.bucket = max(2 * deployments[i].radius, m.bucket);
    }
    if (group_members > 1u << SLOT_BITS) return false;
    while (m.mask < 4 * group_members) m.mask = 2 * m.mask + 1;
    m.claims = malloc((group_members + 1) * sizeof *m.claims);
    m.chains = calloc(m.mask + 1, sizeof *m.chains);
    bool made = m.claims && m.chains;
    for (u32 i = 0; made && i < count; i++) {
        if (deployments[i].count) post(&m, &deployments[i]);
    }
    for (u32 i = 0; i < m.claimed; i++)
        places[2 * i] = m.claims[i].at.x, places[2 * i + 1] = m.claims[i].at.y;
    free(m.claims);
    free(m.chains);
    free(m.ring.items);
    free(m.sorted.items);
    return made;
}
