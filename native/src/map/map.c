#include "map/map.h"

#include <string.h>

#include "core/world.h"
#include "map/air_graph.h"
#include "map/obstacles.h"

// A span is so many cells of a row, worked out together: one for each bit of a word.
enum { SPAN = 64 };

CellRect map_clip(const Map *map, int column, int row, int columns, int rows) {
    return (CellRect){(int)clamp(column, 0, map->width), (int)clamp(row, 0, map->height),
                      (int)clamp((f64)column + columns, 0, map->width),
                      (int)clamp((f64)row + rows, 0, map->height)};
}

CellRect map_door_rect(const Map *map, const Door *door) {
    return map_clip(map, door->column, door->row, door->columns, door->rows);
}

static CellFlags terrain_flags(const Terrain *terrain) {
    return (CellFlags)((terrain->blocked ? CELL_SOLID | CELL_BARRED : 0) |
                       (terrain->opaque ? CELL_OPAQUE : 0) | (terrain->edge ? CELL_EDGE : 0) |
                       (terrain->hiding ? CELL_HIDING : 0) |
                       (terrain->harm > 0 ? CELL_HARMFUL | CELL_BARRED : 0));
}

// Writing only what differs leaves the pages of open ground untouched.
static void put(u64 *word, u64 bits) {
    if (*word != bits) *word = bits;
}

// A bit for each of 64 bytes: whether it has the flag.
static u64 bits_of(const u8 bytes[SPAN], u8 flag) {
    u64 bits = 0, eight;
    for (int i = 0; i < SPAN; i += 8) {
        memcpy(&eight, bytes + i, sizeof eight);
        bits |= ((eight / flag & 0x0101010101010101u) * 0x0102040810204080u >> 56) << i;
    }
    return bits;
}

// The heights of a span and of the cell at either end. Off the map, the edge goes on.
static const f32 *span_heights(const Map *map, int x, int y, f32 spare[SPAN + 2]) {
    y = min_int(max_int(y, 0), map->height - 1);
    const f32 *row = map->heights + map_index(map, (Cell){0, y});
    if (x > 0 && x + SPAN < map->width) return row + x - 1;
    for (int i = 0; i < SPAN + 2; i++)
        spare[i] = row[min_int(max_int(x - 1 + i, 0), map->width - 1)];
    return spare;
}

// Adds CELL_UNEVEN and CELL_VOID to a span's flags, and notes its cliffs. Sets `steep` for the
// cells that have a cliff on any side.
static void refresh_slopes(Map *map, int x, int y, u8 flags[restrict SPAN],
                           u8 steep[restrict SPAN]) {
    f32 spare[3][SPAN + 2];
    const f32 *above = span_heights(map, x, y - 1, spare[0]),
              *own = span_heights(map, x, y, spare[1]),
              *below = span_heights(map, x, y + 1, spare[2]);
    u8 east[SPAN], south[SPAN];
    u32 differs[SPAN], any = 0;
    for (int i = 0; i < SPAN; i++) {
        f32 z = own[i + 1];
        differs[i] = (above[i] != z) | (above[i + 1] != z) | (above[i + 2] != z) | (own[i] != z) |
                     (own[i + 2] != z) | (below[i] != z) | (below[i + 1] != z) |
                     (below[i + 2] != z);
        any |= differs[i];
        if (z <= NO_FLOOR) flags[i] = CELL_VOID | CELL_SOLID | CELL_BARRED;
    }
    for (int i = 0; any && i < SPAN; i++) {
        flags[i] |= (u8)(differs[i] * CELL_UNEVEN);
        east[i] = fabs((f64)own[i + 1] - own[i + 2]) > map->max_step;
        south[i] = fabs((f64)own[i + 1] - below[i + 1]) > map->max_step;
        steep[i] = east[i] | south[i] | (fabs((f64)own[i + 1] - own[i]) > map->max_step) |
                   (fabs((f64)own[i + 1] - above[i + 1]) > map->max_step);
    }
    put(map_bits(map, map->cliffs_east, y) + x / SPAN, any ? bits_of(east, 1) : 0);
    put(map_bits(map, map->cliffs_south, y) + x / SPAN, any ? bits_of(south, 1) : 0);
}

