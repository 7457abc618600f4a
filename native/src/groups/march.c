#include "groups/march.h"

#include <string.h>

#include "combat/piece_damage.h"
#include "core/angle.h"
#include "core/group_table.h"
#include "core/world.h"
#include "groups/give_way.h"
#include "groups/group_distance.h"
#include "groups/siege_pieces.h"
#include "map/collision.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

// Distances are in metres and times in seconds.
static const f64 CRUMB_EVERY = 6, LEAST_CRUMB_GAP = 1;
static const f64 REVIEW_EVERY = 0.5, STALE_METRES = 3, STALE_SHARE = 0.2;
// The least share of its speed that a group keeps while it waits for lagging members.
static const f64 SLOWEST = 0.1, SLOWEST_IN_A_GAP = 0.35;
// Cosines. Below the first, a group turns about on the spot instead of wheeling. Above the second,
// it already faces its goal.
static const f64 ABOUT_FACE = -0.25, SQUARED_UP = 0.95;
// Above REFORM_LAG, a group is out of order and hands its places out again.
static const f64 RESORT_SECONDS = 4, REFORM_LAG = 3;
// Shooters that have stopped move again once the enemy is beyond this share of their reach. It is
// also the upper bound of the setting `shoot_from`.
static const f64 IN_RANGE = 0.9;
// The gap that the first rank leaves to a gate that it attacks.
static const f64 PIECE_STANDOFF = 0.3;
// A group in melee moves up when its front ranks fight CLOSE_UP_BEYOND ahead of their places, at
// this share of its walk, until that is CLOSED_UP.
static const f64 CLOSE_UP_BEYOND = 0.5, CLOSED_UP = 0.1, CLOSE_UP_PACE = 0.8;
static const f64 MIN_CORNER_CLEARANCE = 0.7;
// After a search that takes more than this much work, no group searches for one tick for each
// WORK_A_TICK of it. They are in the units of Settings.path_budget.
static const f64 LONG_SEARCH = 6000, WORK_A_TICK = 2000;

static Waypoint *legs_of(const World *w, const Group *group) {
    return &w->legs[group->number * LEGS_PER_GROUP];
}

static void set_anchor(Group *group, Spot place) {
    group->anchor = place.at;
    group->anchor_z = (f32)place.z;
}

static void set_group_goal(Group *group, Spot place) {
    group->goal = place.at;
    group->goal_z = (f32)place.z;
}

static bool is_under_open_sky(const Map *map, Spot place) {
    return spot_layer(map, place) == map_layer_under(map, place.at, INFINITY);
}

static Spot nearest_free(World *w, const Group *group, Spot place) {
    path_nearest_free(w, place, group_tuning(w, group)->radius, &place);
    return place;
}

static Spot shooter_spot(const World *w, const Group *group) {
    return spot_meant(&w->map, group->shooter_at, group->shooter_z, NAN);
}

static void drop_crumb(World *w, Group *group, u16 link, f64 apart) {
    const Waypoint *last = march_crumb(w, group, 0);
    if (last && !link && !last->link &&
        spot_distance(&w->map, waypoint_spot(last), group_anchor(group)) < apart)
        return;
    w->crumbs[group->number * CRUMBS_PER_GROUP + group->crumbs++ % CRUMBS_PER_GROUP] =
        waypoint_at(group_anchor(group), link);
}

