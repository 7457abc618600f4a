#include "movement/avoidance.h"

#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/world.h"
#include "movement/avoidance_rules.h"
#include "movement/flight.h"
#include "movement/inertia.h"
#include "movement/motion.h"

// Metres beyond its body within which a figure in a group avoids others.
static const f64 FORMATION_MARGIN = 0.4;
// A body with no neighbours checks for them at this interval, in seconds, unless it is faster than
// ALWAYS_CHECK_SPEED, in metres a second.
static const f64 ALONE_CHECK_INTERVAL = 0.1, ALWAYS_CHECK_SPEED = 6;
static const f64 SAME_POSITION = 1e-3; // metres
enum { BATCH = 192, ACTORS_PER_TASK = 128 };
// A body with PILE_CHECK_COUNT neighbours tests whether it is in a pile, which means that PILED or
// more overlap it. It then avoids only the nearest few, out of at most WINDOW entries of each run.
enum { PILE_CHECK_COUNT = 20, PILED = 8, WINDOW = 512 };

enum Mark {
    TRAVELLING = 1,
    MOVING = 2,
    CHECK_REQUESTED = 4,
    CROWDED = 8,
    FIGHTING = 16,
    ALONE = 32,
    LOOKING = 64,
    IN_RANKS = 128
};

// The distance between centres, in metres, within which another body matters for each rule.
typedef struct {
    f32 touching, spacing, make_way, look_ahead;
} Ranges;

static bool is_simulated(const World *w, u32 slot) {
    return w->identities[slot].mode == MODE_GROUND && !w->bodies[slot].placed;
}

// Workers set bits in each other's marks, but never a bit that is read before all have finished.
static u8 mark_of(const World *w, u32 slot) {
    return __atomic_load_n(&w->marks[slot], __ATOMIC_RELAXED);
}

static void set_mark(World *w, u32 slot, u8 bit, bool on) {
    if (((mark_of(w, slot) & bit) != 0) == on) return;
    if (on) __atomic_fetch_or(&w->marks[slot], bit, __ATOMIC_RELAXED);
    else __atomic_fetch_and(&w->marks[slot], (u8)~bit, __ATOMIC_RELAXED);
}

static inline bool share_storey(const World *w, const Neighbour *a, const Neighbour *b) {
    return !has_floors(&w->map) || fabs(w->bodies[a->slot].z - w->bodies[b->slot].z) < STOREY;
}

// Keeps the entries within a squared distance, and returns how many.
static u32 keep_within(const SpatialHash *hash, const Neighbour *self, f32 reach2, u32 *entries,
                       u32 count) {
    u32 kept = 0;
    for (u32 i = 0; i < count; i++) {
        u32 entry = entries[kept] = entries[i];
        kept += FILTER_WITHIN(hash->xs[entry] - self->x, hash->ys[entry] - self->y, reach2);
    }
    return kept;
}

// Lists the entries that overlap a body. The radius shrinks whenever the list is full.
static u32 list_piled(const World *w, const Neighbour *self, u32 entries[2 * PILED]) {
    const SpatialHash *hash = &w->spatial_hash;
    f32 width = (f32)(2 * type_of(w, self->slot)->is.radius), reach2 = width * width;
    HashQuery query = hash_query_radius(hash, neighbour_position(self), width);
    u32 count = 0;
    for (const Neighbour *run, *end; hash_query_next(&query, &run, &end);) {
        hash_narrow_run(&run, &end, self, WINDOW);
        for (; run < end; run += min_int((int)(end - run), FILTERED_AT_ONCE)) {
            u32 first = (u32)(run - hash->entries);
            u64 passed = filters.within(hash->xs + first, hash->ys + first,
                                        (u32)min_int((int)(end - run), FILTERED_AT_ONCE), self->x,
                                        self->y, reach2);
            for (; passed; passed &= passed - 1) {
                const Neighbour *near = run + __builtin_ctzll(passed);
                entries[count] = (u32)(near - hash->entries);
                count +=
                    (near != self) & FILTER_WITHIN(near->x - self->x, near->y - self->y, reach2) &&
                    share_storey(w, self, near);
                while (count == 2 * PILED) {
                    if (reach2 < SAME_POSITION * SAME_POSITION) return count;
                    count = keep_within(hash, self, reach2 *= 0.5f, entries, count);
                }
            }
        }
    }
    return count >= PILED || reach2 < width * width ? count : 0;
}

// In a pile, writes the nearest few slots to `found` and returns how many. Otherwise returns 0.
static u32 find_in_pile(World *w, const Neighbour *self, u32 *found) {
    u32 entries[2 * PILED], count = list_piled(w, self, entries);
    for (u32 i = 0; i < count; i++) found[i] = w->spatial_hash.entries[entries[i]].slot;
    if (count) set_mark(w, self->slot, ALONE, false);
    return count;
}

