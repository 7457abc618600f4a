#include "movement/avoidance.h"

#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/simd_query.h"
#include "core/world.h"
#include "movement/avoidance_rules.h"
#include "movement/flight.h"
#include "movement/inertia.h"
#include "movement/motion.h"
#include "movement/off_ground.h"

// Metres beyond its body within which a figure in a group avoids others.
static const f64 FORMATION_MARGIN = 0.4;
// A body with no neighbours checks for them at this interval, in seconds, unless it is faster than
// ALWAYS_CHECK_SPEED, in metres a second.
static const f64 ALONE_CHECK_INTERVAL = 0.1, ALWAYS_CHECK_SPEED = 6;
static const f64 SAME_POSITION = 1e-3; // metres
enum { BATCH = 32, BATCH_NEIGHBOURS = 128 };
// A body with PILE_CHECK_COUNT neighbours tests whether it is in a pile, which means that PILED or
// more overlap it. It then avoids only the nearest few, out of at most WINDOW entries of each run.
enum { PILE_CHECK_COUNT = 20, PILED = 8, WINDOW = 512 };

// The bits of World.marks. A body that is LOOKING checks for neighbours of its own accord. Any
// other does so afterwards, if it is ASKED.
enum Mark { TRAVELLING = 1, FIGHTING = 2, MOVING = 4, LOOKING = 8, ASKED = 16, IN_RANKS = 32 };
// The values of World.company.
enum Company { NOT_ALONE, ALONE, CROWDED };

// The distance between centres, in metres, within which another body matters for each rule.
typedef struct {
    f32 touching, spacing, make_way, look_ahead;
} Ranges;

static bool is_simulated(const World *w, u32 slot) {
    return (w->identities[slot].mode == MODE_GROUND) & !w->bodies[slot].placed;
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
    for (u32 i = 0; i < count; i++) found[i] = w->spatial_hash.order[entries[i]];
    return count;
}

// A figure in a group stands in close order, so it avoids only the bodies that it might touch.
static u32 find_formation_neighbours(World *w, const Neighbour *self, u32 *found) {
    const SpatialHash *hash = &w->spatial_hash;
    f32 margin = (f32)(FORMATION_MARGIN + self->packed_radius * (1.0 / PACKED_RADIUS_PER_METRE)),
        far = margin + (f32)w->widest_radius;
    u32 count = 0, piled;
    FOR_WITHIN(near, hash, neighbour_position(self), far) {
        f32 x = near->x - self->x, y = near->y - self->y,
            reach = margin + (f32)near->packed_radius * (1.0f / PACKED_RADIUS_PER_METRE);
        bool matters =
            (near != self) & (x * x + y * y < reach * reach) & share_storey(w, self, near);
        found[count] = near->slot;
        count += matters;
        if (count == PILE_CHECK_COUNT && matters && (piled = find_in_pile(w, self, found)))
            return piled;
    }
    return count;
}

// Within how many metres another body matters to one in this state.
static f32 reach_of(const Ranges *ranges, u8 state, bool hostile, bool other_travels) {
    bool travelling = state & TRAVELLING, fighting = state & FIGHTING;
    // No NPC makes way for an enemy, and NPCs that run in a fight do not steer wide of each other.
    if (hostile && (!travelling || fighting)) return ranges->touching;
    if (travelling && !fighting) return ranges->look_ahead;
    return travelling != other_travels ? ranges->make_way : ranges->spacing;
}

// The reaches are looked up, because the states of neighbours cannot be predicted.
typedef struct {
    World *w;
    struct Reaches {
        f32 far, squared[2][2]; // by whether the other is hostile, and whether it travels
    } by_state[(TRAVELLING | FIGHTING) + 1];
} Pass;

static Pass pass_of(World *w) {
    f64 touching = 2 * w->widest_radius, spacing = touching + w->settings.personal_space + TOUCHING;
    Ranges ranges = {(f32)(touching + 2 * TOUCHING), (f32)spacing,
                     (f32)max(touching + w->settings.make_way_range, spacing),
                     (f32)max(touching + w->settings.look_ahead, spacing)};
    Pass pass = {.w = w};
    for (u8 state = 0; state < COUNT_OF(pass.by_state); state++) {
        pass.by_state[state].far = state == TRAVELLING ? ranges.look_ahead : ranges.make_way;
        for (int other = 0; other < 4; other++) {
            f32 reach = reach_of(&ranges, state, other / 2, other % 2);
            pass.by_state[state].squared[other / 2][other % 2] = reach * reach;
        }
    }
    return pass;
}

// Writes the slots of all bodies that could affect this one to `found`, and returns how many.
static u32 find_neighbours(const Pass *pass, const Neighbour *self, u32 *found, bool *alone) {
    World *w = pass->w;
    const SpatialHash *hash = &w->spatial_hash;
    const u8 *marks = w->marks;
    const struct Reaches *reaches = &pass->by_state[marks[self->slot] & (TRAVELLING | FIGHTING)];
    const u8 *relations = w->relations[self->side];
    u32 count = 0, piled;
    bool company = *alone = false;
    FOR_WITHIN(near, hash, neighbour_position(self), reaches->far) {
        found[count] = near->slot;
        bool present = (near != self) & share_storey(w, self, near);
        f32 reach2 = reaches->squared[relations[near->side] == RELATION_HOSTILE]
                                     [marks[near->slot] & TRAVELLING];
        bool matters = present & (square(near->x - self->x) + square(near->y - self->y) < reach2);
        company |= present;
        count += matters;
        if (count == PILE_CHECK_COUNT && matters && (piled = find_in_pile(w, self, found)))
            return piled;
    }
    *alone = !company;
    return count;
}