bool gar_group_order(World *w, u32 number, u8 order, f64 x, f64 y, f64 z, f64 heading, u8 gait,
                     u32 foe) {
    Group *group = group_by_number(w, number), *enemy = group_by_number(w, foe);
    if (!group || order >= GROUP_ORDERS || gait >= GAITS || !is_sane_vec(vec(x, y))) return false;
    bool pursues = order == GROUP_ORDER_ATTACK && !foe && group->shooter;
    if (order == GROUP_ORDER_ATTACK && !pursues && (!enemy || enemy == group)) return false;
    const Piece *piece =
        order == GROUP_ORDER_BATTER && foe < w->used[TABLE_PIECES] ? &w->pieces[foe] : NULL;
    if (order == GROUP_ORDER_BATTER && !(piece && standing_piece(w, piece->handle))) return false;
    if (order != GROUP_ORDER_ATTACK && order != GROUP_ORDER_HOLD) enemy = NULL;
    Spot goal = pursues                       ? shooter_spot(w, group)
                : order == GROUP_ORDER_ATTACK ? group_heart(enemy)
                                              : spot_meant(&w->map, vec(x, y), z, group->heart_z);
    // An anchor that is far ahead of the members goes back to them, unless they need its trail to
    // reach the goal.
    Collider collider = path_collider(group_tuning(w, group)->radius);
    bool onward = (order == GROUP_ORDER_MOVE || order == GROUP_ORDER_ATTACK) &&
                  group->cut_off * 2 < group->count &&
                  collision_walk_cost(&w->map, group_heart(group), goal, &collider) < 0;
    if (group->lag > REFORM_LAG && !onward && !group->aloft) {
        set_anchor(group, group_heart(group));
        group->crumbs = 0;
        group->unsorted = true;
    }
    group->order = order;
    group->pursues = pursues;
    group->piece = piece ? piece->handle : 0;
    group->move_mode = gait;
    group->foe = enemy ? enemy->handle : 0;
    set_group_goal(group, order == GROUP_ORDER_HOLD ? group_anchor(group) : goal);
    group->goal_facing = is_sane(heading)            ? angle_vector(heading)
                         : order == GROUP_ORDER_HOLD ? group->facing
                                                     : vec(0, 0);
    group->route = ROUTE_NONE;
    group->detour = 0;
    if (order != GROUP_ORDER_HOLD) group->blocked = false;
    return true;
}

// A path hugs its corners, but a formation needs room to get round them.
static void widen_corners(World *w, const Group *group, const Collider *collider) {
    Waypoint *points = w->paths->points.items;
    for (size_t i = 1; i + 1 < w->paths->points.count; i++) {
        if (points[i].link || points[i - 1].link) continue;
        Spot before = waypoint_spot(&points[i - 1]), at = waypoint_spot(&points[i]),
             after = waypoint_spot(&points[i + 1]);
        Vec out = normalize_or(add(normalize_or(sub(at.at, before.at), vec(0, 0)),
                                   normalize_or(sub(at.at, after.at), vec(0, 0))),
                               vec(0, 0));
        for (f64 by = min(group->size.y / 2, w->battle.march.corner_clearance);
             by >= MIN_CORNER_CLEARANCE; by /= 2) {
            Spot wide = spot_grounded(&w->map, spot_at(at, along(at.at, out, by)));
            if (collision_walk_cost(&w->map, at, spot(along(at.at, out, 2 * by), NAN), collider) <
                    0 ||
                collision_walk_cost(&w->map, before, wide, collider) < 0 ||
                collision_walk_cost(&w->map, wide, after, collider) < 0)
                continue;
            points[i] = waypoint_at(wide, 0);
            break;
        }
    }
}

static void find_path(World *w, Group *group, const Collider *collider) {
    PathJob job = {.walker = actor_walker(w, group_slots(w, group)[0])};
    group->route = ROUTE_FAILED;
    if (!path_nearest_free(w, group_anchor(group), collider->radius, &job.from)) return;
    if (!path_choose_ends(w, &job, group_goal(group), true)) return;
    path_search(w->paths, &job, 1);
    path_trace(w->paths, &job);
    widen_corners(w, group, collider);
    size_t count = w->paths->points.count;
    if (!count) return;
    group->partial = count > LEGS_PER_GROUP;
    group->legs = (u8)(group->partial ? LEGS_PER_GROUP : count);
    for (size_t i = 0; i < group->legs; i++) legs_of(w, group)[i] = w->paths->points.items[i];
    group->leg = 0;
    group->route = ROUTE_PATH;
}

