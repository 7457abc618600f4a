// The vector queries of the spatial hash agree with plain code.

#include "harness.h"

#include "core/neighbours.h"
#include "core/simd_query.h"
#include "perception/facts.h"
#include "perception/senses.h"
#include "population/lifecycle.h"
#include "simulation/setup.h"

enum { CROWD = 900, WIDTH = 700, HEIGHT = 300 };

// Half are spread thinly, on a map so large that the buckets wrap round, and half stand close.
static World *uneven_crowd(u8 first_side) {
    u64 stream = 9;
    World *w = test_world(CROWD, WIDTH, HEIGHT, 0, &stream);
    gar_sides_relate(w, first_side, (u8)(first_side + 1), RELATION_HOSTILE);
    gar_sides_relate(w, first_side, (u8)(first_side + 2), RELATION_ALLIED);
    gar_sides_relate(w, (u8)(first_side + 1), (u8)(first_side + 2), RELATION_NEUTRAL);
    for (int i = 0; i < CROWD; i++) {
        f64 spread = i % 2 ? 1 : i % 4 ? 0.2 : 0.03;
        f64 x = 1 + (WIDTH - 2) * spread * random_next(&stream);
        f64 y = 1 + (HEIGHT - 2) * spread * random_next(&stream);
        CHECK(gar_spawn(w, SWORD, (u8)(first_side + i % 3), x, y, NAN, 37 * i, ""));
    }
    neighbours_refresh(w);
    return w;
}

void test_every_width_finds_what_a_plain_search_does(void) {
    World *w = uneven_crowd(0);
    const SpatialHash *hash = &w->spatial_hash;
    u64 stream = 10;
    u32 most = 0;
    for (int round = 0; round < 1500; round++) {
        Vec centre = neighbour_position(&hash->entries[below(&stream, CROWD)]);
        f64 radius = round % 10 ? 12 * random_next(&stream) : 400 * random_next(&stream);
        u32 wanted[CROWD], count = 0;
        HashQuery query = hash_query_radius(hash, centre, radius);
        FOR_NEIGHBOURS(near, query) {
            if (FILTER_WITHIN(near->x - (f32)centre.x, near->y - (f32)centre.y,
                              (f32)square(radius)))
                wanted[count++] = near->slot;
        }
        for (u32 vectors = VECTORS_SCALAR; vectors <= VECTORS_AVX512; vectors++) {
            gar_set_vectors(vectors);
            u32 found = 0;
            FOR_WITHIN(near, hash, centre, radius)
                CHECK(found < count && wanted[found++] == near->slot);
            CHECK(found == count);
        }
        most = count > most ? count : most;
    }
    CHECK(most > 3 * FOUND_AT_ONCE);
    gar_world_free(w);
}

// High sides take the plain broad phase, so this holds each width's glance to it.
void test_sides_too_high_for_a_bit_see_the_same(void) {
    for (u32 vectors = VECTORS_SCALAR; vectors <= VECTORS_AVX512; vectors++) {
        gar_set_vectors(vectors);
        World *low = uneven_crowd(SIDE_BITS - 3), *high = uneven_crowd(SIDE_BITS - 1);
        CHECK(!low->spatial_hash.high_sides && high->spatial_hash.high_sides);
        for (int tick = 0; tick < 20; tick++) {
            low->clock.tick++, high->clock.tick++;
            gar_sense(low), gar_sense(high);
        }
        u32 facts = 0, near = 0;
        for (u32 slot = 0; slot < CROWD; slot++) {
            const Identity *own = &low->identities[slot], *twin = &high->identities[slot];
            CHECK(own->friends_near == twin->friends_near && own->foes_near == twin->foes_near);
            CHECK(low->minds[slot].enemies == high->minds[slot].enemies);
            CHECK(low->minds[slot].friends == high->minds[slot].friends);
            FOR_FACTS(fact, low, slot) {
                CHECK(fact_about(low, slot, fact->who) == fact);
                CHECK(fact_about(high, slot, fact->who) == high->facts + (fact - low->facts));
                // The same low byte of the slot, which is all that a fact's tag has.
                const Fact *alike = fact_about(low, slot, fact->who ^ 256);
                CHECK(!alike || alike->who == (fact->who ^ 256));
                facts++;
            }
            near += own->friends_near && own->foes_near;
        }
        CHECK(facts > CROWD && near > CROWD / 30);
        gar_world_free(low), gar_world_free(high);
    }
}
