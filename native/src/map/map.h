// Terrains and queries on the map, and the flags that cells get from terrain, height and doors.
#pragma once

#include "core/cells.h"
#include "core/world_rows.h"

// [python]
// Defines a terrain. Call it before gar_map_load. Its cost is clamped to between 1 and 100.
void gar_map_set_terrain(World *w, u8 index, const Terrain *terrain);
// Sets the height of a drawn floor.
void gar_map_set_base(World *w, int layer, f64 height);
// The terrain index of each cell, row by row and layer by layer.
const u8 *gar_map_terrains(const World *w);
// The height of each cell, in the same order. NULL while the whole map is at height 0.
const f32 *gar_map_heights(const World *w);
// Whether another world reads either of those arrays. If so, the next edit may move them.
bool gar_map_shares_cells(const World *w);

// How many actors in a rectangle of cells gar_map_paint would move: out of a wall if `solid`, or
// into a fall to the new `height`.
u32 gar_map_displaced(const World *w, int layer, int column, int row, int columns, int rows,
                      bool solid, f64 height);
// How many cells of a rectangle stop a body. Rectangles are in cells of one layer, and are clipped
// to the map.
u32 gar_map_count_solid(const World *w, int layer, int column, int row, int columns, int rows);
// How many cells of a rectangle have any of these flags.
u32 gar_map_count(const World *w, int layer, int column, int row, int columns, int rows,
                  CellFlags flags);
// The flags of the cell at (x, y, z). Off the map, they are those of a wall.
CellFlags gar_map_flags(const World *w, f64 x, f64 y, f64 z);
// The height of the ground at (x, y, z). Off the map, it is 0. Where there is no floor, it is
// NO_FLOOR.
f64 gar_map_ground(const World *w, f64 x, f64 y, f64 z);
// The height of the surface at (x, y) that is nearest to `z`, above or below. As gar_map_ground
// otherwise.
f64 gar_map_nearest_ground(const World *w, f64 x, f64 y, f64 z);
// The index of the layer that (x, y, z) is on.
int gar_map_layer(const World *w, f64 x, f64 y, f64 z);

// The index of the door that covers (x, y, z), or -1.
int gar_door_at(const World *w, f64 x, f64 y, f64 z);
// [/python]

// NULL for an index out of range.
Map *map_layer_by_index(const World *w, int layer);
// The part of a rectangle that is on the map.
CellRect map_clip(const Map *map, int column, int row, int columns, int rows);
CellRect map_door_rect(const Map *map, const Door *door);

// Shares the memory of layer 0, which was reserved for all layers, among `upper` and itself.
void map_make_layers(Map *map, Map *upper);
// Points each layer's terrains and heights into the world's memory for them.
void map_point_at_cells(World *w);
// Call before writing terrains or heights: copies those that another world reads. False if memory
// runs out.
bool map_own_cells(World *w, bool terrains, bool heights);

// These write the cells alone. simulation/map_edits.h calls them, and updates paths and bodies.
// A terrain for each cell of each layer, and a height for each or NULL.
void map_set_all_cells(Map *map, const u8 *terrains, const f32 *heights);
// A terrain of -1 and a NaN height keep the old.
void map_set_cells(Map *layer, CellRect rect, int terrain, f64 height);
// Works out the flags from terrains, heights and doors, and the cells that obstacles bar, for at
// least the cells of the rectangle on every layer.
void map_refresh(World *w, CellRect rect);
// Adds the flags of a door that is not open to its cells within a rectangle, each on the surface
// that is nearest in height to the door.
void map_shut_door(Map *map, const Door *door, CellRect within);
