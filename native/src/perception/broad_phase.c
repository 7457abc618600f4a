#include "perception/broad_phase.h"

#include "core/simd_query.h"
#include "core/world.h"
#include "map/stature.h"
#include "map/triangles.h"
#include "perception/facts.h"

// In a crowd, every enemy within this many metres is checked.
static const f64 ALWAYS_CHECKED_RANGE = 2.5;
// More actors than can stand in that range unless they overlap.
enum { MAX_ALWAYS_CHECKED = 256 };
// The setting `crowd` counts once for each layer, up to this many.
enum { MOST_STOREYS_CHECKED = 4 };

// Grows a box, given relative to the tip of a view cone, until it holds that cone.
static void cover_cone(Vec look, Vec half, f64 range, Vec *low, Vec *high) {
    Vec left = rotate(look, vec(half.x, -half.y)), right = rotate(look, half);
    low->x = min(low->x, range * either(-look.x >= half.x, -1, min(left.x, right.x)));
    low->y = min(low->y, range * either(-look.y >= half.x, -1, min(left.y, right.y)));
    high->x = max(high->x, range * either(look.x >= half.x, 1, max(left.x, right.x)));
    high->y = max(high->y, range * either(look.y >= half.x, 1, max(left.y, right.y)));
}

typedef struct {
    const Neighbour *self;
    const Body *bodies; // NULL unless the level has floors
    const u8 *relations;
    Cones cones; // a little wider than the true view, for a first rough test
    f32 near2;
    bool friends_too;
    u32 *found, count, friends, foes;
} BroadPhase;

static inline bool is_a_storey_away(const BroadPhase *f, const Neighbour *other) {
    return f->bodies && fabs(f->bodies[other->slot].z - f->bodies[f->self->slot].z) > STOREY;
}

static inline void count_near(BroadPhase *f, const Neighbour *other, u32 weight) {
    f32 x = other->x - f->self->x, y = other->y - f->self->y;
    u8 relation = f->relations[other->side];
    bool near = (x * x + y * y < f->near2) & (other != f->self);
    if (f->bodies && near) near = !is_a_storey_away(f, other);
    f->friends += weight * (near & (relation == RELATION_ALLIED));
    f->foes += weight * (near & (relation == RELATION_HOSTILE));
}

static inline void consider(BroadPhase *f, const Neighbour *other) {
    bool wanted =
        (f->relations[other->side] == RELATION_HOSTILE) | (f->friends_too & (other != f->self));
    f->found[f->count] = other->slot;
    f->count += wanted & cones_contain(&f->cones, other->x, other->y);
}

static void find_players(const World *w, BroadPhase *f) {
    const SpatialHash *hash = &w->spatial_hash;
    for (u32 first = 0; first < hash->player_count; first += FILTERED_AT_ONCE) {
        u32 count = (u32)min_int((int)(hash->player_count - first), FILTERED_AT_ONCE);
        u64 seen =
            filters.in_cones(hash->player_xs + first, hash->player_ys + first, count, &f->cones);
        for (; seen; seen &= seen - 1) {
            u32 slot = f->found[f->count] = hash->players[first + __builtin_ctzll(seen)];
            f->count += f->relations[w->identities[slot].side] == RELATION_HOSTILE ||
                        (f->friends_too && slot != f->self->slot);
        }
    }
}

static void find_adjacent(const World *w, BroadPhase *f) {
    u32 most = f->count + w->settings.crowd, left = MAX_ALWAYS_CHECKED;
    FOR_WITHIN(other, &w->spatial_hash, neighbour_position(f->self), ALWAYS_CHECKED_RANGE) {
        if (f->count == most || !left--) return;
        if (f->relations[other->side] == RELATION_HOSTILE && !is_a_storey_away(f, other))
            consider(f, other);
    }
}

// An actor may be found twice, which does no harm.
static void find_in_crowd(const World *w, BroadPhase *f, HashQuery query, u32 size) {
    const Neighbour *self = f->self;
    u32 crowd = w->settings.crowd, stride = (size + crowd - 1) / crowd;
    u32 turn = w->clock.tick / w->settings.look_ticks + self->slot;
    FOR_SAMPLE(other, query, stride, turn, {
        count_near(f, other, stride);
        consider(f, other);
    })
    find_adjacent(w, f);
    find_players(w, f);
    FOR_FACTS(fact, w, self->slot) {
        bool wanted =
            f->friends_too || relation_of(w, self->slot, slot_of(fact->who)) == RELATION_HOSTILE;
        if (wanted && fact->awareness && is_alive(w, fact->who))
            f->found[f->count++] = slot_of(fact->who);
    }
}

static u32 sides_related(const World *w, int side, u8 relation) {
    u32 related = 0;
    for (u32 left = w->spatial_hash.sides; left; left &= left - 1)
        related |= (w->relations[side][__builtin_ctz(left)] == relation) * (left & -left);
    return related;
}

