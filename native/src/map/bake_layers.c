#include "map/bake_layers.h"

#include <stdlib.h>

#include "map/bake_solids.h"

enum { NO_LAYER = 0xFF };

// A patch, or the sheet that has grown from it. A tile's `group` is the sheet that it is in.
typedef struct {
    u32 index, size;
    u32 first, last; // its tiles, in a list through `next`
} Sheet;

typedef struct {
    u32 a, b, length; // a tile of each patch, and how many cells they touch along
} Border;

typedef struct {
    Bake *bake;
    Baked *baked;
    Tile *tiles;
    u32 *next; // by tile
    LIST(Sheet) sheets;
    LIST(Border) borders;
} Layering;

// Equal for tiles with as many floors under them and over them, and as many walls.
static u32 place_in_column(const Bake *bake, u32 tile) {
    u32 column = bake->tiles.items[tile].column, place = 0;
    for (u32 t = bake->first_tile[column]; t < bake->first_tile[column + 1]; t++) {
        place += bake->tiles.items[t].kind == BAKED_WALL ? 1 << 16 : t < tile ? 1 << 8 : 1;
    }
    return place;
}

static void add_patch(Layering *l, u32 seed) {
    Sheet patch = {(u32)l->sheets.count, 1, seed, seed};
    u32 place = place_in_column(l->bake, seed);
    l->tiles[seed].group = patch.index;
    for (u32 t = seed; t != NO_TILE; t = l->next[t]) {
        for (int side = 0; side < SIDES; side++) {
            u32 next = bake_step(l->bake, t, side);
            if (next == NO_TILE || l->tiles[next].group != NO_TILE) continue;
            if (place_in_column(l->bake, next) != place) continue;
            l->tiles[next].group = patch.index;
            patch.last = l->next[patch.last] = next;
            patch.size++;
        }
    }
    LIST_PUSH(l->bake, l->sheets, patch);
}

static int compare(u32 a, u32 b) { return (a > b) - (a < b); }

static int by_patches(const void *first, const void *second) {
    const Border *p = first, *q = second;
    return p->a != q->a ? compare(p->a, q->a) : compare(p->b, q->b);
}

static int longest_first(const void *first, const void *second) {
    const Border *p = first, *q = second;
    return p->length != q->length ? compare(q->length, p->length) : by_patches(p, q);
}

static int largest_first(const void *first, const void *second) {
    const Sheet *p = first, *q = second;
    return p->size != q->size ? compare(q->size, p->size) : compare(p->index, q->index);
}

static void find_borders(Layering *l) {
    for (u32 t = 0; t < l->bake->tiles.count; t++) {
        for (int side = EAST; side <= SOUTH && l->tiles[t].kind == BAKED_GROUND; side++) {
            u32 next = bake_step(l->bake, t, side);
            if (next == NO_TILE || l->tiles[next].group == l->tiles[t].group) continue;
            u32 a = l->sheets.items[l->tiles[t].group].first;
            u32 b = l->sheets.items[l->tiles[next].group].first;
            LIST_PUSH(l->bake, l->borders, (Border){a < b ? a : b, a < b ? b : a, 1});
        }
    }
    if (!l->borders.count) return;
    Border *borders = l->borders.items;
    qsort(borders, l->borders.count, sizeof *borders, by_patches);
    size_t count = 1;
    for (size_t i = 1; i < l->borders.count; i++) {
        if (by_patches(&borders[i], &borders[count - 1]) == 0) borders[count - 1].length++;
        else borders[count++] = borders[i];
    }
    l->borders.count = count;
    qsort(borders, count, sizeof *borders, longest_first);
}

static bool overlaps(const Layering *l, const Sheet *sheet, u32 other) {
    for (u32 t = sheet->first; t != NO_TILE; t = l->next[t]) {
        const u32 *column = &l->bake->first_tile[l->tiles[t].column];
        for (u32 k = column[0]; k < column[1]; k++) {
            if (l->tiles[k].group == other) return true;
        }
    }
    return false;
}

