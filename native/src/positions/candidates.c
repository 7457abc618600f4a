#include "positions/candidates.h"

#include "core/angle.h"
#include "map/collision.h"
#include "map/flood_fill.h"

// Metres between a body and the cover that it ducks behind.
static const f64 COVER_GAP = 0.15;
// Cover is looked for on the floors within this many metres above or below the centre.
static const f64 COVER_STOREYS = 2;
// The ground is searched for cover in blocks of so many samples a side, and open blocks are
// skipped.
enum { BLOCK_SAMPLES = 4 };
static const f64 CANDIDATE_WORK = 0.05, FLOOD_CELL_WORK = 0.06, BLOCK_WORK = 0.1, SLIDE_WORK = 1;
static const f64 PI = 3.141592653589793;

typedef struct {
    QueryContext *c;
    const CandidateSet *set;
    u8 index;
    Spot centre;
    f64 least, radius;
} Maker;

static Candidate *add_candidate(const Maker *m, Spot place) {
    Candidates *all = m->c->w->candidates;
    if (all->count == MAX_CANDIDATES || !spot_is_open(&m->c->w->map, place)) return NULL;
    m->c->work += CANDIDATE_WORK;
    Candidate *one = &all->items[all->count++];
    one->x = one->fire_x = place.at.x, one->y = one->fire_y = place.at.y, one->z = place.z;
    one->walked = one->path_length = NAN, one->node = -1, one->set = m->index;
    return one;
}

static void add_on_ring(const Maker *m, Vec offset) {
    const World *w = m->c->w;
    if (m->set->straight) {
        Collider collider = {.radius = type_of(w, m->c->slot)->is.radius,
                             .barriers = CELL_SOLID | CELL_EDGE | CELL_HARMFUL};
        m->c->work += SLIDE_WORK;
        add_candidate(m, collision_slide(&w->map, m->centre, offset, &collider));
        return;
    }
    // The asker's own floor comes first, and then the centre's.
    Vec at = add(m->centre.at, offset);
    Spot own = spot_grounded(&w->map, spot(at, w->bodies[m->c->slot].z)),
         theirs = spot_grounded(&w->map, spot_at(m->centre, at));
    add_candidate(m, own);
    if (theirs.z != own.z) add_candidate(m, theirs);
}

// Bearings go out to each side in turn, so that of equal candidates the straightest wins.
static void make_rings(const Maker *m) {
    const CandidateSet *set = m->set;
    const QueryContext *c = m->c;
    Vec middle = normalize_or(c->direction, c->w->bodies[c->slot].heading);
    if (set->around != ANCHOR_SELF && !is_sane(c->ask->way_x))
        middle = normalize_or(sub(c->w->bodies[c->slot].at, m->centre.at), middle);
    u32 count = (u32)min(set->count, MAX_CANDIDATES), rings = (u32)min(set->rings, MAX_CANDIDATES);
    f64 step = set->arc / (set->arc >= 360 ? count : max(count / 2 * 2, 1));
    for (u32 i = 0; i < count; i++) {
        f64 turn = step * ((i + 1) / 2) * ((i + c->slot) % 2 ? 1 : -1);
        Vec way = rotate(middle, angle_vector(turn));
        for (u32 ring = 0; ring < rings && c->w->candidates->count < MAX_CANDIDATES; ring++) {
            f64 inward = rings > 1 ? (m->radius - m->least) * ring / (rings - 1) : 0;
            add_on_ring(m, scale(way, m->radius - inward));
        }
    }
}

// A radius that the caller gives may be too large for the set's spacing.
static f64 spacing_of(const Maker *m) {
    f64 widest = max(m->set->spacing, m->radius * sqrt(PI / MAX_CANDIDATES));
    return clamp(widest, 0.1, MAX_QUERY_RADIUS);
}

// One candidate for a square of cells: the cell nearest to its middle that the flood has reached.
static void add_in_square(const Maker *m, const Map *layer, Cell corner, int side) {
    const Flood *flood = m->c->w->flood;
    Cell best = corner;
    f64 walked = INFINITY;
    int nearest = INT32_MAX;
    for (int i = 0; i < side * side && nearest > 2; i++) {
        Cell cell = {corner.x + i % side, corner.y + i / side};
        int off = abs(2 * (i % side) + 1 - side) + abs(2 * (i / side) + 1 - side);
        if (off >= nearest) continue;
        f64 metres = flood_metres(flood, layer, cell);
        if (metres > m->radius || metres < m->least ||
            (m->set->pattern == PATTERN_HIDING && !(map_flags(layer, cell) & CELL_HIDING)))
            continue;
        best = cell, walked = metres, nearest = off;
    }
    if (walked == INFINITY) return;
    Vec at = map_metres(layer, vec(best.x + 0.5, best.y + 0.5));
    Candidate *one = add_candidate(m, spot(at, map_height(layer, best)));
    if (one) one->walked = walked;
}

