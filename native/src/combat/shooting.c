#include "combat/shooting.h"

#include "combat/dodging.h"
#include "combat/line_of_attack.h"
#include "combat/projectiles.h"
#include "core/actor_random.h"
#include "core/actors.h"
#include "core/angle.h"
#include "core/events.h"
#include "core/neighbours.h"
#include "core/world.h"
#include "map/line_of_sight.h"
#include "perception/hearing.h"

// A position older than STALE_SAMPLES samples is not used for the estimate of velocity.
enum { STALE_SAMPLES = 3, LEAD_ROUNDS = 3, ARC_PIECES = 6 };

f64 shooting_aim_height(const World *w, u32 slot, u32 other) {
    return feet_z(w, other) + body_height(w, other) * weapon_of(w, slot)->is.aim_point;
}

bool shooting_friend_in_line(World *w, u32 slot, Spot shooter, Vec to, f64 to_z) {
    Vec from = shooter.at;
    const u8 *relations = w->relations[w->identities[slot].side];
    Vec line = sub(to, from);
    f64 from_z = spot_ground(&w->map, shooter) + body_height(w, slot) * CHEST;
    // A lofted shot endangers only the actors near where it lands.
    bool lofted = weapon_of(w, slot)->is.modes[0].loft > 0;
    if (lofted) neighbours_gather(w, to, type_of(w, slot)->is.lofted_clearance);
    else neighbours_gather_along(w, from, to, type_of(w, slot)->is.ally_clearance);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 near = w->gathered.items[i];
        Handle handle = w->identities[near].handle;
        if (relations[w->identities[near].side] == RELATION_HOSTILE || near == slot) continue;
        if (handle == w->targeting[slot].target || handle == w->histories[slot].blow_target)
            continue;
        if (handle == w->attachments[slot].partner || projectile_ignores(w, slot, near)) continue;
        const Body *body = &w->bodies[near];
        if (lofted && (!has_floors(&w->map) || fabs(body->z - to_z) < STOREY)) return true;
        if (lofted) continue;
        f64 share = dot(sub(body->at, from), line) / max(dot(line, line), 1e-9);
        f64 z = from_z + (to_z - from_z) * share;
        f64 feet = feet_z(w, near);
        if (share > 0 && share < 1 && z >= feet && z <= feet + body_height(w, near)) return true;
    }
    return false;
}

void shooting_estimate_velocity(World *w, u32 slot) {
    Fighter *fighter = &w->fighters[slot];
    const Body *target = &w->bodies[slot_of(w->targeting[slot].target)];
    u32 every = w->skills[fighter->skill].sample_ticks, since = w->clock.tick - fighter->sampled_at;
    if (fighter->sampled_at && since < every) return;
    Vec at = sub(target->at, w->map.origin), lead = target->velocity;
    if (fighter->sampled_at && since && since <= STALE_SAMPLES * (every + w->settings.look_ticks)) {
        lead = scale(sub(at, vec(fighter->sample_x, fighter->sample_y)), 1 / (since * w->dt));
    }
    lead = clamp_length(lead, MAX_SPEED);
    fighter->lead_x = (f32)lead.x, fighter->lead_y = (f32)lead.y;
    fighter->sample_x = (f32)at.x, fighter->sample_y = (f32)at.y;
    fighter->sampled_at = w->clock.tick;
}