static void join(Layering *l, Border border) {
    Sheet *a = &l->sheets.items[l->tiles[border.a].group];
    Sheet *b = &l->sheets.items[l->tiles[border.b].group];
    Sheet *small = a->size < b->size ? a : b, *large = small == a ? b : a;
    if (a == b || overlaps(l, small, large->index)) return;
    for (u32 t = small->first; t != NO_TILE; t = l->next[t]) l->tiles[t].group = large->index;
    l->next[large->last] = small->first;
    large->last = small->last;
    large->size += small->size;
    small->size = 0;
}

static size_t cell_index(const Layering *l, int layer, u32 column) {
    return (size_t)layer * l->bake->columns + column;
}

static bool is_free(const Layering *l, int layer, u32 column) {
    return l->baked->heights[cell_index(l, layer, column)] == NO_FLOOR;
}

static void write_cell(Layering *l, int layer, u32 column, u8 kind, f32 height) {
    l->baked->heights[cell_index(l, layer, column)] = height;
    l->baked->kinds[cell_index(l, layer, column)] = kind;
}

// Puts the tile in that layer, or else in the first that is free. There always is one.
static void place(Layering *l, u32 t, int layer) {
    Tile *tile = &l->tiles[t];
    if (!is_free(l, layer, tile->column)) {
        for (layer = 0; !is_free(l, layer, tile->column);) layer++;
    }
    tile->layer = (u8)layer;
    write_cell(l, layer, tile->column, tile->kind, tile->height);
}

// The free layer in which the ground beside a wall is nearest to its height, or NO_LAYER.
static int layer_beside(const Layering *l, const Tile *wall) {
    int best = NO_LAYER;
    f64 nearest = bake_spacing(l->bake);
    for (int side = 0; side < SIDES_AND_CORNERS; side++) {
        u32 column = bake_beside(l->bake, wall->column, side);
        if (column == NO_TILE) continue;
        for (u32 t = l->bake->first_tile[column]; t < l->bake->first_tile[column + 1]; t++) {
            const Tile *ground = &l->tiles[t];
            f64 away = fabs(ground->height - wall->height);
            if (ground->kind == BAKED_GROUND && ground->layer != NO_LAYER && away < nearest &&
                is_free(l, ground->layer, wall->column))
                nearest = away, best = ground->layer;
        }
    }
    return best;
}

// Takes the layer in which least of the sheet's cells are taken. Of those, it takes the one that
// fewest walls want, and then the first.
static void place_sheet(Layering *l, const Sheet *sheet) {
    u64 costs[MAX_LAYERS] = {0};
    for (u32 t = sheet->first; t != NO_TILE; t = l->next[t]) {
        const u32 *column = &l->bake->first_tile[l->tiles[t].column];
        for (u32 k = column[0]; k < column[1]; k++) {
            const Tile *other = &l->tiles[k];
            if (other->layer != NO_LAYER) costs[other->layer] += (u64)1 << 32;
            int wanted = other->kind == BAKED_WALL ? layer_beside(l, other) : NO_LAYER;
            if (wanted != NO_LAYER) costs[wanted]++;
        }
    }
    int best = 0;
    for (int layer = 1; layer < l->baked->layers; layer++) {
        if (costs[layer] < costs[best]) best = layer;
    }
    for (u32 t = sheet->first; t != NO_TILE; t = l->next[t]) place(l, t, best);
}

