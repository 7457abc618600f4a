// Builds the BVH from the top down, by the surface area heuristic.
#include "map/triangle_tree.h"

#include <stdlib.h>

#include "core/surfaces.h"
#include "core/world.h"

enum { BINS = 16, MAX_TRIANGLES = 1 << 28 };
// Below this depth a range is simply halved, which keeps the tree within MAX_TREE_DEPTH.
enum { MAX_HEURISTIC_DEPTH = MAX_TREE_DEPTH - 16 };
static const f32 FAR = 1e12f;
// Most rays are nearly level, so they seldom enter a box through its top or its bottom.
static const f32 TOP_WEIGHT = 0.2f;
// Boxes grow by this share of the mesh's size, so that rounding never makes a ray miss one.
static const f32 PADDING = 2e-6f;

// The fourth lane is not used.
typedef struct {
    Floats low, high;
} Box;

typedef struct {
    Box box;
    u32 triangle;
} Item;

typedef struct {
    Item *items;
    u32 count;
    Box box;
} Range;

typedef struct {
    Triangles *tree;
    const f32 *vertices;
    const u32 *corners;
    f32 padding;
} Builder;

typedef struct {
    Box box;
    u32 count;
} Bin;

// Items whose bin along `axis` is below `bin` go to the first half.
typedef struct {
    int axis, bin;
    f32 cost;
} Split;

static Box empty_box(void) { return (Box){floats_of(FAR), floats_of(-FAR)}; }
static Box join(Box a, Box b) {
    return (Box){floats_min(a.low, b.low), floats_max(a.high, b.high)};
}
static Floats centre_of(const Item *item) { return (item->box.low + item->box.high) * 0.5f; }

// How likely a ray is to touch the box, in no unit.
static f32 exposure(Box box) {
    Floats size = box.high - box.low;
    return (size[0] + size[1]) * size[2] + TOP_WEIGHT * size[0] * size[1];
}

static Range range_of(Item *items, u32 count) {
    Range range = {items, count, empty_box()};
    for (u32 i = 0; i < count; i++) range.box = join(range.box, items[i].box);
    return range;
}

static Bin join_bins(Bin a, Bin b) { return (Bin){join(a.box, b.box), a.count + b.count}; }
static f32 cost_of(Bin bin) { return exposure(bin.box) * (f32)((bin.count + LANES - 1) / LANES); }

static void find_split(const Bin bins[BINS], int axis, Split *best) {
    Bin above[BINS], below = bins[0];
    above[BINS - 1] = bins[BINS - 1];
    for (int i = BINS - 2; i > 0; i--) above[i] = join_bins(bins[i], above[i + 1]);
    for (int i = 1; i < BINS; below = join_bins(below, bins[i++])) {
        if (!below.count || !bins[i].count) continue;
        f32 cost = cost_of(below) + cost_of(above[i]);
        if (cost < best->cost) *best = (Split){axis, i, cost};
    }
}

// Puts the items of the first half first, and returns how many they are.
static u32 partition(Range range) {
    Box centres = empty_box();
    for (Item *item = range.items; item < range.items + range.count; item++)
        centres = join(centres, (Box){centre_of(item), centre_of(item)});
    Floats per_metre = (BINS - 0.01f) / floats_max(centres.high - centres.low, floats_of(1e-9f));
    Bin bins[3][BINS];
    for (int i = 0; i < 3 * BINS; i++) bins[i / BINS][i % BINS] = (Bin){empty_box(), 0};
    for (Item *item = range.items; item < range.items + range.count; item++) {
        Floats place = (centre_of(item) - centres.low) * per_metre;
        for (int axis = 0; axis < 3; axis++) {
            Bin *bin = &bins[axis][(int)place[axis]];
            *bin = join_bins(*bin, (Bin){item->box, 1});
        }
    }
    Split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) find_split(bins[axis], axis, &best);
    if (!best.bin) return range.count / 2;
    u32 first = 0;
    for (u32 i = 0; i < range.count; i++) {
        Item item = range.items[i];
        if ((int)((centre_of(&item) - centres.low) * per_metre)[best.axis] >= best.bin) continue;
        range.items[i] = range.items[first];
        range.items[first++] = item;
    }
    return first;
}

// Splits the first of `parts` into at most four, and returns how many.
static int split_in_four(Range parts[LANES], int depth) {
    bool by_heuristic = depth < MAX_HEURISTIC_DEPTH;
    for (int count = 1; count < LANES; count++) {
        Range *largest = NULL;
        for (Range *part = parts; part < parts + count; part++) {
            if (part->count <= LANES) continue;
            if (!largest || (by_heuristic ? exposure(part->box) > exposure(largest->box)
                                          : part->count > largest->count))
                largest = part;
        }
        if (!largest) return count;
        u32 first = by_heuristic ? partition(*largest) : largest->count / 2;
        parts[count] = range_of(largest->items + first, largest->count - first);
        *largest = range_of(largest->items, first);
    }
    return LANES;
}