// Works out a span from its terrain and heights alone. Gives its bits for the two planes.
static void refresh_span(Map *map, int x, int y, u64 *hinders_sight, u64 *hinders_feet) {
    size_t first = map_index(map, (Cell){x, y}), count = (size_t)min_int(SPAN, map->width - x);
    const u8 *terrain = map->terrain + first;
    u8 flags[SPAN] = {0}, rough[SPAN] = {0}, steep[SPAN] = {0}, hinders[SPAN], all = 0;
    CellFlags of_terrains = map->terrain_flags[*terrain];
    if (!memcmp(terrain, terrain + 1, count - 1)) {
        memset(flags, (u8)of_terrains, count);
        memset(rough, map->terrain_rough[*terrain], count);
    } else {
        for (size_t i = 0; i < count; i++) {
            of_terrains |= map->terrain_flags[terrain[i]];
            flags[i] = (u8)map->terrain_flags[terrain[i]],
            rough[i] = map->terrain_rough[terrain[i]];
        }
    }
    if (map->has_heights) refresh_slopes(map, x, y, flags, steep);
    memset(flags + count, 0, SPAN - count);
    memset(steep + count, 0, SPAN - count);
    if (memcmp(map->flags + first, flags, count)) memcpy(map->flags + first, flags, count);
    u8 stops_lines = map->triangles ? CELL_OPAQUE : CELL_OPAQUE | CELL_UNEVEN;
    for (int i = 0; i < SPAN; i++) {
        all |= flags[i];
        hinders[i] =
            (u8)((rough[i] | steep[i] | ((flags[i] & ~(PASSIVE_CELL_FLAGS | CELL_UNEVEN)) != 0)) |
                 ((flags[i] & stops_lines) != 0) << 1);
    }
    const CellFlags BARRIERS = ~(CellFlags)(STORED_CELL_FLAGS | PASSIVE_CELL_FLAGS);
    for (size_t i = 0; of_terrains & BARRIERS && i < count; i++)
        hinders[i] |= (map->terrain_flags[terrain[i]] & BARRIERS) != 0;
    *hinders_feet = bits_of(hinders, 1);
    *hinders_sight = all ? bits_of(hinders, 2) : 0;
    put(map_bits(map, map->solid, y) + x / SPAN, all & CELL_SOLID ? bits_of(flags, CELL_SOLID) : 0);
    put(map_bits(map, map->barred, y) + x / SPAN,
        all & CELL_BARRED ? bits_of(flags, CELL_BARRED) : 0);
    map->has_rough = map->has_rough || bits_of(rough, 1);
    map->has_harm |= (all & CELL_HARMFUL) != 0;
    map->has_hiding |= (of_terrains & CELL_HIDING) != 0;
    map->has_terrain_flags |= of_terrains > STORED_CELL_FLAGS;
    map->has_edges |= (all & CELL_EDGE) != 0;
}

// Takes the bits of eight spans, one above another.
static void set_tiles(BitPlane *plane, int x, int y, const u64 rows[8]) {
    bool alike = !memcmp(rows, rows + 1, 7 * sizeof *rows);
    for (int left = 0; left < SPAN && x + left < plane->width; left += 8) {
        u64 tile = (rows[0] >> left & 0xFF) * (alike ? 0x0101010101010101u : 1);
        for (int row = 1; !alike && row < 8; row++) tile |= (rows[row] >> left & 0xFF) << 8 * row;
        bit_plane_set_tile(plane, x + left, y, tile);
    }
}

// For the tile that has its corner at a cell.
static void refresh_level(Map *map, Cell corner) {
    u64 flags = 0;
    size_t count = (size_t)min_int(8, map->width - corner.x);
    for (int y = corner.y; y < min_int(corner.y + 8, map->height); y++) {
        u64 eight = 0;
        const u8 *row = map->flags + map_index(map, (Cell){corner.x, y});
        if (count == 8) memcpy(&eight, row, 8);
        else memcpy(&eight, row, count);
        flags |= eight;
    }
    f32 level =
        flags & CELL_UNEVEN * 0x0101010101010101u ? NAN : map->heights[map_index(map, corner)];
    f32 *own = map_level_entry(map, corner);
    if (*own != level) *own = level;
}

