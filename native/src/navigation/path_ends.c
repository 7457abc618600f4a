#include "navigation/path_ends.h"

#include "core/world.h"
#include "map/collision.h"
#include "map/free_cells.h"
#include "map/obstacle_exits.h"
#include "map/obstacles.h"
#include "navigation/graph_building.h"
#include "navigation/nav_regions.h"

// The point nearest to `to` that the body can walk to from the centre of the goal node.
static Spot end_near(const Map *map, const PathJob *job, Spot to) {
    const Walker *walker = &job->walker;
    Collider collider = walker_collider(walker);
    Spot centre = nav_node_spot(map, walker->nav, job->goal);
    if (collision_walk_cost(map, centre, to, &collider) >= 0) return to;
    f64 half = map->cell * 0.499;
    Vec off = sub(to.at, centre.at);
    return collision_slide(map, centre, vec(clamp(off.x, -half, half), clamp(off.y, -half, half)),
                           &collider);
}

// Takes the walker's leaps away if it could not come back. Returns whether it did.
static bool forgo_stranding_leaps(World *w, Walker *walker, NavNode start, NavNode goal) {
    if (!can_leap(walker->leaps) || nav_reaches(w, walker, goal, start)) return false;
    walker->leaps = (Leaps){0};
    return true;
}

static bool reaches_safely(World *w, Walker *walker, NavNode start, NavNode goal) {
    return nav_reaches(w, walker, start, goal) &&
           (!forgo_stranding_leaps(w, walker, start, goal) || nav_reaches(w, walker, start, goal));
}

static bool settle_for_nearest(World *w, PathJob *job, Spot to) {
    Walker *walker = &job->walker;
    return nav_nearest_node(w, walker, &job->start, to, &job->goal) &&
           (!forgo_stranding_leaps(w, walker, job->start, job->goal) ||
            nav_nearest_node(w, walker, &job->start, to, &job->goal));
}

static bool is_in_obstacle(const Map *map, Spot at, bool parked_only) {
    return map->obstacles && obstacle_overlapped(map, spot_grounded(map, at), 0, parked_only);
}

// Leaves alone a body that only touches an obstacle, since that pushes it out gently.
static Spot outside_obstacles(const Map *map, Spot at, f64 radius, bool parked_only) {
    return is_in_obstacle(map, at, parked_only) ? beside_obstacles(map, at, radius, parked_only)
                                                : at;
}

bool path_choose_ends(World *w, PathJob *job, Spot to, bool settle) {
    const Map *map = &w->map;
    Walker *walker = &job->walker;
    job->from = outside_obstacles(map, job->from, walker->radius, true);
    if (!nav_graph_for(w, walker) || !nav_node_beside(map, walker->nav, job->from, &job->start))
        return false;
    bool in_wall = spot_flags(map, to) & CELL_BARRED;
    bool covered = is_in_obstacle(map, to, true);
    if (!in_wall) to = beside_obstacles(map, to, walker->radius, true);
    bool reached = !in_wall && nav_node_beside(map, walker->nav, to, &job->goal) &&
                   (job->one_way ? nav_reaches(w, walker, job->start, job->goal)
                                 : reaches_safely(w, walker, job->start, job->goal));
    if (!reached && !((in_wall || covered || settle) && settle_for_nearest(w, job, to)))
        return false;
    job->falls_short = !reached || covered;
    job->region = nav_common_region(w, walker, job->start, job->goal);
    job->end = end_near(map, job, to);
    return true;
}

static bool find_ends(World *w, const Walker *walker, Spot from, Spot to, NavNode ends[2]) {
    const Map *map = &w->map;
    const NavGrid *nav = walker->nav;
    return nav_graph_for(w, walker) && !(spot_flags(map, to) & CELL_BARRED) &&
           nav_node_beside(map, nav, outside_obstacles(map, from, walker->radius, true),
                           &ends[0]) &&
           nav_node_beside(map, nav, to, &ends[1]);
}

bool path_reaches(World *w, const Walker *walker, Spot from, Spot to) {
    NavNode ends[2];
    Walker careful = *walker;
    return find_ends(w, walker, from, to, ends) && reaches_safely(w, &careful, ends[0], ends[1]);
}

static bool nearest_free_of_walls(World *w, Spot at, f64 radius, Spot *found) {
    const Map *map = &w->map;
    bool free = spot_is_open(map, at);
    *found = at;
    if (body_cells(map, radius) > 1) {
        Walker walker = plain_walker(w, radius);
        NavNode node;
        if (!walker.nav || (free && nav_node_beside(map, walker.nav, at, &node))) return free;
        if (nav_graph_for(w, &walker) && nav_nearest_node(w, &walker, NULL, at, &node))
            *found = nav_node_spot(map, walker.nav, node);
        free = spot_is_open(map, *found);
    }
    return free || nearest_free_cell(map, *found, radius, found);
}

bool path_nearest_free(World *w, Spot at, f64 radius, Spot *found) {
    if (!nearest_free_of_walls(w, outside_obstacles(&w->map, at, radius, true), radius, found))
        return false;
    *found = outside_obstacles(&w->map, *found, radius, true);
    return true;
}

OptionalPoint gar_nearest_free(World *w, f64 x, f64 y, f64 z, f64 radius) {
    if (!is_sane_vec(vec(x, y))) return no_point();
    Spot at = spot(vec(x, y), is_sane(z) ? z : spot_given(w, x, y, z).z), found;
    if (!path_nearest_free(w, at, radius, &found)) return no_point();
    return some_point(&w->map, outside_obstacles(&w->map, found, radius, false));
}

OptionalPoint gar_nearest_joined(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1,
                                 f64 radius) {
    if (!is_sane_vec(vec(x0, y0)) || !is_sane_vec(vec(x1, y1)) || !(radius > 0)) return no_point();
    PathJob job = {.walker = plain_walker(w, radius), .from = spot_given(w, x0, y0, z0)};
    Spot to = spot_meant(&w->map, vec(x1, y1), z1, job.from.z);
    return path_choose_ends(w, &job, to, true) ? some_point(&w->map, job.end) : no_point();
}

bool gar_actor_reaches(World *w, Handle actor, f64 x, f64 y, f64 z) {
    if (!is_present(w, actor) || !is_sane_vec(vec(x, y))) return false;
    Walker walker = actor_walker(w, slot_of(actor));
    walker.leaps = (Leaps){0};
    const Body *body = &w->bodies[slot_of(actor)];
    Spot from = spot_given(w, body->at.x, body->at.y, body->z);
    Spot to = spot_meant(&w->map, vec(x, y), z, from.z);
    return path_reaches(w, &walker, from, outside_obstacles(&w->map, to, walker.radius, true));
}

bool gar_reaches(World *w, f64 x0, f64 y0, f64 z0, f64 x1, f64 y1, f64 z1, f64 radius,
                 u64 link_rules) {
    if (!is_sane_vec(vec(x0, y0)) || !is_sane_vec(vec(x1, y1)) || !(radius > 0)) return false;
    Walker walker = plain_walker(w, radius);
    walker.link_rules = link_rules;
    Spot from = spot_given(w, x0, y0, z0);
    Spot to = spot_meant(&w->map, vec(x1, y1), z1, from.z);
    return path_reaches(w, &walker, from, outside_obstacles(&w->map, to, radius, true));
}
