// Bodies that are off the ground: on a link, thrown, or falling.
#pragma once

#include "core/base.h"

// [python]
// Throws a body by (x, y) metres over `ticks`. Walls stop it, but it can go over a drop. A placed
// body does not move. False if the actor is not alive or `ticks` is 0.
bool gar_push(World *w, Handle actor, f64 x, f64 y, u32 ticks);
// [/python]

// One tick on a link or of a fall. movement/flight.h moves a body that is flying.
void off_ground_update(World *w, u32 slot);
// Starts the off-mesh link at the actor's present waypoint, if that link is free.
void take_link(World *w, u32 slot);
// Puts a body on the ground at once. A body on a link goes back to where it entered.
void force_landing(World *w, u32 slot);
// Makes every actor on the link with this index fall to the link's start.
void drop_from_link(World *w, u32 link);
