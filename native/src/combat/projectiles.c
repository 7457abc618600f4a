#include "combat/projectiles.h"

#include "combat/dodging.h"
#include "combat/line_of_attack.h"
#include "combat/piece_damage.h"
#include "combat/under_fire.h"
#include "core/angle.h"
#include "core/events.h"
#include "core/neighbours.h"
#include "core/world.h"
#include "map/line_of_sight.h"
#include "perception/hearing.h"

// The sound and the blast of an impact start just short of the wall, so that they are on the right
// side of it. The first is a share of the step, and the second is in metres.
static const f64 IMPACT_SHARE = 0.99, BLAST_OFFSET = 0.01;
// Seconds between two warnings to the NPCs that are ahead of a shot.
static const f64 DODGE_WARNING_INTERVAL = 0.1;

static const FireMode *mode_of(const World *w, const Projectile *shot) {
    return &w->weapons[shot->weapon].is.modes[shot->fire_mode];
}

static Vec3 velocity_of(const Projectile *shot) {
    return (Vec3){shot->velocity.x, shot->velocity.y, shot->rise};
}

void projectile_launch(World *w, Projectile shot) {
    u32 *used = &w->used[TABLE_PROJECTILES], row = w->first_free_projectile;
    while (row < *used && w->projectiles[row].handle) row++;
    if (row == w->capacity) return;
    w->first_free_projectile = row + 1;
    *used += row == *used;
    f64 flight =
        w->settings.overshoot * w->weapons[shot.weapon].is.reach / mode_of(w, &shot)->speed;
    shot.handle = ++w->clock.last_thing_id << SLOT_BITS | row;
    shot.spent_at =
        w->clock.tick +
        ticks_in(w, shot.homing_target || mode_of(w, &shot)->gravity > 0 ? 2 * flight : flight);
    w->projectiles[row] = shot;
    event_emit(w, EVENT_SHOT, shot.shooter, 0, (f64)id_of(shot.handle));
    event_describe_last(w, spot(shot.at, shot.z), velocity_of(&shot), shot.weapon, DAMAGE_SHOT);
}

// A shot that ends in the air is of the kind DAMAGE_OTHER.
static void report_impact(World *w, const Projectile *shot, Spot at, Handle victim, bool spent) {
    event_emit(w, EVENT_IMPACT, shot->shooter, victim, (f64)id_of(shot->handle));
    event_describe_last(w, at, velocity_of(shot), shot->weapon, spent ? DAMAGE_OTHER : DAMAGE_SHOT);
}

static void steer_homing(World *w, Projectile *shot) {
    u32 slot = slot_of(shot->homing_target);
    if (!is_alive(w, shot->homing_target) || w->identities[slot].concealment) return;
    f64 speed = length(shot->velocity), away = distance(w->bodies[slot].at, shot->at);
    Vec way = normalize_or(shot->velocity, vec(1, 0)),
        turn = angle_vector(min(mode_of(w, shot)->homing_degrees, 180));
    shot->velocity =
        scale(angle_turn(way, normalize_or(sub(w->bodies[slot].at, shot->at), way), turn), speed);
    f64 climb = chest_height(w, slot) - shot->z;
    shot->rise = (f32)clamp(climb * speed / max(away, 1), -speed, speed);
}

// The share of the step at which the shot enters a body; more than 1 if it does not.
static f64 hit_fraction(const World *w, const Projectile *shot, Vec step, f64 climb, u32 slot) {
    const Body *body = &w->bodies[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    Vec offset = sub(body->at, shot->at);
    f64 step2 = max(dot(step, step), 1e-12), closest = dot(offset, step) / step2;
    f64 inside2 = square(is->radius) - distance2(offset, scale(step, closest));
    if (inside2 < 0) return 2;
    f64 half = sqrt(inside2 / step2), enters = max(closest - half, 0), leaves = closest + half;
    if (leaves < 0) return 2;
    f64 z0 = shot->z + climb * enters, z1 = shot->z + climb * min(leaves, 1);
    f64 feet = feet_z(w, slot);
    return max(z0, z1) >= feet && min(z0, z1) <= feet + body_height(w, slot) ? enters : 2;
}

static void explode(World *w, const Projectile *shot, Vec at, f64 z, Handle victim) {
    const WeaponTuning *weapon = &w->weapons[shot->weapon].is;
    if (weapon->breaks > 0)
        pieces_take_shot(w, at,
                         weapon->breaks * shot->damage / max(mode_of(w, shot)->damage, 1e-6));
    if (!(weapon->blast > 0)) return;
    Vec outside = along(at, normalize_or(shot->velocity, vec(0, 0)), -BLAST_OFFSET);
    f64 side = shot->rise > 0 ? -BLAST_OFFSET : BLAST_OFFSET;
    neighbours_gather(w, at, weapon->blast);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        f64 share = 1 - distance(w->bodies[slot].at, at) / weapon->blast;
        if (w->identities[slot].handle == victim ||
            fabs(w->bodies[slot].z - z) > weapon->blast + CHEST)
            continue;
        // The line is horizontal, so that the blast reaches actors on top of a wall, but not behind
        // it. Among floors, it starts at the blast, so that they stop it.
        f64 chest = chest_height(w, slot), level = max(z, chest);
        Vec out = sub(w->bodies[slot].at, at);
        if (!line_clear(&w->map, outside, has_floors(&w->map) ? z + side : level,
                        w->bodies[slot].at, has_floors(&w->map) ? chest : level, STOPS_SHOTS))
            continue;
        queue_hit(w, (Hit){.attacker = shot->shooter,
                           .victim = w->identities[slot].handle,
                           .by_shot = true,
                           .shot_from = spot(shot->from, shot->from_z),
                           .at = spot(w->bodies[slot].at, chest),
                           .way = {out.x, out.y, chest - z},
                           .weapon = shot->weapon,
                           .kind = DAMAGE_BLAST,
                           .damage = shot->damage * share});
    }
}

