// Changes cells, doors and links, and then brings paths and bodies up to date with them.
#pragma once

#include "core/base.h"

// [python]
// Takes a terrain for each cell, row by row, and a height for each or NULL. Add the doors after.
void gar_map_load(World *w, const u8 *terrains, const f32 *heights);
// Changes a rectangle of cells, clipped to the map. A terrain of -1 and a NaN height keep the old.
void gar_map_paint(World *w, int column, int row, int columns, int rows, int terrain, f64 height);

// These return the new index, or -1 for a full table or a place off the map.
int gar_door_add(World *w, const char *name, int column, int row, int columns, int rows, u8 state);
int gar_link_add(World *w, f64 x0, f64 y0, f64 x1, f64 y1, u8 kind, u8 rule, f64 cost, u32 ticks);
// For good: its row may be used again.
void gar_link_close(World *w, u32 link);
bool gar_door_set(World *w, u32 door, u8 state);
// [/python]

// Works out the flags again after the doors' table has been loaded.
void map_rebuild(World *w);
