#include "map/triangles.h"

#include "map/triangle_tree.h"

enum { STACK_SIZE = (LANES - 1) * MAX_TREE_DEPTH + LANES, MAX_CROSSINGS = 16 };
// Faces that look the same way and are within this many metres are one face, or its trim.
static const f64 SAME_FACE = 0.25;
static const f64 MISSED = 2;

typedef enum { FIND_ANY, FIND_FIRST, FIND_ALL } Wanted;

typedef struct {
    Floats from[3], per_run[3];
    f32 run[3];
    int near_side[3]; // LOW or HIGH: the side by which the ray enters a box
} Cast;

typedef struct {
    f64 first; // as fractions of the segment
    f64 same_face, crossings[2][MAX_CROSSINGS];
    int counts[2]; // of the faces that look one way along the ray, and of the others
} Hits;

static inline Cast cast_of(MeshPoint a, MeshPoint b) {
    Cast cast;
    for (int axis = 0; axis < 3; axis++) {
        f32 run = cast.run[axis] = b.axis[axis] - a.axis[axis];
        cast.from[axis] = floats_of(a.axis[axis]);
        cast.per_run[axis] = floats_of(1 / (fabsf(run) < 1e-20f ? 1e-20f : run));
        cast.near_side[axis] = run <= -1e-20f ? HIGH : LOW;
    }
    return cast;
}

// A bit for each child whose box the ray touches before the fraction `limit`.
static inline u32 children_touched(const TreeNode *node, const Cast *cast, f32 limit) {
    Floats enters = floats_of(0), leaves = floats_of(limit);
    for (int axis = 0; axis < 3; axis++) {
        Floats near = floats_at(node->bounds[cast->near_side[axis]][axis]),
               far = floats_at(node->bounds[!cast->near_side[axis]][axis]);
        enters = floats_max(enters, (near - cast->from[axis]) * cast->per_run[axis]);
        leaves = floats_min(leaves, (far - cast->from[axis]) * cast->per_run[axis]);
    }
    return lanes_true(enters <= leaves);
}

// A leaf's corners as seen along the ray, which is then the point (0, 0). `depth` is the fraction
// of the segment. A corner gets the same numbers in each triangle that has it, so no gap opens.
typedef struct {
    Floats x[3], y[3], depth[3];
} View;

static inline View view_along(const TreeLeaf *leaf, const Cast *cast) {
    const f32 *run = cast->run;
    int z = fabsf(run[0]) > fabsf(run[1]) ? 0 : 1;
    if (fabsf(run[2]) > fabsf(run[z])) z = 2;
    int x = z == 2 ? 0 : z + 1, y = z == 0 ? 2 : z - 1;
    View view;
    for (int i = 0; i < 3; i++) {
        view.depth[i] = (floats_at(leaf->corners[i][z]) - cast->from[z]) * cast->per_run[z];
        view.x[i] = floats_at(leaf->corners[i][x]) - cast->from[x] - view.depth[i] * run[x];
        view.y[i] = floats_at(leaf->corners[i][y]) - cast->from[y] - view.depth[i] * run[y];
    }
    return view;
}

// A bit for each triangle that may lie round the ray. Rounding can add one, but never drop one.
static inline u32 triangles_round_ray(const View *v) {
    Floats a = v->x[1] * v->y[2] - v->y[1] * v->x[2], b = v->x[2] * v->y[0] - v->y[2] * v->x[0],
           c = v->x[0] * v->y[1] - v->y[0] * v->x[1];
    return lanes_true((floats_min(floats_min(a, b), c) >= 0) |
                      (floats_max(floats_max(a, b), c) <= 0));
}

// The fraction at which the ray meets one triangle, or MISSED. In 64 bits the signs are exact.
static inline f64 crossing(const View *v, int lane, bool *faces) {
    Vec p = vec(v->x[0][lane], v->y[0][lane]), q = vec(v->x[1][lane], v->y[1][lane]),
        r = vec(v->x[2][lane], v->y[2][lane]);
    f64 a = cross(q, r), b = cross(r, p), c = cross(p, q), area = a + b + c;
    if (area == 0 || (min(min(a, b), c) < 0 && max(max(a, b), c) > 0)) return MISSED;
    f64 share = (a * v->depth[0][lane] + b * v->depth[1][lane] + c * v->depth[2][lane]) / area;
    *faces = area > 0;
    return share >= 0 && share <= 1 ? share : MISSED;
}

static void note_crossing(Hits *hits, f64 share, bool faces) {
    for (int i = 0; i < hits->counts[faces]; i++) {
        if (fabs(hits->crossings[faces][i] - share) < hits->same_face) return;
    }
    if (hits->counts[faces] < MAX_CROSSINGS) hits->crossings[faces][hits->counts[faces]++] = share;
}

static inline void hit_leaf(const TreeLeaf *leaf, const Cast *cast, Wanted wanted, Hits *hits) {
    View view = view_along(leaf, cast);
    for (u32 lanes = triangles_round_ray(&view); lanes; lanes &= lanes - 1) {
        bool faces = false;
        f64 share = crossing(&view, __builtin_ctz(lanes), &faces);
        hits->first = min(hits->first, share);
        if (wanted == FIND_ANY && share <= 1) return;
        if (wanted == FIND_ALL && share <= 1) note_crossing(hits, share, faces);
    }
}

