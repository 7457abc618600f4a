#include "movement/obstacle_steering.h"

#include "core/world.h"
#include "map/collision.h"
#include "map/obstacles.h"

// Metres ahead within which a walker reacts to an obstacle.
static const f64 LOOK_AHEAD = 4;
// Shares of the body's radius: how near an obstacle must come to count as in the way, how wide the
// body goes round its corners, and how much room it needs there.
static const f64 TOUCH_SHARE = 0.9, CORNER_SHARE = 1.25, ROOM_SHARE = 0.7;
// A corner counts as being where it will be after so many seconds, so walkers pass behind a cart.
static const f64 FORESIGHT = 1.5;

typedef struct {
    Vec corners[BOX_SIDES];
    int count;
    f64 length;
} WayRound;

// A bit for each side that a body at this point is in front of. There is always one.
static u32 sides_faced(const Box *box, Vec point, f64 radius) {
    u32 sides = 1u << box_nearest_side(box, point);
    for (int side = 0; side < BOX_SIDES; side++)
        sides |= (u32)(box_beyond(box, point, side) >= radius * TOUCH_SHARE) << side;
    return sides;
}

// `turn` is 1 for clockwise, and 3 for the other way. The two ends must face no side in common.
static WayRound way_round(const Obstacle *o, Vec from, Vec to, f64 radius, int turn) {
    Box box = obstacle_box(o);
    u32 start = sides_faced(&box, from, radius), end = sides_faced(&box, to, radius);
    int side = box_nearest_side(&box, from);
    if (start >> (side + turn) % BOX_SIDES & 1) side = (side + turn) % BOX_SIDES;
    WayRound way = {0};
    Vec last = from;
    for (; !(end >> side & 1); side = (side + turn) % BOX_SIDES) {
        int corner = turn == 1 ? side : (side + turn) % BOX_SIDES;
        way.corners[way.count] = box_corner(&box, corner, radius * CORNER_SHARE);
        Vec ahead = along(way.corners[way.count++], o->velocity, FORESIGHT);
        way.length += distance(last, ahead);
        last = ahead;
    }
    way.length += distance(last, to);
    return way;
}

static bool has_room(const Map *map, Spot from, const WayRound *way, f64 radius) {
    Collider collider = {.radius = radius * ROOM_SHARE, .barriers = CELL_SOLID | CELL_BARRED};
    for (int i = 0; i < way->count; i++) {
        if (collision_walk_cost(map, from, spot(way->corners[i], NAN), &collider) < 0) return false;
        from = spot_grounded(map, spot_at(from, way->corners[i]));
    }
    return true;
}

Detour obstacle_detour(const World *w, u32 slot, Vec target) {
    const Map *map = &w->map;
    Spot from = spot_of(w, slot);
    f64 radius = type_of(w, slot)->is.radius;
    if (!obstacles_may_be_near(map, from.at, from.at, LOOK_AHEAD + 2 * radius))
        return (Detour){.toward = target};
    Spot ahead = spot(add(from.at, clamp_length(sub(target, from.at), LOOK_AHEAD + radius)), NAN);
    const Obstacle *o = obstacle_in_the_way(map, from, ahead, radius * TOUCH_SHARE, false);
    Detour detour = {.toward = target, .obstacle = o};
    if (!o) return detour;
    Box box = obstacle_box(o);
    f64 gap = box_gap(&box, target);
    detour.covers_target = gap < radius * TOUCH_SHARE;
    if (detour.covers_target)
        detour.toward = along(target, box_way_out(&box, target), radius - gap);
    if (sides_faced(&box, from.at, radius) & sides_faced(&box, detour.toward, radius))
        return detour;

    WayRound ways[2] = {way_round(o, from.at, detour.toward, radius, 1),
                        way_round(o, from.at, detour.toward, radius, 3)};
    int best = ways[1].length < ways[0].length;
    if (!has_room(map, from, &ways[best], radius)) {
        best = !best;
        detour.no_way_round = !has_room(map, from, &ways[best], radius);
    }
    detour.toward = detour.no_way_round ? target : ways[best].corners[0];
    return detour;
}
