// Lines through triangles and drawn floors, against slow answers that are easy to trust.
#include "harness.h"
#include "map/line_of_sight.h"
#include "map/map.h"
#include "map/triangle_tree.h"
#include "map/triangles.h"
#include "simulation/map_edits.h"
#include "simulation/setup.h"

enum { SIDE = 32, CELLS = SIDE * SIDE };

static World *level(int layers) {
    Settings settings = {.rate = 30, .crowd = 64, .look_ticks = 1, .footstep_ticks = 1};
    settings.friend_ticks = settings.body_ticks = 1;
    World *w = gar_world_new(1, SIDE, SIDE, layers, 1, 0, 0, 0.5, &settings);
    gar_map_set_terrain(w, WALL, &(Terrain){.blocked = true, .opaque = true, .tall = INFINITY});
    gar_map_set_terrain(w, ROUGH, &(Terrain){.blocked = true, .opaque = true, .tall = 1});
    return w;
}

static World *mesh(const f32 *vertices, u32 vertex_count, const u32 *corners, u32 count) {
    static const u8 TERRAIN[CELLS];
    World *w = level(1);
    CHECK(gar_map_set_triangles(w, vertices, vertex_count, corners, count));
    gar_map_load(w, TERRAIN, NULL);
    return w;
}

static Spot anywhere(u64 *stream, f64 height) {
    f64 x = 1 + random_next(stream) * (SIDE - 2), y = 1 + random_next(stream) * (SIDE - 2);
    return spot(vec(x, y), random_next(stream) * height);
}

static f64 reach(const World *w, Spot a, Spot b) {
    f64 share = line_reach(&w->map, a.at, a.z, b.at, b.z, STOPS_SHOTS);
    CHECK(line_clear(&w->map, a.at, a.z, b.at, b.z, STOPS_SHOTS) == (share > 1));
    CHECK(line_clear(&w->map, b.at, b.z, a.at, a.z, STOPS_SHOTS) == (share > 1));
    Spot low = {vec(min(a.at.x, b.at.x), min(a.at.y, b.at.y)), min(a.z, b.z)};
    Spot high = {vec(max(a.at.x, b.at.x), max(a.at.y, b.at.y)), max(a.z, b.z)};
    CHECK(share > 1 || !line_box_is_open(&w->map, low, high));
    return share;
}

static Spot between(Spot a, Spot b, f64 share) {
    return spot(along(a.at, sub(b.at, a.at), share), a.z + (b.z - a.z) * share);
}

// Six times the signed volume of a tetrahedron.
static f64 volume(Spot a, Spot b, Spot c, Spot d) {
    Vec p = sub(b.at, a.at), q = sub(c.at, a.at), r = sub(d.at, a.at);
    return (b.z - a.z) * cross(q, r) + (c.z - a.z) * cross(r, p) + (d.z - a.z) * cross(p, q);
}

static f64 slow_hit(const f32 *v, Spot a, Spot b) {
    Spot p = {{v[0], v[1]}, v[2]}, q = {{v[3], v[4]}, v[5]}, r = {{v[6], v[7]}, v[8]};
    bool side = volume(a, b, p, q) > 0;
    if ((volume(a, b, q, r) > 0) != side || (volume(a, b, r, p) > 0) != side) return LINE_UNSTOPPED;
    f64 before = volume(p, q, r, a), after = volume(p, q, r, b);
    return before * after < 0 ? before / (before - after) : LINE_UNSTOPPED;
}

void test_a_line_stops_at_the_first_triangle(void) {
    enum { COUNT = 500 };
    static f32 vertices[9 * COUNT];
    static u32 corners[3 * COUNT];
    u64 stream = 1;
    Spot centre = {0};
    for (u32 i = 0; i < 3 * COUNT; i++) {
        if (i % 3 == 0) centre = anywhere(&stream, 8);
        Spot at = between(centre, anywhere(&stream, 30), 0.12);
        vertices[3 * i] = (f32)at.at.x, vertices[3 * i + 1] = (f32)at.at.y;
        vertices[3 * i + 2] = (f32)at.z, corners[i] = i;
    }
    World *w = mesh(vertices, 3 * COUNT, corners, COUNT);
    int stopped = 0;
    for (int line = 0; line < 1000; line++) {
        Spot a = anywhere(&stream, 10), b = anywhere(&stream, 10);
        f64 first = LINE_UNSTOPPED;
        for (int i = 0; i < COUNT; i++) first = min(first, slow_hit(vertices + 9 * i, a, b));
        CHECK(fabs(reach(w, a, b) - first) < 1e-3);
        stopped += first <= 1;
    }
    CHECK(stopped > 200 && stopped < 900);
    corners[7] = 3 * COUNT;
    CHECK(!gar_map_set_triangles(w, vertices, 3 * COUNT, corners, COUNT));
    corners[7] = 7, vertices[5] = NAN;
    CHECK(!gar_map_set_triangles(w, vertices, 3 * COUNT, corners, COUNT));
    gar_world_free(w);
}

