// The events that C notices, queued flat until Python takes them.
#pragma once

#include "core/base.h"
#include "core/enums.h"

// [python]
typedef struct Event {
    u64 kind, actor, other; // ids, or 0
    f64 amount;             // or the index of a word
} Event;

// Where an event's actor and its other actor were.
typedef struct EventPlaces {
    f32 x, y, other_x, other_y;
} EventPlaces;

// Empties the queue, and returns how many events it had. gar_events and gar_event_places point to
// them until the next event is raised.
u32 gar_events_take(World *w);
const Event *gar_events(const World *w);
const EventPlaces *gar_event_places(const World *w);
// Makes the latest event name the spawner in this row.
void gar_event_from_spawner(World *w, u32 row);
// [/python]

// Queues an event. Either handle may be stale or 0, but not both.
void event_emit(World *w, enum EventKind kind, Handle actor, Handle other, f64 amount);
// Gives the latest event a position other than its actor's.
void event_place_last(World *w, Vec at);
