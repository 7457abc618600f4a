// The events that C notices, queued flat until Python takes them.
#pragma once

#include "core/surfaces.h"

// [python]
typedef struct Event {
    u16 kind, damage_kind;
    u32 weapon;
    u64 actor, other; // ids, or 0
    f64 amount;       // or the index of a word, or the id of a projectile
    // For a shot, an impact or a hit: a point, from the map's origin, and a velocity or direction.
    f32 x, y, z, way_x, way_y, way_z;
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

// Queues an event, at the position of `actor`, or else of `other`. Either handle may be stale or 0.
// If both are, give the event a position with event_place_last or event_describe_last.
void event_emit(World *w, enum EventKind kind, Handle actor, Handle other, f64 amount);
// Gives the latest event a position other than its actor's.
void event_place_last(World *w, Vec at);
// Gives the latest event the point and the way of a shot or a blow, and what made it.
void event_describe_last(World *w, Spot at, Vec3 way, u16 weapon, enum DamageKind kind);
