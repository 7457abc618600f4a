#include "combat/shooting.h"

#include "combat/ballistics.h"
#include "combat/dodging.h"
#include "combat/line_of_attack.h"
#include "combat/projectiles.h"
#include "core/actor_random.h"
#include "core/actors.h"
#include "core/angle.h"
#include "core/events.h"
#include "core/world.h"
#include "perception/hearing.h"

// A position older than STALE_SAMPLES samples is not used for the estimate of velocity.
enum { STALE_SAMPLES = 3 };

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
    fighter->suppressing = false;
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

f64 shooting_pitch(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    if (!targeting->tracking || !is_alive(w, targeting->target))
        return w->clock.posed && w->bodies[slot].placed ? w->poses[slot].pitch : 0;
    u32 other = slot_of(targeting->target);
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    f64 away = distance(w->bodies[slot].at, w->bodies[other].at);
    f64 degrees =
        weapon->kind == WEAPON_RANGED
            ? gar_angle_of(1, launch_slope(&weapon->modes[w->fighters[slot].fire_mode], away,
                                           aim_height(w, slot, other) - chest_height(w, slot)))
            : gar_angle_of(away, eye_z(w, other) - eye_z(w, slot));
    return degrees > 180 ? degrees - 360 : degrees;
}

static void launch(World *w, u32 slot, u16 weapon, u8 mode, Handle enemy, LineOfFire line, f64 yaw,
                   f64 pitch) {
    const FireMode *fire = &w->weapons[weapon].is.modes[mode];
    const Body *body = &w->bodies[slot];
    Vec mark = line.mark.at;
    f64 z = line.muzzle.z, mark_z = line.mark.z;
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
    const WeaponTuning *fired = &w->weapons[weapon].is;
    LineOfFire line;
    if (!find_line_of_fire(w, fired, 0, figure_of(w, slot), figure_of(w, other), &line) ||
        endangers_friend(w, slot, fired, line))
        return false;
    event_emit(w, EVENT_ATTACK, actor, enemy, 0);
    launch(w, slot, (u16)weapon, 0, enemy, line, 0, 0);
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

// An NPC aims at where it expects the target to be, and at a part of it that no cover hides.
static LineOfFire aim_shot(const World *w, u32 slot) {
    const Fighter *fighter = &w->fighters[slot];
    const Targeting *targeting = &w->targeting[slot];
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    bool player = type_of(w, slot)->is.player;
    Handle enemy = w->histories[slot].blow_target;
    Figure own = figure_of(w, slot);
    Spot place = spot_grounded(
        &w->map, spot(add(w->map.origin, vec(fighter->way_x, fighter->way_y)), fighter->mark_z));
    Figure target = {place, player || fighter->suppressing ? type_of(w, slot)->is.height : 0, 0};
    if (is_alive(w, enemy)) {
        target = figure_of(w, slot_of(enemy));
        if (targeting->tracking && targeting->target == enemy) {
            Vec velocity =
                scale(vec(fighter->lead_x, fighter->lead_y), w->skills[fighter->skill].prediction);
            target.feet.at =
                lead_target(&weapon->modes[fighter->fire_mode], own.feet.at, target.feet.at,
                            velocity, aim_height(w, slot, slot_of(enemy)) - chest_height(w, slot));
        } else if (!player) {
            target.feet.at = place.at;
        }
    }
    if (player) return players_line(w, own, target, is_alive(w, enemy) ? weapon->aim_point : CHEST);
    LineOfFire line;
    find_line_of_fire(w, weapon, fighter->fire_mode, own, target, &line);
    return line;
}

void shooting_suppress(World *w, u32 slot) {
    Spot place = last_known(&w->targeting[slot]);
    if (gar_shoot(w, w->identities[slot].handle, 0, place.at.x, place.at.y, place.z, 0))
        w->fighters[slot].suppressing = true;
}

void shooting_fire(World *w, u32 slot) {
    Fighter *fighter = &w->fighters[slot];
    const Targeting *targeting = &w->targeting[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const FireMode *fire = &weapon->modes[fighter->fire_mode];
    const Skill *skill = &w->skills[fighter->skill];
    Handle enemy = w->histories[slot].blow_target;
    LineOfFire line = aim_shot(w, slot);
    if (!is->player && endangers_friend(w, slot, weapon, line)) return;
    f64 error = skill->group_degrees + (fighter->wild_shots ? skill->wild_degrees : 0);
    for (u32 pellet = 0; pellet < fire->pellets; pellet++) {
        f64 scatter = pellet ? max(error, gar_angle_of(weapon->reach, fire->spread / 2)) : error;
        f64 yaw = fighter->stray + random_error(w, slot) * scatter;
        launch(w, slot, targeting->in_hand, fighter->fire_mode, enemy, line, yaw,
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
