#include "core/neighbours.h"

#include <stdlib.h>
#include <string.h>

#include "core/parallel.h"
#include "core/simd_query.h"
#include "core/world.h"

// Above this many slots, a bit set orders them faster than qsort.
enum { SORTED_BY_BITS = 48 };
enum { LAID_OUT_AT_ONCE = 4096 };

static inline u32 bucket_of(const SpatialHash *hash, f32 x, f32 y) {
    int column = hash_bucket(x, BUCKET_WIDTH) & ((1 << hash->across_bits) - 1);
    int row = hash_bucket(y, BUCKET_DEPTH) & ((1 << hash->down_bits) - 1);
    return (u32)(row << hash->across_bits | column);
}

// Doubles whichever side covers less of the map, until there are buckets enough or all is covered.
static void choose_size(SpatialHash *hash, const Map *map, u32 actors) {
    f64 across = map->width * map->cell / BUCKET_WIDTH,
        down = map->height * map->cell / BUCKET_DEPTH;
    hash->across_bits = hash->down_bits = 0;
    for (u32 buckets = 1; buckets < actors * BUCKETS_PER_ACTOR + 16; buckets *= 2) {
        if (across <= 1 && down <= 1) break;
        if (across > down) hash->across_bits++, across /= 2;
        else hash->down_bits++, down /= 2;
    }
}

static u32 bucket_count(const SpatialHash *hash) {
    return 1u << (hash->across_bits + hash->down_bits);
}

// Fills `unsorted`, by slot. Dead actors and free slots go to a bucket past the last.
static void make_entries(void *world, u32 first, u32 end) {
    World *w = world;
    const SpatialHash *hash = &w->spatial_hash;
    Neighbour *restrict unsorted = hash->unsorted;
    Census census = own_scratch(w)->census;
    u32 nowhere = bucket_count(hash);
    for (u32 slot = first; slot < end; slot++) {
        Identity identity = w->identities[slot];
        const ActorType *type = &w->types[identity.type];
        Vec at = sub(w->bodies[slot].at, w->map.origin);
        f32 x = (f32)at.x, y = (f32)at.y;
        u32 living = -(u32)identity.alive;
        unsorted[slot] =
            (Neighbour){x,
                        y,
                        slot & 0xFFFFF,
                        w->group_members[slot].group != 0,
                        type->packed_radius & MAX_PACKED_RADIUS,
                        identity.side,
                        ((bucket_of(hash, x, y) & living) | (nowhere & ~living)) & 0xFFFFFF};
        census.widest = max(census.widest, type->is.radius * identity.alive);
        census.sides |= (u64)identity.alive << min_int(identity.side, SIDE_BITS);
        if (type->is.player && identity.alive) LIST_PUSH(w, own_scratch(w)->players, slot);
    }
    own_scratch(w)->census = census;
}

static void sort_entries(SpatialHash *hash, u32 slots) {
    u32 *restrict starts = hash->starts, *restrict order = hash->order;
    u32 *restrict ranks = hash->ranks, buckets = bucket_count(hash), total = 0;
    const Neighbour *unsorted = hash->unsorted;
    memset(starts, 0, (buckets + 1) * sizeof *starts);
    // A counting sort.
    for (u32 slot = 0; slot < slots; slot++) ranks[slot] = starts[unsorted[slot].bucket]++;
#pragma GCC unroll 8
    for (u32 i = 0; i <= buckets; i++) {
        u32 size = starts[i];
        starts[i] = total;
        total += size;
    }
    hash->count = starts[buckets];
    for (u32 slot = 0; slot < slots; slot++)
        order[ranks[slot] + starts[unsorted[slot].bucket]] = slot;
}

static void lay_out_entries(void *sorted, u32 first, u32 end) {
    const SpatialHash *hash = sorted;
    for (u32 i = first; i < end; i++) {
        Neighbour entry = hash->entries[i] = hash->unsorted[hash->order[i]];
        hash->xs[i] = entry.x;
        hash->ys[i] = entry.y;
        hash->side_bits[i] = (u32)(1ull << min_int(entry.side, SIDE_BITS));
    }
}