static void prefetch_rows(const World *w, u32 slot) {
    prefetch(&w->bodies[slot].at);
    prefetch(&w->bodies[slot].wish);
    prefetch(&w->orders[slot]);
    prefetch(&w->orders[slot].order);
    prefetch(&w->identities[slot]);
}

// The bodies that have neighbours. Those of body i are `others` from starts[i] to starts[i + 1].
typedef struct {
    u32 count, slots[BATCH + 1], starts[BATCH + 1], *others;
} Batch;

// Asks the neighbours to check too, and decides the bodies' velocities.
static void decide_for_batch(World *w, Batch *batch) {
    const u32 *starts = batch->starts;
    Scratch *scratch = own_scratch(w);
    for (u32 i = 0; i < batch->count; i++) {
        u32 slot = batch->slots[i];
        prefetch_rows(w, slot);
        prefetch(&w->signals[slot]);
        prefetch(&w->targeting[slot].pack);
        prefetch(&w->turnings[slot]);
        prefetch(&w->avoidance_results[slot]);
    }
    size_t asked = scratch->asked.count, others = starts[batch->count];
    if (!LIST_FIT(w, scratch->asked, asked + others)) others = 0;
    for (size_t i = 0; i < others; i++) {
        u32 other = scratch->asked.items[asked] = batch->others[i];
        asked += !(w->marks[other] & (LOOKING | ASKED));
        prefetch_rows(w, other);
    }
    scratch->asked.count = asked;
    for (u32 i = 0; i < batch->count; i++) {
        u32 slot = batch->slots[i];
        if (is_simulated(w, slot))
            avoidance_decide(w, slot, batch->others + starts[i], starts[i + 1] - starts[i],
                             &w->avoidance_results[slot]);
    }
    batch->count = 0;
}

// Finds the neighbours of these entries. It works in batches, so that prefetched rows have time
// to arrive.
static void decide_for_crowded(void *context, const u32 *entries, u32 end) {
    const Pass *pass = context;
    World *w = pass->w;
    Scratch *scratch = own_scratch(w);
    if (!LIST_FIT(w, scratch->slots, (size_t)BATCH_NEIGHBOURS + w->spatial_hash.count + 1)) return;
    Batch batch = {.others = scratch->slots.items};
    for (u32 i = 0; i < end; i++) {
        const Neighbour *self = &w->spatial_hash.entries[entries[i]];
        u32 slot = batch.slots[batch.count] = self->slot, start = batch.starts[batch.count];
        bool alone = false;
        u32 count = w->marks[slot] & IN_RANKS
                        ? find_formation_neighbours(w, self, batch.others + start)
                        : find_neighbours(pass, self, batch.others + start, &alone);
        w->company[slot] = (u8)((count > 0) * CROWDED | alone * ALONE);
        batch.count += count > 0;
        batch.starts[batch.count] = start + count;
        if ((batch.count == BATCH) | (start + count > BATCH_NEIGHBOURS))
            decide_for_batch(w, &batch);
    }
    decide_for_batch(w, &batch);
}

// A body that stands, or is alone and slow, checks for neighbours only at intervals, or when
// another body finds it.
static void mark_movers(void *world, u32 first, u32 end) {
    World *w = world;
    u32 every = ticks_in(w, ALONE_CHECK_INTERVAL), phase = (w->clock.tick + first) % (2 * every);
    u8 *restrict marks = w->marks, *restrict company = w->company;
    const Body *bodies = w->bodies;
    const Signal *signals = w->signals;
    for (u32 slot = first; slot < end; slot++) {
        const Body *body = &bodies[slot];
        f64 speed2 = dot(body->velocity, body->velocity);
        bool moves = body->travelling | (speed2 > 0), due = (phase == 0) | (phase == every);
        bool looks = moves & (!body->alone | due | (speed2 > square(ALWAYS_CHECK_SPEED)));
        bool fighting = signals[slot].conditions & IS_HAS_TARGET;
        bool in_ranks = signals[slot].conditions & IS_IN_GROUP;
        marks[slot] =
            (u8)(body->travelling * TRAVELLING | moves * MOVING | looks * LOOKING |
                 ((phase == 0) & !looks) * ASKED | fighting * FIGHTING | in_ranks * IN_RANKS);
        company[slot] = (body->alone & moves) * ALONE;
        phase = phase + 1 == 2 * every ? 0 : phase + 1;
    }
}

// Marks the bodies that others have asked to check.
static void mark_asked(World *w) {
    for (Scratch *own = w->scratch; own < w->scratch + workers_count(); own++) {
        for (size_t i = 0; i < own->asked.count; i++) w->marks[own->asked.items[i]] |= ASKED;
        own->asked.count = 0;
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
        u8 company = w->company[slot];
        body->alone = company == ALONE;
        if (company == CROWDED && is_simulated(w, slot)) {
            longest = max(longest, motion_step(w, slot, &w->avoidance_results[slot]));
        } else if (w->marks[slot] & (MOVING | ASKED) && is_simulated(w, slot)) {
            Vec wanted = body->travelling ? body->wish : avoidance_return(w, slot);
            longest = max(longest, motion_step_freely(w, slot, wanted));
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
    else off_ground_update(w, slot);
}

void gar_avoid(World *w) {
    neighbours_refresh(w);
    parallel_for_slots(w, mark_movers);
    Pass pass = pass_of(w);
    parallel_for_marked(w, decide_for_crowded, &pass, LOOKING);
    mark_asked(w);
    parallel_for_marked(w, decide_for_crowded, &pass, ASKED);
    mark_asked(w);
    w->listed = 0;
    parallel_for(w, move_bodies, w, actor_slots(w), SLOTS_PER_STRIPE);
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
