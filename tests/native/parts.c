// Single parts of the library, each against a plainer way to the same answer.
#include "harness.h"

#include "combat/damage.h"
#include "core/angle.h"
#include "core/neighbours.h"
#include "core/simd_query.h"
#include "map/collision.h"
#include "map/map.h"
#include "movement/orders.h"
#include "population/lifecycle.h"
#include "simulation/audit.h"
#include "simulation/map_edits.h"
#include "simulation/setup.h"

void test_stale_handles_are_refused(void) {
    u64 stream = 1;
    World *w = test_world(4, 8, 8, 0, &stream);
    Handle old = gar_spawn(w, SWORD, 0, 1, 1, NAN, 0, "old");
    CHECK(gar_remove(w, old));
    Handle heir = gar_spawn(w, SWORD, 0, 1, 1, NAN, 0, "");
    CHECK(slot_of(heir) == slot_of(old) && id_of(heir) > id_of(old));
    CHECK(!gar_go(w, old, 2, 2, NAN, 0, GAIT_RUN, false) && !gar_damage(w, old, 0, 5, 0, false) &&
          !gar_remove(w, old));
    CHECK(gar_go(w, heir, 2, 2, NAN, 0, GAIT_RUN, false) && gar_damage(w, heir, old, 5, 0, false));
    gar_world_free(w);
}

void test_a_full_world_refuses(void) {
    u64 stream = 1;
    World *w = test_world(1, 8, 8, 0, &stream);
    CHECK(!gar_spawn(w, SWORD, 0, -1, 1, NAN, 0, "") && !gar_spawn(w, TYPES, 0, 1, 1, NAN, 0, ""));
    CHECK(gar_spawn(w, SWORD, 0, 1, 1, NAN, 0, "") && !gar_spawn(w, SWORD, 0, 2, 2, NAN, 0, ""));
    gar_world_free(w);
}

void test_trigonometry(void) {
    for (f64 degrees = -720; degrees < 720; degrees += 0.37) {
        Vec way = angle_vector(degrees);
        f64 radians = degrees * acos(-1) / 180;
        CHECK(distance(way, vec(cos(radians), sin(radians))) < 1e-12);
        CHECK(fabs(remainder(gar_angle_of(way.x, way.y) - degrees, 360)) < 1e-6);
    }
}

void test_the_spatial_hash_finds_every_actor(void) {
    u64 stream = 3;
    World *w = test_world(60, 700, 500, 0, &stream);
    for (int i = 0; i < 60; i++) {
        gar_spawn(w, SWORD, 0, 700 * random_next(&stream), 500 * random_next(&stream), NAN, 0, "");
    }
    neighbours_refresh(w);
    for (int round = 0; round < 500; round++) {
        Neighbour centre = {.x = (f32)below(&stream, 700), .y = (f32)below(&stream, 500)};
        f32 range = (f32)below(&stream, 300);
        int found = 0, expected = 0;
        FOR_WITHIN(near, &w->spatial_hash, neighbour_position(&centre), range)
            found += near->slot < 60;
        for (u32 slot = 0; slot < 60; slot++)
            expected += distance(w->bodies[slot].at, neighbour_position(&centre)) <= range;
        CHECK(found == expected);
    }
    HashQuery everywhere = hash_query_box(&w->spatial_hash, vec(-1e12, -1e12), vec(1e12, 1e12));
    CHECK(hash_query_size(everywhere) == w->spatial_hash.count);
    gar_world_free(w);
}

void test_a_bit_plane_knows_of_every_bit(void) {
    enum { WIDTH = 61, HEIGHT = 43 };
    u64 stream = 5;
    for (int round = 0; round < 60; round++) {
        World *w = test_world(1, WIDTH, HEIGHT, 0, &stream);
        BitPlane *plane = &w->map.hinders_feet;
        for (int rect = 0; rect < 4; rect++) {
            int left = below(&stream, WIDTH - 2), top = below(&stream, HEIGHT - 2);
            for (int i = 0; i < 12; i++)
                bit_plane_set(plane, left + below(&stream, 3), top + below(&stream, 3), i % 4);
        }
        for (int box = 0; box < 500; box++) {
            int x0 = below(&stream, WIDTH), x1 = min_int(x0 + below(&stream, 18), WIDTH - 1);
            int y0 = below(&stream, HEIGHT), y1 = min_int(y0 + below(&stream, 18), HEIGHT - 1);
            bool any = false;
            for (int y = y0; y <= y1; y++) {
                for (int x = x0; x <= x1; x++) any |= bit_plane_get(plane, x, y);
            }
            CHECK(bit_plane_any_near(plane, vec(x1 + 0.5, y0 + 0.5), vec(x0 + 0.5, y1 + 0.5),
                                     0.4) == any);
        }
        gar_world_free(w);
    }
}

