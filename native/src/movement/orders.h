// Standing orders: what a step tells a body to keep doing. Each replaces the one before.
// One that repeats it, or only moves its goal a little, keeps its route.
//
// `gait` is a Gait. With `aimed`, the actor faces its target or aim while it moves, and is slower.
// Each function returns false, and does nothing, if an actor is not alive or a number is not valid.
#pragma once

#include "core/base.h"

// [python]
// Stands where it is.
bool gar_stand(World *w, Handle actor);
// Goes to within `within` metres of (x, y, z). Ends with WAKE_ARRIVED or WAKE_STUCK.
bool gar_go(World *w, Handle actor, f64 x, f64 y, f64 z, f64 within, u8 gait, bool aimed);
// Lets the present order take a drop from which there is no way back. A chase always may.
bool gar_allow_one_way(World *w, Handle actor);
// As gar_go, toward another actor. `within` is the gap between the two bodies, in metres.
bool gar_approach(World *w, Handle actor, Handle other, f64 within, u8 gait, bool aimed);
// Keeps the actor's target within its weapon's reach, moving in a Style. While the weapon is ready
// it signals WAKE_IN_REACH and WAKE_STRIKE, or WAKE_NO_LINE. Also signals WAKE_STUCK, and
// WAKE_TRAIL_ENDS at the last known position of an unseen target.
bool gar_engage(World *w, Handle actor, u8 gait, u8 style);
// Keeps the actor's place on the ring round its target or, with `orbit`, circles the target.
// Signals WAKE_ARRIVED while it is in place, and WAKE_TRAIL_ENDS if the target is not in view
// there.
bool gar_circle(World *w, Handle actor, bool orbit);
// Keeps a place `behind` and `right` of a leader, in metres. Sets off `delay` seconds after the
// leader does. `slack` is the metres that it may lag before it counts as a straggler. Signals
// WAKE_STUCK.
bool gar_follow(World *w, Handle actor, Handle leader, f64 behind, f64 right, f64 delay, f64 slack);
// Keeps the figure's place in its battle group. Signals nothing.
bool gar_keep_formation(World *w, Handle actor);
// Adds (x, y) to the steering vector of the present ORDER_DESIRE, or starts one. A sum of length 1
// is full speed. Signals WAKE_STUCK.
bool gar_desire(World *w, Handle actor, f64 x, f64 y, u8 gait, bool aimed);

// Aims at a point or along a direction, by AimKind, for `ticks`, or until the next call if 0. A
// `glance` turns only the head. With AIM_NONE the actor looks at its target, or ahead. The standing
// order is unchanged.
bool gar_aim(World *w, Handle actor, u8 kind, f64 x, f64 y, u32 ticks, bool glance);
// Stands and stops aiming, as when a step ends. If `interrupted`, also cancels any action that
// holds the body, except a hit reaction.
bool gar_relax(World *w, Handle actor, bool interrupted);
// [/python]

// As gar_stand, by slot. The actor's present position becomes the spot that it keeps.
void order_stand(World *w, u32 slot);