// One row of tiles.
static void refresh_band(Map *map, int x0, int x1, int y) {
    u64 sight[MAX_MAP_SIDE / SPAN][8], feet[MAX_MAP_SIDE / SPAN][8];
    for (int row = 0; row < 8; row++) {
        for (int x = x0; x < x1; x += SPAN) {
            u64 *own_sight = &sight[x / SPAN][row], *own_feet = &feet[x / SPAN][row];
            if (y + row < map->height) refresh_span(map, x, y + row, own_sight, own_feet);
            else *own_sight = *own_feet = 0;
        }
    }
    for (int x = x0; x < x1; x += SPAN) {
        set_tiles(&map->hinders_sight, x, y, sight[x / SPAN]);
        set_tiles(&map->hinders_feet, x, y, feet[x / SPAN]);
    }
    for (int x = x0; map->has_heights && x < x1; x += 8) refresh_level(map, (Cell){x, y});
    for (int x = x0; map->triangles && x < x1; x += 8) {
        if (map->hinders_sight.tiles[bit_plane_tile(&map->hinders_sight, x, y)])
            bit_plane_set(&map->opaque_tiles, x / 8, y / 8, true);
    }
}

// The layer on which a door covers a column; -1 if no surface there is near it.
static int door_layer(const Map *map, const Door *door, Cell c) {
    if (!has_floors(map)) return 0;
    const Map *layer = surfaces_nearest(map, c, door->z);
    return fabs(map_height(layer, c) - door->z) < STOREY ? layer->layer : -1;
}

static void shut_cell(Map *layer, Cell c, bool locked) {
    layer->flags[map_index(layer, c)] |=
        (u8)(CELL_SOLID | CELL_OPAQUE | CELL_SHUT | (locked ? CELL_BARRED : 0));
    map_bits(layer, layer->solid, c.y)[c.x / SPAN] |= 1ull << c.x % SPAN;
    map_bits(layer, layer->barred, c.y)[c.x / SPAN] |= (u64)locked << c.x % SPAN;
    bit_plane_set(&layer->hinders_sight, c.x, c.y, true);
    if (layer->triangles) bit_plane_set(&layer->opaque_tiles, c.x / 8, c.y / 8, true);
    bit_plane_set(&layer->hinders_feet, c.x, c.y, true);
}

void map_shut_door(Map *map, const Door *door, CellRect within) {
    if (door->state == DOOR_OPEN || door->row >= within.y1 || door->column >= within.x1) return;
    bool locked = door->state == DOOR_LOCKED;
    CellRect own = map_door_rect(map, door);
    for (int y = max_int(own.y0, within.y0); y < min_int(own.y1, within.y1); y++) {
        for (int x = max_int(own.x0, within.x0); x < min_int(own.x1, within.x1); x++) {
            int k = door_layer(map, door, (Cell){x, y});
            if (k >= 0) shut_cell(map->layers[k], (Cell){x, y}, locked);
        }
    }
}

static void share_summaries(Map *to, const Map *from) {
    to->has_heights |= from->has_heights;
    to->has_rough |= from->has_rough;
    to->has_harm |= from->has_harm;
    to->has_hiding |= from->has_hiding;
    to->has_edges |= from->has_edges;
    to->has_terrain_flags |= from->has_terrain_flags;
}

// Refreshes the whole of each span and tile that the rectangle touches.
void map_refresh(World *w, CellRect rect) {
    air_graph_forget(w, rect.x0, rect.y0, rect.x1, rect.y1);
    Map *map = &w->map;
    rect =
        (CellRect){rect.x0 & -SPAN, rect.y0 & -8, min_int((rect.x1 + SPAN - 1) & -SPAN, map->width),
                   min_int((rect.y1 + 7) & -8, map->height)};
    for (int k = 0; k < map->layer_count; k++) {
        for (int y = rect.y0; y < rect.y1; y += 8)
            refresh_band(map->layers[k], rect.x0, rect.x1, y);
        share_summaries(map, map->layers[k]);
    }
    for (int k = 1; k < map->layer_count; k++) share_summaries(map->layers[k], map);
    for (u32 door = 0; door < w->used[TABLE_DOORS]; door++)
        map_shut_door(map, &w->doors[door], rect);
    if (map->obstacles) obstacles_bar_cells(map, rect);
}

