#include "movement/motion.h"

#include "core/actors.h"
#include "core/angle.h"
#include "core/events.h"
#include "core/group_table.h"
#include "core/neighbours.h"
#include "map/collision.h"
#include "movement/hit_reaction.h"
#include "movement/inertia.h"
#include "movement/leaping.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// Distances are in metres and times in seconds.
// A body makes progress when it gains as much as its speed gives in PROGRESS_SPAN, within limits.
static const f64 PROGRESS_SPAN = 0.25, MIN_PROGRESS = 0.02, MAX_PROGRESS = 0.35;
static const f64 MAX_SETBACK = 1;        // the most lost ground that it must make up first
static const f64 UNBLOCKED_DISTANCE = 2; // this far from a blockage, its count of tries is reset
// A body squeezes for SQUEEZE_SPAN when a crowd slows it below this share of its speed.
static const f64 JAMMED_SHARE = 0.6, SQUEEZE_SPAN = 0.7;
// A body has teleported if it is put farther away than this, and than TELEPORT_SPEED times its own
// speed would have taken it.
static const f64 TELEPORT_DISTANCE = 1, TELEPORT_SPEED = 2;
// The tangent of the angle from its way within which a body keeps to its route.
static const f64 ON_COURSE = 0.1;
static const f64 HARM_INTERVAL = 0.5, ROOM_TO_MOVE = 0.5, MIN_STEP = 1e-4;
// A figure does not enter a link while more than so many actors stand at its exit.
static const f64 LINK_EXIT_RADIUS = 0.9;
enum { MAX_AT_LINK_EXIT = 2 };

static Collider walking_collider(const World *w, u32 slot, bool by_path) {
    const Map *map = &w->map;
    const Body *body = &w->bodies[slot];
    const ActorType *type = type_of(w, slot);
    Collider collider = {.radius = type->is.radius, .barriers = CELL_SOLID | CELL_HARMFUL};
    if (!by_path) collider.barriers |= CELL_EDGE;
    if (w->clock.tick < body->squeeze_until) collider.radius = type->squeezed_clearance;
    // A body may always leave the kind of ground that it stands on.
    collider.barriers &= ~(spot_flags(map, spot_of(w, slot)) & (CELL_HARMFUL | CELL_EDGE));
    return collider;
}

static void note_progress(World *w, u32 slot, const AvoidanceResult *result, Vec moved, Vec from) {
    Order *order = &w->orders[slot];
    Body *body = &w->bodies[slot];
    f64 won = result->jostled || order->back_off_until >= w->clock.tick || order->pace == 0
                  ? dot(moved, normalize_or(sub(order->next, from), vec(0, 0)))
                  : dot(moved, body->wish) / order->pace;
    if (result->squeeze &&
        (won < JAMMED_SHARE * order->pace * w->dt || w->clock.tick < body->squeeze_until)) {
        body->squeeze_until = w->clock.tick + ticks_in(w, SQUEEZE_SPAN);
    }
    order->crowded_out = result->crowded_out;
    order->jostled |= result->jostled;
    order->gain = (f32)max(order->gain + won, -MAX_SETBACK);
    order->stalled = result->stalled;
    if (order->gain < clamp(order->pace * PROGRESS_SPAN, MIN_PROGRESS, MAX_PROGRESS)) {
        if (!is_zero(body->wish) && order->stalled < UINT16_MAX) order->stalled++;
        return;
    }
    order->gain = 0;
    order->stalled = 0;
    if (order->tries && distance(body->at, w->path_states[slot].blocked_at) > UNBLOCKED_DISTANCE)
        order->tries = 0;
}

static bool follows_path(const World *w, u32 slot) {
    const Order *order = &w->orders[slot];
    return w->bodies[slot].travelling && order->order != ORDER_DESIRE && !order->footwork;
}

__attribute__((always_inline)) static inline bool slide(const World *w, u32 slot, Vec step,
                                                        Spot *to) {
    const Body *body = &w->bodies[slot];
    const Map *layer = layer_of(w, slot);
    Vec end = add(body->at, step);
    if (collision_free_near(layer, body->at, end, type_of(w, slot)->is.radius)) {
        *to = spot(end, map_ground(layer, end));
        return false;
    }
    Collider collider = walking_collider(w, slot, follows_path(w, slot));
    *to = collision_slide(&w->map, spot_of(w, slot), step, &collider);
    return true;
}

