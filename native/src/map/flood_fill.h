// A distance field: how far each nearby cell is from one position on foot, on any layer.
#pragma once

#include "core/surfaces.h"

// In cells. A fill reaches FLOOD_METRES, but no fewer and no more cells than these.
enum { FLOOD_LEAST_REACH = 40, FLOOD_MOST_REACH = 96, FLOOD_METRES = 24 };
enum { FLOOD_CELLS = (2 * FLOOD_MOST_REACH + 1) * (2 * FLOOD_MOST_REACH + 1) * MAX_LAYERS };

// It covers a square of cells. Only the memory that a fill uses is ever touched.
typedef struct Flood {
    Cell corner;
    int side;
    u32 layers; // a bit for each layer that it has reached
    u16 steps[FLOOD_CELLS];
    u32 queue[FLOOD_CELLS];
    bool queued[FLOOD_CELLS];
} Flood;

// The most metres that a fill reaches on this map.
f64 flood_reach(const Map *map);
// Fills `flood` out to `metres` from a position, or as far as it can reach. It passes only where a
// path could, but through parked obstacles unless it `minds_obstacles`.
void flood_fill(Flood *flood, const Map *map, Spot from, f64 metres, bool minds_obstacles);
// The distance to a cell of a layer, or INFINITY if the fill has not reached it.
f64 flood_metres(const Flood *flood, const Map *layer, Cell cell);