static void place_walls(Layering *l) {
    for (u32 column = 0; column < l->bake->columns; column++) {
        u32 first = l->bake->first_tile[column], end = l->bake->first_tile[column + 1];
        int room = l->baked->layers; // for spare walls
        for (u32 t = first; t < end; t++) room -= !l->tiles[t].spare;
        u32 homeless[MAX_LAYERS], count = 0;
        for (u32 t = first; t < end; t++) {
            if (l->tiles[t].kind != BAKED_WALL) continue;
            if (l->tiles[t].spare && room-- <= 0) continue;
            int layer = layer_beside(l, &l->tiles[t]);
            if (layer == NO_LAYER) homeless[count++] = t;
            else place(l, t, layer);
        }
        for (u32 i = 0; i < count; i++) place(l, homeless[i], 0);
    }
}

// Whether a wall at this height would be well above the cell below it, and not just under a floor.
// It must not become the lowest cell under some ground either, which a point with no z would mean.
static bool has_room_for_wall(const Layering *l, u32 column, f64 height) {
    bool over = false, under = false;
    for (int layer = 0; layer < l->baked->layers; layer++) {
        f64 other = l->baked->heights[cell_index(l, layer, column)];
        if (other > height - bake_spacing(l->bake) && other < height + l->bake->settings.headroom)
            return false;
        over |= other > height && l->baked->kinds[cell_index(l, layer, column)] == BAKED_GROUND;
        under |= other < height && other > NO_FLOOR;
    }
    return under || !over;
}

// Spreads each wall through the solid that it is the face of, as far as its layer is free. A point
// deep in a thick wall is then not taken to be on the floor below.
static void fill_walls(Layering *l) {
    Tiles walls = {0};
    for (u32 t = 0; t < l->bake->tiles.count; t++) {
        if (l->tiles[t].kind == BAKED_WALL && l->tiles[t].layer != NO_LAYER)
            LIST_PUSH(l->bake, walls, l->tiles[t]);
    }
    for (size_t i = 0; i < walls.count; i++) {
        for (int side = 0; side < SIDES; side++) {
            Tile wall = walls.items[i];
            wall.column = bake_beside(l->bake, wall.column, side);
            if (wall.column == NO_TILE || !is_free(l, wall.layer, wall.column) ||
                !bake_is_solid(l->bake, wall.column, wall.height, l->bake->settings.max_step) ||
                !has_room_for_wall(l, wall.column, wall.height))
                continue;
            write_cell(l, wall.layer, wall.column, BAKED_WALL, wall.height);
            LIST_PUSH(l->bake, walls, wall);
        }
    }
    free(walls.items);
}

static void share_out(Layering *l) {
    Bake *bake = l->bake;
    for (u32 t = 0; t < bake->tiles.count; t++) {
        l->tiles[t].group = l->next[t] = NO_TILE;
        l->tiles[t].layer = NO_LAYER;
    }
    for (u32 t = 0; t < bake->tiles.count && !bake->out_of_memory; t++) {
        if (l->tiles[t].kind == BAKED_GROUND && l->tiles[t].group == NO_TILE) add_patch(l, t);
    }
    if (bake->out_of_memory) return;
    find_borders(l);
    for (size_t i = 0; i < l->borders.count; i++) join(l, l->borders.items[i]);
    qsort(l->sheets.items, l->sheets.count, sizeof(Sheet), largest_first);
    for (size_t i = 0; i < l->sheets.count && l->sheets.items[i].size; i++)
        place_sheet(l, &l->sheets.items[i]);
    place_walls(l);
    fill_walls(l);
}

void bake_layers(Bake *bake, Baked *baked) {
    size_t cells = (size_t)baked->layers * bake->columns;
    baked->kinds = bake_allocate(bake, cells, sizeof(u8));
    baked->heights = bake_allocate(bake, cells, sizeof(f32));
    Layering l = {.bake = bake, .baked = baked, .tiles = bake->tiles.items};
    l.next = bake_allocate(bake, bake->tiles.count, sizeof(u32));
    if (!bake->out_of_memory) {
        for (size_t i = 0; i < cells; i++) baked->heights[i] = NO_FLOOR;
        share_out(&l);
    }
    free(l.next);
    free(l.sheets.items);
    free(l.borders.items);
}
