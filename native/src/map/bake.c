#include "map/bake.h"

#include <stdlib.h>

#include "map/bake_layers.h"
#include "map/bake_solids.h"
#include "map/bake_surfaces.h"

// The triangles may cover this many times `max_cells`, beside a few cells for each.
enum { WORK_PER_CELL = 8, WORK_PER_TRIANGLE = 8 };

static int deepest_column(const Bake *bake) {
    int most = 0;
    for (u32 column = 0; column < bake->columns; column++) {
        int needed = 0;
        for (u32 t = bake->first_tile[column]; t < bake->first_tile[column + 1]; t++)
            needed += !bake->tiles.items[t].spare;
        most = max_int(most, needed);
    }
    return most;
}

static int run_stages(Bake *bake, Baked *baked, const f32 *vertices, const u32 *triangles,
                      u32 count) {
    u64 max_cells = bake->settings.max_cells;
    if (bake->columns > max_cells) return BAKE_TOO_MANY_CELLS;
    if (bake_work(bake, vertices, triangles, count) >
        (f64)max_cells * WORK_PER_CELL + (f64)count * WORK_PER_TRIANGLE)
        return BAKE_TOO_MUCH_OVERLAP;
    bake_solids(bake, vertices, triangles, count);
    if (bake->out_of_memory) return BAKE_NO_MEMORY;
    if (bake->solids.count > max_cells + 1) return BAKE_TOO_MANY_CELLS;
    bake_surfaces(bake);
    if (bake->out_of_memory) return BAKE_NO_MEMORY;
    baked->layers = deepest_column(bake);
    if (baked->layers > MAX_LAYERS) return BAKE_TOO_MANY_LAYERS;
    if ((u64)baked->layers * bake->columns > max_cells) return BAKE_TOO_MANY_CELLS;
    if (baked->layers) bake_layers(bake, baked);
    return bake->out_of_memory ? BAKE_NO_MEMORY : BAKE_DONE;
}

Baked gar_bake(const BakeSettings *settings, const f32 *vertices, const u32 *triangles,
               u32 triangle_count) {
    Bake bake = {.settings = *settings, .columns = (u32)settings->width * (u32)settings->height};
    Baked baked = {0};
    baked.status = run_stages(&bake, &baked, vertices, triangles, triangle_count);
    free(bake.lowest_solid);
    free(bake.solids.items);
    free(bake.tiles.items);
    free(bake.first_tile);
    return baked;
}

void gar_bake_free(Baked *baked) {
    free(baked->kinds);
    free(baked->heights);
    baked->kinds = NULL;
    baked->heights = NULL;
}
