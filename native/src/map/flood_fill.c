#include "map/flood_fill.h"

#include <string.h>

// Step costs. Their ratio is close to the square root of 2.
enum { STRAIGHT = 5, DIAGONAL = 7, UNREACHED = UINT16_MAX };

static bool passes(const Map *map, Cell from, Cell to, Medium medium) {
    CellFlags flags = map_flags(map, to);
    if (medium == FLOOD_FEET) return !(flags & CELL_BARRED) && map_steps(map, from, to);
    return flags & CELL_SHUT || (flags & (CELL_SOLID | CELL_OPAQUE)) != (CELL_SOLID | CELL_OPAQUE);
}

static int index_of(const Flood *flood, Cell cell) {
    int x = cell.x - flood->corner.x, y = cell.y - flood->corner.y;
    return x >= 0 && y >= 0 && x < flood->side && y < flood->side ? y * flood->side + x : -1;
}

void flood_fill(Flood *flood, const Map *map, Vec from, f64 metres, Medium medium) {
    int reach = (int)clamp(metres * map->per_metre + 1, 1, FLOOD_REACH);
    int most = (int)clamp(metres * map->per_metre * STRAIGHT, 0, reach * STRAIGHT);
    Cell start = map_cell(map, from);
    flood->corner = (Cell){start.x - reach, start.y - reach};
    flood->side = 2 * reach + 1;
    size_t cells = (size_t)(flood->side * flood->side), head = 0, tail = 0;
    memset(flood->steps, 0xFF, cells * sizeof *flood->steps);
    flood->queue[tail++] = (u16)index_of(flood, start);
    flood->steps[flood->queue[0]] = 0;
    while (head != tail) {
        int here = flood->queue[head++ % cells];
        flood->queued[here] = false;
        Cell c = {flood->corner.x + here % flood->side, flood->corner.y + here / flood->side};
        for (int way = 0; way < 9; way++) {
            Cell to = {c.x + way % 3 - 1, c.y + way / 3 - 1};
            bool diagonal = to.x != c.x && to.y != c.y;
            int steps = flood->steps[here] + (diagonal ? DIAGONAL : STRAIGHT),
                there = index_of(flood, to);
            if (there < 0 || steps > most || steps >= flood->steps[there] ||
                !passes(map, c, to, medium))
                continue;
            if (diagonal && !(passes(map, c, (Cell){c.x, to.y}, medium) &&
                              passes(map, c, (Cell){to.x, c.y}, medium)))
                continue;
            flood->steps[there] = (u16)steps;
            if (!flood->queued[there]) flood->queue[tail++ % cells] = (u16)there;
            flood->queued[there] = true;
        }
    }
}

f64 flood_metres(const Flood *flood, const Map *map, Cell cell) {
    int index = index_of(flood, cell);
    return index < 0 || flood->steps[index] == UNREACHED
               ? INFINITY
               : flood->steps[index] * map->cell / STRAIGHT;
}