bool gar_shoot(World *w, Handle actor, Handle enemy, f64 x, f64 y, f64 z, u8 mode) {
    if (!is_alive(w, actor) || mode > 1 || enemy == actor ||
        !(enemy ? is_alive(w, enemy) : is_sane_vec(vec(x, y))))
        return false;
    u32 slot = slot_of(actor), now = w->clock.tick;
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const FireMode *fire = &weapon->modes[mode];
    Targeting *targeting = &w->targeting[slot];
    Fighter *fighter = &w->fighters[slot];
    if (weapon->kind != WEAPON_RANGED || (weapon->clip && !fighter->rounds) ||
        targeting->role >= ROLE_WAITING)
        return false;
    if (now < targeting->ready_at || targeting->hit_reaction ||
        w->identities[slot].mode != MODE_GROUND)
        return false;
    bool settled =
        now - targeting->ready_at + fire->interval_ticks >= w->skills[fighter->skill].settle_ticks;
    if (settled || !targeting->ready_at || (weapon->clip && fighter->rounds == weapon->clip)) {
        fighter->recoil = 0;
        fighter->stray = (f32)(random_error(w, slot) * w->skills[fighter->skill].centre_degrees);
    }
    bool on_the_move = w->orders[slot].order == ORDER_ENGAGE ? targeting->style == STYLE_CHARGE
                                                             : type_of(w, slot)->is.player;
    gar_act(w, actor, ACTION_SHOOT, fire->attack_ticks, !on_the_move);
    w->acts[slot].blow_at = now + fire->wind_up_ticks;
    w->acts[slot].ends_at = now + fire->attack_ticks;
    keep_steady(w, slot, now + fire->attack_ticks);
    w->histories[slot].blow_target = enemy;
    targeting->ready_at =
        now + (u32)clamp(fire->interval_ticks * (f64)w->combat_stats[slot].interval + 0.5, 1, 1e9);
    targeting->chase_since = now;
    Spot aimed = enemy ? spot_of(w, slot_of(enemy)) : spot_for(w, slot, x, y, z);
    Vec mark = aimed.at;
    fighter->mark_z = (f32)aimed.z;
    fighter->fire_mode = mode;
    fighter->way_x = (f32)(mark.x - w->map.origin.x);
    fighter->way_y = (f32)(mark.y - w->map.origin.y);
    event_emit(w, EVENT_ATTACK, actor, enemy, 0);
    if (fire->spread > 0) {
        Vec from = w->bodies[slot].at;
        dodging_warn(
            w, slot, from, chest_height(w, slot),
            along(from, normalize_or(sub(mark, from), w->bodies[slot].heading), weapon->reach),
            fire->spread / 2);
    }
    return true;
}

// The slope of the lower of the two arcs that reach the aim point; 1 (45 degrees) if neither does.
static f64 launch_slope(const FireMode *fire, f64 away, f64 rise) {
    if (away < 1e-6) return 0;
    if (!(fire->gravity > 0)) return rise / away;
    if (fire->loft > 0) return fire->loft + 2 * max(rise / away, 0);
    f64 speed2 = square(fire->speed),
        room = square(speed2) - fire->gravity * (fire->gravity * square(away) + 2 * rise * speed2);
    return room < 0 ? 1 : (speed2 - sqrt(room)) / (fire->gravity * away);
}

static f64 launch_speed(const FireMode *fire, f64 away, f64 rise) {
    if (!(fire->loft > 0 && fire->gravity > 0) || away < 1e-6) return fire->speed;
    f64 slope = launch_slope(fire, away, rise);
    return clamp(away * sqrt(fire->gravity * (1 + square(slope)) / (2 * (away * slope - rise))),
                 1e-3, MAX_SPEED);
}

f64 shooting_pitch(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    if (!targeting->tracking || !is_alive(w, targeting->target))
        return w->clock.posed && w->bodies[slot].placed ? w->poses[slot].pitch : 0;
    u32 other = slot_of(targeting->target);
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    f64 away = distance(w->bodies[slot].at, w->bodies[other].at);
    f64 degrees =
        weapon->kind == WEAPON_RANGED
            ? gar_angle_of(
                  1, launch_slope(&weapon->modes[w->fighters[slot].fire_mode], away,
                                  shooting_aim_height(w, slot, other) - chest_height(w, slot)))
            : gar_angle_of(away, eye_z(w, other) - eye_z(w, slot));
    return degrees > 180 ? degrees - 360 : degrees;
}