static int by_slot(const void *a, const void *b) {
    return (*(const u32 *)a > *(const u32 *)b) - (*(const u32 *)a < *(const u32 *)b);
}

// Joins what each worker has noted of its share of the actors.
static void take_census(World *w) {
    SpatialHash *hash = &w->spatial_hash;
    Census all = {0};
    u32 shares = hash->player_count = 0;
    for (Scratch *own = w->scratch, *end = own + workers_count(); own < end; own++) {
        all.widest = max(all.widest, own->census.widest);
        all.sides |= own->census.sides;
        for (size_t i = 0; i < own->players.count; i++)
            hash->players[hash->player_count++] = own->players.items[i];
        shares += own->players.count > 0;
        own->census = (Census){0};
        own->players.count = 0;
    }
    if (shares > 1) qsort(hash->players, hash->player_count, sizeof *hash->players, by_slot);
    for (u32 i = 0; i < hash->player_count; i++) {
        hash->player_xs[i] = hash->unsorted[hash->players[i]].x;
        hash->player_ys[i] = hash->unsorted[hash->players[i]].y;
    }
    w->widest_radius = all.widest;
    hash->sides = (u32)all.sides;
    hash->high_sides = all.sides >> SIDE_BITS;
}

void neighbours_refresh(World *w) {
    SpatialHash *hash = &w->spatial_hash;
    if (hash->sorted && !hash->newcomer_count) return;
    hash->sorted = hash->nearly_sorted = true;
    w->longest_stride = 0;
    hash->newcomer_count = 0;
    choose_size(hash, &w->map, actor_slots(w));
    parallel_for(w, make_entries, w, actor_slots(w), SLOTS_PER_STRIPE);
    take_census(w);
    sort_entries(hash, actor_slots(w));
    parallel_for(w, lay_out_entries, hash, hash->count, LAID_OUT_AT_ONCE);
}

void neighbours_add_newcomer(World *w, u32 slot) {
    SpatialHash *hash = &w->spatial_hash;
    if (hash->newcomer_count == MAX_NEWCOMERS) hash_invalidate(hash);
    else hash->newcomers[hash->newcomer_count++] = slot;
}

static bool touches(const World *w, u32 slot, Spot place, f64 radius) {
    return w->identities[slot].alive &&
           distance2(w->bodies[slot].at, place.at) < square(radius + type_of(w, slot)->is.radius) &&
           on_same_floor(&w->map, spot_of(w, slot), place);
}

bool neighbours_any_touching(World *w, Spot place, f64 radius) {
    SpatialHash *hash = &w->spatial_hash;
    if (!hash->nearly_sorted) neighbours_refresh(w);
    for (u32 i = 0; i < hash->newcomer_count; i++) {
        if (touches(w, hash->newcomers[i], place, radius)) return true;
    }
    // The margin covers the rounding of the entries' places.
    f64 range = radius + w->widest_radius + w->longest_stride + 0.1;
    Vec local = sub(place.at, w->map.origin);
    FOR_WITHIN(near, hash, local, range) {
        if (touches(w, near->slot, place, radius)) return true;
    }
    return false;
}

typedef struct {
    Vec from, to;
    f64 margin;
    bool bodies;
} Capsule;

// Writes the slots whose entries lie within `range` of a segment, which is measured from the map's
// origin, and returns how many.
static u32 list_near_segment(const SpatialHash *hash, Vec a, Vec b, f64 range, u32 *slots) {
    HashQuery query = hash_query_box(hash, vec(min(a.x, b.x) - range, min(a.y, b.y) - range),
                                     vec(max(a.x, b.x) + range, max(a.y, b.y) + range));
    Vec middle = scale(add(a, b), 0.5), way = normalize_or(sub(b, a), vec(1, 0));
    f64 half = distance(a, middle);
    u32 count = 0;
    FOR_FILTERED(near, query, within, (f32)middle.x, (f32)middle.y, (f32)square(half + range)) {
        Vec offset = sub(neighbour_position(near), middle);
        f64 beyond = max(fabs(dot(offset, way)) - half, 0);
        slots[count] = near->slot;
        count += square(beyond) + square(cross(offset, way)) <= range * range;
    }
    return count;
}

