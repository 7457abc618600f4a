#include "movement/formation_steering.h"

#include "core/angle.h"
#include "core/group_table.h"
#include "core/sort.h"
#include "core/world.h"
#include "map/collision.h"
#include "movement/mover.h"
#include "movement/path_following.h"
#include "navigation/nav_grid.h"

// Distances are in metres and times in seconds.
// A figure stops within IN_PLACE of its place, and starts again beyond OUT_OF_PLACE.
static const f64 IN_PLACE = 0.08, OUT_OF_PLACE = 0.45;
static const f64 CATCH_UP_RATE = 2;    // speed gained for each metre from its place
static const f64 SIDESTEP_RANGE = 1.5; // this near its place, it moves without turning
// A figure that has been stalled for JAM_TIME waits for JAM_REST before it tries again.
static const f64 JAM_TIME = 0.6, JAM_REST = 2.5;
static const f64 ROUTE_INTERVAL = 0.3, MAX_CRUMB_DISTANCE = 40, WALL_MARGIN = 0.6;
static const f64 DETOUR_OFFSET = 8; // how far a detour round a small obstacle may swing
static const f64 PARALLEL_LINK_RANGE = 5;
enum { MAX_PARALLEL_LINKS = 16, MAX_SAMPLED = 200 };
// A figure behind a friend stops below the first speed, and sets off again above the second.
static const f64 STOPS_BELOW = 0.15, STARTS_ABOVE = 0.7;
// A figure in a queue stops within QUEUE_SLACK of its place, and sets off again beyond twice that.
static const f64 QUEUE_SLACK = 0.15;
// An attacker at this share of its run is charging, and stays so for CHARGE_LASTS.
static const f64 CHARGE_SPEED = 0.6, CHARGE_LASTS = 2;

static bool can_walk(const World *w, Spot from, Spot to, const Collider *collider) {
    return collision_walk_cost(&w->map, from, to, collider) >= 0;
}

static bool has_short_detour(const World *w, const Group *group, Vec place,
                             const Collider *collider) {
    Spot anchor = group_anchor(group), end = spot_at(anchor, place);
    if (spot_flags(&w->map, end) & CELL_BARRED) return false;
    for (int side = -1; side <= 1; side += 2) {
        Spot round = spot_at(anchor, along(scale(add(group->anchor, place), 0.5), group->facing,
                                           side * DETOUR_OFFSET));
        if (can_walk(w, anchor, round, collider) && can_walk(w, round, end, collider)) return true;
    }
    return false;
}

Spot formation_open_spot(const World *w, u32 slot, const Collider *collider) {
    const Group *group = group_of(w, slot);
    Vec ideal = formation_spot(w, slot);
    Spot edge = collision_raycast(&w->map, group_anchor(group), ideal, WALL_MARGIN),
         place = spot_at(edge, ideal);
    if (!same(edge.at, ideal) && !has_short_detour(w, group, ideal, collider)) {
        Vec back = along(edge.at, group->facing, -distance(edge.at, ideal));
        place = collision_raycast(&w->map, edge, back, WALL_MARGIN);
    }
    Collider whole = path_collider(type_of(w, slot)->is.radius);
    return collision_push_out(&w->map, place, &whole);
}

// The place is kept as an offset from `origin`.
static void set_way(const Mover *m, u8 way, Spot place, Vec origin) {
    GroupMember *member = &m->w->group_members[m->slot];
    if (way == WAY_PATH && member->way != WAY_PATH) m->order->route = ROUTE_NONE;
    member->way = way;
    member->way_x = (f32)(place.at.x - origin.x);
    member->way_y = (f32)(place.at.y - origin.y);
    member->way_z = (f32)place.z;
}

static Vec out_from(const Link *link) {
    return normalize_or(sub(link->entry, link->exit), vec(0, 0));
}

Spot formation_queue_spot(const Link *link, f64 depth) {
    return spot(along(link->entry, out_from(link), depth), link->entry_z);
}

