// A mesh's triangles in a bounding volume hierarchy (BVH), and ray casts against them.
//
// A triangle stops a ray from both of its sides. No ray slips between triangles that share an edge
// or a corner. The tree never changes once it is built, so any thread may read it.
#pragma once

#include "core/cells.h"
#include "map/slabs.h"

typedef struct Triangles Triangles; // see triangle_tree.h

// x and y from the map's origin, and z.
typedef struct {
    f32 axis[3];
} MeshPoint;

static inline MeshPoint mesh_point(const Map *map, Vec at, f64 z) {
    return (MeshPoint){{(f32)(at.x - map->origin.x), (f32)(at.y - map->origin.y), (f32)z}};
}

// Whether the segment from a to b touches a triangle.
bool triangles_block(const Triangles *triangles, MeshPoint a, MeshPoint b);
// For quick tests of lines between storeys.
const Slabs *triangles_slabs(const Triangles *triangles);
// The fraction of the segment that lies before the first triangle; more than 1 if there is none.
f64 triangles_reach(const Triangles *triangles, MeshPoint a, MeshPoint b);
// How many walls and floors the segment passes through. The two faces of a thick wall count as one.
int triangles_count_walls(const Triangles *triangles, MeshPoint a, MeshPoint b);
// Whether a triangle touches the box.
bool triangles_touch_box(const Triangles *triangles, MeshPoint low, MeshPoint high);
// As that, but quicker, and it may be true of a triangle that is only near.
bool triangles_near_box(const Triangles *triangles, MeshPoint low, MeshPoint high);
