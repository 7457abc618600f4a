#include "movement/off_ground.h"

#include "core/actors.h"
#include "core/angle.h"
#include "core/events.h"
#include "core/group_table.h"
#include "core/neighbours.h"
#include "map/collision.h"
#include "movement/hit_reaction.h"
#include "movement/leaping.h"
#include "movement/placing.h"

// A figure does not enter a link while more than so many actors stand within so many metres of its
// exit.
static const f64 LINK_EXIT_RADIUS = 0.9;
enum { MAX_AT_LINK_EXIT = 2 };

// The ground that a body in the air would fall on to.
static Spot ground_below(const World *w, u32 slot) {
    return spot_meant(&w->map, w->bodies[slot].at, w->bodies[slot].z, NAN);
}

static u32 count_at_exit(World *w, const Link *link) {
    u32 count = 0;
    neighbours_gather(w, link->exit, LINK_EXIT_RADIUS);
    for (size_t i = 0; i < w->gathered.count; i++)
        count += on_same_floor(&w->map, spot_of(w, w->gathered.items[i]), link_exit(link));
    return count;
}

// The next climber waits until this one is a body's length on, and one from the other end until it
// is off. The two ways of a ladder are neighbouring rows.
static void take_up_ladder(World *w, u32 slot, u32 row) {
    Link *link = &w->links[row];
    f64 share = min(type_of(w, slot)->is.height / max(fabs(link->exit_z - link->entry_z), 1), 1);
    link->free_at = (u32)max(link->free_at, w->clock.tick + share * link->ticks);
    for (u32 other = row ? row - 1 : 1; other <= row + 1 && other < w->used[TABLE_LINKS];
         other += 2) {
        Link *back = &w->links[other];
        if (same(back->entry, link->exit) && same(back->exit, link->entry))
            back->free_at = (u32)max(back->free_at, w->clock.tick + link->ticks);
    }
}

void take_link(World *w, u32 slot) {
    static const u16 ACTION_OF[LINK_KINDS] = {ACTION_CLIMB, ACTION_JUMP, ACTION_TELEPORT,
                                              ACTION_CLIMB};
    PathState *path_state = &w->path_states[slot];
    u16 number = actor_waypoint(w, slot, path_state->waypoint)->link;
    if (number == LEAP_LINK) leap_begin(w, slot);
    if (!number || number > w->used[TABLE_LINKS]) return;
    Link *link = &w->links[number - 1];
    if (w->clock.tick < link->free_at || link->closed) return;
    if (is_group_member(w, slot)) {
        // Otherwise figures would pile up at an exit that enemies keep them from leaving.
        if (count_at_exit(w, link) > MAX_AT_LINK_EXIT) {
            link->free_at = w->clock.tick + w->settings.look_ticks;
            return;
        }
        if (link->kind == LINK_LADDER)
            w->group_members[slot].tired_until =
                w->clock.tick + link->ticks + w->battle.tired_ticks;
    }
    link->free_at = w->clock.tick + w->settings.link_spacing_ticks;
    if (link->kind == LINK_LADDER && !is_group_member(w, slot))
        take_up_ladder(w, slot, number - 1u);
    path_state->link = number - 1;
    path_state->leaping = false;
    path_state->blocked_at = w->bodies[slot].at;
    path_state->mode_since = w->clock.tick;
    path_state->mode_until = w->clock.tick + link->ticks;
    w->identities[slot].mode = MODE_LINK;
    actor_act(w, slot, ACTION_OF[link->kind], link->ticks);
}

static void cross_link(World *w, u32 slot) {
    const PathState *path_state = &w->path_states[slot];
    const Link *link = &w->links[path_state->link];
    bool teleporter = !path_state->leaping && link->kind == LINK_TELEPORTER;
    Spot exit = path_state->leaping ? leap_end(w, slot) : link_exit(link);
    Body *body = &w->bodies[slot];
    if (w->clock.tick >= path_state->mode_until ||
        path_state->mode_until <= path_state->mode_since) {
        placing_land(w, slot, exit, teleporter);
        return;
    }
    if (teleporter) return;
    f64 share = (f64)(w->clock.tick - path_state->mode_since) /
                (path_state->mode_until - path_state->mode_since);
    Vec span = sub(exit.at, path_state->blocked_at),
        at = along(path_state->blocked_at, span, share);
    f64 low = spot_ground(&w->map, link_entry(link)), high = spot_ground(&w->map, link_exit(link));
    body->velocity = scale(sub(at, body->at), w->settings.rate);
    w->longest_stride = max(w->longest_stride, distance(at, body->at));
    body->at = at;
    body->z = (f32)(path_state->leaping ? leap_height(w, slot, share) : low + (high - low) * share);
    body->heading =
        angle_turn(body->heading, normalize_or(span, body->heading), type_of(w, slot)->turn);
}

