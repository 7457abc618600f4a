// A distance field: how far each nearby cell is from one point, going round obstacles.
#pragma once

#include "core/cells.h"

enum { FLOOD_REACH = 40, FLOOD_SIDE = 2 * FLOOD_REACH + 1, FLOOD_CELLS = FLOOD_SIDE * FLOOD_SIDE };

// FLOOD_AIR passes doors and fences. FLOOD_FEET passes only where a path could.
typedef enum { FLOOD_AIR, FLOOD_FEET } Medium;

typedef struct Flood {
    Cell corner;
    int side;
    u16 steps[FLOOD_CELLS];
    u16 queue[FLOOD_CELLS];
    bool queued[FLOOD_CELLS];
} Flood;

// Fills `flood` out to `metres` from a point, or to FLOOD_REACH cells if that is less.
void flood_fill(Flood *flood, const Map *map, Vec from, f64 metres, Medium medium);
// The distance to a cell, or INFINITY if the fill has not reached it.
f64 flood_metres(const Flood *flood, const Map *map, Cell cell);
