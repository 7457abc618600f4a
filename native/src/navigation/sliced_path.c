#include "navigation/sliced_path.h"

#include <string.h>

#include "core/world.h"
#include "map/collision.h"
#include "navigation/astar.h"
#include "navigation/jump_point_search.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// What one part takes on, in nodes or cells.
enum { JUMPS = 600, NODES = 2500, TRACED = 10000, SMOOTHED = 12000 };
enum { MOST_COPIES = 8 + 3 * MAX_BODY_CELLS };

// What all enquiries see that were made since the map last changed.
typedef struct MapCopy {
    World seen; // has only a map and links
    NavGrid nav_grids[MAX_BODY_CELLS + 1];
    World *live; // whose memory those point to; NULL once they point to copies
    struct {
        void *memory;
        size_t bytes;
    } copies[MOST_COPIES];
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

static MapCopy *survey_join(World *w) {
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

static void survey_leave(MapCopy *map_copy) {
    if (!map_copy || --map_copy->users) return;
    if (map_copy->live) map_copy->live->map_copy = NULL;
    for (u32 i = 0; i < map_copy->copied; i++)
        memory_release(map_copy->copies[i].memory, map_copy->copies[i].bytes);
    free(map_copy);
}

static void begin_search(SlicedPath *e, bool jumping) {
    const PathJob *job = &e->job;
    if (jumping) search_begin(&e->paths->search, job->goal, &job->start, 1);
    else astar_begin(&e->paths->search, &job->walker, job->goal, &job->start, 1);
    e->phase = jumping ? JUMPING : SEARCHING;
}

static void end_search(SlicedPath *e) {
    search_end(&e->paths->search, &e->job.start, 1);
    bool found = !e->paths->search.sought;
    if (e->phase == JUMPING && !(found && path_jps_is_optimal(e->paths, &e->job))) {
        begin_search(e, false);
    } else if (found) {
        path_trace_begin(e->paths, &e->job);
        e->phase = TRACING;
    } else {
        e->progress = PROGRESS_NO_WAY;
    }
}

static void keep_way(SlicedPath *e) {
    e->length = e->paths->grid_length;
    e->count = e->paths->points.count;
    e->points = malloc((2 * e->count + 1) * sizeof *e->points);
    e->progress = e->points ? PROGRESS_FOUND : PROGRESS_OUT_OF_MEMORY;
    for (size_t i = 0; e->points && i < e->count; i++) {
        e->points[2 * i] = e->paths->points.items[i].point.x;
        e->points[2 * i + 1] = e->paths->points.items[i].point.y;
    }
}

// Each phase that ends within its allowance leads on to the next.
static void work(SlicedPath *e) {
    Search *search = &e->paths->search;
    const Walker *walker = &e->job.walker;
    Collider collider = path_collider(walker->radius);
    if (e->phase == STARTING) begin_search(e, e->level);
    if (e->phase == JUMPING && jps_continue(search, walker->nav, JUMPS)) end_search(e);
    if (e->phase == SEARCHING && astar_continue(search, walker, NODES)) end_search(e);
    if (e->phase == TRACING && path_trace_continue(e->paths, &e->job, TRACED)) e->phase = SMOOTHING;
    if (e->phase == SMOOTHING && path_smooth_continue(e->paths, &collider, SMOOTHED)) keep_way(e);
    if (search->w->out_of_memory) e->progress = PROGRESS_OUT_OF_MEMORY;
}

// A tick needs the world's own scratch, so a long search starts again with another.
static void move_out(SlicedPath *e, World *w) {
    search_end(&w->paths->search, &e->job.start, 1);
    e->phase = STARTING;
    e->map_copy = survey_join(w);
    if (!e->map_copy || !(e->paths = paths_make(&e->map_copy->seen))) {
        e->progress = PROGRESS_OUT_OF_MEMORY;
        return;
    }
    const NavGrid *live = e->job.walker.nav;
    e->job.walker.nav = &e->map_copy->nav_grids[live->cells];
    *e->job.walker.nav = (NavGrid){.cells = live->cells,
                                   .open_rows = live->open_rows,
                                   .open_columns = live->open_columns,
                                   .link_exits = live->link_exits};
}

SlicedPath *gar_sliced_path_new(World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 radius,
                                u64 link_rules) {
    SlicedPath *e = calloc(1, sizeof *e);
    if (!e) return NULL;
    PathJob *job = &e->job;
    if (!path_begin_job(w, job, vec(x0, y0), vec(x1, y1), radius, link_rules)) {
        e->progress = PROGRESS_NO_WAY;
        return e;
    }
    e->level = nav_same_region(w, job->walker.nav, job->start, job->goal);
    e->paths = w->paths;
    work(e);
    e->paths = NULL;
    if (e->progress == PROGRESS_UNDER_WAY) move_out(e, w);
    return e;
}

u8 gar_sliced_path_advance(SlicedPath *e) {
    if (e->progress != PROGRESS_UNDER_WAY) return e->progress;
    if (e->map_copy->seen.out_of_memory) e->progress = PROGRESS_OUT_OF_MEMORY;
    else work(e);
    return e->progress;
}

u8 gar_sliced_path_progress(const SlicedPath *e) { return e->progress; }
f64 gar_sliced_path_length(const SlicedPath *e) { return e->length; }
size_t gar_sliced_path_count(const SlicedPath *e) { return e->count; }
const f64 *gar_sliced_path_points(const SlicedPath *e) { return e->points; }

void gar_sliced_path_free(SlicedPath *e) {
    if (!e) return;
    paths_free(e->paths);
    survey_leave(e->map_copy);
    free(e->points);
    free(e);
}