static void review_route(World *w, Group *group, int *searches) {
    bool lacks_one = group->route == ROUTE_NONE || group->route == ROUTE_WAITING;
    if (!lacks_one && (group->detour || w->clock.tick % ticks_in(w, REVIEW_EVERY))) return;
    group->detour = 0;
    f64 moved = distance(group->goal, group->planned_for);
    if (!lacks_one && moved == 0) return;
    Collider collider = path_collider(group_tuning(w, group)->radius);
    bool plain = collision_plain_walk(&w->map, group_anchor(group), group_goal(group), &collider);
    if (group_tuning(w, group)->altitude > 0 &&
        (group->aloft || is_under_open_sky(&w->map, group_anchor(group))) &&
        is_under_open_sky(&w->map, group_goal(group)) &&
        (!plain || distance(group->anchor, group->goal) > w->battle.march.short_move)) {
        group->aloft = true;
        set_group_goal(group, nearest_free(w, group, group_goal(group)));
    }
    if (plain || group->aloft) {
        legs_of(w, group)[0] = waypoint_at(group_goal(group), 0);
        group->leg = group->partial = 0;
        group->legs = 1;
        group->route = ROUTE_DIRECT;
    } else if (!lacks_one &&
               moved < max(STALE_METRES, STALE_SHARE * distance(group->anchor, group->goal))) {
        return;
    } else if (*searches > 0) {
        --*searches;
        w->paths->work = 0;
        find_path(w, group, &collider);
        if (w->paths->work > LONG_SEARCH) {
            *searches = 0;
            w->clock.groups_search_at = w->clock.tick + (u32)(w->paths->work / WORK_A_TICK);
        }
    } else {
        group->route = ROUTE_WAITING;
        return;
    }
    group->planned_for = group->goal;
    drop_crumb(w, group, 0, LEAST_CRUMB_GAP);
}

// Moves the anchor `stride` metres along its path. Returns whether it has reached the end.
static bool advance(World *w, Group *group, f64 stride) {
    for (;;) {
        const Waypoint *leg = &legs_of(w, group)[group->leg];
        Vec run = sub(leg->point, group->anchor);
        f64 left = length(run);
        if (left > 1e-9) group->velocity = scale(run, group->pace / left);
        if (left > stride) {
            Spot ahead = spot(along(group->anchor, run, stride / left), group->anchor_z);
            set_anchor(group, group->aloft ? spot_meant(&w->map, ahead.at, MAX_SEARCH_RADIUS, NAN)
                                           : spot_grounded(&w->map, ahead));
            drop_crumb(w, group, 0, CRUMB_EVERY);
            return false;
        }
        stride -= left;
        set_anchor(group, waypoint_spot(leg));
        drop_crumb(w, group, leg->link, LEAST_CRUMB_GAP / 4);
        if (leg->link && leg->link <= w->used[TABLE_LINKS]) {
            set_anchor(group, link_exit(&w->links[leg->link - 1]));
            drop_crumb(w, group, 0, 0);
        }
        if (group->leg + 1 >= group->legs) break;
        group->leg++;
        if (group->detour) group->detour--;
    }
    if (group->partial) group->route = ROUTE_NONE;
    return !group->partial;
}

static bool has_room_to_form(const World *w, const Group *group) {
    u32 open = 0;
    f64 ground = spot_ground(&w->map, group_anchor(group));
    for (u32 i = 0; i < group->count; i++) {
        const GroupMember *member = &w->group_members[group_slots(w, group)[i]];
        Spot place =
            spot(add(group->anchor, rotate(vec(member->ahead, member->aside), group->goal_facing)),
                 ground);
        open += !(spot_flags(&w->map, place) & CELL_BARRED) &&
                fabs(spot_ground(&w->map, place) - ground) <= 2 * w->map.max_step;
    }
    return open >= w->battle.march.room_needed * group->count;
}

static void halt(Group *group) {
    group->order = GROUP_ORDER_HOLD;
    group->foe = group->piece = 0;
    group->pursues = false;
    set_group_goal(group, group_anchor(group));
    if (is_zero(group->goal_facing)) group->goal_facing = group->facing;
}

