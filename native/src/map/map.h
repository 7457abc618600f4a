// Terrains and queries on the map, and the flags that cells get from terrain, height and doors.
#pragma once

#include "core/cells.h"
#include "core/world_rows.h"

// [python]
void gar_map_set_terrain(World *w, u8 index, const Terrain *terrain);
const u8 *gar_map_terrains(const World *w);
// NULL while the whole map is at height 0.
const f32 *gar_map_heights(const World *w);

// How many actors gar_map_paint would move: out of a wall if it is `solid`, or into a fall.
u32 gar_map_displaced(const World *w, int column, int row, int columns, int rows, bool solid,
                      f64 height);
// How many cells of a rectangle stop a body.
u32 gar_map_count_solid(const World *w, int column, int row, int columns, int rows);
// How many cells of a rectangle have any of these flags.
u32 gar_map_count(const World *w, int column, int row, int columns, int rows, CellFlags flags);
// Off the map, everything is wall.
CellFlags gar_map_flags(const World *w, f64 x, f64 y);
f64 gar_map_ground(const World *w, f64 x, f64 y);

// -1 where there is no door.
int gar_door_at(const World *w, f64 x, f64 y);
// [/python]

// The first cell of each range is included and the last is not.
typedef struct {
    int x0, y0, x1, y1;
} CellRect;

// The part of a rectangle that is on the map.
CellRect map_clip(const Map *map, int column, int row, int columns, int rows);
CellRect map_door_rect(const Map *map, const Door *door);

// These write the cells alone. simulation/map_edits.h calls them, and updates paths and bodies.
// A terrain for each cell, row by row, and a height for each or NULL.
void map_set_all_cells(Map *map, const u8 *terrains, const f32 *heights);
// A terrain of -1 and a NaN height keep the old.
void map_set_cells(Map *map, CellRect rect, int terrain, f64 height);
// Works out the flags from terrains, heights and doors, for at least the cells of the patch.
void map_refresh(World *w, CellRect rect);
// Adds the flags of a door that is not open to its cells within a patch.
void map_shut_door(Map *map, const Door *door, CellRect within);
