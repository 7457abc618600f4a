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

// Finds the way that a body of this radius would walk, and changes nothing. Returns the number of
// points, or 0 if there is no way. The answer is the length before smoothing.
PathSummary gar_path(World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 radius, u64 link_rules);
// Makes a point of the last path the answer.
OptionalPoint gar_path_point(World *w, u32 index);
// How many searches have been made, for those who want to see them shared.
u64 gar_search_count(const World *w);
// Makes the answer the nearest point where a body of this radius can stand.
OptionalPoint gar_nearest_free(World *w, f64 x, f64 y, f64 radius);
// Whether such a body could walk from one point to the other. Makes no search.
bool gar_reaches(World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 radius, u64 link_rules);
// The same for a straight walk.
bool gar_walks_straight(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 radius);
// [/python]

// One walker's wish, brought down to two nodes.
typedef struct PathJob {
    Walker walker;
    Vec from, end;
    Cell start, goal;
    u32 slot;
    bool falls_short; // the end is only as near as the walker can get
} PathJob;

typedef struct Request {
    u32 asked_at, slot;
} Request;

// Journeys that share a search.
typedef struct PathBatch {
    u32 first, count;
    u32 pages; // that the search took
} PathBatch;

// How far smoothing has come: the turn that it looks from, the next to try, the farthest in reach.
typedef struct {
    size_t from, to, best;
    f64 by_turns;
} Smoothing;

// All that one worker needs to find a way.
typedef struct Paths {
    Search search;
    LIST(Waypoint) turns;  // the path on the grid
    LIST(Waypoint) points; // the same, smoothed
    LIST(Cell) starts;
    f64 grid_length;
    Cell traced; // how far `turns` has come
    Smoothing smoothing;
} Paths;

// NULL if memory runs out.
Paths *paths_make(World *w);

// The calling worker's, made when it is first needed. NULL if memory runs out.
Paths *paths_own(World *w);

static inline Collider path_collider(f64 radius) {
    return (Collider){.radius = radius, .barriers = CELL_BARRED};
}

// A wide body beside a wall stands off the nearest node, but never on the far side of the wall.
bool path_node_beside(World *w, const Walker *walker, Vec at, Cell *found);

// Fills in the rest of a journey whose walker and `from` are set, without a search. A goal in a
// wall becomes the nearest place that can be reached; so does any other, if `settle` is set.
bool path_choose_ends(World *w, PathJob *job, Vec to, bool settle);

// One search for journeys with the same goal and kind of walker. Then path_trace gives each
// one's way in `points`, starting with where it stands.
bool path_search(Paths *paths, const PathJob *path_jobs, u32 count);
void path_trace(Paths *paths, const PathJob *job);

// The parts of those, for a way that is found a little at a time. path_trace_continue and
// path_smooth_continue cover about so many cells, and return whether they have finished.
bool path_begin_job(World *w, PathJob *job, Vec from, Vec to, f64 radius, u64 rules);
bool path_jps_is_optimal(Paths *paths, const PathJob *job);
void path_trace_begin(Paths *paths, const PathJob *job);
bool path_trace_continue(Paths *paths, const PathJob *job, f64 cells);
bool path_smooth_continue(Paths *paths, const Collider *collider, f64 cells);

// Leaves the shortest way off harmful ground in w->paths->points.
bool path_escape(World *w, const Walker *walker, Vec from);

bool path_nearest_free(World *w, Vec at, f64 radius, Vec *found);
void paths_free(Paths *paths);