void gar_map_set_terrain(World *w, u8 index, const Terrain *terrain) {
    for (int k = 0; k < w->map.layer_count; k++) {
        Map *layer = w->map.layers[k];
        layer->terrains[index] = *terrain;
        layer->terrains[index].cost = clamp(terrain->cost, 1, 100);
        layer->terrain_flags[index] = terrain_flags(terrain);
        layer->terrain_rough[index] = layer->terrains[index].cost != 1;
    }
}

void gar_map_set_base(World *w, int layer, f64 height) {
    if (map_layer_by_index(w, layer) && is_sane(height)) w->map.layers[layer]->base = height;
}

static void offset_plane(BitPlane *plane, int layer) {
    size_t tiles = (size_t)layer * bit_plane_tiles(plane);
    plane->tiles += tiles;
    plane->nearness += tiles * BLOCKS_IN_A_TILE;
}

void map_make_layers(Map *map, Map *upper) {
    map->has_heights = has_floors(map);
    for (int k = 0; k < map->layer_count; k++) map->layers[k] = k ? &upper[k - 1] : map;
    for (int k = 1; k < map->layer_count; k++) {
        Map *layer = map->layers[k];
        size_t rows = (size_t)k * (size_t)map->height, cells = rows * (size_t)map->width;
        size_t words = rows * (size_t)map->row_words;
        *layer = *map;
        layer->layer = k;
        layer->flags += cells;
        layer->levels += k;
        offset_plane(&layer->hinders_sight, k);
        offset_plane(&layer->hinders_feet, k);
        layer->solid += words, layer->barred += words;
        layer->cliffs_east += words, layer->cliffs_south += words;
    }
}

void map_point_at_cells(World *w) {
    size_t cells = (size_t)w->map.width * (size_t)w->map.height;
    for (int k = 0; k < w->map.layer_count; k++) {
        w->map.layers[k]->terrain = (u8 *)w->terrain_memory->data + (size_t)k * cells;
        w->map.layers[k]->heights = (f32 *)w->height_memory->data + (size_t)k * cells;
    }
}

bool map_own_cells(World *w, bool terrains, bool heights) {
    bool owned = (!terrains || shared_make_own(&w->terrain_memory)) &&
                 (!heights || shared_make_own(&w->height_memory));
    w->out_of_memory |= !owned;
    map_point_at_cells(w);
    return owned;
}

bool gar_map_shares_cells(const World *w) {
    return shared_has_others(w->terrain_memory) || shared_has_others(w->height_memory);
}

// Writing only what differs leaves the pages of level ground untouched.
static void set_height(Map *map, Cell c, f32 height) {
    if (map->heights[map_index(map, c)] == height) return;
    map->heights[map_index(map, c)] = height;
    *map_level_entry(map, c) = NAN;
}

// As set_height, for the cells of a row from x0 up to x1.
static void set_heights(Map *map, int x0, int x1, int y, f32 height) {
    f32 *row = map->heights + map_index(map, (Cell){0, y});
    if (height == 0) {
        for (int x = x0; x < x1; x++) {
            f32 *level = map_level_entry(map, (Cell){x, y});
            if (*level == 0) x |= 7;
            else if (row[x] != 0) row[x] = height, *level = NAN;
        }
    } else if (x0 < x1) {
        for (int x = x0; x < x1; x++) row[x] = height;
        for (int x = x0; x < x1; x = (x | 7) + 1) *map_level_entry(map, (Cell){x, y}) = NAN;
    }
}

void map_set_all_cells(Map *map, const u8 *terrains, const f32 *heights) {
    size_t cells = (size_t)map->width * (size_t)map->height;
    memcpy(map->terrain, terrains, cells * (size_t)map->layer_count);
    map->has_heights = heights != NULL || has_floors(map);
    for (int k = 0; heights && k < map->layer_count; k++) {
        for (int y = 0; y < map->height; y++) {
            for (int x = 0; x < map->width; x++, heights++)
                set_height(map->layers[k], (Cell){x, y},
                           is_sane(*heights) ? (f32)max(*heights, NO_FLOOR) : 0);
        }
    }
}