bool gar_push(World *w, Handle actor, f64 x, f64 y, u32 ticks) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y)) || !ticks) return false;
    u32 slot = slot_of(actor);
    Body *body = &w->bodies[slot];
    PathState *path_state = &w->path_states[slot];
    if (body->placed) return true;
    if (w->identities[slot].mode == MODE_LINK) force_landing(w, slot);
    if (w->identities[slot].mode == MODE_FLYING && !spot_is_open(&w->map, ground_below(w, slot)))
        force_landing(w, slot);
    if (w->identities[slot].mode != MODE_AIRBORNE)
        path_state->fell_from = body->z, path_state->rise = 0;
    w->identities[slot].mode = MODE_AIRBORNE;
    path_state->mode_until = w->clock.tick + ticks;
    body->velocity = clamp_length(scale(vec(x, y), w->settings.rate / ticks), MAX_SPEED);
    body->wish = vec(0, 0);
    body->travelling = false;
    hit_reaction_take_off(w, slot);
    return true;
}

static void update_airborne(World *w, u32 slot) {
    Body *body = &w->bodies[slot];
    PathState *path_state = &w->path_states[slot];
    Collider collider = {
        .radius = type_of(w, slot)->is.radius, .barriers = CELL_SOLID, .airborne = true};
    if (w->clock.tick > path_state->mode_until) body->velocity = vec(0, 0);
    Vec to = collision_slide(&w->map, spot_of(w, slot), scale(body->velocity, w->dt), &collider).at;
    w->longest_stride = max(w->longest_stride, distance(to, body->at));
    body->at = to;
    f64 ground = ground_below(w, slot).z;
    path_state->rise -= (f32)(w->settings.gravity * w->dt);
    body->z += (f32)(path_state->rise * w->dt);
    if (body->z > ground) return;

    f64 drop = path_state->fell_from - ground;
    body->z = path_state->fell_from = (f32)ground;
    path_state->rise = 0;
    if (drop > w->map.max_step) event_emit(w, EVENT_LANDED, w->identities[slot].handle, 0, drop);
    f64 damage = (drop - w->settings.safe_fall) * w->settings.fall_damage;
    if (damage > 0)
        queue_hit(w, (Hit){.victim = w->identities[slot].handle,
                           .damage = damage,
                           .kind = DAMAGE_FALL,
                           .unshielded = true});
    if (w->clock.tick < path_state->mode_until) return;
    placing_land(w, slot, spot_of(w, slot), false);
    wake(w, slot, WAKE_DISPLACED);
}

void off_ground_update(World *w, u32 slot) {
    if (w->identities[slot].mode == MODE_LINK) cross_link(w, slot);
    else if (w->identities[slot].mode == MODE_AIRBORNE) update_airborne(w, slot);
}

void force_landing(World *w, u32 slot) {
    if (w->identities[slot].mode == MODE_GROUND) return;
    bool on_link = w->identities[slot].mode == MODE_LINK;
    const PathState *path_state = &w->path_states[slot];
    placing_land(w, slot,
                 on_link && path_state->leaping ? leap_start(w, slot)
                 : on_link ? spot(path_state->blocked_at, w->links[path_state->link].entry_z)
                           : ground_below(w, slot),
                 false);
}

void drop_from_link(World *w, u32 link) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->identities[slot].mode != MODE_LINK || w->path_states[slot].link != link ||
            w->path_states[slot].leaping)
            continue;
        f32 z = w->bodies[slot].z;
        force_landing(w, slot);
        w->bodies[slot].z = (f32)max(z, w->bodies[slot].z);
        gar_push(w, w->identities[slot].handle, 0, 0, 1);
    }
}
