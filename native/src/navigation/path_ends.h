// The ends of a path, and whether there is one. None of this makes a search, and none of it is for
// use in a parallel pass.
#pragma once

#include "navigation/nav_grid.h"

// [python]
// The nearest point to (x, y, z) where walls let a body of this radius stand.
OptionalPoint gar_nearest_free(World *w, f64 x, f64 y, f64 z, f64 radius);
// Whether a body of this radius has a way from (x0, y0, z0) to (x1, y1, z1), without leaps.
// `link_rules` has a bit for each link rule that the body passes. An end that is inside an obstacle
// means the place beside it.
bool gar_reaches(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 radius,
                 u64 link_rules);
// As gar_reaches from where an actor is, by the links that it may use and the doors that it opens.
bool gar_actor_reaches(World *w, Handle actor, f64 x, f64 y, f64 z);
// The nearest point to (x1, y1, z1) that a body of this radius can walk to from (x0, y0, z0).
OptionalPoint gar_nearest_joined(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1,
                                 f64 radius);
// [/python]

// One walker's request for a path, with its ends as nodes.
typedef struct PathJob {
    Walker walker;
    Spot from, end;
    NavNode start, goal;
    u32 slot, turn;   // an actor's, and its place in the queue
    u32 region;       // of both ends, or 0 if they differ
    bool one_way;     // it may take leaps that leave it with no way back
    bool exact;       // a short path must be the very shortest over the cells
    bool figure;      // it is for a member of a battle group
    bool falls_short; // the end is only as near as the walker can get
} PathJob;

// Fills in the rest of a job whose walker and `from` are set. A goal in a wall becomes the nearest
// reachable point. With `settle`, so does any other unreachable goal. It takes the walker's leaps
// away if they would strand it.
bool path_choose_ends(World *w, PathJob *job, Spot to, bool settle);

// Whether the walker has a way from one position to the other. Leaps count only if it could also
// come back.
bool path_reaches(World *w, const Walker *walker, Spot from, Spot to);
// Sets *found to the nearest place where a body of this radius can stand. False if there is none.
bool path_nearest_free(World *w, Spot at, f64 radius, Spot *found);