void test_no_line_slips_between_triangles(void) {
    static f32 vertices[3 * CELLS];
    static u32 corners[6 * CELLS];
    u64 stream = 2;
    u32 count = 0;
    for (u32 i = 0; i < CELLS; i++) {
        vertices[3 * i] = (f32)(i % SIDE) * 1.01f, vertices[3 * i + 1] = (f32)(i / SIDE) * 1.01f;
        vertices[3 * i + 2] = (f32)(3 + 0.1 * random_next(&stream));
        u32 quad[] = {i, i + 1, i + SIDE + 1, i, i + SIDE, i + SIDE + 1};
        for (int n = 0; n < 6 && i % SIDE < SIDE - 1 && i / SIDE < SIDE - 1; n++)
            corners[count++] = quad[n];
    }
    World *w = mesh(vertices, CELLS, corners, count / 3);
    for (int line = 0; line < 20000; line++) {
        const f32 *p = vertices + 3 * ((4 + below(&stream, 24)) * SIDE + 4 + below(&stream, 24));
        const f32 *q = p + 3 * (int[]){0, 1, SIDE, SIDE + 1}[line % 4];
        Spot on_edge = between((Spot){{p[0], p[1]}, p[2]}, (Spot){{q[0], q[1]}, q[2]}, 0.5);
        Spot a = {along(on_edge.at, vec(below(&stream, 5) - 2, below(&stream, 5) - 2), 0.7), 1};
        CHECK(reach(w, a, between(a, on_edge, 2)) <= 1);
    }
    gar_world_free(w);
}

// Floors are made of squares, of which some are missing, doubled, two-sided or a little too narrow.
void test_a_slab_hides_only_what_its_triangles_do(void) {
    enum { SQUARES = 20, FLOORS = 3, MOST = 4 * FLOORS * SQUARES * SQUARES };
    static f32 vertices[9 * MOST];
    static u32 corners[3 * MOST];
    u64 stream = 3;
    u32 count = 0;
    for (int i = 0; i < FLOORS * SQUARES * SQUARES; i++) {
        int kind = below(&stream, 100), x = i % SQUARES, y = i / SQUARES % SQUARES;
        for (int n = 0; n < (kind < 3 ? 0 : kind < 9 ? 12 : 6); n++, count++) {
            int corner = (int[]){0, 1, 3, 0, 3, 2}[kind < 6 && n >= 6 ? 11 - n : n % 6];
            vertices[3 * count] = 1.6f * ((f32)x + (corner & 1 ? (kind == 9 ? 0.95f : 1) : 0));
            vertices[3 * count + 1] = 1.6f * (f32)(y + corner / 2);
            vertices[3 * count + 2] = (f32)(3 * (i / (SQUARES * SQUARES)) + 1);
            corners[count] = count;
        }
    }
    World *w = level(FLOORS);
    CHECK(gar_map_set_triangles(w, vertices, count, corners, count / 3));
    int hidden = 0, stopped = 0;
    for (int line = 0; line < 100000; line++) {
        Spot from = anywhere(&stream, 9), to = anywhere(&stream, 9);
        MeshPoint a = mesh_point(&w->map, from.at, from.z), b = mesh_point(&w->map, to.at, to.z);
        SlabView view = slabs_view(triangles_slabs(w->map.triangles), a.axis);
        bool hides = slabs_hide(&view, b.axis), blocks = triangles_block(w->map.triangles, a, b);
        CHECK(blocks || !hides);
        hidden += hides, stopped += blocks;
    }
    CHECK(hidden > stopped / 2);
    gar_world_free(w);
}

// Floors are 3 m apart.
static bool is_solid(const u8 *terrains, const f32 *heights, Spot at) {
    int cell = (int)at.at.y * SIDE + (int)at.at.x;
    for (int k = 2; k >= 0; k--) {
        f64 ground = heights[k * CELLS + cell];
        if (ground <= NO_FLOOR || (k && at.z < 3 * k - 0.02)) continue;
        u8 terrain = terrains[k * CELLS + cell];
        return terrain == WALL || at.z < ground + (terrain == ROUGH);
    }
    return false;
}

void test_a_line_stops_where_it_enters_a_drawn_floor(void) {
    static u8 terrains[3 * CELLS];
    static f32 heights[3 * CELLS];
    u64 stream = 3;
    World *w = level(3);
    for (int i = 0; i < 3 * CELLS; i++) {
        int layer = i / CELLS, x = i % SIDE, roll = i % CELLS < CELLS / 2 ? below(&stream, 60) : 9;
        terrains[i] = roll == 0 ? WALL : roll == 1 ? ROUGH : FLOOR;
        heights[i] = x < 10 * layer ? NO_FLOOR : (f32)(3 * layer + (roll == 2));
        gar_map_set_base(w, layer, 3 * layer);
    }
    gar_map_load(w, terrains, heights);
    int stopped = 0;
    for (int line = 0; line < 1000; line++) {
        Spot a = anywhere(&stream, 9), b = anywhere(&stream, 9);
        f64 share = reach(w, a, b);
        for (f64 before = 0; before < min(share, 1) - 1e-6; before += 0.001)
            CHECK(!is_solid(terrains, heights, between(a, b, before)));
        CHECK(share > 1 || is_solid(terrains, heights, between(a, b, share + 1e-7)));
        stopped += share <= 1;
    }
    CHECK(stopped > 200 && stopped < 900);
    gar_world_free(w);
}