// Warns the shooter's enemies in World.gathered that the shot passes on its way to `stop`.
static void pass_by(World *w, const Projectile *shot, Spot stop, Handle victim) {
    Vec run = sub(stop.at, shot->at);
    f64 run2 = max(dot(run, run), 1e-12);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        f64 share = dot(sub(w->bodies[slot].at, shot->at), run) / run2;
        if (share < 0 || share >= 1 || w->identities[slot].handle == victim ||
            relation_of(w, slot, slot_of(shot->shooter)) != RELATION_HOSTILE)
            continue;
        under_fire_near_miss(
            w, slot, shot->shooter, spot(shot->from, shot->from_z),
            spot(along(shot->at, run, share), shot->z + (stop.z - shot->z) * share));
    }
}

// Returns whether the shot flies on.
static bool step_projectile(World *w, Projectile *shot) {
    const FireMode *fire = mode_of(w, shot);
    if (shot->homing_target) steer_homing(w, shot);
    Vec step = clamp_length(scale(shot->velocity, w->dt), MAX_SPEED), end = add(shot->at, step);
    f64 climb = (shot->rise - fire->gravity * w->dt / 2) * w->dt;
    shot->rise -= (f32)(fire->gravity * w->dt);
    if (!map_contains(&w->map, map_cell(&w->map, shot->at))) {
        report_impact(w, shot, spot(shot->at, shot->z), 0, true);
        return false;
    }
    if (fire->dodge_radius > 0 && is_present(w, shot->shooter) &&
        (shot->spent_at - w->clock.tick) % ticks_in(w, DODGE_WARNING_INTERVAL) == 0) {
        dodging_warn(w, slot_of(shot->shooter), shot->at, shot->z,
                     along(shot->at, normalize_or(step, vec(1, 0)), fire->dodge_radius),
                     w->settings.near_miss);
    }
    f64 first = line_reach(&w->map, shot->at, shot->z, end, shot->z + climb, STOPS_SHOTS);
    Handle victim = 0;
    neighbours_gather_along(w, shot->at, end, w->settings.passing_shot_range);
    for (size_t i = 0; i < w->gathered.count; i++) {
        Handle near = w->identities[w->gathered.items[i]].handle;
        bool own = near == shot->shooter ||
                   (shot->shooter && w->attachments[slot_of(near)].partner == shot->shooter);
        own |= is_alive(w, shot->shooter) &&
               projectile_ignores(w, slot_of(shot->shooter), slot_of(near));
        f64 share = own ? 2 : hit_fraction(w, shot, step, climb, w->gathered.items[i]);
        if (share <= 1 && share < first) first = share, victim = near;
    }
    Spot stop = spot(along(shot->at, step, min(first, 1)), shot->z + climb * min(first, 1));
    bool flies_on = first > 1 && w->clock.tick < shot->spent_at;
    if (!flies_on) report_impact(w, shot, stop, victim, first > 1);
    if (victim)
        queue_hit(w, (Hit){.attacker = shot->shooter,
                           .victim = victim,
                           .by_shot = true,
                           .shot_from = spot(shot->from, shot->from_z),
                           .at = stop,
                           .way = velocity_of(shot),
                           .weapon = shot->weapon,
                           .kind = DAMAGE_SHOT,
                           .damage = shot->damage,
                           .effect = fire->effect});
    else if (!flies_on && is_present(w, shot->shooter)) {
        // A shot that ends in the air drops there.
        f64 share = min(first, 1) * IMPACT_SHARE;
        sound_of_impact(w, spot(along(shot->at, step, share), shot->z + climb * share),
                        w->weapons[shot->weapon].is.impact_radius, shot->shooter,
                        spot(shot->from, shot->from_z));
    }
    if (is_present(w, shot->shooter)) pass_by(w, shot, stop, victim);
    if (!flies_on && !victim) under_fire_impact(w, shot->shooter, stop);
    if (first <= 1) explode(w, shot, stop.at, stop.z, victim);
    shot->at = end;
    shot->z += (f32)climb;
    return flies_on;
}

void projectiles_fly(World *w) {
    for (u32 row = 0; row < w->used[TABLE_PROJECTILES]; row++) {
        Projectile *shot = &w->projectiles[row];
        if (!shot->handle || step_projectile(w, shot)) continue;
        *shot = (Projectile){0};
        if (row < w->first_free_projectile) w->first_free_projectile = row;
    }
}
