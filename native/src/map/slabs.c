// A tile is covered at a height if the faces there that look one way have just its area, and lie
// over each of its sample points. The area finds a slit, and the points find a hole beside a
// doubled face.
#include "map/slabs.h"

#include <stdlib.h>

#include "core/memory.h"

enum { SAMPLES = 8, MAX_CORNERS = 10 };
// Heights are rounded to this many parts of a metre.
static const f64 LEVELS_PER_METRE = 1024;
static const f64 AREA_TOLERANCE = 1e-5, HIGHEST = 1e4;
// Slabs only save time, so the faces of a huge level that come after these limits are left out.
enum { MAX_PATCHES = 1 << 21, MAX_VISITS = 1 << 24, MAX_TILES = 1 << 22 };

// The part of one face that is in one tile.
typedef struct {
    u64 samples;
    u32 tile;
    int level; // twice the rounded height, and one more for a reversed face
    f64 area;  // as a share of the tile
} Patch;

typedef struct {
    Slabs *slabs;
    LIST(Patch) patches;
    size_t visits;
    bool out_of_memory;
} Finder;

typedef struct {
    Vec corners[MAX_CORNERS];
    int count;
} Polygon;

// Keeps the part that is to the left of the line from a to b.
static Polygon clip(const Polygon *whole, Vec a, Vec b) {
    Polygon part = {.count = 0};
    for (int i = 0; i < whole->count && part.count + 2 <= MAX_CORNERS; i++) {
        Vec from = whole->corners[i], to = whole->corners[(i + 1) % whole->count];
        f64 before = cross(sub(b, a), sub(from, a)), after = cross(sub(b, a), sub(to, a));
        if (before >= 0) part.corners[part.count++] = from;
        if ((before >= 0) != (after >= 0))
            part.corners[part.count++] = along(from, sub(to, from), before / (before - after));
    }
    return part;
}

static bool contains(const Vec face[3], Vec point) {
    bool inside = true;
    for (int i = 0; i < 3; i++)
        inside &= cross(sub(face[(i + 1) % 3], face[i]), sub(point, face[i])) >= -1e-9;
    return inside;
}

// The face is in tiles, from the corner of this one.
static Patch patch_of(const Vec face[3]) {
    Polygon part = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, 4};
    for (int i = 0; i < 3; i++) part = clip(&part, face[i], face[(i + 1) % 3]);
    Patch patch = {0};
    for (int i = 0; i < part.count; i++)
        patch.area += cross(part.corners[i], part.corners[(i + 1) % part.count]) / 2;
    if (patch.area == 1) patch.samples = ~0ull;
    for (int i = 0; patch.area > 0 && patch.area != 1 && i < SAMPLES * SAMPLES; i++) {
        Vec point = vec((i % SAMPLES + 0.5) / SAMPLES, (i / SAMPLES + 0.5) / SAMPLES);
        patch.samples |= (u64)contains(face, point) << i;
    }
    return patch;
}

static void add_face(Finder *finder, const Vec face[3], int level) {
    const Slabs *slabs = finder->slabs;
    Vec low = face[0], high = face[0];
    for (int i = 1; i < 3; i++) {
        low = vec(min(low.x, face[i].x), min(low.y, face[i].y));
        high = vec(max(high.x, face[i].x), max(high.y, face[i].y));
    }
    for (int y = (int)clamp(low.y, 0, slabs->down); y < min(high.y, slabs->down); y++) {
        for (int x = (int)clamp(low.x, 0, slabs->across); x < min(high.x, slabs->across); x++) {
            if (finder->visits++ >= MAX_VISITS || finder->patches.count == MAX_PATCHES) return;
            Vec corner = vec(x, y);
            Patch patch =
                patch_of((Vec[]){sub(face[0], corner), sub(face[1], corner), sub(face[2], corner)});
            patch.tile = y * (slabs->across + 1) + x, patch.level = level;
            if (patch.area > 0) LIST_PUSH(finder, finder->patches, patch);
        }
    }
}