bool sight_prepare(World *w) {
    const SpatialHash *hash = &w->spatial_hash;
    for (u32 left = hash->sides; left; left &= left - 1) {
        int side = __builtin_ctz(left);
        w->hostile_sides[side] = sides_related(w, side, RELATION_HOSTILE);
        w->allied_sides[side] = sides_related(w, side, RELATION_ALLIED);
    }
    if (!has_floors(&w->map)) return true;
    if (!LIST_FIT(w, w->entry_heights, (size_t)hash->count + 1)) return false;
    for (u32 i = 0; i < hash->count; i++) {
        u32 slot = hash->entries[i].slot;
        w->entry_heights.items[i] = (Heights){(f32)w->bodies[slot].z, (f32)seen_height(w, slot)};
    }
    return true;
}

// As count_near and `consider`, for all of a query on a level with floors. Those whom a slab hides
// are dropped before anything else is read about them.
static void find_on_floors(const World *w, BroadPhase *f, HashQuery query, const Cones *wide) {
    const Heights *heights = w->entry_heights.items;
    const Neighbour *self = f->self, *entries = w->spatial_hash.entries;
    static u64 no_tile;
    static const Slabs NONE = {.tiles = &no_tile};
    SlabView view = slabs_view(w->map.triangles ? triangles_slabs(w->map.triangles) : &NONE,
                               (f32[]){self->x, self->y, heights[self - entries].eyes});
    f32 own_z = heights[self - entries].feet;
    u32 *found = f->found, count = 0, friends = 0, foes = 0;
    FOR_FILTERED(other, query, in_cones, wide) {
        Heights theirs = heights[other - entries];
        f32 x = other->x - self->x, y = other->y - self->y;
        u8 relation = f->relations[other->side];
        bool near =
            (x * x + y * y < f->near2) & (other != self) & (fabsf(theirs.feet - own_z) <= STOREY);
        friends += near & (relation == RELATION_ALLIED);
        foes += near & (relation == RELATION_HOSTILE);
        bool wanted = (relation == RELATION_HOSTILE) | (f->friends_too & (other != self));
        found[count] = (u32)(other - entries);
        count += wanted & !slabs_hide(&view, (f32[]){other->x, other->y, theirs.eyes});
    }
    for (u32 i = 0; i < count; i++) {
        const Neighbour *other = entries + found[i];
        found[f->count] = other->slot;
        f->count += cones_contain(&f->cones, other->x, other->y);
    }
    f->friends = friends, f->foes = foes;
}

static u32 note_counts(Eyes *eyes, u32 found, u32 friends, u32 foes) {
    eyes->friends_near = (u8)min_int((int)friends, UINT8_MAX);
    eyes->foes_near = (u8)min_int((int)foes, UINT8_MAX);
    return eyes->type->is.player ? 0 : found;
}

u32 sight_find(const World *w, Eyes *eyes, const Neighbour *self, bool friends_too, u32 *found) {
    f64 near = w->settings.near_distance, all_round = max(near, eyes->close_range);
    f64 range = min(eyes->range * w->clock.most_visible, MAX_SEARCH_RADIUS);
    f64 peripheral_range = min(eyes->peripheral_range * w->clock.most_visible, MAX_SEARCH_RADIUS);
    Vec at = vec(self->x, self->y), high = vec(all_round, all_round), low = scale(high, -1);
    cover_cone(eyes->look, eyes->type->half_sight, range, &low, &high);
    cover_cone(eyes->look, eyes->type->half_peripheral, peripheral_range, &low, &high);
    const SpatialHash *hash = &w->spatial_hash;
    HashQuery query = hash_query_box(hash, add(at, low), add(at, high));
    Cones cones = {self->x,
                   self->y,
                   (f32)eyes->look.x,
                   (f32)eyes->look.y,
                   (f32)square(range),
                   (f32)eyes->edge,
                   (f32)square(peripheral_range),
                   (f32)eyes->peripheral_edge,
                   (f32)square(eyes->close_range)};
    if (!has_floors(&w->map) && !hash->high_sides) {
        u32 hostile = w->hostile_sides[self->side];
        Glance glance = {.cones = cones,
                         .near2 = (f32)(near * near),
                         .self = (u32)(self - hash->entries),
                         .hostile = hostile,
                         .allied = w->allied_sides[self->side],
                         .wanted = hostile | -(u32)friends_too,
                         .most = w->settings.crowd};
        int first_row = query.row;
        if (queries.glance(&query, &glance, found))
            return note_counts(eyes, glance.count, glance.friends, glance.foes);
        query.row = first_row, query.wrapped = false;
    }
    BroadPhase f = {
        .self = self,
        .bodies = has_floors(&w->map) ? w->bodies : NULL,
        .relations = w->relations[self->side],
        .cones = cones,
        .near2 = (f32)(near * near),
        .friends_too = friends_too,
        .found = found,
    };
    u32 size = hash_query_size(query);
    // Those on other floors are no part of the crowd.
    if (size > w->settings.crowd * (u32)min_int(w->map.layer_count, MOST_STOREYS_CHECKED)) {
        find_in_crowd(w, &f, query, size);
    } else {
        Cones wide = f.cones;
        wide.close2 = (f32)square(all_round);
        if (f.bodies) find_on_floors(w, &f, query, &wide);
        else
            FOR_FILTERED(other, query, in_cones, &wide) {
                count_near(&f, other, 1);
                consider(&f, other);
            }
    }
    return note_counts(eyes, f.count, f.friends, f.foes);
}
