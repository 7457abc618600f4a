#include "navigation/sliced_path.h"

#include <string.h>

#include "core/world.h"

struct SlicedPath {
    MapCopy *map_copy;
    Paths *paths;
    PathJob job;
    u8 progress;
    FoundPath found;
    f64 *points;
};

static void store_result(SlicedPath *sliced) {
    sliced->found = path_found(sliced->paths);
    size_t bytes = 3 * sizeof *sliced->points * sliced->found.count;
    sliced->progress = PROGRESS_NO_WAY;
    if (!bytes) return;
    if ((sliced->points = malloc(bytes))) memcpy(sliced->points, sliced->found.points, bytes);
    sliced->found.points = sliced->points;
    sliced->progress = sliced->points ? PROGRESS_FOUND : PROGRESS_OUT_OF_MEMORY;
}

static void run_slice(SlicedPath *sliced) {
    if (path_continue(sliced->paths, &sliced->job)) store_result(sliced);
    if (sliced->paths->search.w->out_of_memory) sliced->progress = PROGRESS_OUT_OF_MEMORY;
}

// Ticks need the world's own Paths, so a search that outlasts its first slice starts again with its
// own.
static void restart_with_own_paths(SlicedPath *sliced, World *w) {
    sliced->map_copy = map_copy_acquire(w);
    if (!sliced->map_copy || !(sliced->paths = paths_make(map_copy_world(sliced->map_copy)))) {
        sliced->progress = PROGRESS_OUT_OF_MEMORY;
        return;
    }
    sliced->job.walker.nav = map_copy_grid(sliced->map_copy, sliced->job.walker.nav);
    path_begin(sliced->paths, &sliced->job);
}

SlicedPath *gar_sliced_path_new(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1,
                                const PathBody *body) {
    SlicedPath *sliced = calloc(1, sizeof *sliced);
    if (!sliced) return NULL;
    if (!path_query_job(w, &sliced->job, spot(vec(x0, y0), z0), spot(vec(x1, y1), z1), body)) {
        sliced->progress = PROGRESS_NO_WAY;
        return sliced;
    }
    sliced->paths = w->paths;
    path_begin(w->paths, &sliced->job);
    run_slice(sliced);
    path_abandon(w->paths, &sliced->job);
    sliced->paths = NULL;
    if (sliced->progress == PROGRESS_UNDER_WAY) restart_with_own_paths(sliced, w);
    return sliced;
}

u8 gar_sliced_path_advance(SlicedPath *sliced) {
    if (sliced->progress != PROGRESS_UNDER_WAY) return sliced->progress;
    if (map_copy_world(sliced->map_copy)->out_of_memory) sliced->progress = PROGRESS_OUT_OF_MEMORY;
    else run_slice(sliced);
    return sliced->progress;
}

u8 gar_sliced_path_progress(const SlicedPath *sliced) { return sliced->progress; }
FoundPath gar_sliced_path_found(const SlicedPath *sliced) { return sliced->found; }

void gar_sliced_path_free(SlicedPath *sliced) {
    if (!sliced) return;
    paths_free(sliced->paths);
    map_copy_release(sliced->map_copy);
    free(sliced->points);
    free(sliced);
}