static int compare_patches(const void *left, const void *right) {
    const Patch *a = left, *b = right;
    if (a->level != b->level) return a->level < b->level ? -1 : 1;
    if (a->tile != b->tile) return a->tile < b->tile ? -1 : 1;
    // The order of a sum must not depend on the C library's sort.
    return (a->area > b->area) - (a->area < b->area);
}

// Leaves a patch for each tile that is covered at each level, in order, and returns their count.
static size_t join_patches(Patch *patches, size_t count) {
    if (count) qsort(patches, count, sizeof *patches, compare_patches);
    size_t joined = 0;
    for (size_t i = 0; i < count;) {
        Patch whole = patches[i++];
        for (; i < count && patches[i].tile == whole.tile && patches[i].level == whole.level; i++)
            whole.area += patches[i].area, whole.samples |= patches[i].samples;
        if (whole.samples == ~0ull && fabs(whole.area - 1) < AREA_TOLERANCE)
            patches[joined++] = whole;
    }
    return joined;
}

static void keep_widest_levels(Slabs *slabs, const Patch *patches, size_t count) {
    struct {
        size_t first, count;
    } kept[MAX_SLAB_HEIGHTS + 1];
    int levels = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && patches[end].level == patches[first].level) end++;
        kept[levels].first = first, kept[levels++].count = end - first;
        if (levels <= MAX_SLAB_HEIGHTS) continue;
        int least = 0;
        for (int i = 1; i < levels; i++) least = kept[i].count < kept[least].count ? i : least;
        for (levels--; least < levels; least++) kept[least] = kept[least + 1];
    }
    for (int level = 0; level < levels; level++) {
        const Patch *own = patches + kept[level].first;
        slabs->heights[level] = (f32)((own->level & ~1) / (2 * LEVELS_PER_METRE));
        for (size_t i = 0; i < kept[level].count; i++) slabs->tiles[own[i].tile] |= 1ull << level;
    }
}

bool slabs_find(Slabs *slabs, Vec size, const f32 *vertices, const u32 *corners, u32 count) {
    *slabs = (Slabs){0};
    if (size.x * size.y > (f64)MAX_TILES * SLAB_TILE * SLAB_TILE) count = 0;
    if (count) slabs->across = (u32)(size.x / SLAB_TILE), slabs->down = (u32)(size.y / SLAB_TILE);
    Finder finder = {.slabs = slabs};
    for (const u32 *own = corners; own < corners + 3 * (size_t)count; own += 3) {
        Vec face[3];
        int levels[3];
        for (int i = 0; i < 3; i++) {
            const f32 *at = vertices + 3 * (size_t)own[i];
            face[i] = vec(at[0] / SLAB_TILE, at[1] / SLAB_TILE);
            levels[i] = floor_int(clamp(at[2], -HIGHEST, HIGHEST) * LEVELS_PER_METRE + 0.5);
        }
        if (levels[0] != levels[1] || levels[0] != levels[2] ||
            abs(levels[0]) >= HIGHEST * LEVELS_PER_METRE)
            continue;
        // The two sides of a sheet must not add up.
        bool reversed = cross(sub(face[1], face[0]), sub(face[2], face[0])) < 0;
        add_face(&finder, (Vec[]){face[0], face[1 + reversed], face[2 - reversed]},
                 2 * levels[0] + reversed);
    }
    slabs->tiles = calloc((size_t)(slabs->across + 1) * (slabs->down + 1), sizeof *slabs->tiles);
    bool made = slabs->tiles && !finder.out_of_memory;
    Patch *patches = finder.patches.items;
    if (made) keep_widest_levels(slabs, patches, join_patches(patches, finder.patches.count));
    free(patches);
    return made;
}

void slabs_free(Slabs *slabs) { free(slabs->tiles); }
