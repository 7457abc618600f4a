// What every subject does to an actor: play an action, set its health, find its neighbours.
#pragma once

#include "core/base.h"

// [python]
// Plays an action for so many ticks, or until the next if 0. `hold` keeps the body in place.
bool gar_act(World *w, Handle actor, u16 action, u32 ticks, bool hold);

// From the actor's own stream, 0 up to 1.
f64 gar_random(World *w, Handle actor);
// From a stream that the caller keeps.
f64 gar_random_from(u64 *stream);
// Whether a body at a point would touch nobody. It ignores walls: see gar_has_room.
bool gar_is_vacant(World *w, f64 x, f64 y, f64 radius);
// Lists the living within a radius, by slot.
u32 gar_near(World *w, f64 x, f64 y, f64 radius);
// [/python]

void actor_act(World *w, u32 slot, u16 action, u32 ticks);
void actor_set_health(World *w, u32 slot, f64 health);
// Tells the audit that the body did not walk to where it now is.
void actor_break_trail(World *w, u32 slot);