Vec motion_ease(const World *w, u32 slot, Vec wanted) {
    const Body *body = &w->bodies[slot];
    f64 urgent = type_of(w, slot)->agility * URGENT_AGILITY;
    Vec velocity = inertia_ease(w, slot, wanted);
    if (dot(velocity, velocity) <= urgent * urgent) return velocity;
    // A body that keeps to its route has no wall ahead.
    bool on_course = fabs(cross(velocity, body->wish)) < ON_COURSE * dot(velocity, body->wish);
    if (on_course && follows_path(w, slot) && !w->orders[slot].jostled && !is_group_member(w, slot))
        return velocity;
    f64 seconds = length(velocity) / urgent * w->dt; // in which it could stop
    Vec ahead = along(body->at, velocity, seconds);
    if (collision_free_near(layer_of(w, slot), body->at, ahead, type_of(w, slot)->is.radius))
        return velocity;
    Spot to;
    slide(w, slot, scale(velocity, seconds), &to);
    if (distance2(to.at, ahead) < MIN_STEP * MIN_STEP) return velocity;
    return inertia_limit(body, scale(sub(to.at, body->at), 1 / seconds), urgent);
}

Vec motion_along_walls(const World *w, u32 slot, Vec velocity) {
    Spot to;
    if (is_zero(velocity) || !slide(w, slot, scale(velocity, w->dt), &to)) return velocity;
    Vec left = scale(sub(to.at, w->bodies[slot].at), w->settings.rate);
    return distance2(left, velocity) > MIN_STEP * MIN_STEP ? left : velocity;
}

// A slide pushes a body out of a wall at once, as when it has stopped squeezing. This gives the end
// of a step that leaves the wall gently instead.
static Spot ease_out_of_wall(const World *w, u32 slot, Vec step, Spot slid) {
    const ActorType *type = type_of(w, slot);
    Spot from = spot_of(w, slot);
    f64 most = type->agility * w->dt;
    if (distance2(slid.at, add(from.at, step)) <= most * most) return slid;
    Collider collider = walking_collider(w, slot, follows_path(w, slot));
    Vec out = sub(collision_push_out(&w->map, from, &collider).at, from.at);
    if (dot(out, out) <= most * most) return slid;
    collider.radius = max(collider.radius - length(out), 0) + most;
    return collision_slide(&w->map, from, step, &collider);
}

f64 motion_step(World *w, u32 slot, const AvoidanceResult *result) {
    Body *body = &w->bodies[slot];
    Order *order = &w->orders[slot];
    Vec from = body->at, moved = vec(0, 0);
    if (!is_zero(result->velocity)) {
        Spot to;
        Vec step = scale(result->velocity, w->dt);
        if (slide(w, slot, step, &to)) to = ease_out_of_wall(w, slot, step, to);
        if (distance2(from, to.at) > MIN_STEP * MIN_STEP) {
            body->at = to.at;
            body->z = (f32)to.z;
            moved = sub(to.at, from);
        }
    }
    body->velocity = scale(moved, w->settings.rate);
    inertia_note_course(w, slot);
    if (body->travelling) {
        note_progress(w, slot, result, moved, from);
    } else {
        if (result->squeeze) body->squeeze_until = w->clock.tick + ticks_in(w, SQUEEZE_SPAN);
        if (result->has_passers && order->order == ORDER_STAND && !same(order->next, body->at))
            w->path_states[slot].returns_at = w->clock.tick + w->settings.return_ticks;
        if ((result->drifting || inertia_is_coasting(w, slot)) && order->order == ORDER_STAND)
            order->next = body->at;
    }
    return fabs(moved.x) + fabs(moved.y);
}

f64 motion_step_freely(World *w, u32 slot, Vec wanted) {
    AvoidanceResult unhindered = {.velocity = motion_ease(w, slot, wanted),
                                  .stalled = w->orders[slot].stalled};
    return motion_step(w, slot, &unhindered);
}

// The ground that a body in the air would fall on to.
static Spot ground_below(const World *w, u32 slot) {
    return spot_meant(&w->map, w->bodies[slot].at, w->bodies[slot].z, NAN);
}

static void mark_teleport(World *w, u32 slot) {
    w->labels[slot].teleports++;
    if (is_present(w, w->attachments[slot].partner))
        w->labels[slot_of(w->attachments[slot].partner)].teleports++;
}

