// Keeps the spatial hash sorted, and finds the living actors near a point or a segment.
#pragma once

#include "core/base.h"

// Sorts the living again if anyone has come, gone, moved or changed side.
void grid_refresh(World *w);
// Lists, in the grid's order, the entries whose marks have these bits of `mask` and no others.
u32 grid_marked(const World *w, u8 mask, u8 bits, u32 *entries);
void grid_add_newcomer(World *w, u32 slot);
bool grid_anyone_touches(World *w, Vec at, f64 radius);

// Leaves in w->gathered, by slot, the living within a radius. Good at any point of a tick.
void grid_gather(World *w, Vec at, f64 radius);

// Whether any of those passes a test. It stops at the first.
typedef bool (*Test)(const World *w, u32 slot, const void *context);
bool grid_any(World *w, Vec at, f64 radius, Test test, const void *context);

// As grid_gather, for those whose bodies come within a margin of a segment.
void grid_gather_along(World *w, Vec from, Vec to, f64 margin);
