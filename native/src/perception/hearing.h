// Hearing. Sounds wait in a queue, and are heard at the start of the next gar_sense.
//
// A sound goes in a straight line, muffled by walls, floors and doors, and also by the shortest
// open way. Either is enough.
#pragma once

#include "map/air_path.h"

// [python]
// Queues a sound of a Loudness `kind` that carries `radius` metres. `maker` may be 0. A `routine`
// sound, such as a footstep, disturbs the maker's allies less. False if the point is off the map or
// the queue is full.
bool gar_sound(World *w, u8 kind, f64 x, f64 y, f64 z, f64 radius, Handle maker, bool routine);
// Lists, in slot order, the NPCs that would hear a sound and are neither fighting nor in a group.
// If `interpreters` is not 0, an NPC must have one of these Interpreter bits. If `friend` is not 0,
// it must be an ally of that actor. Returns how many.
u32 gar_earshot(World *w, f64 x, f64 y, f64 z, f64 radius, u32 interpreters, Handle friend);

// Lists, in slot order, the NPCs that would hear a sound if there were no walls. If `interpreters`
// is not 0, it filters as gar_earshot does. Returns how many. With the next two functions, this
// lets Python spread a very loud sound over several ticks.
u32 gar_within_hearing(World *w, f64 x, f64 y, f64 z, f64 radius, u32 interpreters);
// Whether the actor would hear a sound, and is neither fighting nor in a group.
bool gar_in_earshot(World *w, Handle actor, f64 x, f64 y, f64 z, f64 radius);
// Lets one actor hear a sound at once. Returns whether the actor noticed it.
bool gar_hear(World *w, Handle actor, u8 kind, f64 x, f64 y, f64 z, f64 radius, Handle maker);
// [/python]

// Queues a sound at an actor. In a crowd most sounds of NPCs are dropped, so that the number that
// each listener hears stays bounded.
void sound_from(World *w, u32 slot, u8 kind, f64 radius, bool routine);
// Queues the sound of a shot that lands at `at`. It tells roughly where the shot came from.
void sound_of_impact(World *w, Spot at, f64 radius, Handle shooter, Spot from);
// Queues a footstep sound if the actor is moving.
void hearing_footstep(World *w, u32 slot);

// MUFFLED: only a way round the walls could bring the sound to the listener.
typedef enum { EARSHOT_OUT, EARSHOT_MUFFLED, EARSHOT_IN } Earshot;
// Tests only the straight line from a sound that carries `radius` metres. Any thread may call it.
Earshot hearing_straight(const World *w, u32 listener, Spot source, f64 radius);
// A sound to pass to hearing_reaches, so that its listeners share one search for the open way.
AirSearch hearing_source(const World *w, Spot source, f64 radius);
// Whether a sound reaches the listener. In the noise of a fight or a battle group, it hears only in
// a straight line.
bool hearing_reaches(World *w, AirSearch *sound, u32 listener);
// As hearing_reaches, but keen ears and the weather make no difference.
bool hearing_reaches_exactly(World *w, AirSearch *sound, u32 listener);
// Lets every listener hear the queued sounds, and empties the queue.
void hearing_spread_sounds(World *w);
