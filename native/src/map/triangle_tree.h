// The layout of the BVH, which triangle_tree.c builds and triangles.c casts rays through.
//
// A node has four children and a leaf has four triangles, so that each is tested in one go.
#pragma once

#include "core/memory.h"
#include "core/simd.h"
#include "map/slabs.h"

// [python]
// Gives the map the triangles that stop its lines. Call it before gar_map_load. `vertices` has x, y
// and z for each vertex, with x and y measured from the map's origin. `corners` has three vertex
// numbers for each triangle. False if a number is out of range or not finite, or memory runs out.
bool gar_map_set_triangles(World *w, const f32 *vertices, u32 vertex_count, const u32 *corners,
                           u32 count);
// In place of that call: uses the triangles that another world was given. Either may be freed
// first. False if it has none, or its map has another size.
bool gar_map_share_triangles(World *w, const World *other);
// [/python]

enum { LOW, HIGH };
// No leaf is deeper than this.
enum { MAX_TREE_DEPTH = 48 };
// In a child's number, this bit says that it is a leaf.
#define LEAF_BIT 0x80000000u

// An unused child has a box that is inside out, which nothing touches.
typedef struct {
    f32 bounds[2][3][LANES]; // by LOW or HIGH, axis and child
    u32 children[LANES];
} TreeNode;

// A leaf with fewer than four triangles repeats its last.
typedef struct {
    f32 corners[3][3][LANES]; // by corner, axis and triangle
} TreeLeaf;

typedef struct Triangles {
    LIST(TreeNode) nodes; // the root is the first
    LIST(TreeLeaf) leaves;
    Slabs slabs; // empty unless the level has floors
    u32 users;   // worlds; atomic, since one may be made or freed on any thread
    bool out_of_memory;
} Triangles;

// The last user frees them.
void triangles_release(Triangles *triangles);

static inline Floats floats_of(f32 value) { return (Floats){value, value, value, value}; }

static inline Floats floats_min(Floats a, Floats b) {
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return (Floats)(((a < b) & (Ints)a) | (~(a < b) & (Ints)b));
#endif
}

static inline Floats floats_max(Floats a, Floats b) {
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (Floats)(((a > b) & (Ints)a) | (~(a > b) & (Ints)b));
#endif
}
