// Paths on random levels: the searches against one another, and the graph against real collision.
#include <string.h>

#include "harness.h"
#include "navigation/graph_building.h"
#include "navigation/jump_point_search.h"
#include "navigation/nav_regions.h"
#include "navigation/paths.h"
#include "navigation/sliced_path.h"
#include "simulation/map_edits.h"
#include "simulation/setup.h"

// The least cost over the cells of one layer; -1 if there is no way.
static i64 cost_by_astar(World *w, const NavGrid *nav, Cell start, Cell goal) {
    Search *search = &w->paths->search;
    search_begin(search, goal, &start, 1);
    astar_continue(search, nav, UINT64_MAX);
    search_end(search, &start, 1);
    return search->sought ? -1 : search_node(search, start)->cost;
}

void test_both_searches_agree(void) {
    u64 stream = 2;
    int compared = 0;
    for (int round = 0; round < 150; round++) {
        int width = 60 + below(&stream, 80), height = 1 + below(&stream, 70);
        World *w = test_world(1, width, height, 0.3 * square(random_next(&stream)), &stream);
        Walker walker = plain_walker(w, round % 2 ? 0.8 : 0.3);
        CHECK(nav_graph_for(w, &walker));
        Cell places[6];
        u32 count = 0;
        for (int tries = 0; tries < 30 && count < COUNT_OF(places); tries++) {
            NavNode node = {{below(&stream, width), below(&stream, height)}, 0};
            if (!nav_is_open(walker.nav, node.cell)) continue;
            if (!count || nav_reaches(w, &walker, (NavNode){places[0], 0}, node))
                places[count++] = node.cell;
        }
        Search *search = &w->paths->search;
        if (count) {
            search_begin(search, places[0], places, count);
            jps_continue(search, walker.nav, UINT64_MAX);
            search_end(search, places, count);
        }
        i64 costs[COUNT_OF(places)];
        for (u32 i = 0; i < count; i++) costs[i] = search_node(search, places[i])->cost;
        for (u32 i = 0; i < count; i++, compared++)
            CHECK(cost_by_astar(w, walker.nav, places[i], places[0]) == costs[i]);
        gar_world_free(w);
    }
    CHECK(compared > 500);
}

enum { WIDTH = 100, HEIGHT = 70, CELLS = WIDTH * HEIGHT };

static World *load_level(int layers, const u8 *terrains, const f32 *heights) {
    u64 unused = 1;
    World *model = test_world(1, 1, 1, 0, &unused);
    World *w = gar_world_new(1, WIDTH, HEIGHT, layers, 0.5, -7, 3, 0.5, &model->settings);
    CHECK(w);
    for (u8 i = WALL; i < TERRAINS; i++) gar_map_set_terrain(w, i, &model->map.terrains[i]);
    gar_world_free(model);
    gar_map_load(w, terrains, heights);
    return w;
}

// With two layers, a ramp climbs east on the lower one, and runs on into a floor on the upper one.
static World *plain_level(int layers) {
    static const u8 terrains[2 * CELLS];
    static f32 heights[2 * CELLS];
    for (int i = 0; i < CELLS; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        bool ramp = layers > 1 && x >= 30 && x < 40 && y > 25 && y < 40;
        heights[i] = ramp ? 0.3f * (f32)(x - 29) : 0;
        heights[CELLS + i] = x >= 40 && y > 9 ? 3.2f : NO_FLOOR;
    }
    return load_level(layers, terrains, heights);
}

static void random_edit(World *w, u64 *stream) {
    static const int PAINTS[] = {WALL, WALL, ROUGH, FLOOR, FLOOR, FLOOR};
    int layer = below(stream, w->map.layer_count), terrain = PAINTS[below(stream, 6)];
    f64 height = NAN;
    if (terrain == FLOOR && below(stream, 3))
        height = layer ? (below(stream, 2) ? NO_FLOOR : 3.2) : 0.4 * (below(stream, 7) - 3);
    bool long_wall = terrain == WALL && !below(stream, 12);
    gar_map_paint(w, layer, below(stream, WIDTH), long_wall ? 0 : below(stream, HEIGHT),
                  1 + below(stream, long_wall ? 1 : 9), long_wall ? HEIGHT : 1 + below(stream, 9),
                  terrain, height);
}

static NavNode random_node(const World *w, const NavGrid *nav, u64 *stream) {
    for (;;) {
        NavNode node = {{below(stream, WIDTH), below(stream, HEIGHT)},
                        below(stream, w->map.layer_count)};
        if (nav_is_walkable(&w->map, nav, node)) return node;
    }
}

// Finds the path that an NPC would get. Returns its cost in metres, or -1.
static f64 walk(World *w, const PathBody *body, Spot from, Spot to, int *leaps) {
    PathJob job;
    if (!path_query_job(w, &job, from, to, body)) return -1;
    job.exact = false;
    path_search(w->paths, &job, 1);
    CHECK(path_trace(w->paths, &job));
    const Waypoint *points = w->paths->points.items, *last = points + w->paths->points.count - 1;
    CHECK(same_spot(&w->map, waypoint_spot(last), to));
    Collider collider = path_collider(body->radius);
    f64 cost = 0;
    for (const Waypoint *own = points; own < last; own++) {
        f64 leg =
            collision_walk_cost(&w->map, waypoint_spot(own), waypoint_spot(own + 1), &collider);
        CHECK(leg >= 0 || own->link == LEAP_LINK);
        *leaps += own->link == LEAP_LINK;
        cost += leg;
    }
    return cost;
}

