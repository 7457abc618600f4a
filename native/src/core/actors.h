// What every subject does to an actor: play an action, set its health, find its neighbours.
#pragma once

#include "core/base.h"

// [python]
// Plays an action (an animation) for `ticks`, or until the next action if 0. `hold` keeps the body
// in place meanwhile. False for an actor that is dead or in a hit reaction.
bool gar_act(World *w, Handle actor, u16 action, u32 ticks, bool hold);

// A number from 0 up to 1, from the actor's own stream.
f64 gar_random(World *w, Handle actor);
// A number from 0 up to 1. Advances a stream that the caller keeps.
f64 gar_random_from(u64 *stream);
// Whether a body of this radius at (x, y, z) would touch no living actor. False off the map. It
// ignores walls: see gar_has_room.
bool gar_is_vacant(World *w, f64 x, f64 y, f64 z, f64 radius);
// Lists the living actors whose centres are within `radius` of (x, y, z), in slot order. With a NaN
// z, they may be on any floor.
u32 gar_near(World *w, f64 x, f64 y, f64 z, f64 radius);
// [/python]

// Starts an action, and cancels the move or hold that was running.
void actor_act(World *w, u32 slot, u16 action, u32 ticks);
// At 0, queues the actor for gar_deaths.
void actor_set_health(World *w, u32 slot, f64 health);
// Tells the audit that the body did not walk to its present position.
void actor_break_trail(World *w, u32 slot);
