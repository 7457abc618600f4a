// The events that C notices, queued flat until Python takes them.
#pragma once

#include "core/base.h"
#include "core/enums.h"

// [python]
typedef struct Event {
    u64 kind, actor, other; // ids, or 0
    f64 amount;             // or the index of a word
} Event;

// Where the two whom an event concerns were.
typedef struct EventPlaces {
    f32 x, y, other_x, other_y;
} EventPlaces;

// Empties the queue, and returns how many events the next two then point to.
u32 gar_events_take(World *w);
const Event *gar_events(const World *w);
const EventPlaces *gar_event_places(const World *w);
// Has the event that has just been raised name a spawner.
void gar_event_from_spawner(World *w, u32 row);
// [/python]

// Either handle may be stale, or 0, but not both.
void event_emit(World *w, enum EventKind kind, Handle actor, Handle other, f64 amount);
// Gives the event that has just been raised a place other than its actor's.
void event_place_last(World *w, Vec at);
