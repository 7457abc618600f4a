#include "movement/mover.h"

#include "core/angle.h"
#include "core/world.h"
#include "map/map.h"
#include "map/ray.h"
#include "movement/blocked_ways.h"
#include "movement/obstacle_steering.h"
#include "movement/path_following.h"
#include "movement/queues.h"

// Distances are in metres and times in seconds.
static const f64 GOAL_TOLERANCE = 0.02;
static const f64 WAYPOINT_TOLERANCE = 0.05;
static const f64 MAX_SWING_STRIDES = 2.5;
// In a queue, a body stops with this little room, and sets off again with this much. It goes no
// faster than would use its room up in QUEUE_HEADWAY.
static const f64 QUEUE_STOPS = 0.05, QUEUE_MOVES_UP = 0.4, QUEUE_HEADWAY = 0.3;
static const f64 DOOR_REACH = 0.6;
static const f64 LINK_REACH = 0.5, LEAP_REACH = 0.25;
// One that waits at a link may be nudged this much farther off, and need not step up again.
static const f64 LINK_SLACK = 0.2;
// Cosines: a body moves off when it faces within about 70 degrees of its way, and has full speed
// within 25.
static const f64 FACING_LEAST = 0.3, FACING_FULL = 0.9;

f64 mover_top_speed(const Mover *m) {
    u8 gait = m->order->forced_gait == GAIT_AUTO ? m->order->asked_gait : m->order->forced_gait;
    if (gait == GAIT_AUTO) gait = m->w->minds[m->slot].alert >= ALERT_MEDIUM ? GAIT_RUN : GAIT_WALK;
    m->body->gait = gait;
    f64 speed = speeds_of(m->w, m->slot)[gait] * m->order->haste / UNHASTENED *
                (m->order->aimed ? m->type->is.aimed_share : 1);
    if (m->w->clock.posed) speed *= m->type->is.posture_speeds[m->w->poses[m->slot].posture];
    return speed;
}

static void ask_for_door(const Mover *m, Vec way, f64 reach) {
    const Map *map = layer_of(m->w, m->slot);
    Vec from = map_local(map, m->body->at), to = map_local(map, along(m->body->at, way, reach));
    if (!bit_plane_any_near(&map->hinders_feet, from, to, 0)) return;
    Ray ray = ray_start(from, to);
    for (Cell before = ray.cell; ray_advance(&ray); before = ray.cell) {
        map = map_next_layer(map, before, ray.cell);
        if (map_flags(map, ray.cell) & CELL_BARRED) return;
        if (!(map_flags(map, ray.cell) & CELL_SHUT)) continue;
        Vec centre = map_metres(map, vec(ray.cell.x + 0.5, ray.cell.y + 0.5));
        int door = gar_door_at(m->w, centre.x, centre.y, map_height(map, ray.cell));
        *m->deferred += (u32)(door + 1) * DEFERRED_DOOR;
        return;
    }
}

// A door can stop a body whose centre would miss it, so a stalled body also probes to each side.
void mover_open_doors(const Mover *m, Vec way, f64 left) {
    if (!m->w->used[TABLE_DOORS] || m->type->is.stops_at_doors) return;
    f64 radius = m->type->is.radius;
    ask_for_door(m, way, radius + min(left, DOOR_REACH));
    if (m->order->stalled < m->w->settings.blocked_ticks / 4) return;
    for (int side = -1; side <= 1 && *m->deferred < DEFERRED_DOOR; side += 2) {
        ask_for_door(m, normalize_or(along(way, right_of(way), side), way), radius + DOOR_REACH);
    }
}

void mover_drive(const Mover *m, Vec way, f64 speed, f64 limit) {
    const World *w = m->w;
    Body *body = m->body;
    const Targeting *targeting = &w->targeting[m->slot];
    if (w->map.has_rough) speed /= map_cost(layer_of(w, m->slot), map_cell(&w->map, body->at));
    if (!m->order->aimed || !(targeting->target || targeting->aim)) {
        body->heading = angle_turn(body->heading, way, m->type->turn);
        // A body that must wait to turn steps sideways meanwhile.
        speed *= clamp((dot(body->heading, way) - FACING_LEAST) / (FACING_FULL - FACING_LEAST),
                       w->turnings[m->slot].held ? m->type->is.aimed_share : 0, 1);
    }
    f64 pace = min(min(speed, limit), m->order->pace + m->type->is.acceleration * w->dt);
    m->order->pace = (f32)pace;
    body->wish = scale(way, pace);
}

// Shuffling in a crowd counts as progress, so it needs a time limit of its own.
static bool is_stuck_in_crowd(const Mover *m) {
    World *w = m->w;
    Vec *milestone = &w->path_states[m->slot].milestone;
    if (!m->order->milestone_at || distance(m->body->at, *milestone) > w->settings.crowd_progress) {
        *milestone = m->body->at;
        m->order->milestone_at = w->clock.tick;
    }
    if (w->clock.tick - m->order->milestone_at < w->settings.crowd_patience_ticks) return false;
    m->order->milestone_at = 0;
    return true;
}

