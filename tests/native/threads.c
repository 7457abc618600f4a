// Workers make no difference. This is also what the thread sanitizer runs.

#include "harness.h"

enum { CROWD = 900, TICKS = 25 };

static World *run_crowd(u32 threads) {
    u64 stream = 5;
    CHECK(gar_set_threads(threads) == threads);
    World *w = test_world(CROWD, 60, 60, 0.05, &stream);
    for (int i = 0; i < CROWD; i++)
        gar_spawn(w, i % 2 ? SWORD : BOW, (u8)(i % 3), 1 + 58 * random_next(&stream),
                  1 + 58 * random_next(&stream), i, "");
    for (int tick = 0; tick < TICKS; tick++) test_tick(w);
    return w;
}

void test_any_number_of_threads_gives_the_same_run(void) {
    World *shared = run_crowd(3), *alone = run_crowd(1);
    u32 moving = 0;
    CHECK(actor_slots(alone) == actor_slots(shared));
    for (u32 slot = 0; slot < actor_slots(alone); slot++) {
        CHECK(same(alone->bodies[slot].at, shared->bodies[slot].at));
        CHECK(alone->focuses[slot].target == shared->focuses[slot].target);
        moving += !is_zero(alone->bodies[slot].velocity);
    }
    CHECK(moving > CROWD / 10);
    gar_world_free(shared), gar_world_free(alone);
}