// The share of the group's figures on this floor that stand to the left of this one.
static f64 share_to_the_left(const World *w, u32 slot, Vec right) {
    const Group *group = group_of(w, slot);
    const Body *body = &w->bodies[slot];
    const u32 *first = &w->first_grouped_slot[group->number];
    u32 count = first[1] - first[0], left = 0, level = 1;
    for (u32 i = 0; i < count; i += count / MAX_SAMPLED + 1) {
        u32 other = group_slots(w, group)[i];
        if (other == slot || fabs(w->bodies[other].z - body->z) > w->map.max_step) continue;
        level++;
        left += dot(sub(w->bodies[other].at, body->at), right) < 0;
    }
    return (f64)left / level;
}

// Shares figures out evenly over the links that start near `foot`, from left to right, so that
// their ways do not cross. Returns the link's index plus 1, or 0.
static u16 choose_link(World *w, u32 slot, Spot foot) {
    Walker walker = actor_walker(w, slot);
    SortedSlot found[MAX_PARALLEL_LINKS];
    u32 count = 0;
    Vec right = vec(0, 0);
    for (u32 row = 0; walker.nav && row < w->used[TABLE_LINKS]; row++) {
        const Link *link = &w->links[row];
        bool beside = distance(link->entry, foot.at) < PARALLEL_LINK_RANGE &&
                      fabs(spot_ground(&w->map, foot) - spot_ground(&w->map, link_entry(link))) <=
                          w->map.max_step;
        if (!beside || !nav_link_usable(w, &walker, link)) continue;
        if (row + 1 == w->group_members[slot].link) return (u16)(row + 1);
        if (!count) right = right_of(normalize_or(out_from(link), vec(1, 0)));
        if (count < MAX_PARALLEL_LINKS) found[count++] = (SortedSlot){dot(link->entry, right), row};
    }
    if (!count) return 0;
    sort_slots(found, count);
    return (u16)(found[(u32)(share_to_the_left(w, slot, right) * count)].slot + 1);
}

static void queue_at_link(const Mover *m, u16 link) {
    World *w = m->w;
    Spot foot = link_entry(&w->links[link - 1]);
    *actor_waypoint(w, m->slot, 0) = waypoint_at(foot, link);
    w->path_states[m->slot].waypoint = w->path_states[m->slot].partial = 0;
    w->path_states[m->slot].waypoints = 1;
    set_goal(m->order, foot);
    m->order->next = foot.at;
    m->order->route = ROUTE_PATH;
    m->order->at_link = true;
    m->order->last_leg = m->order->jostled = false;
    set_way(m, WAY_LINK, foot, foot.at);
}

static void choose_route(const Mover *m) {
    World *w = m->w;
    const Group *group = group_of(w, m->slot);
    Collider collider = route_thin_collider(w, m->slot);
    Spot at = spot_of(w, m->slot), anchor = group_anchor(group),
         place = formation_open_spot(w, m->slot, &collider);
    if (can_walk(w, at, place, &collider)) {
        set_way(m, WAY_PLACE, place, formation_spot(w, m->slot));
        return;
    }
    if (distance(at.at, anchor.at) < MAX_CRUMB_DISTANCE && can_walk(w, at, anchor, &collider)) {
        // From the anchor the figure can walk to its place, unless an obstacle is in between.
        bool direct = can_walk(w, anchor, place, &collider) || !group_is_halted(group);
        set_way(m, direct ? WAY_CRUMB : WAY_PATH, direct ? anchor : place, w->map.origin);
        return;
    }
    const Waypoint *crumb;
    for (u32 age = 0; (crumb = march_crumb(w, group, age)); age++) {
        Spot dropped = waypoint_spot(crumb);
        f64 away = distance(at.at, dropped.at);
        if (away > MAX_CRUMB_DISTANCE || !can_walk(w, at, dropped, &collider)) continue;
        u16 link = crumb->link ? choose_link(w, m->slot, dropped) : 0;
        if (link) queue_at_link(m, link);
        else if (crumb->link) break;
        else if (away < OUT_OF_PLACE) break; // the trail has been cut
        else set_way(m, WAY_CRUMB, dropped, w->map.origin);
        return;
    }
    // All figures that are cut off head for one point, so that they share a path search.
    crumb = march_crumb(w, group, 0);
    set_way(m, WAY_PATH, crumb && !group_is_halted(group) ? waypoint_spot(crumb) : anchor,
            w->map.origin);
}

