#include "projectiles.h"

#include "combat.h"
#include "hearing.h"
#include "lines.h"
#include "world.h"

// A shot that misses flies on to this multiple of the weapon's reach.
static const f64 OVERSHOOT = 1.5;
// An impact sounds on the side of the wall that was struck.
static const f64 SHORT_OF_THE_WALL = 0.99;

void projectile_launch(World *w, u32 shooter, f64 z, Vec mark, f64 mark_z) {
    u32 *used = &w->used[SHEET_PROJECTILES], row = w->first_free_projectile;
    while (row < *used && w->projectiles[row].handle) row++;
    if (row == w->capacity) return;
    w->first_free_projectile = row + 1;
    *used += row == *used;

    const Body *body = &w->bodies[shooter];
    const TypeTuning *is = &type_of(w, shooter)->is;
    Vec offset = sub(mark, body->at);
    f64 rise = mark_z - z, flight = sqrt(dot(offset, offset) + rise * rise) / is->shot_speed;
    w->projectiles[row] = (Projectile){
        .handle = ++w->clock.last_thing_id << SLOT_BITS | row,
        .shooter = w->identities[shooter].handle,
        .at = body->at,
        .velocity =
            flight > 1e-6 ? scale(offset, 1 / flight) : scale(body->heading, is->shot_speed),
        .z = (f32)z,
        .rise = (f32)(flight > 1e-6 ? rise / flight : 0),
        .damage = (f32)is->damage,
        .spent_at = w->clock.tick + ticks_in(w, OVERSHOOT * is->reach / is->shot_speed),
        .side = w->identities[shooter].side,
    };
}

// The share of the step at which the shot enters a body; more than 1 if it does not.
static f64 meets(const World *w, const Projectile *shot, Vec step, f64 climb, u32 slot) {
    const Body *body = &w->bodies[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    Vec offset = sub(body->at, shot->at);
    f64 step2 = greater(dot(step, step), 1e-12), closest = dot(offset, step) / step2;
    f64 inside2 = square(is->radius) - distance2(offset, scale(step, closest));
    if (inside2 < 0) return 2;
    f64 half = sqrt(inside2 / step2), enters = greater(closest - half, 0), leaves = closest + half;
    if (leaves < 0) return 2;
    f64 z0 = shot->z + climb * enters, z1 = shot->z + climb * lesser(leaves, 1);
    return greater(z0, z1) >= body->z && lesser(z0, z1) <= body->z + is->height ? enters : 2;
}

// Returns whether it flies on.
static bool fly(World *w, Projectile *shot) {
    Vec step = scale(shot->velocity, w->dt), end = add(shot->at, step);
    f64 climb = shot->rise * w->dt;
    f64 first = line_reach(&w->map, shot->at, shot->z, end, shot->z + climb, STOPS_SHOTS);
    Handle victim = 0;
    f64 margin = w->widest_radius + w->longest_stride + length(step) / 2;
    Vec middle = sub(along(shot->at, step, 0.5), w->map.origin);
    Sweep sweep = grid_sweep_round(&w->grid, middle, margin);
    FOR_NEIGHBOURS(near, sweep) {
        if (distance2(middle, vec(near->x, near->y)) > margin * margin) continue;
        const Identity *identity = &w->identities[near->slot];
        if (!identity->alive || identity->handle == shot->shooter) continue;
        f64 share = meets(w, shot, step, climb, near->slot);
        if (share <= 1 && share < first) first = share, victim = identity->handle;
    }
    if (victim) combat_queue_hit(w, shot->shooter, victim, shot->damage);
    else if (first <= 1 && is_present(w, shot->shooter)) {
        Vec at = along(shot->at, step, first * SHORT_OF_THE_WALL);
        f64 radius = type_of(w, slot_of(shot->shooter))->is.impact_radius;
        gar_sound(w, SOUND_DANGER, at.x, at.y, radius, shot->shooter, false);
    }
    shot->at = end;
    shot->z += (f32)climb;
    return first > 1 && w->clock.tick < shot->spent_at;
}

void projectiles_fly(World *w) {
    for (u32 row = 0; row < w->used[SHEET_PROJECTILES]; row++) {
        Projectile *shot = &w->projectiles[row];
        if (!shot->handle || fly(w, shot)) continue;
        *shot = (Projectile){0};
        if (row < w->first_free_projectile) w->first_free_projectile = row;
    }
}