void test_bodies_off_the_ground_are_left_alone(void) {
    const u8 modes[] = {MODE_GROUND, MODE_ATTACHED};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        u64 stream = 4;
        World *w = test_world(2, 8, 8, 0, &stream);
        gar_go(w, gar_spawn(w, SWORD, 0, 4, 4, NAN, 0, ""), 7, 7, NAN, 0, GAIT_RUN, false);
        gar_spawn(w, SWORD, 0, 4.1, 4, NAN, 0, "");
        w->identities[0].mode = modes[i];
        for (int tick = 0; tick < 30; tick++) test_tick(w);
        CHECK(same(w->bodies[0].at, vec(4, 4)) == (modes[i] != MODE_GROUND));
        CHECK(gar_audit(w) == 0);
        gar_world_free(w);
    }
}

void test_a_terrain_flag_past_the_stored_byte_is_read_and_stops_bodies(void) {
    const CellFlags WATER = 1 << 30;
    u64 stream = 1;
    World *w = test_world(4, 20, 20, 0, &stream);
    gar_map_set_terrain(w, TERRAINS, &(Terrain){.cost = 1, .hiding = true});
    w->map.terrain_flags[TERRAINS] |= WATER;
    gar_map_paint(w, 0, 10, 0, 1, 20, TERRAINS, NAN);
    Vec west = map_metres(&w->map, vec(5.5, 5.5)), in = map_metres(&w->map, vec(10.5, 5.5)),
        east = map_metres(&w->map, vec(15.5, 5.5));
    CHECK(gar_map_flags(w, in.x, in.y, NAN) == (WATER | CELL_HIDING));
    CHECK(gar_map_flags(w, west.x, west.y, NAN) == 0);
    CHECK(gar_map_count(w, 0, 0, 0, 20, 20, WATER) == 20);
    Collider swimmer = {.radius = 0.2, .barriers = CELL_SOLID},
             walker = {.radius = 0.2, .barriers = CELL_SOLID | WATER};
    CHECK(collision_walk_cost(&w->map, spot(west, 0), spot(east, 0), &swimmer) > 0);
    CHECK(collision_walk_cost(&w->map, spot(west, 0), spot(east, 0), &walker) < 0);
    CHECK(collision_slide(&w->map, spot(west, 0), sub(east, west), &walker).at.x < in.x);
    gar_map_paint(w, 0, 10, 0, 1, 20, FLOOR, NAN);
    CHECK(gar_map_count(w, 0, 0, 0, 20, 20, WATER | CELL_HIDING) == 0);
    CHECK(collision_walk_cost(&w->map, spot(west, 0), spot(east, 0), &walker) > 0);
    gar_world_free(w);
}

void test_a_long_slide_ends_where_its_short_parts_do(void) {
    enum { SIDE = 300, PARTS = 5, SUBSTEPS_IN_A_PART = 200 };
    u64 stream = 6;
    World *w = test_world(1, SIDE, SIDE, 0.004, &stream);
    Collider collider = {.radius = 0.4 / w->map.per_metre, .barriers = CELL_SOLID};
    // A little under whole numbers of substeps, so that both ways take the very same ones.
    f64 part = SUBSTEPS_IN_A_PART * collider.radius / 2 * 0.9995;
    int deflected = 0, differences = 0;
    for (int round = 0; round < 300; round++) {
        Vec at = map_metres(&w->map, vec(SIDE * random_next(&stream), SIDE * random_next(&stream)));
        Vec way = normalize_or(sub(map_metres(&w->map, vec(SIDE / 2, SIDE / 2)), at), vec(1, 0));
        if (!spot_is_open(&w->map, spot(at, 0))) continue;
        Spot from = collision_push_out(&w->map, spot(at, 0), &collider), parts = from;
        Spot whole = collision_slide(&w->map, from, scale(way, PARTS * part), &collider);
        for (int i = 0; i < PARTS; i++)
            parts = collision_slide(&w->map, parts, scale(way, part), &collider);
        CHECK(spot_is_open(&w->map, whole));
        deflected += distance(whole.at, along(from.at, way, PARTS * part)) > 0.1;
        differences += distance(whole.at, parts.at) > 0.05;
    }
    // Rounding can decide on which side a body passes a corner.
    CHECK(deflected > 100 && differences < 5);
    gar_world_free(w);
}

void test_a_slide_along_a_wall_ends_when_its_pushes_are_spent(void) {
    u64 stream = 1;
    World *w = test_world(1, 300, 10, 0, &stream);
    Collider collider = {.radius = 0.4 / w->map.per_metre, .barriers = CELL_SOLID};
    Spot from = spot(map_metres(&w->map, vec(5, 0.4)), 0);
    Vec along_wall = scale(vec(200, -20), 1 / w->map.per_metre), in_the_open = along_wall;
    in_the_open.y /= -5;
    CHECK(map_local(&w->map, collision_slide(&w->map, from, along_wall, &collider).at).x > 204);
    collider.max_pushes = 100;
    f64 reached = map_local(&w->map, collision_slide(&w->map, from, along_wall, &collider).at).x;
    CHECK(reached > 24 && reached < 26);
    CHECK(map_local(&w->map, collision_slide(&w->map, from, in_the_open, &collider).at).x > 204);
    gar_world_free(w);
}