static Vec facing_of(const Group *group, const GroupMember *member) {
    if (group->formation != FORMATION_SQUARE || !group_is_halted(group)) return group->facing;
    Vec out =
        fabs(member->ahead) >= fabs(member->aside) ? vec(member->ahead, 0) : vec(0, member->aside);
    return rotate(normalize_or(out, vec(1, 0)), group->facing);
}

static bool hold_place(const Mover *m, Vec facing) {
    m->order->route = ROUTE_NONE;
    m->order->stalled = 0;
    if (!m->w->targeting[m->slot].target && !same(m->body->heading, facing))
        m->body->heading = angle_turn(m->body->heading, facing, m->type->turn);
    return false;
}

// The speed that the friend ahead leaves the figure; 0 if it should stand and wait.
static f64 speed_allowed(const Mover *m) {
    f32 held_back = m->w->group_members[m->slot].held_back;
    if (held_back == 0) return INFINITY;
    f64 speed = speeds_of(m->w, m->slot)[GAIT_RUN] - held_back;
    return speed < (m->body->travelling ? STOPS_BELOW : STARTS_ABOVE) ? 0 : speed;
}

static bool wait_in_turn(const Mover *m) {
    m->order->stalled = m->order->jostled = 0;
    return false;
}

// Walks to the figure's place in the file. With no room for a file, it keeps its distance.
static bool steer_in_queue(const Mover *m) {
    World *w = m->w;
    const GroupMember *member = &w->group_members[m->slot];
    const Link *link = &w->links[member->link - 1];
    const f64 *speeds = speeds_of(w, m->slot);
    Vec to_foot = sub(link->entry, m->body->at), facing = normalize_or(to_foot, m->body->heading);
    Vec offset = member->in_file
                     ? sub(formation_queue_spot(link, member->queue_depth).at, m->body->at)
                     : scale(facing, max(length(to_foot) - member->queue_depth, 0));
    f64 lag = length(offset);
    Vec way = normalize_or(offset, facing);
    // The file moves up, so a figure waits for a place that is a little way behind it.
    bool early = lag < SIDESTEP_RANGE && dot(way, facing) < -0.5;
    if (early || lag < QUEUE_SLACK * (m->body->travelling ? 1 : 2)) {
        m->body->heading = angle_turn(m->body->heading, facing, m->type->turn);
        return wait_in_turn(m);
    }
    bool runs = lag > m->type->is.formation_run_beyond * (m->body->gait == GAIT_RUN ? 1 : 2);
    f64 speed = min(runs ? speeds[GAIT_RUN] : m->type->is.formation_hurry * speeds[GAIT_WALK],
                    min(lag * CATCH_UP_RATE, m->order->pace + m->type->is.acceleration * w->dt));
    m->body->heading =
        angle_turn(m->body->heading, lag < SIDESTEP_RANGE ? facing : way, m->type->turn);
    m->body->wish = scale(way, speed);
    m->body->gait = runs ? GAIT_RUN : GAIT_WALK;
    m->order->pace = (f32)speed;
    m->order->stalled = m->order->jostled = 0;
    return true;
}