static const f64 RADII[] = {0.15, 0.25, 0.4, 0.7};

void test_graph_paths_are_walkable_and_nearly_the_cheapest(void) {
    u64 stream = 7;
    f64 ours = 0, best = 0;
    int leaps = 0, upstairs = 0;
    for (int round = 0; round < 24; round++) {
        World *w = plain_level(1 + round % 3 / 2);
        for (int i = 0; i < 120; i++) random_edit(w, &stream);
        PathBody body = {.radius = RADII[round % 4]}, leaper = {body.radius, 0, 4, 2, false};
        const NavGrid *nav = plain_walker(w, body.radius).nav;
        for (int i = 0; i < 15; i++) {
            NavNode a = random_node(w, nav, &stream), b = random_node(w, nav, &stream);
            Spot from = nav_node_spot(&w->map, nav, a), to = nav_node_spot(&w->map, nav, b);
            int none = 0;
            f64 cost = walk(w, &body, from, to, &none);
            CHECK(!none);
            walk(w, &leaper, from, to, &leaps);
            upstairs += cost >= 0 && a.layer != b.layer;
            if (has_floors(&w->map)) continue;
            i64 least = cost_by_astar(w, nav, a.cell, b.cell);
            CHECK((least < 0) == (cost < 0));
            if (least >= 0) ours += cost, best += (f64)least / STRAIGHT * w->map.cell;
        }
        gar_world_free(w);
    }
    CHECK(ours < 1.02 * best && leaps > 10 && upstairs > 5);
}

static bool same_path(FoundPath a, FoundPath b) {
    return a.count == b.count &&
           (!a.count || !memcmp(a.points, b.points, 3 * a.count * sizeof *a.points));
}

void test_a_repaired_graph_gives_the_paths_of_a_new_one(void) {
    u64 stream = 8;
    int found = 0, missing = 0;
    for (int round = 0; round < 8; round++) {
        World *w = plain_level(1 + round % 2);
        f64 radius = RADII[round / 2];
        const NavGrid *nav = plain_walker(w, radius).nav;
        PathBody keen = {radius, 0, 9, 4, false},
                 bodies[] = {{radius, 0, 0, 0, false}, {radius, 0, 1, 1, false}};
        for (int i = 0; i < 100; i++) {
            random_edit(w, &stream);
            Spot a = nav_node_spot(&w->map, nav, random_node(w, nav, &stream));
            gar_path(w, a.at.x, a.at.y, a.z, a.at.x, a.at.y, a.z, i < 50 ? bodies : &keen);
        }
        World *fresh = load_level(w->map.layer_count, w->map.terrain, w->map.heights);
        for (int i = 0; i < 40; i++) {
            Spot a = nav_node_spot(&w->map, nav, random_node(w, nav, &stream));
            Spot b = nav_node_spot(&w->map, nav, random_node(w, nav, &stream));
            FoundPath path = gar_path(w, a.at.x, a.at.y, a.z, b.at.x, b.at.y, b.z, &bodies[i / 20]);
            CHECK(same_path(
                path, gar_path(fresh, a.at.x, a.at.y, a.z, b.at.x, b.at.y, b.z, &bodies[i / 20])));
            found += path.count > 0, missing += !path.count;
        }
        gar_world_free(fresh);
        gar_world_free(w);
    }
    CHECK(found > 50 && missing > 20);
}

// Pillars stand on every other cell of both floors, so there are very many rectangles.
void test_a_sliced_path_across_floors_outlasts_its_map(void) {
    enum { SIDE = 200, AREA = SIDE * SIDE };
    static u8 terrains[2 * AREA];
    static f32 heights[2 * AREA];
    for (int i = 0; i < 2 * AREA; i++) {
        terrains[i] = i % 2 && i / SIDE % 2 ? WALL : FLOOR;
        heights[i] = i < AREA ? 0 : 3;
    }
    u64 stream = 9;
    World *model = test_world(1, 1, 1, 0, &stream);
    World *w = gar_world_new(1, SIDE, SIDE, 2, 1, 0, 0, 0.5, &model->settings);
    gar_map_set_terrain(w, WALL, &model->map.terrains[WALL]);
    gar_map_load(w, terrains, heights);
    CHECK(gar_link_add(w, 198.5, 198.5, 0, 198.5, 198.5, 3, LINK_LADDER, 0, 3, 30) == 0);
    PathBody body = {0.3, 1, 0, 0, false};
    f64 length = gar_path(w, 0.5, 0.5, 0, 0.5, 0.5, 3, &body).length;
    SlicedPath *sliced = gar_sliced_path_new(w, 0.5, 0.5, 0, 0.5, 0.5, 3, &body);
    CHECK(gar_sliced_path_advance(sliced) == PROGRESS_UNDER_WAY);
    gar_map_paint(w, 1, 0, 100, SIDE, 1, WALL, NAN);
    CHECK(length > 500 && !gar_path(w, 0.5, 0.5, 0, 0.5, 0.5, 3, &body).count);
    gar_world_free(w);
    gar_world_free(model);
    while (gar_sliced_path_advance(sliced) == PROGRESS_UNDER_WAY) continue;
    CHECK(gar_sliced_path_found(sliced).length == length);
    gar_sliced_path_free(sliced);
}