// With `teleports`, the body did not travel to this place, however near it is.
static void land(World *w, u32 slot, Spot place, bool teleports) {
    Body *body = &w->bodies[slot];
    Spot found;
    if (!path_nearest_free(w, place, type_of(w, slot)->is.radius, &found)) found = place;
    if (teleports || distance(body->at, found.at) > TELEPORT_DISTANCE) mark_teleport(w, slot);
    body->at = found.at;
    actor_break_trail(w, slot);
    hash_invalidate(&w->spatial_hash);
    body->z = (f32)spot_ground(&w->map, found);
    body->velocity = vec(0, 0);
    w->identities[slot].mode = MODE_GROUND;
    w->orders[slot].route = ROUTE_NONE;
    w->orders[slot].next = body->at;
    w->orders[slot].at_link = false;
    hit_reaction_land(w, slot);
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

void motion_take_link(World *w, u32 slot) {
    static const u16 ACTION_OF[LINK_KINDS] = {ACTION_CLIMB, ACTION_JUMP, ACTION_TELEPORT,
                                              ACTION_CLIMB};
    PathState *path_state = &w->path_states[slot];
    u16 number = w->waypoints[slot * WAYPOINTS_PER_ACTOR + path_state->waypoint].link;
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
        land(w, slot, exit, teleporter);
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
    if (w->identities[slot].mode == MODE_LINK) motion_force_landing(w, slot);
    if (w->identities[slot].mode == MODE_FLYING && !spot_is_open(&w->map, ground_below(w, slot)))
        motion_force_landing(w, slot);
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
    land(w, slot, spot_of(w, slot), false);
    wake(w, slot, WAKE_DISPLACED);
}

void motion_off_ground(World *w, u32 slot) {
    if (w->identities[slot].mode == MODE_LINK) cross_link(w, slot);
    else if (w->identities[slot].mode == MODE_AIRBORNE) update_airborne(w, slot);
}

void motion_force_landing(World *w, u32 slot) {
    if (w->identities[slot].mode == MODE_GROUND) return;
    bool on_link = w->identities[slot].mode == MODE_LINK;
    const PathState *path_state = &w->path_states[slot];
    land(w, slot,
         on_link && path_state->leaping ? leap_start(w, slot)
         : on_link ? spot(path_state->blocked_at, w->links[path_state->link].entry_z)
                   : ground_below(w, slot),
         false);
}

void motion_drop_from_link(World *w, u32 link) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->identities[slot].mode != MODE_LINK || w->path_states[slot].link != link ||
            w->path_states[slot].leaping)
            continue;
        f32 z = w->bodies[slot].z;
        motion_force_landing(w, slot);
        w->bodies[slot].z = (f32)max(z, w->bodies[slot].z);
        gar_push(w, w->identities[slot].handle, 0, 0, 1);
    }
}

void motion_apply_terrain_damage(World *w, u32 slot) {
    Cell c = map_cell(&w->map, w->bodies[slot].at);
    if (w->identities[slot].mode != MODE_GROUND || !motion_on_harmful_ground(w, slot)) return;
    set_condition(w, slot, IS_OBSTRUCTED, true);
    u32 every = ticks_in(w, HARM_INTERVAL);
    if (!is_due(w, slot, every)) return;
    f64 damage = map_terrain(layer_of(w, slot), c)->harm * every * w->dt;
    queue_hit(w, (Hit){.victim = w->identities[slot].handle,
                       .damage = damage,
                       .kind = DAMAGE_GROUND,
                       .unshielded = true});
}

void motion_eject(World *w, u32 slot, Spot place) {
    land(w, slot, place, true);
    set_condition(w, slot, IS_OBSTRUCTED, w->identities[slot].alive);
    event_emit(w, EVENT_PUSHED, w->identities[slot].handle, 0, w->bodies[slot].z);
}

