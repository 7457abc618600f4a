#include "navigation/sliced_path.h"

#include <string.h>

#include "core/world.h"
#include "map/collision.h"
#include "navigation/astar.h"
#include "navigation/jump_point_search.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// The work of one slice, in nodes or cells.
enum { JUMPS = 600, NODES = 2500, TRACED = 10000, SMOOTHED = 12000 };
enum { MAX_COPIES = 8 + 3 * MAX_BODY_CELLS };

// The map as it is seen by all sliced paths that were requested since it last changed.
typedef struct MapCopy {
    World seen; // has only a map and links
    NavGrid nav_grids[MAX_BODY_CELLS + 1];
    World *live; // the world whose memory it reads; NULL once it has copies
    struct {
        void *memory;
        size_t bytes;
    } copies[MAX_COPIES];
    u32 copied, users;
} MapCopy;

enum Phase { STARTING, JUMPING, SEARCHING, TRACING, SMOOTHING };

struct SlicedPath {
    MapCopy *map_copy;
    Paths *paths;
    PathJob job;
    bool level; // its ends are in one region
    u8 phase, progress;
    f64 length, *points;
    size_t count;
};

static void *keep_copy(MapCopy *map_copy, const void *memory, size_t bytes) {
    void *copy = bytes ? memory_copy(memory, bytes) : NULL;
    map_copy->seen.out_of_memory |= bytes && !copy;
    map_copy->copies[map_copy->copied].memory = copy;
    map_copy->copies[map_copy->copied++].bytes = bytes;
    return copy;
}

void sliced_paths_detach(World *w) {
    MapCopy *map_copy = w->map_copy;
    if (!map_copy) return;
    w->map_copy = NULL;
    map_copy->live = NULL;
    Map *map = &map_copy->seen.map;
    size_t cells = (size_t)map->width * (size_t)map->height;
    size_t tiles = bit_plane_tiles(&map->hinders_feet);
#define COPY(pointer, count) (pointer) = keep_copy(map_copy, (pointer), (count) * sizeof *(pointer))
    COPY(map->flags, cells);
    COPY(map->terrain, map->has_rough || map->has_terrain_flags ? cells : 0);
    COPY(map->heights, map->has_heights ? cells : 0);
    COPY(map->raised, tiles);
    COPY(map->hinders_feet.tiles, tiles);
    COPY(map->hinders_feet.nearness, tiles * BLOCKS_IN_A_TILE);
    COPY(map_copy->seen.links, map_copy->seen.used[TABLE_LINKS]);
    for (NavGrid *nav = map_copy->nav_grids; nav <= map_copy->nav_grids + MAX_BODY_CELLS; nav++) {
        if (!nav->cells) continue;
        COPY(nav->open_rows.words, bit_rows_words(&nav->open_rows));
        COPY(nav->open_columns.words, bit_rows_words(&nav->open_columns));
        COPY(nav->link_exits.words, bit_rows_words(&nav->link_exits));
    }
#undef COPY
}

static MapCopy *map_copy_acquire(World *w) {
    if (!w->map_copy) {
        if (!(w->map_copy = calloc(1, sizeof *w->map_copy))) return NULL;
        w->map_copy->live = w;
        w->map_copy->seen.map = w->map;
        w->map_copy->seen.links = w->links;
        w->map_copy->seen.used[TABLE_LINKS] = w->used[TABLE_LINKS];
    }
    w->map_copy->users++;
    return w->map_copy;
}

static void map_copy_release(MapCopy *map_copy) {
    if (!map_copy || --map_copy->users) return;
    if (map_copy->live) map_copy->live->map_copy = NULL;
    for (u32 i = 0; i < map_copy->copied; i++)
        memory_release(map_copy->copies[i].memory, map_copy->copies[i].bytes);
    free(map_copy);
}

static void begin_search(SlicedPath *sliced, bool jumping) {
    const PathJob *job = &sliced->job;
    if (jumping) search_begin(&sliced->paths->search, job->goal, &job->start, 1);
    else astar_begin(&sliced->paths->search, &job->walker, job->goal, &job->start, 1);
    sliced->phase = jumping ? JUMPING : SEARCHING;
}

static void end_search(SlicedPath *sliced) {
    search_end(&sliced->paths->search, &sliced->job.start, 1);
    bool found = !sliced->paths->search.sought;
    if (sliced->phase == JUMPING && !(found && path_jps_is_optimal(sliced->paths, &sliced->job))) {
        begin_search(sliced, false);
    } else if (found) {
        path_trace_begin(sliced->paths, &sliced->job);
        sliced->phase = TRACING;
    } else {
        sliced->progress = PROGRESS_NO_WAY;
    }
}