void map_set_cells(Map *map, CellRect rect, int terrain, f64 height) {
    map->has_heights |= is_sane(height) && height != 0;
    for (int y = rect.y0; y < rect.y1 && rect.x0 < rect.x1; y++) {
        u8 *first = map->terrain + map_index(map, (Cell){rect.x0, y});
        if (terrain >= 0) memset(first, terrain, (size_t)(rect.x1 - rect.x0));
        if (is_sane(height)) set_heights(map, rect.x0, rect.x1, y, (f32)height);
    }
}

Map *map_layer_by_index(const World *w, int layer) {
    return layer >= 0 && layer < w->map.layer_count ? w->map.layers[layer] : NULL;
}

const u8 *gar_map_terrains(const World *w) { return w->map.terrain; }
const f32 *gar_map_heights(const World *w) { return w->map.has_heights ? w->map.heights : NULL; }

u32 gar_map_displaced(const World *w, int layer, int column, int row, int columns, int rows,
                      bool solid, f64 height) {
    CellRect rect = map_clip(&w->map, column, row, columns, rows);
    u32 count = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        Cell c = map_cell(&w->map, w->bodies[slot].at);
        count += c.x >= rect.x0 && c.x < rect.x1 && c.y >= rect.y0 && c.y < rect.y1 &&
                 w->identities[slot].handle && layer_of(w, slot)->layer == layer &&
                 (solid || w->bodies[slot].z - height > w->map.max_step);
    }
    return count;
}

u32 gar_map_count_solid(const World *w, int layer, int column, int row, int columns, int rows) {
    CellRect rect = map_clip(&w->map, column, row, columns, rows);
    u32 count = 0;
    const Map *map = map_layer_by_index(w, layer);
    for (int y = rect.y0; map && y < rect.y1; y++) {
        const u64 *solid = map_bits(map, map->solid, y);
        for (int x = rect.x0; x < rect.x1; x = (x | 63) + 1) {
            u64 bits = solid[x / SPAN] >> x % SPAN;
            count += (u32)__builtin_popcountll(bits << max_int(SPAN - (rect.x1 - x), 0));
        }
    }
    return count;
}

u32 gar_map_count(const World *w, int layer, int column, int row, int columns, int rows,
                  CellFlags flags) {
    CellRect rect = map_clip(&w->map, column, row, columns, rows);
    u32 count = 0;
    const Map *map = map_layer_by_index(w, layer);
    for (int y = rect.y0; map && y < rect.y1; y++) {
        for (int x = rect.x0; x < rect.x1; x++) {
            count += map_flags_among(map, (Cell){x, y}, flags) != 0;
        }
    }
    return count;
}

// With a NaN height, the lowest layer is also the one that is under it.
int gar_map_layer(const World *w, f64 x, f64 y, f64 z) {
    return map_layer_under(&w->map, vec(x, y), z)->layer;
}

CellFlags gar_map_flags(const World *w, f64 x, f64 y, f64 z) {
    return map_flags(map_layer_under(&w->map, vec(x, y), z), map_cell(&w->map, vec(x, y)));
}

f64 gar_map_ground(const World *w, f64 x, f64 y, f64 z) {
    return map_ground(map_layer_under(&w->map, vec(x, y), z), vec(x, y));
}

f64 gar_map_nearest_ground(const World *w, f64 x, f64 y, f64 z) {
    return map_ground(map_layer_nearest(&w->map, vec(x, y), z), vec(x, y));
}

int gar_door_at(const World *w, f64 x, f64 y, f64 z) {
    int layer = gar_map_layer(w, x, y, z);
    Cell c = map_cell(&w->map, vec(x, y));
    for (u32 index = 0; index < w->used[TABLE_DOORS]; index++) {
        const Door *door = &w->doors[index];
        if (c.x >= door->column && c.x < door->column + door->columns && c.y >= door->row &&
            c.y < door->row + door->rows && door_layer(&w->map, door, c) == layer) {
            return (int)index;
        }
    }
    return -1;
}