bool shooting_arc_is_clear(const World *w, u32 slot, u32 other) {
    if (is_flat(&w->map)) return true;
    Spot mark = spot(w->bodies[other].at, shooting_aim_height(w, slot, other));
    Spot from = spot(w->bodies[slot].at, muzzle_height(w, slot, mark)), at = from;
    f64 away = distance(from.at, mark.at), rise = mark.z - from.z;
    f64 climb = away * launch_slope(&weapon_of(w, slot)->is.modes[0], away, rise);
    for (int piece = 1; piece <= ARC_PIECES; piece++) {
        f64 share = (f64)piece / ARC_PIECES;
        Spot next = {along(from.at, sub(mark.at, from.at), share),
                     from.z + climb * share + (rise - climb) * share * share};
        if (!line_clear(&w->map, at.at, at.z, next.at, next.z, STOPS_SHOTS)) return false;
        at = next;
    }
    return true;
}

static Vec lead_target(const FireMode *fire, Vec from, Vec at, Vec velocity, f64 rise) {
    Vec mark = at;
    for (int round = 0; round < LEAD_ROUNDS; round++) {
        f64 away = distance(from, mark), flight = away *
                                                  sqrt(1 + square(launch_slope(fire, away, rise))) /
                                                  launch_speed(fire, away, rise);
        mark = along(at, velocity, min(flight, 60));
    }
    return mark;
}

static void launch(World *w, u32 slot, u16 weapon, u8 mode, Handle enemy, Vec mark, f64 mark_z,
                   f64 yaw, f64 pitch) {
    const FireMode *fire = &w->weapons[weapon].is.modes[mode];
    const Body *body = &w->bodies[slot];
    f64 z = muzzle_height(w, slot, spot(mark, mark_z));
    Vec way = rotate(normalize_or(sub(mark, body->at), body->heading), angle_vector(yaw));
    Vec climb = rotate(
        normalize_or(vec(1, launch_slope(fire, distance(mark, body->at), mark_z - z)), vec(1, 0)),
        angle_vector(pitch));
    f64 speed = launch_speed(fire, distance(mark, body->at), mark_z - z);
    projectile_launch(w, (Projectile){.shooter = w->identities[slot].handle,
                                      .at = body->at,
                                      .from = body->at,
                                      .from_z = body->z,
                                      .velocity = scale(way, climb.x * speed),
                                      .z = (f32)z,
                                      .rise = (f32)(climb.y * speed),
                                      .damage = (f32)(fire->damage * w->combat_stats[slot].damage),
                                      .homing_target = fire->homing_degrees > 0 ? enemy : 0,
                                      .weapon = weapon,
                                      .fire_mode = mode,
                                      .side = w->identities[slot].side});
}

bool gar_shoot_with(World *w, Handle actor, Handle enemy, u32 weapon) {
    if (!is_alive(w, actor) || !is_alive(w, enemy) || weapon >= MAX_WEAPONS ||
        w->weapons[weapon].is.kind != WEAPON_RANGED)
        return false;
    u32 slot = slot_of(actor), other = slot_of(enemy);
    f64 z = chest_height(w, other);
    if (shooting_friend_in_line(w, slot, spot_of(w, slot), w->bodies[other].at, z)) return false;
    event_emit(w, EVENT_ATTACK, actor, enemy, 0);
    launch(w, slot, (u16)weapon, 0, enemy, w->bodies[other].at, z, 0, 0);
    return true;
}

bool gar_shoot_from_sky(World *w, f64 x, f64 y, f64 z, u32 weapon) {
    static const f64 HEIGHT = 8, SLANT = 0.1;
    if (!is_sane_vec(vec(x, y)) || weapon >= MAX_WEAPONS ||
        w->weapons[weapon].is.kind != WEAPON_RANGED)
        return false;
    const FireMode *fire = &w->weapons[weapon].is.modes[0];
    projectile_launch(w, (Projectile){.at = vec(x - HEIGHT * SLANT, y),
                                      .velocity = vec(fire->speed * SLANT, 0),
                                      .z = (f32)(spot_given(w, x, y, z).z + HEIGHT + CHEST),
                                      .rise = (f32)-fire->speed,
                                      .damage = (f32)fire->damage,
                                      .weapon = (u16)weapon});
    return true;
}

