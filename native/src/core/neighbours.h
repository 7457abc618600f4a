// Keeps the spatial hash sorted, and finds the living actors near a point or a segment.
#pragma once

#include "core/surfaces.h"

// Sorts the living actors again if any has spawned, gone, moved or changed side.
void neighbours_refresh(World *w);
// Makes a spawned or teleported actor findable without a new sort.
void neighbours_add_newcomer(World *w, u32 slot);
// Whether a circle overlaps the body of any living actor on its floor.
bool neighbours_any_touching(World *w, Spot place, f64 radius);

// Fills w->gathered with the living actors within a radius, in slot order. It is exact at any point
// of a tick. It finds nobody if `at` is off the map, however large the radius.
void neighbours_gather(World *w, Vec at, f64 radius);

// Whether any living actor within a radius passes a test.
typedef bool (*SlotTest)(const World *w, u32 slot, const void *context);
bool neighbours_any(World *w, Vec at, f64 radius, SlotTest test, const void *context);

// As neighbours_gather, for the actors whose bodies come within a margin of a segment.
void neighbours_gather_along(World *w, Vec from, Vec to, f64 margin);
