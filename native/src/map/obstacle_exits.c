#include "map/obstacle_exits.h"

#include "map/obstacles.h"

// Metres by which an exit clears the obstacle, so that rounding leaves no overlap.
static const f64 CLEARANCE = 1e-3;
// An exit may overlap obstacles by the rest of the body's radius.
static const f64 FIT_SHARE = 0.97;
// How many obstacles in a row a way out may cross.
enum { MAX_CROSSED = 16 };

typedef struct {
    const Map *map;
    Spot from;
    Collider collider;
    bool parked_only;
} Leaver;

typedef struct {
    Vec way;
    f64 length;
} Exit;

// Lengthens an exit until it is past all the obstacles that it would end in.
static Exit past_neighbours(const Leaver *body, Exit exit) {
    f64 radius = body->collider.radius;
    for (int crossed = 0; crossed < MAX_CROSSED; crossed++) {
        Spot end = spot_at(body->from, along(body->from.at, exit.way, exit.length));
        const Obstacle *next = obstacle_overlapped(body->map, end, radius, body->parked_only);
        if (!next) break;
        Box box = obstacle_box_for(next, body->parked_only);
        f64 far = length(next->size) + 4 * radius;
        Chord chord = box_chord(&box, end.at, along(end.at, exit.way, far), radius);
        exit.length += chord.leaves * far + CLEARANCE;
    }
    return exit;
}

static bool leads_out(const Leaver *body, Exit exit, ObstacleExit *found) {
    const Collider *collider = &body->collider;
    Spot end = collision_slide(body->map, body->from, scale(exit.way, exit.length), collider);
    *found = (ObstacleExit){end, *collider};
    return !obstacle_overlapped(body->map, end, collider->radius * FIT_SHARE, body->parked_only);
}

// Tries the exits through the four sides, from the shortest up.
static bool leave_by_a_side(const Leaver *body, const Box *box, ObstacleExit *found) {
    Exit exits[BOX_SIDES];
    for (int side = 0; side < BOX_SIDES; side++) {
        f64 beyond = box_beyond(box, body->from.at, side);
        Exit exit = {box_normal(box, side), body->collider.radius - beyond + CLEARANCE};
        if (body->collider.through_obstacles) exit = past_neighbours(body, exit);
        if (box_beyond(box, body->from.at, side ^ 2) > 0) exit.length = INFINITY;
        exits[side] = exit;
    }
    for (;;) {
        Exit *best = exits;
        for (Exit *exit = exits; exit < exits + BOX_SIDES; exit++)
            best = exit->length < best->length ? exit : best;
        if (best->length == INFINITY) return false;
        if (leads_out(body, *best, found)) return true;
        best->length = INFINITY;
    }
}

bool obstacle_exit(const Map *map, const Obstacle *o, Spot from, f64 radius, bool parked_only,
                   ObstacleExit *found) {
    // A body may always leave the kind of ground that it stands on.
    CellFlags avoided = (CELL_HARMFUL | CELL_EDGE) & ~spot_flags(map, from);
    CellFlags barriers = parked_only ? CELL_BARRED : CELL_SOLID | avoided;
    Leaver body = {map, from, {.radius = radius, .barriers = barriers, .leaving = o}, parked_only};
    Box box = obstacle_box_for(o, parked_only);
    f64 gap = box_gap(&box, from.at);
    if (leads_out(&body, (Exit){box_way_out(&box, from.at), radius - gap + CLEARANCE}, found) ||
        leave_by_a_side(&body, &box, found))
        return true;
    body.collider.through_obstacles = true;
    return gap <= 0 && leave_by_a_side(&body, &box, found);
}

Spot beside_obstacles(const Map *map, Spot at, f64 radius, bool parked_only) {
    if (!map->obstacles) return at;
    Spot feet = spot_grounded(map, at);
    const Obstacle *o = obstacle_overlapped(map, feet, radius * FIT_SHARE, parked_only);
    ObstacleExit exit;
    return o && obstacle_exit(map, o, feet, radius, parked_only, &exit) ? exit.end : at;
}
