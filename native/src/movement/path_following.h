// An actor's route to its goal: planning it, asking for a path, and following the waypoints.
#pragma once

#include "map/collision.h"
#include "navigation/paths.h"

// [python]
// A waypoint that is still ahead of the actor, counted from 0. Not found past the last.
OptionalPoint gar_way_point(World *w, Handle actor, u32 index);
// [/python]

// A collider thinner than the actor's body, because a body slides round a corner that it only
// brushes.
Collider route_thin_collider(const World *w, u32 slot);

// The position of Order.next, while the actor follows a route.
Spot route_next(const World *w, u32 slot);

// Whether the actor follows a route, or waits for one.
static inline bool route_is_live(const Order *order) {
    return order->route != ROUTE_NONE && order->route != ROUTE_FAILED;
}
// The metres that are left to the goal, by the waypoints that the actor has.
f64 route_length(const World *w, u32 slot);

// Asks for a path to the order's goal.
void route_request(World *w, u32 slot);
// Leads the present route on to a goal near its own, with no pause. Returns false, and does
// nothing, if there is no route or the goal is too far from it.
bool route_redirect(World *w, u32 slot, Spot goal);
// Heads straight for the goal if no path could be better. Otherwise asks for a path.
void route_plan(World *w, u32 slot, Spot goal);
// As route_plan for a goal that moves: plans again only when the goal has moved far enough.
void route_pursue(World *w, u32 slot, Spot goal);
// Goes on to the waypoint after `next`. Returns false at the end of the route.
bool route_advance(World *w, u32 slot);
// For a jostled actor: skips a waypoint that is no longer needed, or plans again if a wall is now
// in the way.
void route_review(World *w, u32 slot);

// Copies the path just traced in `paths` to the actor. With `partial`, it plans again at the end.
void route_adopt(World *w, const Paths *paths, u32 slot, bool partial);
// Records, in the fact about the target, whether the path ends short of that target.
void route_note_reachability(World *w, u32 slot, bool falls_short);