// Backs off when blocked, and then plans again. Returns true if it has set `progress`.
static bool handle_blockage(const Mover *m, Progress *progress) {
    World *w = m->w;
    Order *order = m->order;
    if (order->holdup == HOLDUP_ASKING || order->holdup == HOLDUP_BLOCKED) {
        *progress = blocked_way_wait(w, m->slot) ? WAITING : FAILED;
        if (order->holdup) return true;
    }
    if (blocked_way_is_due(w, order)) *m->deferred |= DEFERRED_BLOCKAGE;
    if (order->stalled >= w->settings.blocked_ticks) {
        order->stalled = 0;
        w->path_states[m->slot].blocked_at = m->body->at;
        if (++order->tries >= w->settings.tries) {
            order->tries = 0;
            *progress = FAILED;
            return true;
        }
        order->back_off_until = w->clock.tick + w->settings.back_off_ticks;
    }
    if (w->clock.tick > order->back_off_until || !order->back_off_until) return false;
    Vec ahead = normalize_or(sub(order->next, m->body->at), m->body->heading);
    Vec aside = scale(right_of(ahead), order->tries % 2 ? 1 : -1);
    m->body->heading =
        angle_turn(m->body->heading, normalize_or(add(ahead, aside), ahead), m->type->turn);
    m->body->wish = scale(sub(aside, ahead), m->type->is.speeds[GAIT_WALK] / 2);
    order->pace = 0;
    if (w->clock.tick == order->back_off_until) route_plan(w, m->slot, goal_of(order));
    *progress = WALKING;
    return true;
}

// A leap is clear only from its very start.
static f64 link_reach(const Mover *m) {
    bool leap =
        actor_waypoint(m->w, m->slot, m->w->path_states[m->slot].waypoint)->link == LEAP_LINK;
    return leap ? LEAP_REACH : LINK_REACH + m->type->is.radius;
}

// Bends `way` round an obstacle. Returns true if it has set `progress` instead.
static bool handle_obstacle(const Mover *m, Vec *way, Progress *progress) {
    Order *order = m->order;
    Detour detour = obstacle_detour(m->w, m->slot, order->next);
    if (!detour.obstacle) return false;
    *way = normalize_or(sub(detour.toward, m->body->at), *way);
    order->jostled = true;
    // It will go by, or be parked, and then the route is planned again.
    bool passing = !detour.obstacle->parked && detour.obstacle->handle;
    if (passing && (detour.no_way_round || detour.covers_target))
        order->stalled = 0, order->milestone_at = 0;
    if (!detour.covers_target || distance(m->body->at, detour.toward) > STOP_WITHIN) return false;
    *progress = WAITING;
    if (passing || order->route == ROUTE_WAITING || order->at_link) return true;
    if (!route_advance(m->w, m->slot)) *progress = ENDED;
    return true;
}

// How near to a waypoint the body heads for the next one: early enough that neither this tick's
// stride nor its swing round the corner takes it past.
static f64 passing_distance(const Mover *m) {
    const Order *order = m->order;
    if (order->last_leg) return GOAL_TOLERANCE;
    if (order->at_link) return WAYPOINT_TOLERANCE;
    f64 swing = order->pace * (1 - order->corner) / m->type->agility;
    return max(order->pace * m->w->dt * clamp(swing + 0.5, 1, MAX_SWING_STRIDES),
               WAYPOINT_TOLERANCE);
}

Progress mover_walk(const Mover *m, f64 speed, bool brakes) {
    World *w = m->w;
    Order *order = m->order;
    Progress progress;
    if (order->route == ROUTE_FAILED) return WAITING;
    if (handle_blockage(m, &progress)) return progress;
    if (order->jostled && is_due(w, m->slot, w->settings.look_ticks)) {
        if (is_stuck_in_crowd(m)) return FAILED;
        route_review(w, m->slot);
    }

    f64 room = queue_room(w, m->slot);
    if (room == INFINITY) w->turnings[m->slot].queued = false;
    bool waits = room < (order->holdup == HOLDUP_QUEUED ? QUEUE_MOVES_UP : QUEUE_STOPS);
    if (order->holdup == HOLDUP_QUEUED) order->holdup = HOLDUP_NONE;
    if (waits) {
        order->holdup = HOLDUP_QUEUED;
        order->stalled = 0, order->milestone_at = 0;
        Vec ahead = normalize_or(sub(order->next, m->body->at), m->body->heading);
        if (!w->targeting[m->slot].tracking)
            m->body->heading = angle_turn(m->body->heading, ahead, m->type->turn);
        return WAITING;
    }

    f64 left = distance(m->body->at, order->next);
    if (order->at_link && left <= link_reach(m) + !m->body->travelling * LINK_SLACK) {
        *m->deferred |= DEFERRED_LINK;
        order->stalled = 0;
        return WAITING;
    }
    while (left <= passing_distance(m)) {
        if (order->route == ROUTE_WAITING || order->at_link) return WAITING;
        if (!route_advance(w, m->slot)) return ENDED;
        left = distance(m->body->at, order->next);
    }

    Vec way = scale(sub(order->next, m->body->at), 1 / left);
    if (w->map.obstacles && handle_obstacle(m, &way, &progress)) return progress;
    f64 limit = order->last_leg ? left * w->settings.rate : INFINITY;
    f64 braking2 = square(order->corner * speed) + 2 * m->type->is.acceleration * left;
    if ((brakes || !order->last_leg) && braking2 < speed * speed)
        limit = min(limit, sqrt(braking2));
    if (room < INFINITY) limit = min(limit, room / QUEUE_HEADWAY);
    mover_drive(m, way, speed, limit);
    if (w->used[TABLE_DOORS]) mover_open_doors(m, way, left);
    return WALKING;
}

bool mover_halt(const Mover *m, u32 signal) {
    m->order->route = ROUTE_FAILED;
    m->order->crowded_out = false;
    wake(m->w, m->slot, signal);
    return false;
}
