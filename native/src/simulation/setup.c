#include "simulation/setup.h"

#include <stdlib.h>

#include "core/angle.h"
#include "core/parallel.h"
#include "core/world.h"
#include "map/air_graph.h"
#include "map/flood_fill.h"
#include "map/map.h"
#include "map/triangle_tree.h"
#include "navigation/graph_building.h"
#include "navigation/map_copy.h"
#include "navigation/paths.h"
#include "perception/light.h"
#include "positions/context.h"
#include "replication/blackboards.h"
#include "replication/stream.h"

typedef void *(*Visit)(void *memory, size_t bytes, bool *failed);

// The one list of a world's fixed memory serves both to reserve it and to release it.
static bool visit_memory(World *w, Visit visit) {
    bool failed = false;
    Map *map = &w->map;
    size_t actors = w->capacity, layers = (size_t)map->layer_count;
    size_t cells = layers * (size_t)map->width * (size_t)map->height;
    size_t tiles = layers * bit_plane_tiles(&map->hinders_feet);
    size_t words = layers * (size_t)map->row_words * (size_t)map->height;
#define VISIT(pointer, count) (pointer) = visit((pointer), (count) * sizeof *(pointer), &failed);
#define VISIT_TABLE(Row, member, COLUMNS, each) VISIT(w->member, actors *(each))
    ACTOR_ARRAYS(VISIT_TABLE)
    VISIT(w->doors, MAX_DOORS)
    VISIT(w->links, MAX_LINKS)
    VISIT(w->projectiles, actors)
    VISIT(w->sounds, MAX_SOUNDS)
    VISIT(w->scents, MAX_SCENTS)
    VISIT(w->zones, MAX_ZONES)
    VISIT(w->types, MAX_TYPES)
    VISIT(w->drops, actors)
    VISIT(w->spawners, MAX_SPAWNERS)
    VISIT(w->cameras, MAX_CAMERAS)
    VISIT(w->pieces, MAX_PIECES)
    VISIT(w->obstacles, OBSTACLE_ROWS)
    VISIT(w->obstacle_index, 1)
    VISIT(w->lights, MAX_LIGHTS)
    VISIT(w->groups, MAX_GROUPS + 1)
    VISIT(w->legs, (size_t)(MAX_GROUPS + 1) * LEGS_PER_GROUP)
    VISIT(w->crumbs, (size_t)(MAX_GROUPS + 1) * CRUMBS_PER_GROUP)
    VISIT(w->grouped_slots, actors)
    VISIT(w->first_grouped_slot, MAX_GROUPS + 3)
    VISIT(w->predicates, MAX_PREDICATES)
    VISIT(w->weapons, MAX_WEAPONS)
    VISIT(w->skills, MAX_SKILLS)
    VISIT(w->techniques, (size_t)MAX_TYPES * TECHNIQUES_PER_ACTOR)
    VISIT(w->first_member, actors)
    VISIT(w->next_member, actors)
    VISIT(w->avoidance_results, actors)
    VISIT(w->company, actors)
    VISIT(w->fact_tags, actors * FACTS_PER_ACTOR)
    VISIT(w->listed_slots, actors)
    VISIT(w->listed_reasons, actors)
    VISIT(w->spatial_hash.entries, actors + HASH_OVERRUN)
    VISIT(w->spatial_hash.xs, actors + HASH_OVERRUN)
    VISIT(w->spatial_hash.ys, actors + HASH_OVERRUN)
    VISIT(w->flood, 1)
    VISIT(w->candidates, 1)
    VISIT(w->marks, actors)
    VISIT(w->due, actors)
    VISIT(w->near_counts, actors)
    VISIT(w->spatial_hash.players, actors)
    VISIT(w->spatial_hash.player_xs, actors + HASH_OVERRUN)
    VISIT(w->spatial_hash.player_ys, actors + HASH_OVERRUN)
    VISIT(w->spatial_hash.unsorted, actors)
    VISIT(w->spatial_hash.starts, hash_max_buckets(w->capacity) + 3)
    VISIT(w->spatial_hash.order, actors + HASH_OVERRUN)
    VISIT(w->spatial_hash.side_bits, actors + HASH_OVERRUN)
    VISIT(w->spatial_hash.ranks, actors)
    VISIT(w->spatial_hash.found, actors / 64 + 1)
    VISIT(w->upper_layers, layers)
    VISIT(map->flags, cells)
    VISIT(map->hinders_sight.tiles, tiles)
    VISIT(map->hinders_feet.tiles, tiles)
    VISIT(map->hinders_sight.nearness, tiles * BLOCKS_IN_A_TILE)
    VISIT(map->hinders_feet.nearness, tiles * BLOCKS_IN_A_TILE)
    VISIT(map->opaque_tiles.tiles, bit_plane_tiles(&map->opaque_tiles))
    VISIT(map->opaque_tiles.nearness, bit_plane_tiles(&map->opaque_tiles) * BLOCKS_IN_A_TILE)
    VISIT(map->levels, tiles)
    VISIT(map->solid, words)
    VISIT(map->barred, words)
    VISIT(map->cliffs_east, words)
    VISIT(map->cliffs_south, words)
    VISIT(w->string_table, 1)
    VISIT(w->blackboards, 1)
    return !failed;
}

