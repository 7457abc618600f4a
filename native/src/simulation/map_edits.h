// Changes cells, doors and links, and then brings paths and bodies up to date with them.
#pragma once

#include "map/map.h"

// [python]
// Takes a terrain index for each cell, row by row and layer by layer, and a height for each or
// NULL. Add the doors afterwards.
void gar_map_load(World *w, const u8 *terrains, const f32 *heights);
// If the two worlds have the same terrains, they keep one copy until either edits it. Either may be
// freed first. False if they differ. No other thread may be editing `other`.
bool gar_map_share_terrains(World *w, const World *other);
// As gar_map_share_terrains, for heights.
bool gar_map_share_heights(World *w, const World *other);
// Changes a rectangle of a layer's cells, clipped to the map. A `terrain` of -1 or a NaN `height`
// keeps the old one. Bodies are pushed out of new walls, and the paths that it affects are planned
// again.
void gar_map_paint(World *w, int layer, int column, int row, int columns, int rows, int terrain,
                   f64 height);

// Adds a door over a rectangle of cells, in a DoorState. It stands on the surface that `z` means at
// its first cell. Returns its index, or -1 for a full table or a place off the map.
int gar_door_add(World *w, const char *name, int column, int row, int columns, int rows, f64 z,
                 u8 state);
// Adds a one-way off-mesh link of a LinkKind, from (x0, y0, z0) to (x1, y1, z1). `rule` is the bit,
// below 64, that a walker's link rules must have. `cost` is in metres of level ground, and crossing
// takes `ticks`. Returns its index, or -1 as gar_door_add does.
int gar_link_add(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, u8 kind, u8 rule,
                 f64 cost, u32 ticks);
// Removes a link, and drops any actor that is on it. Its index may be reused.
void gar_link_close(World *w, u32 link);
// Sets a door's DoorState. A door that shuts pushes bodies out. False for no such door or state.
bool gar_door_set(World *w, u32 door, u8 state);
// After a restore on an edited map: pushes bodies and drops out of walls, and plans again the paths
// that any cell may now block or shorten.
void gar_map_settle(World *w);
// [/python]

// Tells navigation that a rectangle of cells has changed, on any layer, and has the routes that
// this affects planned again. Its cost follows the rectangle and the number of actors, and not the
// map. Call sliced_paths_detach before the change, and map_refresh before this.
//
// `may_open` says that a way may have opened or become cheaper. Every actor that has no way to its
// goal then tries again, so something that moves on every tick should pass it only now and then.
void map_cells_changed(World *w, CellRect rect, bool may_open);

// Works out the flags again after the doors' table has been loaded.
void map_rebuild(World *w);