// The squares are fixed to the map, so that two searchers have the same places to share out.
static void make_grid(const Maker *m) {
    World *w = m->c->w;
    const Map *map = &w->map;
    if ((m->set->pattern == PATTERN_HIDING && !map->has_hiding) ||
        !map_contains(map, map_cell(map, m->centre.at)))
        return;
    Flood *flood = w->flood;
    flood_fill(flood, map, m->centre, m->radius, true);
    int side = max_int(floor_int(spacing_of(m) * map->per_metre + 0.5), 1);
    int left = max_int(flood->corner.x, 0) / side * side,
        top = max_int(flood->corner.y, 0) / side * side;
    for (int k = 0; k < map->layer_count; k++) {
        if (!(flood->layers >> k & 1)) continue;
        m->c->work += FLOOD_CELL_WORK * flood->side * flood->side;
        for (int y = top; y < flood->corner.y + flood->side; y += side) {
            for (int x = left; x < flood->corner.x + flood->side; x += side)
                add_in_square(m, map->layers[k], (Cell){x, y}, side);
        }
    }
}

// Looks from a sample toward the threat. If something is just ahead, the place behind it is cover.
static void probe_for_cover(const Maker *m, Spot sample, Spot threat, f64 spacing) {
    QueryContext *c = m->c;
    const Map *map = &c->w->map;
    const TypeTuning *is = &type_of(c->w, c->slot)->is;
    f64 away = distance(sample.at, threat.at), reach = spacing + is->radius;
    if (away < 2 * reach || !spot_is_open(map, sample)) return;
    Vec way = scale(sub(threat.at, sample.at), 1 / away);
    f64 z = figure_point(figure_at(c->w, c->slot, sample, POSTURE_CROUCH), CHEST).z;
    c->work += context_ray_work(c, reach);
    f64 share = line_reach(map, sample.at, z, along(sample.at, way, reach),
                           z + (threat.z - z) * reach / away, STOPS_SHOTS);
    if (share > 1 || share == 0) return;
    Spot place = spot_at(sample, along(sample.at, way, share * reach - is->radius - COVER_GAP));
    // A wall that is met at a slant is nearer than the probe says.
    Collider collider = {.radius = is->radius + COVER_GAP / 2, .barriers = CELL_SOLID};
    if (spot_is_open(map, place))
        add_candidate(m, spot_grounded(map, collision_push_out(map, place, &collider)));
}

static bool block_is_open(const Maker *m, Vec low, f64 side, f64 margin) {
    const Map *map = &m->c->w->map;
    m->c->work += BLOCK_WORK;
    if (has_floors(map)) return false;
    f64 z = spot_ground(map, spot_at(m->centre, low)) + map->max_step;
    return line_box_is_open(map, spot(sub(low, vec(margin, margin)), z),
                            spot(add(low, vec(side + margin, side + margin)), z + 1));
}

static void probe_block(const Maker *m, Vec low, Spot threat, f64 spacing) {
    const Map *map = &m->c->w->map;
    for (int i = 0; i < BLOCK_SAMPLES * BLOCK_SAMPLES; i++) {
        Vec at = along(low, vec(i % BLOCK_SAMPLES + 0.5, i / BLOCK_SAMPLES + 0.5), spacing);
        f64 away2 = distance2(at, m->centre.at);
        if (away2 > square(m->radius) || away2 < square(m->least)) continue;
        for (int k = 0; k < map->layer_count; k++) {
            f64 z = map_ground(map->layers[k], at);
            if (!has_floors(map) || fabs(z - m->centre.z) < COVER_STOREYS * STOREY)
                probe_for_cover(m, spot(at, z), threat, spacing);
        }
    }
}

static void make_cover(const Maker *m) {
    QueryContext *c = m->c;
    const Map *map = &c->w->map;
    const AnchorPlaces *against = context_anchor(c, m->set->against);
    if (!against->count) return;
    Spot threat =
        figure_eyes(figure_at(c->w, against->slots[0], against->places[0], POSTURE_STAND));
    f64 spacing = spacing_of(m), side = BLOCK_SAMPLES * spacing;
    Vec centre = scale(sub(m->centre.at, map->origin), 1 / side);
    f64 blocks = m->radius / side;
    for (int y = floor_int(centre.y - blocks); y <= floor_int(centre.y + blocks); y++) {
        for (int x = floor_int(centre.x - blocks); x <= floor_int(centre.x + blocks); x++) {
            Vec low = along(map->origin, vec(x, y), side);
            if (x >= 0 && y >= 0 && !block_is_open(m, low, side, spacing))
                probe_block(m, low, threat, spacing);
        }
    }
}

static void make_nodes(const Maker *m) {
    const QueryContext *c = m->c;
    for (u32 i = 0; i < c->ask->node_count; i++) {
        const f64 *node = c->ask->nodes + 4 * i;
        if (node[3] != m->index || !is_sane_vec(vec(node[0], node[1]))) continue;
        Spot place = spot_for(c->w, c->slot, node[0], node[1], node[2]);
        f64 away = spot_distance(&c->w->map, place, m->centre);
        Candidate *one = away >= m->least && away <= m->radius ? add_candidate(m, place) : NULL;
        if (one) one->node = (int)i;
    }
}

void candidates_add(QueryContext *c, const CandidateSet *set, u8 index) {
    const AnchorPlaces *around = context_anchor(c, set->around);
    if (!around->count) return;
    f64 unit = c->units[set->unit], radius = clamp(set->radius * unit, 0, MAX_QUERY_RADIUS);
    Maker m = {c, set, index, around->places[0], clamp(set->least * unit, 0, radius), radius};
    switch (set->pattern) {
    case PATTERN_POINT: add_candidate(&m, m.centre); break;
    case PATTERN_RING: make_rings(&m); break;
    case PATTERN_COVER: make_cover(&m); break;
    case PATTERN_NODES: make_nodes(&m); break;
    default: make_grid(&m);
    }
}
