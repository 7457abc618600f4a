#include "navigation/map_copy.h"

#include <string.h>

#include "core/world.h"
#include "map/obstacle_index.h"

// Six arrays for each layer, the links, two for obstacles, and each grid with its graph.
enum { MAX_COPIES = 6 * MAX_LAYERS + 3 + 6 * NAV_GRIDS };

// The map as it is seen by all sliced paths that were requested since it last changed.
struct MapCopy {
    World seen; // has only a map and links
    NavGrid nav_grids[NAV_GRIDS];
    NavGraph graphs[NAV_GRIDS];
    Map upper_layers[MAX_LAYERS - 1];
    World *live; // the world whose memory it reads; NULL once it has copies
    struct {
        void *memory;
        size_t bytes;
    } copies[MAX_COPIES];
    u32 copied, users;
};

static void *keep_copy(MapCopy *map_copy, const void *memory, size_t bytes) {
    void *copy = bytes ? memory_copy(memory, bytes) : NULL;
    map_copy->seen.out_of_memory |= bytes && !copy;
    map_copy->copies[map_copy->copied].memory = copy;
    map_copy->copies[map_copy->copied++].bytes = bytes;
    return copy;
}

#define COPY(pointer, count) (pointer) = keep_copy(map_copy, (pointer), (count) * sizeof *(pointer))

static void copy_layer(MapCopy *map_copy, Map *layer) {
    size_t cells = (size_t)layer->width * (size_t)layer->height;
    size_t tiles = bit_plane_tiles(&layer->hinders_feet);
    COPY(layer->flags, cells);
    // The slope of the ground depends on the terrain too: see surfaces_slope.
    bool reads_terrain = layer->has_rough || layer->has_terrain_flags || layer->has_heights;
    COPY(layer->terrain, reads_terrain ? cells : 0);
    COPY(layer->heights, layer->has_heights ? cells : 0);
    if (layer->layer) layer->levels = layer->layers[0]->levels + layer->layer;
    else COPY(layer->levels, tiles * (size_t)layer->layer_count);
    COPY(layer->hinders_feet.tiles, tiles);
    COPY(layer->hinders_feet.nearness, tiles * BLOCKS_IN_A_TILE);
}

// Only the searches over cells read the grid's bits, and they are for maps of one layer.
static void copy_navigation(MapCopy *map_copy, NavGrid *nav) {
    const Map *map = &map_copy->seen.map;
    COPY(nav->open[0].words, has_floors(map) ? 0 : bit_rows_words(&nav->open[0]));
    COPY(nav->open_columns.words, has_floors(map) ? 0 : bit_rows_words(&nav->open_columns));
    COPY(nav->graph->tiles, nav_graph_tiles(map, nav->graph));
    COPY(nav->graph->rects.items, nav->graph->rects.count);
    COPY(nav->graph->portals.items, nav->graph->portals.count);
    COPY(nav->graph->links.items, nav->graph->links.count);
}

static void copy_obstacles(MapCopy *map_copy) {
    Map *map = &map_copy->seen.map;
    ObstacleIndex *index = map->obstacles;
    if (!index) return;
    COPY(index, 1);
    if (index) COPY(index->rows, (size_t)index->words * 64);
    for (int k = 0; k < map->layer_count; k++) map->layers[k]->obstacles = index;
}

void sliced_paths_detach(World *w) {
    MapCopy *map_copy = w->map_copy;
    if (!map_copy) return;
    w->map_copy = NULL;
    map_copy->live = NULL;
    for (int k = 0; k < w->map.layer_count; k++) copy_layer(map_copy, map_copy->seen.map.layers[k]);
    copy_obstacles(map_copy);
    COPY(map_copy->seen.links, map_copy->seen.used[TABLE_LINKS]);
    for (NavGrid *nav = map_copy->nav_grids; nav < map_copy->nav_grids + NAV_GRIDS; nav++) {
        if (nav->cells) copy_navigation(map_copy, nav);
    }
}

void sliced_paths_detach_for_door(World *w) {
    for (int i = 0; w->map_copy && i < NAV_GRIDS; i++) {
        if (w->map_copy->nav_grids[i].barriers & CELL_SHUT) sliced_paths_detach(w);
    }
}

static void share_layers(MapCopy *map_copy, const Map *map) {
    Map *layers[MAX_LAYERS] = {&map_copy->seen.map};
    for (int k = 1; k < map->layer_count; k++) layers[k] = &map_copy->upper_layers[k - 1];
    for (int k = 0; k < map->layer_count; k++) {
        *layers[k] = *map->layers[k];
        memcpy(layers[k]->layers, layers, sizeof layers);
    }
}

MapCopy *map_copy_acquire(World *w) {
    if (!w->map_copy) {
        if (!(w->map_copy = calloc(1, sizeof *w->map_copy))) return NULL;
        w->map_copy->live = w;
        share_layers(w->map_copy, &w->map);
        w->map_copy->seen.links = w->links;
        w->map_copy->seen.used[TABLE_LINKS] = w->used[TABLE_LINKS];
    }
    w->map_copy->users++;
    return w->map_copy;
}

void map_copy_release(MapCopy *map_copy) {
    if (!map_copy || --map_copy->users) return;
    if (map_copy->live) map_copy->live->map_copy = NULL;
    for (u32 i = 0; i < map_copy->copied; i++)
        memory_release(map_copy->copies[i].memory, map_copy->copies[i].bytes);
    free(map_copy);
}

World *map_copy_world(MapCopy *map_copy) { return &map_copy->seen; }

NavGrid *map_copy_grid(MapCopy *map_copy, const NavGrid *live) {
    int index = nav_grid_index(live->cells, live->barriers);
    NavGrid *nav = &map_copy->nav_grids[index];
    *nav = *live;
    nav->graph = &map_copy->graphs[index];
    *nav->graph = *live->graph;
    return nav;
}
