// Paths between two points: which search finds each, and the work that it takes.
//
// Jump point search serves a map of one layer that is level and plain, or nearly so, and is
// optimal. The graph serves every other path, and any that a link or a leap may shorten.
#pragma once

#include "navigation/cell_path.h"
#include "navigation/graph_path.h"
#include "navigation/path_ends.h"

// [python]
// The body that a path is for. `link_rules` has a bit for each link rule that it passes. `drop` and
// `jump` are the highest drop that it takes and the widest gap that it jumps.
typedef struct {
    f64 radius;
    u64 link_rules;
    f64 drop, jump;
    bool stops_at_doors;
} PathBody;

typedef struct {
    const f64 *points; // x, y and z of each
    u32 count;         // 0 if there is no path
    f64 grid_length;   // in metres, before smoothing
    f64 length;        // in metres, as seen from above
} FoundPath;

// Finds the path that a body would take from (x0, y0, z0) to (x1, y1, z1), and moves no actor. The
// points last until the next call.
FoundPath gar_path(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, const PathBody *body);
// How many searches the world has made. Tests use it to check that searches are shared.
u64 gar_search_count(const World *w);
// The nearest point to (x, y, z) that the actor can walk to.
OptionalPoint gar_nearest_reachable(World *w, Handle actor, f64 x, f64 y, f64 z);
// [/python]

typedef struct Request {
    u32 asked_at, slot;
} Request;

// Jobs that share a search.
typedef struct PathBatch {
    u32 first, count;
    u32 turn; // the earliest of its jobs'
    f64 work;
} PathBatch;

// All that one worker needs to find a path.
typedef struct Paths {
    Search search;
    CellPath cell_path;
    GraphSearch graph_search;
    GraphPath graph_path;
    LIST(Cell) starts;
    u8 phase;
    bool jumped; // jump point search has found a way for the present job that is level and plain

    Waypoints points; // the path, starting at the job's `from`; empty if there is none
    f64 grid_length;
    LIST(f64) coordinates;
    f64 work; // since path_search, in the units of Settings.path_budget
    u64 searches;
} Paths;

// NULL if memory runs out.
Paths *paths_make(World *w);
// The calling worker's, made when it is first needed. NULL if memory runs out.
Paths *paths_own(World *w);
void paths_free(Paths *paths);

// Makes the search that jobs with the same goal and kind of walker can share, if there is one. Then
// path_trace leaves one job's path in `points`, and returns whether there is one.
void path_search(Paths *paths, const PathJob *jobs, u32 count);
bool path_trace(Paths *paths, const PathJob *job);

// The job for gar_path. False if there is no path.
bool path_query_job(World *w, PathJob *job, Spot from, Spot to, const PathBody *body);
// In place of path_search and path_trace, for one job. path_continue does about a millisecond of
// work, and returns whether it has finished. A path that is left unfinished needs path_abandon.
void path_begin(Paths *paths, const PathJob *job);
bool path_continue(Paths *paths, const PathJob *job);
void path_abandon(Paths *paths, const PathJob *job);
// The path in `points`, as gar_path gives it.
FoundPath path_found(Paths *paths);

// Leaves the shortest path off harmful ground in w->paths->points.
bool path_escape(World *w, const Walker *walker, Spot from);