static void store_result(SlicedPath *sliced) {
    sliced->length = sliced->paths->grid_length;
    sliced->count = sliced->paths->points.count;
    sliced->points = malloc((2 * sliced->count + 1) * sizeof *sliced->points);
    sliced->progress = sliced->points ? PROGRESS_FOUND : PROGRESS_OUT_OF_MEMORY;
    for (size_t i = 0; sliced->points && i < sliced->count; i++) {
        sliced->points[2 * i] = sliced->paths->points.items[i].point.x;
        sliced->points[2 * i + 1] = sliced->paths->points.items[i].point.y;
    }
}

// Each phase that ends within its allowance leads on to the next.
static void run_slice(SlicedPath *sliced) {
    Search *search = &sliced->paths->search;
    const Walker *walker = &sliced->job.walker;
    Collider collider = path_collider(walker->radius);
    if (sliced->phase == STARTING) begin_search(sliced, sliced->level);
    if (sliced->phase == JUMPING && jps_continue(search, walker->nav, JUMPS)) end_search(sliced);
    if (sliced->phase == SEARCHING && astar_continue(search, walker, NODES)) end_search(sliced);
    if (sliced->phase == TRACING && path_trace_continue(sliced->paths, &sliced->job, TRACED))
        sliced->phase = SMOOTHING;
    if (sliced->phase == SMOOTHING && path_smooth_continue(sliced->paths, &collider, SMOOTHED))
        store_result(sliced);
    if (search->w->out_of_memory) sliced->progress = PROGRESS_OUT_OF_MEMORY;
}

// Ticks need the world's own Paths, so a search that outlasts its first slice starts again with its
// own.
static void restart_with_own_paths(SlicedPath *sliced, World *w) {
    search_end(&w->paths->search, &sliced->job.start, 1);
    sliced->phase = STARTING;
    sliced->map_copy = map_copy_acquire(w);
    if (!sliced->map_copy || !(sliced->paths = paths_make(&sliced->map_copy->seen))) {
        sliced->progress = PROGRESS_OUT_OF_MEMORY;
        return;
    }
    const NavGrid *live = sliced->job.walker.nav;
    sliced->job.walker.nav = &sliced->map_copy->nav_grids[live->cells];
    *sliced->job.walker.nav = (NavGrid){.cells = live->cells,
                                        .open_rows = live->open_rows,
                                        .open_columns = live->open_columns,
                                        .link_exits = live->link_exits};
}

SlicedPath *gar_sliced_path_new(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1,
                                f64 radius, u64 link_rules) {
    SlicedPath *sliced = calloc(1, sizeof *sliced);
    if (!sliced) return NULL;
    PathJob *job = &sliced->job;
    Spot from = spot_given(w, x0, y0, z0), to = spot_meant(&w->map, vec(x1, y1), z1, from.z);
    if (!path_begin_job(w, job, from, to, radius, link_rules)) {
        sliced->progress = PROGRESS_NO_WAY;
        return sliced;
    }
    sliced->level = nav_same_region(w, job->walker.nav, job->start, job->goal);
    sliced->paths = w->paths;
    run_slice(sliced);
    sliced->paths = NULL;
    if (sliced->progress == PROGRESS_UNDER_WAY) restart_with_own_paths(sliced, w);
    return sliced;
}

u8 gar_sliced_path_advance(SlicedPath *sliced) {
    if (sliced->progress != PROGRESS_UNDER_WAY) return sliced->progress;
    if (sliced->map_copy->seen.out_of_memory) sliced->progress = PROGRESS_OUT_OF_MEMORY;
    else run_slice(sliced);
    return sliced->progress;
}

u8 gar_sliced_path_progress(const SlicedPath *sliced) { return sliced->progress; }
f64 gar_sliced_path_length(const SlicedPath *sliced) { return sliced->length; }
size_t gar_sliced_path_count(const SlicedPath *sliced) { return sliced->count; }
const f64 *gar_sliced_path_points(const SlicedPath *sliced) { return sliced->points; }

void gar_sliced_path_free(SlicedPath *sliced) {
    if (!sliced) return;
    paths_free(sliced->paths);
    map_copy_release(sliced->map_copy);
    free(sliced->points);
    free(sliced);
}
