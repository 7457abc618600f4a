// Workers and vectors make no difference. This is also what the thread sanitizer runs.

#include "harness.h"

#include <string.h>

#include "core/events.h"
#include "core/simd_query.h"
#include "movement/orders.h"
#include "navigation/paths.h"
#include "population/lifecycle.h"
#include "simulation/setup.h"

enum { CROWD = 2400, SIDE = 110, TICKS = 12 };

// Some fight, some cross the map by paths, and some follow those.
static World *run_crowd(u32 threads, u32 vectors, u64 *events) {
    u64 stream = 5;
    CHECK(gar_set_threads(threads) == threads);
    CHECK(gar_set_vectors(vectors) <= vectors);
    World *w = test_world(CROWD, SIDE, SIDE, 0.05, &stream);
    Handle leader = 0;
    for (int i = 0; i < CROWD; i++) {
        f64 x = random_next(&stream); // compilers differ in the order of a call's arguments
        Vec at = vec(1 + (SIDE - 2) * x, 1 + (SIDE - 2) * random_next(&stream));
        Handle actor = gar_spawn(w,
                                 i % 100 == 1 ? WIDE
                                 : i % 2      ? SWORD
                                              : BOW,
                                 (u8)(i % 3), at.x, at.y, NAN, i, "");
        if (i % 20 == 1) gar_go(w, leader = actor, at.y, at.x, NAN, 0, GAIT_RUN, false);
        if (i % 20 == 2) gar_follow(w, actor, leader, 1, 0, 0, 6);
    }
    for (int tick = 0; tick < TICKS; tick++) {
        test_tick(w);
        for (u32 i = 0, count = gar_events_take(w); i < count; i++)
            *events = random_mix(*events + w->events.items[i].actor);
    }
    return w;
}

// `make test-platforms` compares this line between compilers and processors.
static void print_digest(const World *w, u64 digest) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        u64 bits[2];
        memcpy(bits, &w->bodies[slot].at, sizeof bits);
        digest = random_mix(random_mix(digest + bits[0]) + bits[1]);
    }
    printf("digest of a crowd: %08x%08x\n", (unsigned)(digest >> 32), (unsigned)digest);
}

void test_any_threads_and_vectors_give_the_same_run(void) {
    u64 heard_shared = 0, heard_alone = 0;
    World *shared = run_crowd(3, VECTORS_AVX512, &heard_shared),
          *alone = run_crowd(1, VECTORS_SCALAR, &heard_alone);
    u32 moving = 0;
    CHECK(actor_slots(alone) == actor_slots(shared));
    for (u32 slot = 0; slot < actor_slots(alone); slot++) {
        CHECK(same(alone->bodies[slot].at, shared->bodies[slot].at));
        CHECK(alone->targeting[slot].target == shared->targeting[slot].target);
        moving += !is_zero(alone->bodies[slot].velocity);
    }
    CHECK(moving > CROWD / 10);
    CHECK(heard_alone && heard_alone == heard_shared);
    CHECK(gar_search_count(alone) > 50 && gar_search_count(alone) == gar_search_count(shared));
    print_digest(alone, heard_alone);
    gar_world_free(shared), gar_world_free(alone);
}

// On a coarse lattice, so that many places lie on the very edge.
void test_every_filter_gives_the_same_bits(void) {
    u64 stream = 6, passed = 0;
    f32 xs[FILTERED_AT_ONCE + FILTER_OVERRUN], ys[COUNT_OF(xs)];
    for (int round = 0; round < 3000; round++) {
        for (size_t i = 0; i < COUNT_OF(xs); i++)
            xs[i] = (f32)below(&stream, 21) / 10, ys[i] = (f32)below(&stream, 21) / 10;
        u32 count = 1 + (u32)below(&stream, FILTERED_AT_ONCE);
        Cones cones = {1, 1, 0.6f, 0.8f, 1, 0.36f, 0.25f, -0.36f, 0.01f};
        u64 within = 0, in_cones = 0;
        for (u32 vectors = VECTORS_SCALAR; vectors <= VECTORS_AVX512; vectors++) {
            gar_set_vectors(vectors);
            if (!vectors)
                within = filters.within(xs, ys, count, 1, 1, 0.25f),
                in_cones = filters.in_cones(xs, ys, count, &cones);
            CHECK(filters.within(xs, ys, count, 1, 1, 0.25f) == within);
            CHECK(filters.in_cones(xs, ys, count, &cones) == in_cones);
        }
        passed += (u64)__builtin_popcountll(within & in_cones);
    }
    CHECK(passed > 3000);
}
