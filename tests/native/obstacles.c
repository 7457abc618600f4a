// Obstacles under wild calls, among moving bodies and map edits.

#include "harness.h"

#include <string.h>

#include "map/map.h"
#include "map/obstacles.h"
#include "movement/orders.h"
#include "population/lifecycle.h"
#include "simulation/map_edits.h"
#include "simulation/obstacle_edits.h"
#include "simulation/setup.h"

// ROWS is more than 64, so that the index's bit sets have a second word.
enum { SIDE = 24, BODIES = 12, ROWS = 70, TICKS = 150 };

// Mostly from `low` to `high`, and now and then a number that no caller should send.
static f64 wild(u64 *stream, f64 low, f64 high) {
    const f64 odd[] = {NAN, NAN, NAN, INFINITY, -INFINITY, 1e300, -1e11, 0, SIDE, 1e-300, 100};
    if (!below(stream, 16)) return odd[below(stream, COUNT_OF(odd))];
    return low + (high - low) * random_next(stream);
}

static void call_at_random(World *w, u64 *stream) {
    f64 x = wild(stream, -1, SIDE + 1), y = wild(stream, -1, SIDE + 1), z = wild(stream, 0, 7);
    f64 length = wild(stream, 0, 4), width = wild(stream, 0, 1.5), height = wild(stream, 0, 5);
    f64 heading = wild(stream, -400, 400), speed = below(stream, 3) ? 0 : wild(stream, 0, 8);
    f64 vx = speed * wild(stream, -1, 1), vy = speed * wild(stream, -1, 1);
    u32 row = (u32)below(stream, ROWS + 2) - 1;
    switch (below(stream, 5)) {
    case 0:
    case 1:
        if (!w->map.obstacles || w->map.obstacles->count < ROWS)
            gar_obstacle_add(w, "box", x, y, z, length, width, height, heading, vx, vy);
        break;
    case 2: gar_obstacle_change(w, row, x, y, z, length, width, height, heading, vx, vy); break;
    case 3:
        // A nudge, after which it may stay parked where it was.
        if (row < w->used[TABLE_OBSTACLES]) {
            Vec at = add(w->obstacles[row].at, vec(wild(stream, -0.3, 0.3), 0));
            gar_obstacle_change(w, row, at.x, at.y, NAN, NAN, NAN, NAN, NAN, NAN, NAN);
        }
        break;
    case 4: gar_obstacle_remove(w, row); break;
    }
}

static void edit_both(World *w, World *bare, u64 *stream) {
    int layer = below(stream, w->map.layer_count), x = below(stream, SIDE), y = below(stream, SIDE);
    int terrain = below(stream, TERRAINS), state = below(stream, 3);
    f64 height = below(stream, 3) ? NAN : 3 * layer + 0.4 * below(stream, 3);
    World *both[] = {w, bare};
    for (int i = 0; i < 2; i++) {
        gar_map_paint(both[i], layer, x, y, 2, 2, terrain, height);
        gar_door_set(both[i], 0, (u8)state);
    }
}

static void keep_bodies_moving(World *w, u64 *stream) {
    f64 x = SIDE * random_next(stream), y = SIDE * random_next(stream), z = 3 * below(stream, 3);
    Handle actor = w->identities[below(stream, BODIES)].handle;
    if (actor) gar_go(w, actor, x, y, z, 0.2, GAIT_RUN, false);
    else gar_spawn(w, below(stream, 6) ? SWORD : WIDE, 0, x, y, z, 0, "");
}

// Returns how many obstacles the query has found.
static int check_the_index(const World *w, u64 *stream) {
    Vec a = vec(40 * random_next(stream) - 8, 40 * random_next(stream) - 8);
    Vec b = add(a, vec(12 * random_next(stream) - 6, 12 * random_next(stream) - 6));
    f64 margin = random_next(stream);
    bool found[ROWS] = {0};
    int count = 0;
    if (w->map.obstacles) {
        FOR_OBSTACLES_NEAR(o, &w->map, a, b, margin) {
            CHECK(o - w->obstacles < ROWS && !found[o - w->obstacles]);
            found[o - w->obstacles] = true, count++;
        }
    }
    for (int row = 0; row < ROWS; row++) {
        Box box = obstacle_box(&w->obstacles[row]);
        Vec low = sub(box.at, box_extent(&box)), high = add(box.at, box_extent(&box));
        bool overlaps = low.x <= max(a.x, b.x) + margin && high.x >= min(a.x, b.x) - margin &&
                        low.y <= max(a.y, b.y) + margin && high.y >= min(a.y, b.y) - margin;
        CHECK(found[row] == (overlaps && obstacle_exists(&w->obstacles[row])));
    }
    return count;
}

static size_t plane_bytes(const Map *map) {
    return (size_t)map->height * (size_t)map->row_words * sizeof *map->barred;
}

static bool bars_the_same_cells(const World *a, const World *b) {
    for (int k = 0; k < a->map.layer_count; k++) {
        if (memcmp(a->map.layers[k]->barred, b->map.layers[k]->barred, plane_bytes(&a->map)))
            return false;
    }
    return true;
}

// The bits that were kept up change by change are those of the bare map and the parked obstacles.
static void check_the_barred_cells(const World *w, World *bare) {
    CellRect all = {0, 0, SIDE, SIDE};
    for (const Obstacle *o = w->obstacles; o < w->obstacles + w->used[TABLE_OBSTACLES]; o++) {
        if (o->parked) obstacle_bar_cells(&bare->map, o, all);
    }
    CHECK(bars_the_same_cells(w, bare));
    map_refresh(bare, all);
}

// `bare` is the same map, which gets the same edits and no obstacles.
static void run_wild(World *w, World *bare, u64 stream) {
    CHECK(gar_door_add(w, "door", 9, 9, 1, 3, 0, DOOR_OPEN) == 0);
    CHECK(gar_door_add(bare, "door", 9, 9, 1, 3, 0, DOOR_OPEN) == 0);
    int found = 0, ticks_with_bars = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        for (int call = 0; call < 4; call++) call_at_random(w, &stream);
        if (tick % 3 == 0) edit_both(w, bare, &stream);
        keep_bodies_moving(w, &stream);
        gar_obstacles_update(w);
        test_tick(w);
        for (int query = 0; query < 10; query++) found += check_the_index(w, &stream);
        ticks_with_bars += !bars_the_same_cells(w, bare);
        if (tick % 5 == 0) check_the_barred_cells(w, bare);
    }
    CHECK(found > 1000 && ticks_with_bars > TICKS / 2 && w->used[TABLE_OBSTACLES] > 64);
    for (u32 row = 0; row < ROWS; row++) gar_obstacle_remove(w, row);
    CHECK(bars_the_same_cells(w, bare));
    for (int k = 0; k < w->map.layer_count; k++) CHECK(!w->map.layers[k]->obstacles);
    gar_world_free(w), gar_world_free(bare);
}

void test_obstacles_leave_a_flat_map_as_it_was(void) {
    u64 one = 7, other = 7;
    run_wild(test_world(BODIES, SIDE, SIDE, 0.05, &one),
             test_world(BODIES, SIDE, SIDE, 0.05, &other), 8);
}

void test_obstacles_leave_floors_as_they_were(void) {
    u64 one = 9, other = 9;
    run_wild(test_storeys(BODIES, SIDE, 0.05, true, &one),
             test_storeys(BODIES, SIDE, 0.05, true, &other), 10);
}
