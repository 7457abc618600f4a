// Bakes a level's triangles into layers of cells. It needs no world.
//
// The stages, each in a file of its own:
//
//   bake_solids.h    what is solid in each column
//   bake_surfaces.h  which tops of solids are ground, and where walls stand beside it
//   bake_layers.h    which layer each of those goes into
//
// What the rest of the library may rely on:
// - Two cells of one column are more than two steps apart in height, or else `headroom` apart.
// - Where a column is solid at the height of a body on the ground beside it, that column has a
//   BAKED_WALL cell at about that height. So a neighbour with no floor, or with lower ground, is a
//   drop. Two kinds of column do without, since a layer is costly: one whose lowest cell is ground
//   that is too high a step but within `headroom`, and one with a wall less than `headroom` below.
// - The cells of a level floor have exactly the same height.
#pragma once

#include "map/bake_types.h"

// [python]
// `vertices` has x, y and z for each, all finite, with x and y from the map's corner. `triangles`
// has three valid indexes for each, such that (b - a) x (c - a) points out of the solid.
Baked gar_bake(const BakeSettings *settings, const f32 *vertices, const u32 *triangles,
               u32 triangle_count);
void gar_bake_free(Baked *baked);
// [/python]
