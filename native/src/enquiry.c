#include "enquiry.h"

#include <string.h>

#include "jump.h"
#include "world.h"

// What one part takes on, in nodes or cells.
enum { JUMPS = 600, NODES = 2500, TRACED = 10000, SMOOTHED = 12000 };
enum { MOST_COPIES = 8 + 3 * MAX_BODY_CELLS };

// What all enquiries see that were made since the map last changed.
typedef struct Survey {
    World seen; // has only a map and links
    Layer layers[MAX_BODY_CELLS + 1];
    World *live; // whose memory those point to; NULL once they point to copies
    struct {
        void *memory;
        size_t bytes;
    } copies[MOST_COPIES];
    u32 copied, users;
} Survey;

enum Phase { STARTING, JUMPING, SEARCHING, TRACING, SMOOTHING };

struct Enquiry {
    Survey *survey;
    Paths *paths;
    Journey journey;
    bool level; // its ends are in one region
    u8 phase, progress;
    f64 length, *points;
    size_t count;
};

static void *keep_copy(Survey *survey, const void *memory, size_t bytes) {
    void *copy = bytes ? memory_copy(memory, bytes) : NULL;
    survey->seen.starved |= bytes && !copy;
    survey->copies[survey->copied].memory = copy;
    survey->copies[survey->copied++].bytes = bytes;
    return copy;
}

void survey_detach(World *w) {
    Survey *survey = w->survey;
    if (!survey) return;
    w->survey = NULL;
    survey->live = NULL;
    Map *map = &survey->seen.map;
    size_t cells = (size_t)map->width * (size_t)map->height;
    size_t tiles = plane_tiles(&map->hinders_feet);
#define COPY(pointer, count) (pointer) = keep_copy(survey, (pointer), (count) * sizeof *(pointer))
    COPY(map->flags, cells);
    COPY(map->terrain, map->has_rough ? cells : 0);
    COPY(map->heights, map->has_heights ? cells : 0);
    COPY(map->raised, tiles);
    COPY(map->hinders_feet.tiles, tiles);
    COPY(map->hinders_feet.nearness, tiles * BLOCKS_IN_A_TILE);
    COPY(survey->seen.links, survey->seen.used[SHEET_LINKS]);
    for (Layer *layer = survey->layers; layer <= survey->layers + MAX_BODY_CELLS; layer++) {
        if (!layer->cells) continue;
        COPY(layer->open_rows.words, bit_rows_words(&layer->open_rows));
        COPY(layer->open_columns.words, bit_rows_words(&layer->open_columns));
        COPY(layer->link_exits.words, bit_rows_words(&layer->link_exits));
    }
#undef COPY
}

static Survey *survey_join(World *w) {
    if (!w->survey) {
        if (!(w->survey = calloc(1, sizeof *w->survey))) return NULL;
        w->survey->live = w;
        w->survey->seen.map = w->map;
        w->survey->seen.links = w->links;
        w->survey->seen.used[SHEET_LINKS] = w->used[SHEET_LINKS];
    }
    w->survey->users++;
    return w->survey;
}

static void survey_leave(Survey *survey) {
    if (!survey || --survey->users) return;
    if (survey->live) survey->live->survey = NULL;
    for (u32 i = 0; i < survey->copied; i++)
        memory_release(survey->copies[i].memory, survey->copies[i].bytes);
    free(survey);
}

static void begin_search(Enquiry *e, bool jumping) {
    const Journey *journey = &e->journey;
    if (jumping) search_begin(&e->paths->search, journey->goal, &journey->start, 1);
    else
        search_general_begin(&e->paths->search, &journey->walker, journey->goal, &journey->start,
                             1);
    e->phase = jumping ? JUMPING : SEARCHING;
}

static void end_search(Enquiry *e) {
    search_end(&e->paths->search, &e->journey.start, 1);
    bool found = !e->paths->search.sought;
    if (e->phase == JUMPING && !(found && path_jumped_way_holds(e->paths, &e->journey))) {
        begin_search(e, false);
    } else if (found) {
        path_trace_begin(e->paths, &e->journey);
        e->phase = TRACING;
    } else {
        e->progress = PROGRESS_NO_WAY;
    }
}

static void keep_way(Enquiry *e) {
    e->length = e->paths->grid_length;
    e->count = e->paths->points.count;
    e->points = malloc((2 * e->count + 1) * sizeof *e->points);
    e->progress = e->points ? PROGRESS_FOUND : PROGRESS_STARVED;
    for (size_t i = 0; e->points && i < e->count; i++) {
        e->points[2 * i] = e->paths->points.items[i].point.x;
        e->points[2 * i + 1] = e->paths->points.items[i].point.y;
    }
}

// Each phase that ends within its allowance leads on to the next.
static void work(Enquiry *e) {
    Search *search = &e->paths->search;
    const Walker *walker = &e->journey.walker;
    Footing footing = path_footing(walker->radius);
    if (e->phase == STARTING) begin_search(e, e->level);
    if (e->phase == JUMPING && search_jumping_on(search, walker->layer, JUMPS)) end_search(e);
    if (e->phase == SEARCHING && search_general_on(search, walker, NODES)) end_search(e);
    if (e->phase == TRACING && path_trace_on(e->paths, &e->journey, TRACED)) e->phase = SMOOTHING;
    if (e->phase == SMOOTHING && path_smooth_on(e->paths, &footing, SMOOTHED)) keep_way(e);
    if (search->w->starved) e->progress = PROGRESS_STARVED;
}

// A tick needs the world's own scratch, so a long search starts again with another.
static void move_out(Enquiry *e, World *w) {
    search_end(&w->paths->search, &e->journey.start, 1);
    e->phase = STARTING;
    e->survey = survey_join(w);
    if (!e->survey || !(e->paths = paths_make(&e->survey->seen))) {
        e->progress = PROGRESS_STARVED;
        return;
    }
    const Layer *live = e->journey.walker.layer;
    e->journey.walker.layer = &e->survey->layers[live->cells];
    *e->journey.walker.layer = (Layer){.cells = live->cells,
                                       .open_rows = live->open_rows,
                                       .open_columns = live->open_columns,
                                       .link_exits = live->link_exits};
}

Enquiry *gar_enquiry_new(World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 radius, u64 link_rules) {
    Enquiry *e = calloc(1, sizeof *e);
    if (!e) return NULL;
    Journey *journey = &e->journey;
    if (!path_begin_journey(w, journey, vec(x0, y0), vec(x1, y1), radius, link_rules)) {
        e->progress = PROGRESS_NO_WAY;
        return e;
    }
    e->level = layer_same_region(w, journey->walker.layer, journey->start, journey->goal);
    e->paths = w->paths;
    work(e);
    e->paths = NULL;
    if (e->progress == PROGRESS_UNDER_WAY) move_out(e, w);
    return e;
}

u8 gar_enquiry_go_on(Enquiry *e) {
    if (e->progress != PROGRESS_UNDER_WAY) return e->progress;
    if (e->survey->seen.starved) e->progress = PROGRESS_STARVED;
    else work(e);
    return e->progress;
}

u8 gar_enquiry_progress(const Enquiry *e) { return e->progress; }
f64 gar_enquiry_length(const Enquiry *e) { return e->length; }
size_t gar_enquiry_count(const Enquiry *e) { return e->count; }
const f64 *gar_enquiry_points(const Enquiry *e) { return e->points; }

void gar_enquiry_free(Enquiry *e) {
    if (!e) return;
    paths_free(e->paths);
    survey_leave(e->survey);
    free(e->points);
    free(e);
}