static void end_march(World *w, Group *group) {
    bool short_of_it = group->route == ROUTE_FAILED ||
                       !spots_within(&w->map, group_anchor(group), group_goal(group), STALE_METRES);
    if (group->order == GROUP_ORDER_ATTACK || group->order == GROUP_ORDER_BATTER) {
        // The order stands, and it sets out again when its enemy moves.
        bool unreachable =
            short_of_it && (group->route == ROUTE_FAILED ||
                            distance(group->anchor, group->planned_for) > STALE_METRES);
        group->wake_reasons |= (unreachable && !group->blocked) * GROUP_WAKE_BLOCKED;
        group->blocked |= unreachable;
    } else if (group->order != GROUP_ORDER_FLEE) {
        halt(group);
        group->blocked = short_of_it || !has_room_to_form(w, group);
        group->wake_reasons |= short_of_it ? GROUP_WAKE_BLOCKED : GROUP_WAKE_ARRIVED;
    }
}

// Aims the group at its enemy. Returns whether it must move nearer.
static bool approach_group(World *w, Group *group, const Group *foe, u8 *gait) {
    const WeaponTuning *weapon = group_ranged_weapon(w, group);
    f64 away = distance(group->centroid, foe->centroid), gap = group_gap(group, foe);
    set_group_goal(group, group_heart(foe));
    bool engaged = group->fighting >=
                   w->battle.march.contact * min(min(group->files, group->count), 2 * foe->count);
    if (!engaged && away > group->size.x / 2 + 1 && (gap > 1 || !group->busy))
        group->goal_facing = normalize_or(sub(foe->centroid, group->centroid), group->facing);
    if (weapon)
        return away > weapon->reach *
                          (group_is_halted(group) ? IN_RANGE : w->battle.march.shoot_from) &&
               !engaged;
    if (*gait == GAIT_AUTO && (gap < group_tuning(w, group)->charge_range || foe->routing))
        *gait = GAIT_RUN;
    return !engaged;
}

// Aims the group at the lone enemy that has shot it. Returns whether it must move nearer.
static bool approach_shooter(World *w, Group *group) {
    const WeaponTuning *weapon = group_ranged_weapon(w, group);
    set_group_goal(group, shooter_spot(w, group));
    f64 away = spot_distance(&w->map, group_anchor(group), group_goal(group));
    if (away > group->front + group->size.y / 2 && !group->busy)
        group->goal_facing = normalize_or(sub(group->goal, group->anchor), group->facing);
    if (weapon)
        return away >
               weapon->reach * (group_is_halted(group) ? IN_RANGE : w->battle.march.shoot_from);
    return !group->busy;
}

// The group's goal at a gate, moved aside if another's engine stands on it. A wide group needs no
// such help, because its outer files reach the gate.
static Vec goal_beside_engines(const World *w, const Group *group, const Piece *gate) {
    f64 radius = group_tuning(w, group)->radius;
    if (group->engine || group->size.y > gate->size.y) return group->goal;
    for (const Piece *other = w->pieces; other < w->pieces + w->used[TABLE_PIECES]; other++) {
        if (!other->obstacle || piece_distance(other, group->goal) > radius) continue;
        Vec across = right_of(gate->facing);
        f64 side = dot(sub(group->anchor, other->at), across) < 0 ? -1 : 1;
        f64 aside = dot(sub(other->at, gate->at), across) + side * (other->size.y / 2 + radius);
        return along(group->goal, across, aside);
    }
    return group->goal;
}

// Aims the group at the nearer face of a wall or a gate. Returns whether it must move nearer.
static bool approach_piece(const World *w, Group *group, const Piece *piece) {
    const WeaponTuning *weapon = group_ranged_weapon(w, group);
    Vec offset = sub(group->anchor, piece->at),
        out = scale(piece->facing, dot(offset, piece->facing) < 0 ? -1 : 1);
    group->goal_z = (f32)spot_given(w, piece->at.x, piece->at.y, NAN).z;
    if (weapon && weapon->breaks > 0) {
        group->goal = along(piece->at, out, weapon->reach / 2);
        group->goal_facing = normalize_or(scale(offset, -1), group->facing);
        return length(offset) + length(group->size) / 2 >
               max(weapon->reach * (group_is_halted(group) ? 1 : IN_RANGE), weapon->reach / 2);
    }
    group->goal =
        along(piece->at, out,
              piece->size.x / 2 + group->front + group_tuning(w, group)->radius + PIECE_STANDOFF);
    group->goal = goal_beside_engines(w, group, piece);
    group->goal_facing = scale(out, -1);
    return true;
}

