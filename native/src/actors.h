// Actors coming, going and changing. Every function refuses a stale handle.
#pragma once

#include "rows.h"

// [python]
// Takes the lowest free slot. Returns 0 if the world is full, the type unset or the place solid.
Handle gar_spawn(World *w, u32 type, u8 side, f64 x, f64 y, f64 heading, const char *name);
bool gar_remove(World *w, Handle actor);
// Puts a body at a free point at once. A placed one stays there whatever happens round it.
// A NaN heading keeps the old one.
bool gar_place(World *w, Handle actor, f64 x, f64 y, f64 heading, f64 vx, f64 vy, bool placed);
bool gar_set_side(World *w, Handle actor, u8 side);
// Above 0 revives; at 0 the actor dies in the next gar_deaths.
bool gar_set_health(World *w, Handle actor, f64 health);
// Plays an action for so many ticks, or until the next if 0. `hold` keeps the body in place.
bool gar_act(World *w, Handle actor, u16 action, u32 ticks, bool hold);

// From the actor's own stream, 0 up to 1.
f64 gar_random(World *w, Handle actor);
// From a stream that the caller keeps.
f64 gar_random_from(u64 *stream);
// Whether a body fits at a point: on safe ground, clear of walls, and touching nobody.
bool gar_has_room(World *w, f64 x, f64 y, f64 radius);
// The same for bodies alone.
bool gar_is_vacant(World *w, f64 x, f64 y, f64 radius);
// Lists the living within a radius, by slot.
u32 gar_near(World *w, f64 x, f64 y, f64 radius);
// [/python]

void actor_act(World *w, u32 slot, u16 action, u32 ticks);
void actor_set_health(World *w, u32 slot, f64 health);
// Tells the audit that the body did not walk to where it now is.
void actor_break_trail(World *w, u32 slot);