static const f32 *corner_of(const Builder *b, u32 triangle, int corner) {
    return b->vertices + 3 * (size_t)b->corners[3 * (size_t)triangle + corner];
}

static u32 add_leaf(Builder *b, Range range) {
    TreeLeaf leaf;
    for (u32 lane = 0; lane < LANES; lane++) {
        u32 triangle = range.items[lane < range.count ? lane : range.count - 1].triangle;
        for (int i = 0; i < 9; i++)
            leaf.corners[i / 3][i % 3][lane] = corner_of(b, triangle, i / 3)[i % 3];
    }
    LIST_PUSH(b->tree, b->tree->leaves, leaf);
    return (u32)(b->tree->leaves.count - 1) | LEAF_BIT;
}

static u32 add_node(Builder *b, Range range, int depth) {
    u32 index = (u32)b->tree->nodes.count;
    TreeNode node = {0};
    LIST_PUSH(b->tree, b->tree->nodes, node);
    if (b->tree->out_of_memory) return 0;
    Range parts[LANES] = {range};
    int count = split_in_four(parts, depth);
    for (int lane = 0; lane < LANES; lane++) {
        Box box = lane < count ? parts[lane].box : empty_box();
        for (int axis = 0; axis < 3; axis++) {
            node.bounds[LOW][axis][lane] = box.low[axis] - b->padding;
            node.bounds[HIGH][axis][lane] = box.high[axis] + b->padding;
        }
        if (lane >= count) continue;
        node.children[lane] = parts[lane].count <= LANES ? add_leaf(b, parts[lane])
                                                         : add_node(b, parts[lane], depth + 1);
    }
    b->tree->nodes.items[index] = node;
    return index;
}

static bool build(Builder *b, u32 count) {
    Item *items = malloc(count * sizeof *items);
    if (!items) return false;
    for (u32 triangle = 0; triangle < count; triangle++) {
        items[triangle] = (Item){empty_box(), triangle};
        for (int corner = 0; corner < 3; corner++) {
            const f32 *at = corner_of(b, triangle, corner);
            Floats point = {at[0], at[1], at[2], 0};
            items[triangle].box = join(items[triangle].box, (Box){point, point});
        }
    }
    Range all = range_of(items, count);
    Floats size = floats_max(all.box.high, -all.box.low);
    b->padding = PADDING * (size[0] + size[1] + size[2] + 1);
    add_node(b, all, 0);
    free(items);
    return !b->tree->out_of_memory;
}

static bool is_valid(const Builder *b, u32 vertex_count, u32 count) {
    bool valid = count <= MAX_TRIANGLES;
    for (size_t i = 0; i < 3 * (size_t)vertex_count; i++) valid &= fabs(b->vertices[i]) < 1e9;
    for (size_t i = 0; i < 3 * (size_t)count; i++) valid &= b->corners[i] < vertex_count;
    return valid;
}

static void use_triangles(World *w, Triangles *triangles) {
    triangles_release(w->map.triangles);
    for (int layer = 0; layer < w->map.layer_count; layer++)
        w->map.layers[layer]->triangles = triangles;
}

bool gar_map_set_triangles(World *w, const f32 *vertices, u32 vertex_count, const u32 *corners,
                           u32 count) {
    Builder b = {.vertices = vertices, .corners = corners};
    if (!is_valid(&b, vertex_count, count)) return false;
    if (count) {
        if (!(b.tree = calloc(1, sizeof *b.tree))) return false;
        b.tree->users = 1;
        Vec size = scale(vec(w->map.width, w->map.height), w->map.cell);
        if (!build(&b, count) ||
            !slabs_find(&b.tree->slabs, size, vertices, corners, has_floors(&w->map) ? count : 0)) {
            triangles_release(b.tree);
            return false;
        }
    }
    use_triangles(w, b.tree);
    return true;
}

bool gar_map_share_triangles(World *w, const World *other) {
    const Map *own = &w->map, *theirs = &other->map;
    // The slabs depend on these.
    if (!theirs->triangles || own->width != theirs->width || own->height != theirs->height ||
        own->cell != theirs->cell || own->layer_count != theirs->layer_count)
        return false;
    __atomic_add_fetch(&theirs->triangles->users, 1, __ATOMIC_RELAXED);
    use_triangles(w, theirs->triangles);
    return true;
}

void triangles_release(Triangles *triangles) {
    if (!triangles || __atomic_sub_fetch(&triangles->users, 1, __ATOMIC_ACQ_REL)) return;
    free(triangles->nodes.items);
    free(triangles->leaves.items);
    slabs_free(&triangles->slabs);
    free(triangles);
}