static f64 wanted_speed(const World *w, const Group *group) {
    const TypeTuning *is = group_tuning(w, group);
    f64 speed = is->speeds[group->gait] * (group->gait == GAIT_RUN ? w->battle.march.run_speed : 1);
    if (group->top_speed > 0) speed = min(speed, group->top_speed);
    if (group->formation == FORMATION_SQUARE && !group->routing)
        speed *= w->battle.march.square_speed;
    f64 slowest = group->in_open && !group->routing && !group->aloft ? SLOWEST : SLOWEST_IN_A_GAP;
    return speed *
           clamp((w->battle.march.lag_limit - group->lag) /
                     (w->battle.march.lag_limit - w->battle.march.lag_allowed),
                 slowest, 1) /
           map_cost(spot_layer(&w->map, group_anchor(group)), map_cell(&w->map, group->anchor));
}

static void wheel(World *w, Group *group) {
    Vec wanted = is_zero(group->goal_facing) ? group->facing : group->goal_facing;
    bool far =
        distance(group->anchor, group->goal) > w->battle.march.short_move + group->size.y / 2;
    // Along a wall it goes sideways.
    bool sidles = spot_ground(&w->map, group_anchor(group)) > w->map.max_step &&
                  spot_ground(&w->map, group_goal(group)) > w->map.max_step &&
                  dot(group->goal_facing, group->facing) > SQUARED_UP;
    // It keeps its front while it goes round a friend, or waits for one.
    if (group->detour || group->gives_way) return;
    if (!group_is_halted(group) && group->order != GROUP_ORDER_FALL_BACK && !sidles &&
        (far || is_zero(group->goal_facing)))
        wanted = normalize_or(group->velocity, wanted);
    if (same(wanted, group->facing)) return;
    if (dot(wanted, group->facing) < ABOUT_FACE) {
        group->facing = scale(group->facing, -1);
        group->unsorted = true;
        return;
    }
    f64 outermost = max(length(group->size) / 2, 1);
    f64 turn = min(group_tuning(w, group)->speeds[GAIT_RUN] * w->battle.march.wheel_speed * w->dt /
                       outermost,
                   0.5);
    group->facing = angle_turn(group->facing, wanted, vec(sqrt(1 - turn * turn), turn));
}

// Puts two legs before those that are left.
static void add_detour(World *w, Group *group, const Spot round[2]) {
    Waypoint *legs = legs_of(w, group);
    int left = group->legs - group->leg, kept = min_int(left, LEGS_PER_GROUP - 2);
    memmove(legs + 2, legs + group->leg, (size_t)kept * sizeof *legs);
    legs[0] = waypoint_at(round[0], 0), legs[1] = waypoint_at(round[1], 0);
    group->partial |= kept < left;
    group->leg = 0, group->legs = (u8)(kept + 2), group->detour = 2;
    drop_crumb(w, group, 0, LEAST_CRUMB_GAP);
}

