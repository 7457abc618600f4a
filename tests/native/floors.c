// Surfaces above one another: the ground, and collision from one layer into the next.

#include "harness.h"

#include "map/collision.h"
#include "simulation/setup.h"

enum { SIDE = 24 };

static Spot somewhere(const World *w, u64 *stream) {
    for (;;) {
        Vec at = vec(SIDE * random_next(stream), SIDE * random_next(stream));
        Spot place = spot_given(w, at.x, at.y, 3 * below(stream, 3));
        if (spot_is_open(&w->map, place)) return place;
    }
}

void test_the_layer_that_holds_a_surface_makes_no_difference(void) {
    u64 one = 3, other = 3, stream = 4;
    World *tidy = test_storeys(1, SIDE, 0.08, false, &one),
          *shuffled = test_storeys(1, SIDE, 0.08, true, &other);
    int walks = 0, climbs = 0, differences = 0;
    for (int round = 0; round < 6000; round++) {
        Spot from = somewhere(tidy, &stream);
        Vec step = vec(10 * random_next(&stream) - 5, 4 * random_next(&stream) - 2);
        Collider collider = {.radius = 0.1 + random_next(&stream), .barriers = CELL_SOLID};
        Spot a = collision_slide(&tidy->map, from, step, &collider),
             b = collision_slide(&shuffled->map, from, step, &collider);
        CHECK(spot_is_open(&tidy->map, a));
        f64 cost = collision_walk_cost(&tidy->map, from, a, &collider);
        bool agree = distance(a.at, b.at) < 1e-9 && fabs(a.z - b.z) < 1e-9 &&
                     fabs(cost - collision_walk_cost(&shuffled->map, from, a, &collider)) < 1e-9;
        // A wide body may overhang a cell of its own layer that no steps lead to.
        CHECK(agree || collider.radius > 0.5);
        differences += !agree;
        walks += cost > 0;
        climbs += cost > 0 && fabs(a.z - from.z) > 1;
    }
    CHECK(walks > 1000 && climbs > 20 && differences < 20);
    gar_world_free(tidy), gar_world_free(shuffled);
}

void test_a_walker_s_height_never_jumps(void) {
    u64 stream = 5;
    World *w = test_storeys(1, SIDE, 0.08, true, &stream);
    Collider collider = {.radius = 0.3, .barriers = CELL_SOLID};
    f64 climbed = 0;
    for (int round = 0; round < 300; round++) {
        Spot at = collision_push_out(&w->map, somewhere(w, &stream), &collider);
        Vec step =
            scale(normalize_or(vec(below(&stream, 9) - 4, below(&stream, 3) - 1), vec(1, 0)), 0.05);
        for (int i = 0; i < 150; i++) {
            Spot next = collision_slide(&w->map, at, step, &collider);
            CHECK(fabs(next.z - at.z) <= 3 * distance(next.at, at.at) + 1e-6);
            climbed += fabs(next.z - at.z);
            at = next;
        }
    }
    CHECK(climbed > 50);
    gar_world_free(w);
}
