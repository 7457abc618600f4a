// Worlds that share a level: an edit shows in one alone, and any may be freed first.
#include <string.h>

#include "harness.h"
#include "map/map.h"
#include "map/triangle_tree.h"
#include "map/triangles.h"
#include "simulation/map_edits.h"
#include "simulation/setup.h"

enum { SIDE = 20, LAYERS = 2, CELLS = SIDE * SIDE * LAYERS, WORLDS = 3 };

static World *two_floors(int width) {
    static const u8 TERRAIN[CELLS];
    f32 heights[CELLS];
    for (int i = 0; i < CELLS; i++) heights[i] = i < width * SIDE ? 0 : 3;
    Settings settings = {.rate = 30,
                         .look_ticks = 1,
                         .footstep_ticks = 1,
                         .friend_ticks = 1,
                         .body_ticks = 1,
                         .crowd = 1};
    World *w = gar_world_new(1, width, SIDE, LAYERS, 1, 0, 0, 0.5, &settings);
    gar_map_set_terrain(w, WALL, &(Terrain){.blocked = true, .opaque = true, .tall = INFINITY});
    gar_map_load(w, TERRAIN, heights);
    return w;
}

static void check_upper_cell(World *w, u8 terrain, f32 height) {
    const Map *upper = w->map.layers[1];
    size_t index = map_index(upper, (Cell){5, 5});
    CHECK(upper->terrain[index] == terrain && upper->heights[index] == height);
    CHECK(gar_map_count_solid(w, 1, 0, 0, SIDE, SIDE) == (terrain == WALL));
}

void test_an_edit_of_shared_cells_shows_in_one_world(void) {
    World *worlds[WORLDS];
    for (int i = 0; i < WORLDS; i++) {
        worlds[i] = two_floors(SIDE);
        CHECK(gar_map_share_terrains(worlds[i], worlds[0]));
        CHECK(gar_map_share_heights(worlds[i], worlds[0]));
    }
    World *first = worlds[0], *second = worlds[1], *third = worlds[2];
    CHECK(gar_map_terrains(first) == gar_map_terrains(third));
    gar_map_paint(first, 1, 5, 5, 1, 1, WALL, NAN);
    CHECK(gar_map_heights(first) == gar_map_heights(third));
    gar_map_paint(second, 1, 5, 5, 1, 1, -1, 4);
    check_upper_cell(first, WALL, 3);
    check_upper_cell(second, FLOOR, 4);
    check_upper_cell(third, FLOOR, 3);
    CHECK(!gar_map_share_terrains(third, first) && !gar_map_share_heights(third, second));

    u8 walls[CELLS];
    memset(walls, WALL, sizeof walls);
    gar_map_load(second, walls, gar_map_heights(first));
    gar_world_free(first);
    check_upper_cell(third, FLOOR, 3);
    gar_world_free(second);
    CHECK(!gar_map_shares_cells(third));
    const u8 *own = gar_map_terrains(third);
    gar_map_paint(third, 1, 5, 5, 1, 1, WALL, 5);
    check_upper_cell(third, WALL, 5);
    CHECK(gar_map_terrains(third) == own);
    gar_world_free(third);
}

void test_shared_triangles_outlive_the_world_that_built_them(void) {
    const f32 vertices[] = {10, 0, 0, 10, 20, 0, 10, 10, 9};
    const u32 corners[] = {0, 1, 2};
    World *first = two_floors(SIDE), *second = two_floors(SIDE), *narrow = two_floors(SIDE - 1);
    CHECK(!gar_map_share_triangles(second, first));
    CHECK(gar_map_set_triangles(first, vertices, 3, corners, 1));
    CHECK(!gar_map_share_triangles(narrow, first) && !gar_map_share_terrains(narrow, first));
    CHECK(gar_map_share_triangles(second, first) && gar_map_share_triangles(second, second));
    CHECK(second->map.layers[1]->triangles == first->map.triangles);
    gar_world_free(first);
    CHECK(
        triangles_block(second->map.triangles, (MeshPoint){{5, 10, 1}}, (MeshPoint){{15, 10, 1}}));
    gar_world_free(second);
    gar_world_free(narrow);
}