// The NPC aims at where it expects the target to be.
void shooting_fire(World *w, u32 slot) {
    Fighter *fighter = &w->fighters[slot];
    const Targeting *targeting = &w->targeting[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const FireMode *fire = &weapon->modes[fighter->fire_mode];
    const Skill *skill = &w->skills[fighter->skill];
    Handle enemy = w->histories[slot].blow_target;
    Vec from = w->bodies[slot].at, mark = add(w->map.origin, vec(fighter->way_x, fighter->way_y));
    f64 mark_z =
        spot_ground(&w->map, spot(mark, fighter->mark_z)) + is->height * (is->player ? CHEST : 0);
    if (is_alive(w, enemy)) {
        mark_z = shooting_aim_height(w, slot, slot_of(enemy));
        if (targeting->tracking && targeting->target == enemy) {
            Vec velocity = scale(vec(fighter->lead_x, fighter->lead_y), skill->prediction);
            mark = lead_target(fire, from, w->bodies[slot_of(enemy)].at, velocity,
                               mark_z - w->bodies[slot].z - body_height(w, slot) * CHEST);
        } else if (is->player) {
            mark = w->bodies[slot_of(enemy)].at;
        }
    }
    if (!is->player && shooting_friend_in_line(w, slot, spot_of(w, slot), mark, mark_z)) return;

    f64 error = skill->group_degrees + (fighter->wild_shots ? skill->wild_degrees : 0);
    for (u32 pellet = 0; pellet < fire->pellets; pellet++) {
        f64 scatter = pellet ? max(error, gar_angle_of(weapon->reach, fire->spread / 2)) : error;
        f64 yaw = fighter->stray + random_error(w, slot) * scatter;
        launch(w, slot, targeting->in_hand, fighter->fire_mode, enemy, mark, mark_z, yaw,
               fighter->recoil + random_error(w, slot) * scatter / 2);
    }
    fighter->recoil = (f32)min(fighter->recoil + fire->recoil * (1 - skill->compensation), 45);
    if (fighter->wild_shots) fighter->wild_shots--;
    if (fighter->rounds) fighter->rounds--;
    sound_from(w, slot, weapon->sound, is->fight_radius * weapon->loudness, false);
    if (!weapon->clip || fighter->rounds || !fighter->clips) return;
    // The next clip counts as loaded from now, so that no interruption can leave a reload half
    // done.
    fighter->rounds = weapon->clip;
    if (fighter->clips != ENDLESS_CLIPS) fighter->clips--;
    fighter->reloads = true;
    u32 pause = random_ticks(w, slot, skill->least_pause_ticks, skill->most_pause_ticks);
    u32 ready_at = w->acts[slot].ends_at + weapon->reload_ticks + pause;
    if (ready_at > targeting->ready_at) w->targeting[slot].ready_at = ready_at;
}

void shooting_finish(World *w, u32 slot) {
    Fighter *fighter = &w->fighters[slot];
    bool reloads = fighter->reloads && weapon_of(w, slot)->is.clip;
    w->acts[slot].ends_at = 0;
    fighter->reloads = false;
    // A shooter keeps its turn for a whole burst.
    w->targeting[slot].turn_spent |=
        reloads || w->targeting[slot].ready_at > w->clock.tick + w->settings.burst_gap_ticks;
    if (reloads) actor_act(w, slot, ACTION_RELOAD, weapon_of(w, slot)->is.reload_ticks);
    if (!weapon_is_loaded(w, slot)) wake(w, slot, WAKE_TACTICS);
}