// A figure in a group stands in close order, so it avoids only the bodies that it might touch.
static u32 find_formation_neighbours(World *w, const Neighbour *self, u32 *found) {
    f32 margin = (f32)(FORMATION_MARGIN + self->packed_radius * (1.0 / PACKED_RADIUS_PER_METRE)),
        far = margin + (f32)w->widest_radius;
    u32 count = 0, piled;
    FOR_WITHIN(near, &w->spatial_hash, neighbour_position(self), far) {
        f32 x = near->x - self->x, y = near->y - self->y,
            reach = margin + (f32)near->packed_radius * (1.0f / PACKED_RADIUS_PER_METRE);
        bool matters =
            (near != self) & (x * x + y * y < reach * reach) && share_storey(w, self, near);
        found[count] = near->slot;
        count += matters;
        if (count == PILE_CHECK_COUNT && matters && (piled = find_in_pile(w, self, found)))
            return piled;
    }
    set_mark(w, self->slot, ALONE, false);
    return count;
}

// Writes the slots of all bodies that could affect this one to `found`, and returns how many.
static u32 find_neighbours(World *w, const Neighbour *self, const Ranges *ranges, u32 *found) {
    bool travelling = mark_of(w, self->slot) & TRAVELLING;
    bool fighting = mark_of(w, self->slot) & FIGHTING;
    f32 far = travelling && !fighting ? ranges->look_ahead : ranges->make_way;
    u32 count = 0, piled;
    bool alone = true;
    FOR_WITHIN(near, &w->spatial_hash, neighbour_position(self), far) {
        if (near == self || !share_storey(w, self, near)) continue;
        alone = false;
        // No NPC makes way for an enemy, and NPCs that run in a fight do not steer wide of each
        // other.
        u8 theirs = mark_of(w, near->slot);
        bool hostile = w->relations[self->side][near->side] == RELATION_HOSTILE;
        bool passing =
            travelling ? !fighting || !(hostile || theirs & TRAVELLING) : theirs & TRAVELLING;
        f32 reach = hostile && (!travelling || fighting) ? ranges->touching
                    : passing                            ? far
                                                         : ranges->spacing;
        found[count] = near->slot;
        bool matters = square(near->x - self->x) + square(near->y - self->y) < reach * reach;
        count += matters;
        if (count == PILE_CHECK_COUNT && matters && (piled = find_in_pile(w, self, found)))
            return piled;
    }
    set_mark(w, self->slot, ALONE, alone);
    return count;
}

static void prefetch_rows(const World *w, u32 slot) {
    prefetch(&w->bodies[slot].at);
    prefetch(&w->bodies[slot].wish);
    prefetch(&w->orders[slot]);
    prefetch(&w->orders[slot].order);
    prefetch(&w->identities[slot]);
}

// Each item in the scratch list is a slot, a count, and that many neighbours.
static void decide_for_listed(World *w, Scratch *scratch) {
    const u32 *item = scratch->slots.items;
    for (size_t at = 0; at < scratch->slots.count; at += 2 + item[at + 1]) {
        u32 slot = item[at];
        if (is_simulated(w, slot))
            avoidance_decide(w, slot, &item[at + 2], item[at + 1], &w->avoidance_results[slot]);
    }
    scratch->slots.count = 0;
}

// Marks the due entries that have neighbours as CROWDED, decides their velocities, and asks those
// neighbours to check too. It works in batches, so that prefetched rows have time to arrive.
static void decide_for_crowded(void *world, u32 first, u32 end) {
    World *w = world;
    Scratch *scratch = own_scratch(w);
    f64 touching = 2 * w->widest_radius, spacing = touching + w->settings.personal_space + TOUCHING;
    Ranges ranges = {(f32)(touching + 2 * TOUCHING), (f32)spacing,
                     (f32)max(touching + w->settings.make_way_range, spacing),
                     (f32)max(touching + w->settings.look_ahead, spacing)};
    scratch->slots.count = 0;
    if (!LIST_FIT(w, scratch->slots, BATCH + w->spatial_hash.count + 3)) return;
    for (u32 i = first; i < end; i++) {
        const Neighbour *self = &w->spatial_hash.entries[w->due[i]];
        u32 *item = &scratch->slots.items[scratch->slots.count];
        u32 count = mark_of(w, self->slot) & IN_RANKS ? find_formation_neighbours(w, self, item + 2)
                                                      : find_neighbours(w, self, &ranges, item + 2);
        if (!count) continue;
        set_mark(w, self->slot, CROWDED, true);
        for (u32 n = 0; n < count; n++) {
            if (!(mark_of(w, item[2 + n]) & LOOKING))
                set_mark(w, item[2 + n], CHECK_REQUESTED, true);
        }
        item[0] = self->slot;
        item[1] = count;
        scratch->slots.count += 2 + count;
        prefetch_rows(w, self->slot);
        prefetch_rows(w, item[2]);
        prefetch(&w->signals[self->slot]);
        prefetch(&w->targeting[self->slot].pack);
        prefetch(&w->turnings[self->slot]);
        prefetch(&w->avoidance_results[self->slot]);
        if (scratch->slots.count > BATCH) decide_for_listed(w, scratch);
    }
    decide_for_listed(w, scratch);
}

