#include "map/flood_fill.h"

#include <string.h>

#include "map/obstacles.h"

// Step costs. Their ratio is close to the square root of 2.
enum { STRAIGHT = 5, DIAGONAL = 7, UNREACHED = UINT16_MAX };

typedef struct {
    Flood *flood;
    bool minds_obstacles;
    int most; // steps
    size_t head, tail, room;
} Fill;

// The layer that a walker comes to in a neighbouring cell, or NULL.
static const Map *walk_to(const Fill *fill, const Map *layer, Cell from, Cell to) {
    const Map *next = map_step_to(layer, from, to);
    if (!next || map_flags(next, to) & CELL_BARRED) return NULL;
    return fill->minds_obstacles && cell_is_barred(next, to) ? NULL : next;
}

static int index_of(const Flood *flood, const Map *layer, Cell cell) {
    int x = cell.x - flood->corner.x, y = cell.y - flood->corner.y, side = flood->side;
    return x >= 0 && y >= 0 && x < side && y < side ? (layer->layer * side + y) * side + x : -1;
}

static void reach(Fill *fill, const Map *layer, Cell cell, int steps) {
    Flood *flood = fill->flood;
    int index = index_of(flood, layer, cell);
    if (index < 0 || steps > fill->most) return;
    if (!(flood->layers >> layer->layer & 1)) {
        size_t cells = (size_t)(flood->side * flood->side);
        memset(flood->steps + cells * (size_t)layer->layer, 0xFF, cells * sizeof *flood->steps);
        flood->layers |= 1u << layer->layer;
    }
    if (steps >= flood->steps[index]) return;
    flood->steps[index] = (u16)steps;
    if (!flood->queued[index]) flood->queue[fill->tail++ % fill->room] = (u32)index;
    flood->queued[index] = true;
}

static void spread(Fill *fill, const Map *layer, Cell c, int steps) {
    static const Cell SIDES[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    bool open[4];
    for (int i = 0; i < 4; i++) {
        Cell to = {c.x + SIDES[i].x, c.y + SIDES[i].y};
        const Map *next = walk_to(fill, layer, c, to);
        if ((open[i] = next)) reach(fill, next, to, steps + STRAIGHT);
    }
    for (int i = 0, j = 3; i < 4; j = i++) {
        Cell to = {c.x + SIDES[i].x + SIDES[j].x, c.y + SIDES[i].y + SIDES[j].y};
        const Map *next = open[i] && open[j] ? walk_to(fill, layer, c, to) : NULL;
        if (next) reach(fill, next, to, steps + DIAGONAL);
    }
}

static f64 farthest_cells(const Map *map) {
    return clamp(FLOOD_METRES * map->per_metre, FLOOD_LEAST_REACH, FLOOD_MOST_REACH);
}

f64 flood_reach(const Map *map) { return farthest_cells(map) * map->cell; }

void flood_fill(Flood *flood, const Map *map, Spot from, f64 metres, bool minds_obstacles) {
    f64 farthest = farthest_cells(map);
    int radius = (int)clamp(metres * map->per_metre + 1, 1, farthest), side = 2 * radius + 1;
    Cell start = map_cell(map, from.at);
    flood->corner = (Cell){start.x - radius, start.y - radius};
    flood->side = side;
    flood->layers = 0;
    Fill fill = {.flood = flood,
                 .minds_obstacles = minds_obstacles && map->obstacles,
                 .most = (int)clamp(metres * map->per_metre * STRAIGHT, 0, radius * STRAIGHT),
                 .room = (size_t)(side * side * map->layer_count)};
    reach(&fill, spot_layer(map, from), start, 0);
    while (fill.head != fill.tail) {
        int here = (int)flood->queue[fill.head++ % fill.room], row = here / side;
        flood->queued[here] = false;
        Cell c = {flood->corner.x + here % side, flood->corner.y + row % side};
        spread(&fill, map->layers[row / side], c, flood->steps[here]);
    }
}

f64 flood_metres(const Flood *flood, const Map *layer, Cell cell) {
    int index = flood->layers >> layer->layer & 1 ? index_of(flood, layer, cell) : -1;
    return index < 0 || flood->steps[index] == UNREACHED
               ? INFINITY
               : flood->steps[index] * layer->cell / STRAIGHT;
}
