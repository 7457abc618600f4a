// Paths between two points: choosing their ends and the search, and smoothing what it finds.
#pragma once

#include "map/collision.h"
#include "navigation/astar.h"
#include "navigation/nav_grid.h"

// [python]
typedef struct {
    u32 points; // 0 if there is no path
    f64 length; // in metres, before smoothing
} PathSummary;

// Finds the path that a body of this radius would walk from (x0, y0, z0) to (x1, y1, z1), and moves
// no actor. `link_rules` has a bit for each link rule that the body passes.
PathSummary gar_path(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 radius,
                     u64 link_rules);
// A point of the path that gar_path has just found, from index 0. Not found past the last.
OptionalPoint gar_path_point(World *w, u32 index);
// How many searches the world has made. Tests use it to check that searches are shared.
u64 gar_search_count(const World *w);
// The nearest point to (x, y, z) where walls let a body of this radius stand.
OptionalPoint gar_nearest_free(World *w, f64 x, f64 y, f64 z, f64 radius);
// Whether there is a path, with the parameters of gar_path. It makes no search.
bool gar_reaches(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 radius,
                 u64 link_rules);
// [/python]

// One walker's request for a path, with its ends as nodes.
typedef struct PathJob {
    Walker walker;
    Spot from, end;
    Cell start, goal;
    u32 slot;
    bool falls_short; // the end is only as near as the walker can get
} PathJob;

typedef struct Request {
    u32 asked_at, slot;
} Request;

// Jobs that share a search.
typedef struct PathBatch {
    u32 first, count;
    u32 pages; // that the search took
} PathBatch;

// The state of smoothing, as indexes of turns: where the line starts, the next end to try, and the
// farthest end that works.
typedef struct {
    size_t from, to, best;
    f64 by_turns;
} Smoothing;

// All that one worker needs to find a path.
typedef struct Paths {
    Search search;
    LIST(Waypoint) turns;  // the path on the grid
    LIST(Waypoint) points; // the smoothed path
    LIST(Cell) starts;
    f64 grid_length;
    Cell traced; // the node up to which `turns` is filled
    Smoothing smoothing;
} Paths;

// NULL if memory runs out.
Paths *paths_make(World *w);

// The calling worker's, made when it is first needed. NULL if memory runs out.
Paths *paths_own(World *w);

static inline Collider path_collider(f64 radius) {
    return (Collider){.radius = radius, .barriers = CELL_BARRED};
}

// Finds an open node for a body at `at`. A wide body beside a wall may need a neighbouring node,
// but never gets one beyond the wall.
bool path_node_beside(World *w, const Walker *walker, Spot at, Cell *found);

// Fills in the rest of a job whose walker and `from` are set, without a search. A goal in a wall
// becomes the nearest reachable point. With `settle`, so does any other unreachable goal.
bool path_choose_ends(World *w, PathJob *job, Spot to, bool settle);

// One search for jobs with the same goal and kind of walker. Then path_trace leaves one job's path
// in `points`, starting at its `from`.
bool path_search(Paths *paths, const PathJob *path_jobs, u32 count);
void path_trace(Paths *paths, const PathJob *job);

// The steps of path_search and path_trace, for sliced paths. path_trace_continue and
// path_smooth_continue cover about `cells` cells, and return whether they have finished.
bool path_begin_job(World *w, PathJob *job, Spot from, Spot to, f64 radius, u64 rules);
bool path_jps_is_optimal(Paths *paths, const PathJob *job);
void path_trace_begin(Paths *paths, const PathJob *job);
bool path_trace_continue(Paths *paths, const PathJob *job, f64 cells);
bool path_smooth_continue(Paths *paths, const Collider *collider, f64 cells);

// Leaves the shortest path off harmful ground in w->paths->points.
bool path_escape(World *w, const Walker *walker, Spot from);

// Whether the walker has a way from one position to the other. It makes no search.
bool path_reaches(World *w, const Walker *walker, Spot from, Spot to);
// Sets *found to the nearest place where a body of this radius can stand. False if there is none.
bool path_nearest_free(World *w, Spot at, f64 radius, Spot *found);
void paths_free(Paths *paths);
