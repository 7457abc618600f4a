#include "map/islands.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/surfaces.h"
#include "core/world.h"

// Metres. A point this far from the edges of its island is as good as any.
static const f64 WELL_INSIDE = 1;
static const Cell SIDES[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

typedef struct {
    const Map *layer; // NULL for none
    Cell cell;
} Ground;

typedef struct {
    u32 *labels; // by cell of each layer: its island's index plus 1, or 0
    LIST(Ground) waiting;
    LIST(Island) islands;
    bool out_of_memory;
} Survey;

static bool is_ground(const Map *layer, Cell c) {
    return map_contains(layer, c) && map_height(layer, c) > NO_FLOOR &&
           !map_terrain(layer, c)->blocked;
}

int gar_map_floors(const World *w) {
    const Map *map = &w->map;
    int most = 0;
    for (int y = 0; y < map->height && most < map->layer_count; y++) {
        for (int x = 0; x < map->width; x++) {
            int count = 0;
            for (int k = 0; k < map->layer_count; k++)
                count += is_ground(map->layers[k], (Cell){x, y});
            most = max_int(most, count);
        }
    }
    return most;
}

static u32 *label_of(const Survey *survey, Ground g) {
    size_t cells = (size_t)g.layer->width * (size_t)g.layer->height;
    return &survey->labels[(size_t)g.layer->layer * cells + map_index(g.layer, g.cell)];
}

static Ground step(Ground from, Cell way) {
    Cell to = {from.cell.x + way.x, from.cell.y + way.y};
    const Map *next = map_contains(from.layer, to) ? map_step_to(from.layer, from.cell, to) : NULL;
    return (Ground){next && is_ground(next, to) ? next : NULL, to};
}

// For how many cells, up to `most`, the ground goes on in every direction.
static int clearance(Ground from, int most) {
    for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
        Ground at = from;
        int run = 0;
        while (run < most && (at = step(at, SIDES[side])).layer) run++;
        most = run;
    }
    return most;
}

static void add_island(Survey *survey, Ground seed) {
    u32 label = *label_of(survey, seed) = (u32)survey->islands.count + 1, cells = 0;
    int enough = floor_int(WELL_INSIDE * seed.layer->per_metre) + 1, clearest = -1;
    Ground inside = seed;
    LIST_PUSH(survey, survey->waiting, seed);
    for (; survey->waiting.count; cells++) {
        Ground at = survey->waiting.items[--survey->waiting.count];
        int clear = clearest < enough ? clearance(at, enough) : 0;
        if (clear > clearest) clearest = clear, inside = at;
        for (int side = 0; side < 4; side++) {
            Ground next = step(at, SIDES[side]);
            if (!next.layer || *label_of(survey, next)) continue;
            *label_of(survey, next) = label;
            LIST_PUSH(survey, survey->waiting, next);
        }
    }
    Vec at = map_metres(seed.layer, vec(inside.cell.x + 0.5, inside.cell.y + 0.5));
    LIST_PUSH(survey, survey->islands,
              (Island){cells, at.x, at.y, map_height(inside.layer, inside.cell)});
}

static void survey_layer(Survey *survey, const Map *layer) {
    for (int y = 0; y < layer->height; y++) {
        for (int x = 0; x < layer->width; x++) {
            Ground here = {layer, {x, y}};
            if (is_ground(layer, here.cell) && !*label_of(survey, here)) add_island(survey, here);
        }
    }
}

Islands gar_map_islands(const World *w, const f64 *points, u32 count, int *found) {
    const Map *map = &w->map;
    size_t cells = (size_t)map->width * (size_t)map->height * (size_t)map->layer_count;
    Survey survey = {.labels = calloc(cells, sizeof(u32))};
    if (!survey.labels) return (Islands){.out_of_memory = true};
    for (int k = 0; k < map->layer_count; k++) survey_layer(&survey, map->layers[k]);
    for (u32 i = 0; i < count; i++) {
        Vec at = vec(points[3 * i], points[3 * i + 1]);
        Ground under = {map_layer_under(map, at, points[3 * i + 2]), map_cell(map, at)};
        found[i] = map_contains(map, under.cell) ? (int)*label_of(&survey, under) - 1 : -1;
    }
    free(survey.labels);
    free(survey.waiting.items);
    Islands islands = {survey.islands.items, (u32)survey.islands.count, survey.out_of_memory};
    if (survey.out_of_memory) gar_islands_free(&islands);
    return islands;
}

void gar_islands_free(Islands *islands) {
    free(islands->islands);
    islands->islands = NULL;
    islands->count = 0;
}
