// How far it is from one point to each cell near by, going round whatever is in the way.
#pragma once

#include "core/cells.h"

enum { FLOOD_REACH = 40, FLOOD_SIDE = 2 * FLOOD_REACH + 1, FLOOD_CELLS = FLOOD_SIDE * FLOOD_SIDE };

// Air passes doors and fences, and feet pass only where a path could.
typedef enum { FLOOD_AIR, FLOOD_FEET } Medium;

typedef struct Flood {
    Cell corner;
    int side;
    u16 steps[FLOOD_CELLS];
    u16 queue[FLOOD_CELLS];
    bool queued[FLOOD_CELLS];
} Flood;

// Spreads for so many metres, or FLOOD_REACH cells if that is less.
void flood_fill(Flood *flood, const Map *map, Vec from, f64 metres, Medium medium);
// INFINITY for a cell that it has not reached.
f64 flood_metres(const Flood *flood, const Map *map, Cell cell);