void motion_evict(World *w, int x0, int y0, int x1, int y1) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        const Identity *identity = &w->identities[slot];
        Body *body = &w->bodies[slot];
        Cell c = map_cell(&w->map, body->at);
        // The ground slopes toward the rectangle from the cells round it.
        if (!identity->handle || c.x < x0 - 1 || c.x > x1 || c.y < y0 - 1 || c.y > y1) continue;
        if (identity->mode == MODE_LINK || identity->mode == MODE_FLYING) continue;
        const Map *map = identity->mode == MODE_GROUND
                             ? layer_of(w, slot)
                             : map_layer_under(&w->map, body->at, body->z);
        bool inside = c.x >= x0 && c.x < x1 && c.y >= y0 && c.y < y1;
        if (inside && map_flags(map, c) & CELL_SOLID) {
            motion_eject(w, slot, spot_of(w, slot));
        } else if (inside && identity->alive && !body->placed &&
                   body->z - map_ground(map, body->at) > map->max_step) {
            gar_push(w, identity->handle, 0, 0, 1); // the ground under it is lower now
        } else if (identity->mode == MODE_GROUND) {
            body->z = (f32)map_ground(map, body->at);
        }
    }
}

OptionalPoint gar_clear_place(World *w, Handle actor) {
    if (!is_alive(w, actor)) return no_point();
    Walker walker = actor_walker(w, slot_of(actor));
    Spot at = spot_of(w, slot_of(actor));
    if (spot_flags(&w->map, at) & CELL_HARMFUL) {
        if (!path_escape(w, &walker, at) || !w->paths->points.count) return no_point();
        at = waypoint_spot(&w->paths->points.items[w->paths->points.count - 1]);
    }
    Collider roomy = path_collider(walker.radius + ROOM_TO_MOVE);
    return some_point(&w->map, collision_push_out(&w->map, at, &roomy));
}

OptionalPoint gar_probe(World *w, Handle actor, f64 x, f64 y) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y))) return no_point();
    Collider collider = walking_collider(w, slot_of(actor), false);
    return some_point(&w->map,
                      collision_slide(&w->map, spot_of(w, slot_of(actor)), vec(x, y), &collider));
}

// A game that reports where a body walks places it again and again, a stride at a time.
static bool is_teleport(const World *w, u32 slot, Spot to, f64 speed) {
    const Body *body = &w->bodies[slot];
    Spot from = spot_of(w, slot);
    f64 away = sqrt(distance2(from.at, to.at) + square(has_floors(&w->map) ? to.z - from.z : 0));
    if (away <= TELEPORT_DISTANCE) return false;
    u32 until = w->path_states[slot].reported_until, span = w->settings.report_ticks;
    f64 ticks = until ? clamp((f64)w->clock.tick + span - until, 0, span) : 0;
    speed = max(max(speed, length(body->velocity)), speeds_of(w, slot)[GAIT_RUN]);
    return !body->placed || away > TELEPORT_DISTANCE + TELEPORT_SPEED * speed * ticks * w->dt ||
           !same(collision_raycast_for(&w->map, from, to.at, 0, CELL_SOLID).at, to.at);
}

bool gar_place(World *w, Handle actor, f64 x, f64 y, f64 z, f64 heading, f64 vx, f64 vy,
               bool placed) {
    Vec at = vec(x, y), velocity = vec(vx, vy);
    if (!is_present(w, actor) || !is_sane_vec(velocity)) return false;
    u32 slot = slot_of(actor);
    Spot place = spot_for(w, slot, x, y, z);
    if (!spot_is_open(&w->map, place)) return false;
    Body *body = &w->bodies[slot];
    if (is_teleport(w, slot, place, length(velocity))) mark_teleport(w, slot);
    body->at = w->orders[slot].next = at;
    actor_break_trail(w, slot);
    body->z = (f32)place.z;
    body->velocity = clamp_length(velocity, MAX_SPEED);
    body->wish = vec(0, 0);
    body->placed = placed || type_of(w, slot)->is.fixed;
    w->path_states[slot].reported_until = w->clock.tick + w->settings.report_ticks;
    if (w->labels[slot].paced_at) {
        w->labels[slot].paced_x = (f32)(at.x - w->map.origin.x);
        w->labels[slot].paced_y = (f32)(at.y - w->map.origin.y);
    }
    if (w->clock.posed) w->poses[slot].lift = 0;
    if (is_sane(heading)) body->heading = body->look = angle_vector(heading);
    w->turnings[slot] = (Turning){0};
    if (w->identities[slot].mode != MODE_GROUND) gar_act(w, actor, ACTION_IDLE, 0, false);
    w->identities[slot].mode = MODE_GROUND;
    hit_reaction_land(w, slot);
    w->orders[slot].route = ROUTE_NONE;
    neighbours_add_newcomer(w, slot);
    wake(w, slot, WAKE_DISPLACED);
    return true;
}
