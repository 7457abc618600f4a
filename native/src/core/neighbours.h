// Keeps the spatial hash sorted, and finds the living actors near a point or a segment.
#pragma once

#include "core/base.h"

// Sorts the living again if anyone has come, gone, moved or changed side.
void neighbours_refresh(World *w);
// Lists, in the hash's order, the entries whose marks have these bits of `mask` and no others.
u32 neighbours_marked(const World *w, u8 mask, u8 bits, u32 *entries);
void neighbours_add_newcomer(World *w, u32 slot);
bool neighbours_any_touching(World *w, Vec at, f64 radius);

// Leaves in w->gathered, by slot, the living within a radius. Good at any point of a tick.
void neighbours_gather(World *w, Vec at, f64 radius);

// Whether any of those passes a test. It stops at the first.
typedef bool (*SlotTest)(const World *w, u32 slot, const void *context);
bool neighbours_any(World *w, Vec at, f64 radius, SlotTest test, const void *context);

// As neighbours_gather, for those whose bodies come within a margin of a segment.
void neighbours_gather_along(World *w, Vec from, Vec to, f64 margin);
