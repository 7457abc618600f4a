// An actor's way to its goal: planning it, asking for a path, and going from point to point.
#pragma once

#include "map/collision.h"
#include "navigation/paths.h"

// [python]
// A point still to be walked to, counting from 0. None past the last.
OptionalPoint gar_way_point(World *w, Handle actor, u32 index);
// [/python]

// Thinner than its body, since that slides round a corner that it would only brush.
Collider route_thin_collider(const World *w, u32 slot);

// Sets out straight for the goal if nothing could be better, and otherwise asks for a path.
void route_plan(World *w, u32 slot, Vec goal);
// For a goal that moves: plans again once the old way has gone stale.
void route_pursue(World *w, u32 slot, Vec goal);
// Takes the waypoint after `next`. Returns false at the end of the way.
bool route_advance(World *w, u32 slot);
// Skips a waypoint that is no longer needed, or plans again if `next` is out of reach.
void route_review(World *w, u32 slot);

// Takes over the way that has just been traced.
void route_adopt(World *w, const Paths *paths, u32 slot, bool partial);
// Notes whether the way to its target ends short of it.
void route_note_reachability(World *w, u32 slot, bool falls_short);
// Has everyone plan again, since the map has changed.
void route_replan_all(World *w);