// It is inlined so that each kind of `wanted` gets a loop of its own.
static inline __attribute__((always_inline)) void cast_ray(const Triangles *tree, MeshPoint a,
                                                           MeshPoint b, Wanted wanted, Hits *hits) {
    Cast cast = cast_of(a, b);
    u32 stack[STACK_SIZE], waiting = 0;
    hits->first = MISSED;
    for (u32 next = 0;; next = stack[--waiting]) {
        if (next & LEAF_BIT) {
            hit_leaf(&tree->leaves.items[next & ~LEAF_BIT], &cast, wanted, hits);
            if (wanted == FIND_ANY && hits->first <= 1) return;
        } else {
            const TreeNode *node = &tree->nodes.items[next];
            f32 limit = wanted == FIND_FIRST ? (f32)min(hits->first, 1) : 1;
            for (u32 lanes = children_touched(node, &cast, limit); lanes; lanes &= lanes - 1)
                stack[waiting++] = node->children[__builtin_ctz(lanes)];
        }
        if (!waiting) return;
    }
}

bool triangles_block(const Triangles *triangles, MeshPoint a, MeshPoint b) {
    Hits hits;
    cast_ray(triangles, a, b, FIND_ANY, &hits);
    return hits.first <= 1;
}

const Slabs *triangles_slabs(const Triangles *triangles) { return &triangles->slabs; }

f64 triangles_reach(const Triangles *triangles, MeshPoint a, MeshPoint b) {
    Hits hits;
    cast_ray(triangles, a, b, FIND_FIRST, &hits);
    return hits.first;
}

// A thick wall has a face that looks each way, and a sheet has only one.
int triangles_count_walls(const Triangles *triangles, MeshPoint a, MeshPoint b) {
    f64 length2 = 1e-12;
    for (int axis = 0; axis < 3; axis++) length2 += square(b.axis[axis] - a.axis[axis]);
    Hits hits;
    hits.same_face = SAME_FACE / sqrt(length2);
    hits.counts[0] = hits.counts[1] = 0;
    cast_ray(triangles, a, b, FIND_ALL, &hits);
    return max_int(hits.counts[0], hits.counts[1]);
}

static bool leaf_near_box(const TreeLeaf *leaf, MeshPoint low, MeshPoint high) {
    Ints near = {-1, -1, -1, -1};
    for (int axis = 0; axis < 3; axis++) {
        Floats a = floats_at(leaf->corners[0][axis]), b = floats_at(leaf->corners[1][axis]),
               c = floats_at(leaf->corners[2][axis]);
        near &= (floats_min(floats_min(a, b), c) <= high.axis[axis]) &
                (floats_max(floats_max(a, b), c) >= low.axis[axis]);
    }
    return lanes_true(near);
}

// Whether a triangle and a box round the origin lie apart along an axis.
static bool is_separating(const f64 axis[3], f64 corners[3][3], const f64 half[3]) {
    f64 least = INFINITY, most = -INFINITY, reach = 0;
    for (int i = 0; i < 3; i++) {
        f64 along_axis =
            axis[0] * corners[i][0] + axis[1] * corners[i][1] + axis[2] * corners[i][2];
        least = min(least, along_axis), most = max(most, along_axis);
        reach += fabs(axis[i]) * half[i];
    }
    return least > reach || most < -reach;
}

// By the separating axis theorem.
static bool triangle_touches_box(const TreeLeaf *leaf, int lane, MeshPoint low, MeshPoint high) {
    f64 corners[3][3], half[3], ways[6][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int axis = 0; axis < 3; axis++) {
        half[axis] = (high.axis[axis] - low.axis[axis]) / 2.0;
        for (int i = 0; i < 3; i++)
            corners[i][axis] = leaf->corners[i][axis][lane] - (low.axis[axis] + half[axis]);
        for (int i = 0; i < 3; i++)
            ways[3 + i][axis] = corners[(i + 1) % 3][axis] - corners[i][axis];
    }
    // Each pair of the box's edges and the triangle's gives one.
    for (int i = 0; i < 6; i++) {
        for (int k = i + 1; k < 6; k++) {
            const f64 *a = ways[i], *b = ways[k];
            f64 normal[] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                            a[0] * b[1] - a[1] * b[0]};
            if (is_separating(normal, corners, half)) return false;
        }
    }
    return true;
}

static bool leaf_touches_box(const TreeLeaf *leaf, MeshPoint low, MeshPoint high) {
    for (int lane = 0; lane < LANES; lane++) {
        if (triangle_touches_box(leaf, lane, low, high)) return true;
    }
    return false;
}

static inline bool find_in_box(const Triangles *triangles, MeshPoint low, MeshPoint high,
                               bool exact) {
    u32 stack[STACK_SIZE], waiting = 0;
    for (u32 next = 0;; next = stack[--waiting]) {
        if (next & LEAF_BIT) {
            const TreeLeaf *leaf = &triangles->leaves.items[next & ~LEAF_BIT];
            if (leaf_near_box(leaf, low, high) && (!exact || leaf_touches_box(leaf, low, high)))
                return true;
        } else {
            const TreeNode *node = &triangles->nodes.items[next];
            Ints near = {-1, -1, -1, -1};
            for (int axis = 0; axis < 3; axis++)
                near &= (floats_at(node->bounds[LOW][axis]) <= high.axis[axis]) &
                        (floats_at(node->bounds[HIGH][axis]) >= low.axis[axis]);
            for (u32 lanes = lanes_true(near); lanes; lanes &= lanes - 1)
                stack[waiting++] = node->children[__builtin_ctz(lanes)];
        }
        if (!waiting) return false;
    }
}

bool triangles_touch_box(const Triangles *triangles, MeshPoint low, MeshPoint high) {
    return find_in_box(triangles, low, high, true);
}

bool triangles_near_box(const Triangles *triangles, MeshPoint low, MeshPoint high) {
    return find_in_box(triangles, low, high, false);
}