static bool steer_toward(const Mover *m, Vec point, Vec drift) {
    World *w = m->w;
    Body *body = m->body;
    Order *order = m->order;
    GroupMember *member = &w->group_members[m->slot];
    const Group *group = group_of(w, m->slot);
    Vec offset = sub(point, body->at), facing = facing_of(group, member);
    f64 lag = length(offset);
    bool still = is_zero(drift) && member->way == WAY_PLACE;
    if (still &&
        (lag < (body->travelling ? IN_PLACE : OUT_OF_PLACE) || w->clock.tick < member->rests_until))
        return hold_place(m, facing);
    if (still && order->stalled * w->dt > JAM_TIME) {
        member->rests_until = w->clock.tick + ticks_in(w, JAM_REST);
        return hold_place(m, facing);
    }
    const f64 *speeds = speeds_of(w, m->slot);
    bool runs = (group->gait == GAIT_RUN && !still) ||
                lag > m->type->is.formation_run_beyond / (1 + (body->gait == GAIT_RUN));
    f64 most = (runs ? speeds[GAIT_RUN]
                     : min(m->type->is.formation_hurry * speeds[GAIT_WALK], speeds[GAIT_RUN])) *
               order->haste / UNHASTENED;
    if (w->map.has_rough) most /= map_cost(layer_of(w, m->slot), map_cell(&w->map, body->at));
    most = min(min(most, speed_allowed(m)), order->pace + m->type->is.acceleration * w->dt);
    if (most == 0) return wait_in_turn(m);
    f64 pull = member->way == WAY_PLACE ? CATCH_UP_RATE : w->settings.rate;
    body->wish = clamp_length(along(drift, offset, pull), most);
    f64 speed = length(body->wish);
    Vec way = speed > 1e-9 ? scale(body->wish, 1 / speed) : facing;
    bool shuffles = lag < SIDESTEP_RANGE && speed < speeds[GAIT_WALK] && member->way == WAY_PLACE;
    body->heading = angle_turn(body->heading, shuffles ? facing : way, m->type->turn);
    body->gait = runs ? GAIT_RUN : GAIT_WALK;
    order->pace = (f32)speed;
    set_goal(order, spot(point, body->z));
    order->next = along(body->at, way, max(lag, 1));
    order->route = ROUTE_DIRECT;
    order->last_leg = order->at_link = false;
    if (group->order == GROUP_ORDER_ATTACK &&
        dot(body->velocity, way) >= CHARGE_SPEED * speeds[GAIT_RUN])
        member->charged_until = w->clock.tick + ticks_in(w, CHARGE_LASTS);
    if (w->used[TABLE_DOORS] && !group->in_open) mover_open_doors(m, way, lag);
    return true;
}

bool formation_steer(const Mover *m) {
    World *w = m->w;
    GroupMember *member = &w->group_members[m->slot];
    if (!member->group) return false;
    const Group *group = group_of(w, m->slot);
    if (group->aloft) {
        *m->deferred |= DEFERRED_TAKE_OFF;
        return true;
    }
    if (group->in_open) {
        member->way = WAY_PLACE;
        member->way_x = member->way_y = 0;
    } else if (is_due(w, m->slot, ticks_in(w, ROUTE_INTERVAL) * (m->body->travelling ? 1 : 4)) ||
               (member->way == WAY_LINK && !m->order->at_link)) {
        choose_route(m);
    }
    Vec point = vec(member->way_x, member->way_y);
    if (member->way == WAY_PLACE)
        return steer_toward(m, add(formation_spot(w, m->slot), point), group->velocity);
    if (member->way == WAY_CRUMB) return steer_toward(m, add(w->map.origin, point), vec(0, 0));
    if (member->queue_depth > 0 && m->order->at_link && member->link &&
        member->link <= w->used[TABLE_LINKS])
        return steer_in_queue(m);
    f64 speed =
        min(speeds_of(w, m->slot)[GAIT_RUN] * m->order->haste / UNHASTENED, speed_allowed(m));
    if (speed == 0) return wait_in_turn(m);
    m->body->gait = GAIT_RUN;
    if (member->way == WAY_PATH)
        route_pursue(w, m->slot, spot(add(w->map.origin, point), member->way_z));
    else if (!member->link) wait_in_turn(m); // a crowd at a link that has no queue is no blockage
    Progress progress = mover_walk(m, speed, true);
    if (progress == FAILED || progress == ENDED) return mover_halt(m, 0);
    return progress == WALKING;
}
