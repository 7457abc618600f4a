// Standing orders: what a step tells a body to keep doing. Each replaces the one before.
#pragma once

#include "core/base.h"

// [python]
bool gar_stand(World *w, Handle actor);
// Ends in WAKE_ARRIVED or WAKE_STUCK.
bool gar_go(World *w, Handle actor, f64 x, f64 y, f64 within, u8 gait, bool aimed);
// The same for a goal that moves; `within` is the gap between the two bodies.
bool gar_approach(World *w, Handle actor, Handle other, f64 within, u8 gait, bool aimed);
// Keeps within weapon's reach of whoever is the target. Signals WAKE_IN_REACH or WAKE_NO_LINE
// while the weapon is ready, WAKE_TRAIL_ENDS where a lost target was, and WAKE_STUCK.
bool gar_engage(World *w, Handle actor, u8 gait, u8 style);
// Keeps its place on a ring round its target, or goes round and round. Signals WAKE_ARRIVED while
// it is there, and WAKE_TRAIL_ENDS.
bool gar_circle(World *w, Handle actor, bool orbit);
// Keeps a place so far behind and to the right of a leader. Signals WAKE_STUCK.
bool gar_follow(World *w, Handle actor, Handle leader, f64 behind, f64 right, f64 delay, f64 slack);
// Keeps its place in its battle group. Signals nothing.
bool gar_keep_formation(World *w, Handle actor);
// Adds to the desires that it is moving by; a sum of length 1 is full speed. Signals WAKE_STUCK.
bool gar_desire(World *w, Handle actor, f64 x, f64 y, u8 gait, bool aimed);

// Looks and aims for so many ticks, or until told otherwise if 0. A glance turns only the head.
// With AIM_NONE it looks at its target, or ahead.
bool gar_aim(World *w, Handle actor, u8 kind, f64 x, f64 y, u32 ticks, bool glance);
// Stands, and looks at nothing in particular: what is left when a step ends. If the step was
// interrupted, so is any action that holds the body.
bool gar_relax(World *w, Handle actor, bool interrupted);
// [/python]

void order_stand(World *w, u32 slot);