// Keeps the first `count` of w->gathered that are now in the capsule.
static void keep_in_capsule(World *w, u32 count, const Capsule *capsule) {
    u32 *slots = w->gathered.items, kept = 0;
    for (u32 i = 0; i < count; i++) {
        u32 slot = slots[kept] = slots[i];
        f64 radius = capsule->margin + (capsule->bodies ? type_of(w, slot)->is.radius : 0);
        f64 away2 = distance2_to_segment(w->bodies[slot].at, capsule->from, capsule->to);
        kept += w->identities[slot].alive & (away2 <= radius * radius);
    }
    w->gathered.count = kept;
}

// Both orderings drop duplicates: a newcomer's slot may also have an old entry in the hash.
static void order_by_sorting(World *w) {
    u32 *slots = w->gathered.items;
    qsort(slots, w->gathered.count, sizeof *slots, by_slot);
    size_t kept = 1;
    for (size_t i = 1; i < w->gathered.count; i++) {
        if (slots[i] != slots[kept - 1]) slots[kept++] = slots[i];
    }
    w->gathered.count = kept;
}

static void order_by_bits(World *w) {
    u32 *slots = w->gathered.items;
    u64 *bits = w->spatial_hash.found;
    for (size_t i = 0; i < w->gathered.count; i++) bits[slots[i] / 64] |= 1ull << slots[i] % 64;
    w->gathered.count = 0;
    for (u32 word = 0; word <= actor_slots(w) / 64; word++) {
        for (; bits[word]; bits[word] &= bits[word] - 1)
            slots[w->gathered.count++] = 64 * word + (u32)__builtin_ctzll(bits[word]);
    }
}

static void gather_all(World *w, const Capsule *capsule) {
    SpatialHash *hash = &w->spatial_hash;
    w->gathered.count = 0;
    if (!map_contains(&w->map, map_cell(&w->map, capsule->from)) || !(capsule->margin >= 0) ||
        !is_sane_vec(capsule->to))
        return;
    if (!hash->nearly_sorted) neighbours_refresh(w);
    u32 count = hash->newcomer_count;
    if (!LIST_FIT(w, w->gathered, (size_t)count + hash->count + 1)) return;
    memcpy(w->gathered.items, hash->newcomers, count * sizeof *hash->newcomers);
    Vec a = sub(capsule->from, w->map.origin),
        b = add(a, clamp_length(sub(capsule->to, capsule->from), MAX_SEARCH_RADIUS));
    f64 range = min(capsule->margin, MAX_SEARCH_RADIUS) + capsule->bodies * w->widest_radius +
                w->longest_stride + 0.1;
    count += list_near_segment(hash, a, b, range, w->gathered.items + count);
    keep_in_capsule(w, count, capsule);
    if (w->gathered.count > SORTED_BY_BITS) order_by_bits(w);
    else if (w->gathered.count > 1) order_by_sorting(w);
}

void neighbours_gather(World *w, Vec at, f64 radius) {
    gather_all(w, &(Capsule){at, at, radius, false});
}

static bool passes(const World *w, u32 slot, Vec at, f64 radius, SlotTest test,
                   const void *context) {
    return test(w, slot, context) && w->identities[slot].alive &&
           distance2(w->bodies[slot].at, at) <= radius * radius;
}

bool neighbours_any(World *w, Vec at, f64 radius, SlotTest test, const void *context) {
    SpatialHash *hash = &w->spatial_hash;
    if (!map_contains(&w->map, map_cell(&w->map, at)) || !(radius >= 0)) return false;
    if (!hash->nearly_sorted) neighbours_refresh(w);
    for (u32 i = 0; i < hash->newcomer_count; i++) {
        if (passes(w, hash->newcomers[i], at, radius, test, context)) return true;
    }
    Vec local = sub(at, w->map.origin);
    f64 range = min(radius, MAX_SEARCH_RADIUS) + w->longest_stride + 0.1;
    FOR_WITHIN(near, hash, local, range) {
        if (passes(w, near->slot, at, radius, test, context)) return true;
    }
    return false;
}

void neighbours_gather_along(World *w, Vec from, Vec to, f64 margin) {
    gather_all(w, &(Capsule){from, to, margin, true});
}