static void *reserve(void *memory, size_t bytes, bool *failed) {
    memory = memory_reserve(bytes);
    *failed |= !memory;
    return memory;
}

static void *release(void *memory, size_t bytes, bool *failed) {
    (void)failed;
    memory_release(memory, bytes);
    return NULL;
}

World *gar_world_new(u32 capacity, int width, int height, int layers, f64 cell, f64 origin_x,
                     f64 origin_y, f64 max_step, const Settings *settings) {
    if (capacity < 1 || capacity > 1u << SLOT_BITS) return NULL;
    if (width < 1 || height < 1 || width > MAX_MAP_SIDE || height > MAX_MAP_SIDE) return NULL;
    if (!(cell >= 0.01 && cell <= 1000 && settings->rate >= 1) || !settings->look_ticks)
        return NULL;
    if (!settings->footstep_ticks || !settings->friend_ticks || !settings->body_ticks) return NULL;
    if (!settings->crowd || layers < 1 || layers > MAX_LAYERS) return NULL;
    World *w = calloc(1, sizeof *w);
    if (!w || !(w->stream = stream_new())) {
        free(w);
        return NULL;
    }
    w->capacity = capacity;
    w->used[TABLE_CLOCK] = 1;
    w->settings = *settings;
    w->dt = 1 / settings->rate;
    Map *map = &w->map;
    map->width = width;
    map->height = height;
    map->layer_count = layers;
    map->row_words = (width + 63) / 64;
    map->cell = cell;
    map->per_metre = 1 / cell;
    map->origin = vec(origin_x, origin_y);
    map->max_step = max_step + 1e-4; // heights are stored less exactly than they are written
    map->hinders_sight = map->hinders_feet = (BitPlane){NULL, NULL, (width + 7) / 8, width, height};
    map->opaque_tiles =
        (BitPlane){NULL, NULL, (width + 63) / 64, (width + 7) / 8, (height + 7) / 8};
    for (int i = 0; i < MAX_TERRAINS; i++) map->terrains[i].cost = 1;
    for (int side = 0; side < MAX_SIDES; side++) w->relations[side][side] = RELATION_ALLIED;
    for (int i = 0; i < 256; i++) w->bearings[i] = angle_vector(i * 360.0 / 256);
    w->half_view = angle_vector(settings->view_degrees / 2);
    w->weather = (Acuity){1, 1, 1, 1};
    w->best_level_hearing = w->best_side_hearing = 1;
    for (int side = 0; side < MAX_SIDES; side++) w->side_acuities[side] = w->weather;
    for (int level = 0; level < LEVELS; level++)
        w->levels[level] = (Level){w->weather, true, false, true};
    size_t cells = (size_t)layers * (size_t)width * (size_t)height;
    w->terrain_memory = shared_new(cells * sizeof *map->terrain);
    w->height_memory = shared_new(cells * sizeof *map->heights);
    if (w->terrain_memory && w->height_memory && visit_memory(w, reserve)) {
        map_make_layers(map, w->upper_layers);
        map_point_at_cells(w);
        if ((w->paths = paths_own(w))) return w;
    }
    gar_world_free(w);
    return NULL;
}