// A body that stands, or is alone and slow, checks for neighbours only at intervals, or when
// another body finds it.
static void mark_movers(void *world, u32 first, u32 end) {
    World *w = world;
    u32 every = ticks_in(w, ALONE_CHECK_INTERVAL), phase = (w->clock.tick + first) % (2 * every);
    for (u32 slot = first; slot < end; slot++) {
        const Body *body = &w->bodies[slot];
        f64 speed2 = dot(body->velocity, body->velocity);
        bool moves = body->travelling | (speed2 > 0), due = (phase == 0) | (phase == every);
        bool looks = moves & (!body->alone | due | (speed2 > square(ALWAYS_CHECK_SPEED)));
        bool fighting = w->signals[slot].conditions & IS_HAS_TARGET;
        w->marks[slot] = (u8)(body->travelling * TRAVELLING | moves * MOVING | looks * LOOKING |
                              (phase == 0) * CHECK_REQUESTED | fighting * FIGHTING |
                              (body->alone & moves) * ALONE | is_group_member(w, slot) * IN_RANKS);
        if (++phase == 2 * every) phase = 0;
    }
}

// Lists the actors that are off the ground or on harmful ground. Their updates touch shared state,
// so they run after the parallel pass.
static void move_bodies(void *world, u32 first, u32 end) {
    World *w = world;
    f64 longest = own_scratch(w)->longest_stride;
    for (u32 slot = first; slot < end; slot++) {
        if (slot + PREFETCH_AHEAD < end)
            map_prefetch_ground(&w->map, w->bodies[slot + PREFETCH_AHEAD].at);
        if (!w->identities[slot].alive) continue;
        Body *body = &w->bodies[slot];
        u8 mark = w->marks[slot];
        body->alone = (mark & ALONE) != 0;
        if (is_simulated(w, slot) && mark & (CROWDED | MOVING | CHECK_REQUESTED)) {
            AvoidanceResult unhindered;
            if (!(mark & CROWDED))
                unhindered = (AvoidanceResult){
                    .velocity = motion_ease(
                        w, slot, body->travelling ? body->wish : avoidance_return(w, slot)),
                    .stalled = w->orders[slot].stalled};
            longest = max(
                longest,
                motion_step(w, slot, mark & CROWDED ? &w->avoidance_results[slot] : &unhindered));
        }
        inertia_steady_heading(w, slot);
        u8 mode = w->identities[slot].mode;
        if (mode == MODE_GROUND ? motion_on_harmful_ground(w, slot) : mode != MODE_ATTACHED)
            list_actor(w, slot, 0);
    }
    own_scratch(w)->longest_stride = longest;
}

static void move_off_ground(World *w, u32 slot) {
    if (w->identities[slot].mode == MODE_FLYING) flight_update(w, slot);
    else motion_off_ground(w, slot);
}

void gar_avoid(World *w) {
    neighbours_refresh(w);
    parallel_for_slots(w, mark_movers);
    parallel_for(w, decide_for_crowded, w, neighbours_marked(w, LOOKING, LOOKING, w->due),
                 ACTORS_PER_TASK);
    parallel_for(w, decide_for_crowded, w,
                 neighbours_marked(w, LOOKING | CHECK_REQUESTED, CHECK_REQUESTED, w->due),
                 ACTORS_PER_TASK);
    w->listed = 0;
    parallel_for(w, move_bodies, w, actor_slots(w), SLOTS_PER_BATCH);
    for (Scratch *own = w->scratch; own < w->scratch + workers_count(); own++) {
        w->longest_stride = max(w->longest_stride, own->longest_stride);
        own->longest_stride = 0;
    }
    for (u32 i = 0; i < w->listed; i++) {
        move_off_ground(w, w->listed_slots[i]);
        motion_apply_terrain_damage(w, w->listed_slots[i]);
    }
    hash_mark_moved(&w->spatial_hash);
}
