// Light and shadow: lamps and carried torches, which walls block, and how much light falls on each
// actor.
#pragma once

#include "core/base.h"

// [python]
// Adds a lamp if `row` is negative, and otherwise changes that one. It stands `height` above the
// ground at (x, y, z). Returns its row, or -1 if there is no room or a value is out of range.
i64 gar_light_set(World *w, i64 row, const char *name, f64 x, f64 y, f64 z, f64 height, f64 radius,
                  f64 brightness, bool on);
void gar_light_remove(World *w, u32 row);

// The light that falls on a standing body at (x, y, z), from 0 to 1. `ambient` is that of the sky.
f64 gar_light_at(World *w, f64 x, f64 y, f64 z, f64 ambient);
// Works out the light on every player, and on each other actor whose turn it is to look.
void gar_update_exposure(World *w, f64 ambient);
// [/python]

void lights_free(World *w);