void gar_world_free(World *w) {
    if (!w) return;
    sliced_paths_detach(w);
    stream_free(w->stream);
    blackboards_free(w);
    navigation_free(w);
    for (int worker = 0; worker < MOST_THREADS; worker++) paths_free(w->scratch[worker].paths);
    parallel_free(w);
    air_graph_free(w);
    lights_free(w);
    triangles_release(w->map.triangles);
    shared_release(w->terrain_memory);
    shared_release(w->height_memory);
    visit_memory(w, release);
    free(w->requests.items);
    free(w->queuers.items);
    free(w->path_jobs.items);
    free(w->path_batches.items);
    free(w->events.items);
    free(w->event_places.items);
    free(w->hits.items);
    free(w->entry_heights.items);
    free(w->lookers.items);
    free(w->player_slots.items);
    free(w->player_places.items);
    free(w->gathered.items);
    free(w->zone_shapes.items);
    free(w->corners.items);
    free(w->alarm_zones.items);
    free(w->shelters.items);
    free(w->members.items);
    free(w->dying.items);
    free(w->occupants.items);
    free(w->footprints.items);
    free(w);
}

bool gar_type_set(World *w, u32 index, const TypeTuning *tuning) {
    int cells = body_cells(&w->map, tuning->radius);
    if (index >= MAX_TYPES || cells > MAX_BODY_CELLS || !(tuning->radius > 0)) return false;
    if (tuning->rank >= RANKS || tuning->skill >= MAX_SKILLS) return false;
    if (tuning->weapon >= MAX_WEAPONS || tuning->sidearm >= MAX_WEAPONS ||
        tuning->ranks_weapon >= MAX_WEAPONS)
        return false;
    f64 ranges[] = {tuning->sight_range, tuning->help_radius, tuning->peripheral_range,
                    tuning->close_range, tuning->smell_range, tuning->trail_range,
                    tuning->visibility,  tuning->keenness};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (!(ranges[i] >= 0 && ranges[i] <= MAX_SEARCH_RADIUS)) return false;
    }
    // Two bodies must be able to squeeze past each other in the narrowest gap that one fits.
    // Neither may become thin enough for a narrower gap.
    f64 gap = cells * w->map.cell, squeezed = tuning->radius * w->settings.squeeze;
    f64 clearance = clamp(min(squeezed, 0.235 * gap), 0.53 * (gap - w->map.cell), tuning->radius);
    bool all_round = !(tuning->observers & OBSERVER_FIELD_OF_VIEW);
    f64 downward = min(tuning->vertical_degrees / 2 + tuning->look_down_degrees, 90);
    ActorType old = w->types[index];
    w->types[index] = (ActorType){
        .squeezed_radius = min(squeezed, 0.475 * (gap - 2 * clearance)),
        .squeezed_clearance = clearance,
        .agility = max(tuning->braking, tuning->acceleration) * w->dt,
        .is = *tuning,
        .turn = angle_vector(min(tuning->turn_degrees, 180)),
        .look_turn = angle_vector(min(tuning->look_degrees, 180)),
        .look_limit = angle_vector(tuning->look_limit_degrees),
        .half_sight = angle_vector(all_round ? 180 : tuning->sight_degrees / 2),
        .half_peripheral = angle_vector(all_round ? 180 : tuning->peripheral_degrees / 2),
        .half_vertical = angle_vector(all_round ? 90 : tuning->vertical_degrees / 2),
        .downward = angle_vector(all_round ? 90 : downward),
        .technique_count = old.technique_count,
        .longest_reach = old.longest_reach,
        .longest_closing = old.longest_closing,
        .per_threat_metre = 1 / max(tuning->threat_range, 1e-6),
        .detection_fade = (int)clamp(tuning->detection_fade * UINT16_MAX, 1, UINT16_MAX),
        .packed_radius = (u32)min(tuning->radius * PACKED_RADIUS_PER_METRE + 1, MAX_PACKED_RADIUS),
        .cells = cells,
    };
    return true;
}