static void mind_friends(World *w, Group *group, bool has_new_route) {
    const MarchRules *rules = &w->battle.march;
    group->waited += group->gives_way;
    if (!has_new_route && w->clock.tick % ticks_in(w, REVIEW_EVERY)) return;
    // The friend may have moved off before the group has got beside it.
    if (group->detour == 2 && group->leg + 2 < group->legs &&
        give_way_is_clear(w, group, waypoint_spot(&legs_of(w, group)[group->leg + 2])))
        group->leg += 2, group->detour = 0;
    bool minds = group->order < GROUP_ORDER_FALL_BACK && !group->aloft && !group->busy &&
                 !group->detour && group->route != ROUTE_FAILED && group->leg < group->legs &&
                 rules->give_way_range > 0 && group->lag < rules->lag_limit;
    GiveWay plan = {0};
    if (minds)
        plan = give_way(w, group, waypoint_spot(&legs_of(w, group)[group->leg]),
                        wanted_speed(w, group));
    if (!plan.waits) group->waited = 0;
    group->gives_way = plan.waits && group->waited < ticks_in(w, rules->give_way_seconds);
    group->pace_limit = (f32)plan.pace_limit;
    if (plan.goes_round) add_detour(w, group, plan.round);
}

// The ranks behind a melee move up, until the places of the front ranks are where those fight.
static void close_up(World *w, Group *group, bool was_moving) {
    if (group->press < (was_moving ? CLOSED_UP : CLOSE_UP_BEYOND)) return;
    const TypeTuning *is = group_tuning(w, group);
    Collider collider = path_collider(is->radius);
    Vec velocity = scale(group->facing, is->speeds[GAIT_WALK] * CLOSE_UP_PACE);
    Spot ahead = spot_at(group_anchor(group), along(group->anchor, velocity, w->dt));
    if (collision_walk_cost(&w->map, group_anchor(group), ahead, &collider) < 0) return;
    set_anchor(group, spot_grounded(&w->map, ahead));
    group->velocity = velocity;
    group->gait = GAIT_WALK;
}

void march_update(World *w, Group *group, int *searches) {
    const Group *foe = group_by_handle(w, group->foe);
    if (!group->count) return;
    const Piece *piece = standing_piece(w, group->piece);
    if (!foe) group->foe = 0;
    if ((group->order == GROUP_ORDER_ATTACK && !(group->pursues ? group->shooter : group->foe)) ||
        (group->order == GROUP_ORDER_BATTER && !piece)) {
        halt(group);
        group->wake_reasons |= GROUP_WAKE_DECIDE * !group->controlled;
    }
    u8 gait = group->move_mode;
    bool goes = group->pursues                       ? approach_shooter(w, group)
                : group->order == GROUP_ORDER_ATTACK ? approach_group(w, group, foe, &gait)
                : piece                              ? approach_piece(w, group, piece)
                                                     : group->order != GROUP_ORDER_HOLD;
    group->gait = group->aloft ? GAIT_RUN : gait == GAIT_AUTO ? GAIT_WALK : gait;
    bool was_moving = !group_is_halted(group), had_route = group->route >= ROUTE_DIRECT;
    group->velocity = vec(0, 0);
    if (goes) review_route(w, group, searches);
    if (goes && group->route != ROUTE_WAITING) mind_friends(w, group, !had_route);
    else group->gives_way = false;
    if (!goes && group->detour) group->detour = 0, group->route = ROUTE_NONE;
    if (!goes && group->foe && group->order == GROUP_ORDER_ATTACK && group->busy &&
        !group_ranged_weapon(w, group))
        close_up(w, group, was_moving);
    if (goes && group->route != ROUTE_WAITING && !group->gives_way) {
        f64 speed =
            min(wanted_speed(w, group), group->pace_limit > 0 ? group->pace_limit : INFINITY);
        group->pace = (f32)min(speed, group->pace + w->battle.march.acceleration * w->dt);
        if (group->route == ROUTE_FAILED || advance(w, group, group->pace * w->dt)) {
            group->velocity = vec(0, 0);
            end_march(w, group);
        }
    }
    if (group_is_halted(group) && group->route != ROUTE_WAITING) group->pace = 0;
    if (group->aloft && group_is_halted(group)) {
        group->aloft = false;
        set_anchor(group, nearest_free(w, group, group_anchor(group)));
    }
    wheel(w, group);
    group->unsorted |= group->lag > REFORM_LAG / 2 && !group->busy &&
                       w->clock.tick - group->sorted_at > ticks_in(w, RESORT_SECONDS) &&
                       (group->lag > REFORM_LAG || group_is_halted(group));
}
