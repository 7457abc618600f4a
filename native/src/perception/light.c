#include "perception/light.h"

#include <stdlib.h>
#include <string.h>

#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/world.h"
#include "map/stature.h"

// Lights are sorted into SIDE by SIDE squares, which wrap round. Each is in every square that it
// reaches.
static const f64 SQUARE = 16;
enum { SIDE = 64 };
// Metres above the ground at which the light on a place is measured.
static const f64 MEASURED_AT = 1.2;

// A lamp that is on, or a torch.
typedef struct {
    Vec at;
    f32 ground, z, radius2, brightness;
} Glow;

typedef struct LightIndex {
    LIST(Glow) glows;
    LIST(u32) entries;
    u32 starts[SIDE * SIDE + 2];
    f64 ambient; // for the pass that is running
    bool sorted;
} LightIndex;

void lights_free(World *w) {
    if (!w->light_index) return;
    free(w->light_index->glows.items);
    free(w->light_index->entries.items);
    free(w->light_index);
}

i64 gar_light_set(World *w, i64 row, const char *name, f64 x, f64 y, f64 z, f64 height, f64 radius,
                  f64 brightness, bool on) {
    u32 *used = &w->used[TABLE_LIGHTS];
    if (!is_sane_vec(vec(x, y)) || !is_sane(height) ||
        !(radius > 0 && radius <= MAX_LIGHT_RADIUS) || !(brightness >= 0 && brightness <= 1) ||
        row >= *used || (row >= 0 && !w->lights[row].handle))
        return -1;
    if (row < 0) {
        for (row = 0; row < *used && w->lights[row].handle;) row++;
        if (row == MAX_LIGHTS) return -1;
        *used += row == *used;
        w->lights[row] = (Light){.handle = ++w->clock.last_thing_id << SLOT_BITS | (u64)row};
        strncpy(w->lights[row].name.text, name, NAME_BYTES - 1);
    }
    Light *light = &w->lights[row];
    light->at = vec(x, y), light->z = (f32)spot_given(w, x, y, z).z, light->height = (f32)height;
    light->radius = (f32)radius, light->brightness = (f32)brightness, light->on = on;
    if (w->light_index) w->light_index->sorted = false;
    return row;
}

void gar_light_remove(World *w, u32 row) {
    if (row < w->used[TABLE_LIGHTS]) w->lights[row] = (Light){0};
    if (w->light_index) w->light_index->sorted = false;
}

static u32 square_of(int column, int row) {
    return ((u32)row & (SIDE - 1)) * SIDE + ((u32)column & (SIDE - 1));
}

static void add_glow(World *w, Vec at, f64 ground, f64 z, f64 radius, f64 brightness) {
    Glow glow = {at, (f32)ground, (f32)z, (f32)square(clamp(radius, 0.01, MAX_LIGHT_RADIUS)),
                 (f32)brightness};
    LIST_PUSH(w, w->light_index->glows, glow);
}

static void gather_glows(World *w) {
    w->light_index->glows.count = 0;
    for (const Light *one = w->lights; one < w->lights + w->used[TABLE_LIGHTS]; one++) {
        if (one->handle && one->on)
            add_glow(w, one->at, one->z, one->z + one->height, one->radius, one->brightness);
    }
    for (u32 slot = 0; w->clock.torches && slot < actor_slots(w); slot++) {
        if (w->poses[slot].torch > 0 && w->identities[slot].handle)
            add_glow(w, w->bodies[slot].at, w->bodies[slot].z, eye_z(w, slot), w->poses[slot].torch,
                     1);
    }
}

static CellRect squares_reached(const Glow *glow) {
    f64 radius = sqrt(glow->radius2);
    return (CellRect){floor_int((glow->at.x - radius) / SQUARE),
                      floor_int((glow->at.y - radius) / SQUARE),
                      floor_int((glow->at.x + radius) / SQUARE) + 1,
                      floor_int((glow->at.y + radius) / SQUARE) + 1};
}

// Torches move with their bearers, so with any of them the lights are sorted each time.
static bool sort_lights(World *w) {
    if (!w->light_index && !(w->light_index = calloc(1, sizeof *w->light_index))) {
        w->out_of_memory = true;
        return false;
    }
    LightIndex *index = w->light_index;
    if (index->sorted && !w->clock.torches) return true;
    gather_glows(w);
    u32 *starts = memset(index->starts, 0, sizeof index->starts), total = 0;
    for (size_t i = 0; i < index->glows.count; i++) {
        CellRect rect = squares_reached(&index->glows.items[i]);
        for (int y = rect.y0; y < rect.y1; y++)
            for (int x = rect.x0; x < rect.x1; x++) starts[square_of(x, y) + 2]++;
    }
    for (u32 i = 2; i < SIDE * SIDE + 2; i++) starts[i] = total += starts[i];
    if (!LIST_FIT(w, index->entries, (size_t)total + 1)) return false;
    for (u32 i = 0; i < index->glows.count; i++) {
        CellRect rect = squares_reached(&index->glows.items[i]);
        for (int y = rect.y0; y < rect.y1; y++)
            for (int x = rect.x0; x < rect.x1; x++)
                index->entries.items[starts[square_of(x, y) + 1]++] = i;
    }
    return index->sorted = true;
}

// `place` is on the ground, and the light must reach the height `z` above it.
static f64 light_on(const World *w, Spot place, f64 z) {
    const LightIndex *index = w->light_index;
    const u32 *start =
        &index->starts[square_of(floor_int(place.at.x / SQUARE), floor_int(place.at.y / SQUARE))];
    f64 light = index->ambient;
    for (u32 i = start[0]; i < start[1] && light < 1; i++) {
        const Glow *glow = &index->glows.items[index->entries.items[i]];
        f64 away2 = distance2(place.at, glow->at) + square(place.z - glow->ground);
        if (away2 < glow->radius2 &&
            line_clear(&w->map, glow->at, glow->z, place.at, z, STOPS_SIGHT))
            light += glow->brightness * (1 - away2 / glow->radius2);
    }
    return clamp(light, 0, 1);
}

f64 gar_light_at(World *w, f64 x, f64 y, f64 z, f64 ambient) {
    if (!is_sane_vec(vec(x, y)) || !sort_lights(w)) return ambient;
    w->light_index->ambient = ambient;
    Spot place = spot_given(w, x, y, z);
    return light_on(w, place, place.z + MEASURED_AT);
}

static void expose(World *w, u32 slot) {
    Pose *pose = &w->poses[slot];
    if (pose->shade_given) return;
    f64 z = w->identities[slot].alive ? chest_height(w, slot)
                                      : w->bodies[slot].z + type_of(w, slot)->is.radius;
    pose->shade = (f32)(1 - light_on(w, spot_of(w, slot), z));
}

static void expose_due(void *world, u32 first, u32 end) {
    World *w = world;
    u32 every = w->settings.look_ticks, phase = (w->clock.tick + first) % every;
    for (u32 slot = first; slot < end; slot++) {
        if (((phase == 0) | w->sense_requests[slot].sense_now) && w->identities[slot].handle)
            expose(w, slot);
        if (++phase == every) phase = 0;
    }
}

void gar_update_exposure(World *w, f64 ambient) {
    w->clock.lit |= ambient < 1;
    if (!w->clock.lit || !sort_lights(w)) return;
    w->light_index->ambient = ambient;
    parallel_for(w, expose_due, w, actor_slots(w), SLOTS_PER_STRIPE);
    neighbours_refresh(w);
    for (u32 i = 0; i < w->spatial_hash.player_count; i++) expose(w, w->spatial_hash.players[i]);
}
