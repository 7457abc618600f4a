#include "movement/avoidance_rules.h"

#include "core/angle.h"
#include "core/group_table.h"
#include "core/simd_query.h"
#include "map/collision.h"
#include "movement/inertia.h"
#include "movement/motion.h"
#include "movement/queues.h"

// Distances are in metres and times in seconds.
static const f64 MIN_SIDESTEP_TIME = 0.3;
static const f64 HEAD_ON_OFFSET = 0.2; // nearer to head-on than this, both keep right
static const f64 SAME_GOAL = 0.75, SAME_FLOOR = 1.5;
static const f64 ARRIVAL_RANGE = 3; // this near a shared goal, NPCs stop sidestepping each other
// The push for personal space, for each metre that is lacking; and the speeds at which a standing
// NPC starts and stops giving in to it.
static const f64 SPACING_RATE = 1.5, SPACING_STARTS = 0.16, SPACING_ENDS = 0.04;
// The gap that an NPC leaves to another that it yields to, and that gap after JAM_TIME of stalling.
static const f64 YIELD_GAP = 0.1, JAM_YIELD_GAP = 0.4, JAM_TIME = 0.5;
static const f64 GOLDEN_ANGLE = 137.508;
// Overlapping bodies separate at this speed for each metre of overlap, up to the maximum.
static const f64 SEPARATION_RATE = 4, MAX_SEPARATION_SPEED = 2;
// Shares of the distance at which two bodies touch.
static const f64 DEEP_OVERLAP = 0.55, SHALLOW_OVERLAP = 0.96;
static const f64 SPEED_TOLERANCE = 0.03, RETURN_TOLERANCE = 0.02;
static const f64 WALL_PASSING_ROOM = 0.8; // between a body and a wall
static const f64 PASSAGE_SLACK = 0.15;    // that two bodies need beyond their squeezed widths
// n NPCs that keep their personal space fill a circle of PACKING * sqrt(n) spacings in radius.
static const f64 PACKING = 0.55, MAX_GATHERING_RADIUS = 100;
enum { MAX_CONTACTS = 16, CONTACT_ROUNDS = 4 };

typedef struct {
    u32 slot;
    bool hostile;
    const Body *body;
    Vec offset, normal;
    f64 distance;
    f64 touching;      // the distance at which the two bodies meet
    f64 braking_speed; // the fastest approach from which this body could stop in time
    f64 yield_gap;     // the gap that this body leaves beyond that
} Contact;

typedef struct {
    const World *w;
    u32 slot;
    const Body *body;
    const Order *order;
    const ActorType *type;
    bool squeezing, in_ranks;
    Contact contacts[MAX_CONTACTS + 1]; // the last holds a candidate
    int count;
} Crowd;

static bool is_squeezing(const World *w, const Body *body) {
    return w->clock.tick < body->squeeze_until;
}

// Bodies on exactly the same point each get a different direction in which to leave it.
static Vec separation_direction(u32 slot, u32 other) {
    Vec line = sub(angle_vector(GOLDEN_ANGLE * other), angle_vector(GOLDEN_ANGLE * slot));
    return normalize_or(line, vec(slot < other ? 1 : -1, 0));
}

static f64 gap_to(const Contact *other) { return other->distance - other->touching; }

// Whether walls leave less than this width at a place, along an axis or a diagonal.
static bool is_narrower_than(const Map *map, Spot at, f64 width) {
    static const Vec ACROSS[] = {{1, 0}, {0, 1}, {0.7071, 0.7071}, {0.7071, -0.7071}};
    if (collision_free_near(spot_layer(map, at), at.at, at.at, width / 2)) return false;
    for (const Vec *way = ACROSS; way < ACROSS + COUNT_OF(ACROSS); way++) {
        Spot one = collision_raycast(map, at, along(at.at, *way, width), 0);
        Spot other = collision_raycast(map, at, along(at.at, *way, -width), 0);
        if (distance(one.at, other.at) < width) return true;
    }
    return false;
}

// Bodies that barely fit their cells squeeze harder than others, but only to pass in a narrow
// place.
static f64 squeezed_distance(const Crowd *crowd, u32 other) {
    const World *w = crowd->w;
    const ActorType *type = type_of(w, other);
    const Body *body = &w->bodies[other];
    f64 both = crowd->type->is.radius + type->is.radius, usual = both * w->settings.squeeze;
    f64 tight = crowd->type->squeezed_radius + type->squeezed_radius;
    if (tight > usual - 1e-9 || body->placed || crowd->in_ranks || is_group_member(w, other))
        return usual;
    Vec between = scale(add(body->at, crowd->body->at), 0.5);
    f64 needed = usual + crowd->type->squeezed_clearance + type->squeezed_clearance;
    return is_narrower_than(&w->map, spot(between, body->z), needed + PASSAGE_SLACK) ? tight
                                                                                     : usual;
}

// Only the nearest are kept.
static void add_contact(Crowd *crowd, u32 other) {
    const World *w = crowd->w;
    const Body *body = &w->bodies[other];
    if (w->identities[other].mode != MODE_GROUND) return;
    if (fabs(body->z - crowd->body->z) > max(SAME_FLOOR, w->map.max_step)) return;
    const ActorType *type = type_of(w, other);
    Contact *contact = &crowd->contacts[crowd->count];
    Vec offset = sub(body->at, crowd->body->at);
    f64 away = length(offset);
    *contact = (Contact){.slot = other,
                         .hostile = relation_of(w, crowd->slot, other) == RELATION_HOSTILE,
                         .body = body,
                         .offset = offset,
                         .normal = away > 1e-9 ? scale(offset, 1 / away)
                                               : separation_direction(crowd->slot, other),
                         .distance = away,
                         .touching = (crowd->squeezing | is_squeezing(w, body))
                                         ? squeezed_distance(crowd, other)
                                         : crowd->type->is.radius + type->is.radius};
    if (crowd->count < MAX_CONTACTS) {
        crowd->count++;
        return;
    }
    Contact *farthest = crowd->contacts;
    for (Contact *kept = farthest; kept < crowd->contacts + MAX_CONTACTS; kept++) {
        if (gap_to(kept) > gap_to(farthest)) farthest = kept;
    }
    if (gap_to(contact) < gap_to(farthest)) *farthest = *contact;
}

static bool share_goal(const World *w, const Order *a, const Order *b) {
    return distance2(a->goal, b->goal) < square(SAME_GOAL) &&
           on_same_floor(&w->map, goal_of(a), goal_of(b));
}

// Whether a standing actor is on the mover's goal, or is fighting there, and so does not make way.
static bool holds_goal(const World *w, u32 stander, u32 mover, f64 touching) {
    const Order *order = &w->orders[mover], *theirs = &w->orders[stander];
    if (order->order == ORDER_DESIRE || theirs->route == ROUTE_WAITING || theirs->at_link)
        return false;
    if (distance2(w->bodies[stander].at, order->goal) < touching * touching &&
        on_same_floor(&w->map, spot_of(w, stander), goal_of(order)))
        return true;
    bool shoots_from_behind = weapon_of(w, stander)->is.kind == WEAPON_RANGED &&
                              weapon_of(w, mover)->is.kind == WEAPON_MELEE;
    return theirs->order == ORDER_ENGAGE && !shoots_from_behind && share_goal(w, theirs, order);
}

static bool has_settled_at_goal(const World *w, u32 other, const Order *order) {
    const Order *theirs = &w->orders[other];
    bool on_its_way = theirs->order == ORDER_GO || theirs->order == ORDER_APPROACH ||
                      theirs->route == ROUTE_WAITING || theirs->at_link;
    return !w->bodies[other].travelling && !on_its_way && share_goal(w, theirs, order);
}

// Whether the actors that have settled nearer to the goal leave no room there for one more.
static bool goal_is_full(const Crowd *crowd) {
    const World *w = crowd->w;
    f64 away = distance(crowd->body->at, crowd->order->goal);
    if (away > MAX_GATHERING_RADIUS ||
        !on_same_floor(&w->map, spot_of(w, crowd->slot), goal_of(crowd->order)))
        return false;
    Vec goal = sub(crowd->order->goal, w->map.origin);
    int settled = 0;
    FOR_WITHIN(near, &w->spatial_hash, goal, away)
        settled += has_settled_at_goal(w, near->slot, crowd->order);
    f64 spacing = 2 * crowd->type->is.radius + w->settings.personal_space;
    return away <= spacing * (0.5 + PACKING * sqrt(settled));
}

// +1 to pass with the other on the left, -1 with it on the right.
static f64 passing_side(f64 to_the_right, bool oncoming) {
    return to_the_right > (oncoming ? HEAD_ON_OFFSET : HEAD_ON_OFFSET / 10) ? -1 : 1;
}

static Vec sidestep(const Crowd *crowd, const Contact *other, Vec way, f64 left) {
    f64 ahead = dot(other->offset, way);
    if (ahead <= 0 || (crowd->order->last_leg && ahead > left - other->touching / 2))
        return vec(0, 0);
    bool moving = other->body->travelling;
    if (moving && left < ARRIVAL_RANGE && crowd->order->last_leg &&
        share_goal(crowd->w, crowd->order, &crowd->w->orders[other->slot])) {
        return vec(0, 0);
    }
    Vec closing = sub(crowd->body->wish, other->body->wish);
    f64 speed2 = dot(closing, closing), nearing = dot(other->offset, closing);
    f64 clear = other->touching + crowd->w->settings.passing_gap,
        missing = cross(closing, other->offset);
    if ((speed2 < 1e-6) | (nearing <= 0) | (missing * missing >= clear * clear * speed2))
        return vec(0, 0);
    f64 speed = sqrt(speed2), to_the_right = missing / speed;
    f64 when = (nearing / speed - other->touching) / speed;
    if (when > crowd->w->settings.look_ahead_seconds) return vec(0, 0);
    closing = scale(closing, 1 / speed);
    bool oncoming = moving && dot(other->body->wish, way) < 0;
    f64 side = passing_side(to_the_right, oncoming);
    // In a dense crowd, lanes form only if every NPC keeps to the same side.
    if (oncoming && crowd->squeezing && to_the_right < other->touching) side = 1;
    f64 needed = (clear + side * to_the_right) * (moving ? 0.5 : 1);
    return scale(right_of(closing), side * min(needed / max(when, MIN_SIDESTEP_TIME), speed));
}

static Vec personal_space_push(const Crowd *crowd, const Contact *other) {
    const World *w = crowd->w;
    f64 lacking = other->touching + w->settings.personal_space - other->distance;
    if (crowd->in_ranks || lacking <= 0 || other->hostile) return vec(0, 0);
    // A queue keeps its own distances.
    if (crowd->order->holdup || queue_room(w, crowd->slot) < INFINITY) return vec(0, 0);
    // A member of a pack needs only its own quarter of a square.
    if (w->targeting[crowd->slot].pack) return vec(0, 0);
    return scale(other->normal, -lacking * SPACING_RATE);
}

static f64 share_of_gap(const Crowd *crowd, const Contact *other) {
    return other->body->placed || crowd->w->clock.tick < other->body->held_until ? 1 : 0.5;
}

// How fast the body may approach another, in metres a second. Deeply overlapping bodies have no
// limit, so that they can separate.
static f64 allowed_approach(const Crowd *crowd, const Contact *other) {
    if (other->distance < other->touching * DEEP_OVERLAP) return INFINITY;
    f64 closing = max(gap_to(other) - other->yield_gap, 0) * share_of_gap(crowd, other) *
                  crowd->w->settings.rate;
    return min(closing, other->braking_speed);
}

// Another body that moves away leaves more room to brake in.
static f64 braking_speed(const Crowd *crowd, const Contact *other) {
    f64 urgent = crowd->type->agility * URGENT_AGILITY,
        receding = dot(other->body->velocity, other->normal);
    f64 room = max(gap_to(other), 0) * (receding < 0 ? 0.5 : 1);
    return max(receding, 0) + max(sqrt(urgent * crowd->w->settings.rate * room), urgent / 2);
}

// Removes the part of a velocity that would carry the body into another.
static Vec keep_clear(const Crowd *crowd, Vec velocity) {
    const World *w = crowd->w;
    f64 share = 1;
    for (int round = 0; round < CONTACT_ROUNDS; round++) {
        for (const Contact *other = crowd->contacts; other < crowd->contacts + crowd->count;
             other++) {
            f64 excess = dot(velocity, other->normal) - allowed_approach(crowd, other);
            if (excess > 0) velocity = along(velocity, other->normal, -excess);
        }
        // A wall bends the velocity too, perhaps back toward another body.
        velocity = motion_along_walls(w, crowd->slot, velocity);
        share = 1;
        for (const Contact *other = crowd->contacts; other < crowd->contacts + crowd->count;
             other++) {
            f64 approach = dot(velocity, other->normal), allowed = allowed_approach(crowd, other);
            // Allow some tolerance, or a rounding error would stop the body.
            allowed += other->distance > other->touching * SHALLOW_OVERLAP ? SPEED_TOLERANCE
                                                                           : SPEED_TOLERANCE / 1000;
            if (approach > allowed) share = min(share, allowed / approach);
        }
        if (share == 1) break;
    }
    // If no direction is free, slow down.
    return scale(velocity, share);
}

static bool runs_deep_into_another(const Crowd *crowd, Vec velocity) {
    for (const Contact *other = crowd->contacts; other < crowd->contacts + crowd->count; other++) {
        f64 approach = dot(velocity, other->normal) * crowd->w->dt;
        if (approach > 0 && other->distance - approach < other->touching * DEEP_OVERLAP)
            return true;
    }
    return false;
}

// The velocity for this tick: as near to `wanted` as inertia and other bodies allow. Overlapping
// bodies separate. Sets `hindered` if another body has changed it.
static Vec resolve_contacts(Crowd *crowd, Vec wanted, f64 top_speed, bool *hindered) {
    const World *w = crowd->w;
    Vec parting = vec(0, 0);
    f64 least_room = INFINITY, urgent = crowd->type->agility * URGENT_AGILITY;
    for (const Contact *other = crowd->contacts; other < crowd->contacts + crowd->count; other++) {
        f64 overlap = other->yield_gap - gap_to(other);
        least_room = min(least_room, -overlap);
        if (overlap > 0) parting = along(parting, other->normal, -overlap * SEPARATION_RATE);
        // To press on into a body that it already overlaps would cancel their parting.
        if (gap_to(other) < 0)
            wanted = along(wanted, other->normal, -max(dot(wanted, other->normal), 0));
    }
    if (least_room < 0)
        wanted = clamp_length(add(wanted, clamp_length(parting, MAX_SEPARATION_SPEED)), top_speed);
    Vec eased = motion_ease(w, crowd->slot, wanted);
    // Usually no other body is near enough to brake for.
    f64 closing = least_room * w->settings.rate / 2;
    *hindered = least_room < 0;
    if (least_room > 0 && closing * min(closing, urgent) > dot(eased, eased)) return eased;
    for (Contact *other = crowd->contacts; other < crowd->contacts + crowd->count; other++)
        other->braking_speed = braking_speed(crowd, other);
    Vec clear = keep_clear(crowd, eased), braked = inertia_limit(crowd->body, clear, urgent);
    *hindered |= !same(clear, eased);
    return same(braked, clear) || runs_deep_into_another(crowd, braked) ? clear : braked;
}

// Whether an actor is held up on its own way in this direction, so that there is no use in passing
// it.
static bool waits_in_front(const Order *order, const Body *body, Vec way) {
    return (order->holdup == HOLDUP_ASKING || order->holdup == HOLDUP_BLOCKED) &&
           dot(body->heading, way) > 0;
}

static void detect_jam(const Crowd *crowd, Vec way, AvoidanceResult *result) {
    const World *w = crowd->w;
    const Order *order = crowd->order;
    bool meets_settlers = false;
    for (const Contact *other = crowd->contacts; other < crowd->contacts + crowd->count; other++) {
        const Order *theirs = &w->orders[other->slot];
        f64 gap = gap_to(other);
        if (gap > max(w->settings.personal_space, TOUCHING)) continue;
        bool moving = other->body->travelling;
        // Waiting in a crowd that moves is not being blocked.
        if (moving && theirs->stalled < result->stalled)
            result->stalled = (u16)(theirs->stalled + 1);
        if (dot(other->normal, way) <= 0) continue;
        if (!moving && order->order != ORDER_DESIRE) {
            meets_settlers |= has_settled_at_goal(w, other->slot, order);
            result->crowded_out |= order->last_leg && distance2(other->body->at, order->goal) <
                                                          square(other->touching);
        }
        if (gap > TOUCHING || waits_in_front(theirs, other->body, way)) continue;
        bool in_queue =
            moving && (dot(other->body->wish, way) >= 0 || share_goal(w, order, theirs));
        result->squeeze |= in_queue ? order->stalled * w->dt > JAM_TIME : !other->hostile;
    }
    // An NPC that sees its target keeps going, however many have settled before it.
    if (!meets_settlers || order->footwork ||
        (order->order == ORDER_ENGAGE && w->targeting[crowd->slot].tracking))
        return;
    result->crowded_out |=
        order->tries ||
        (order->last_leg && is_due(w, crowd->slot, w->settings.look_ticks) && goal_is_full(crowd));
}

// When two NPCs head for one point, the one behind leaves room. Otherwise they would jam in an
// arch.
static bool yields_to(const Crowd *crowd, const Contact *other, Vec way, f64 left) {
    const Order *theirs = &crowd->w->orders[other->slot];
    if (!other->body->travelling || gap_to(other) > JAM_YIELD_GAP) return false;
    if (dot(other->body->wish, way) < 0 && !share_goal(crowd->w, crowd->order, theirs))
        return false;
    bool ahead_of_me = distance2(other->body->at, crowd->order->next) < left * left;
    bool i_am_ahead =
        distance2(crowd->body->at, theirs->next) < distance2(other->body->at, theirs->next);
    return ahead_of_me == i_am_ahead ? ahead_of_me && other->slot < crowd->slot : ahead_of_me;
}

static void avoid_moving(Crowd *crowd, AvoidanceResult *result) {
    Vec wish = crowd->body->wish, bend = vec(0, 0);
    f64 speed = length(wish), left = distance(crowd->body->at, crowd->order->next);
    Vec way = normalize_or(wish, crowd->body->heading);
    // A jam loosens from the back, which lets the NPCs in front get past each other.
    f64 yield_gap = crowd->order->stalled * crowd->w->dt > JAM_TIME ? JAM_YIELD_GAP : YIELD_GAP;
    if (speed > crowd->type->is.speeds[GAIT_WALK] && crowd->squeezing) {
        speed = crowd->type->is.speeds[GAIT_WALK];
        wish = scale(way, speed);
    }
    for (int i = 0; i < crowd->count; i++) {
        Contact *other = &crowd->contacts[i];
        if (yields_to(crowd, other, way, left)) other->yield_gap = yield_gap;
        bend = add(bend, sidestep(crowd, other, way, left));
        if (other->body->travelling)
            bend = along(bend, personal_space_push(crowd, other), min(left, 1));
    }
    Vec bent = clamp_length(add(wish, clamp_length(bend, speed)), speed);
    result->velocity =
        resolve_contacts(crowd, bent, max(speed, MAX_SEPARATION_SPEED), &result->jostled);
    result->jostled |= !same(bent, crowd->body->wish);
    detect_jam(crowd, way, result);
}

// The sideways velocity that lets a moving actor pass; zero if this body is not in its way.
static Vec make_way(const Crowd *crowd, const Contact *other) {
    const World *w = crowd->w;
    if (!other->body->travelling || other->hostile ||
        holds_goal(w, crowd->slot, other->slot, other->touching)) {
        return vec(0, 0);
    }
    const Order *theirs = &w->orders[other->slot];
    Vec way = normalize_or(other->body->wish, other->body->heading),
        to_me = scale(other->offset, -1);
    f64 ahead = dot(to_me, way), to_the_right = cross(way, to_me);
    f64 lacking = other->touching + crowd->w->settings.passing_gap - fabs(to_the_right);
    if (ahead <= 0 || lacking <= 0 || waits_in_front(crowd->order, crowd->body, way))
        return vec(0, 0);
    if (theirs->last_leg && ahead > distance(other->body->at, theirs->next)) return vec(0, 0);
    return scale(right_of(way), -passing_side(to_the_right, false) * lacking / MIN_SIDESTEP_TIME);
}

static bool may_step_aside(const World *w, u32 slot) {
    return !type_of(w, slot)->is.player && w->clock.tick >= w->bodies[slot].held_until;
}

static bool is_off_its_spot(const World *w, u32 slot) {
    const Order *order = &w->orders[slot];
    return order->order == ORDER_STAND && may_step_aside(w, slot) &&
           !inertia_is_coasting(w, slot) &&
           distance2(order->next, w->bodies[slot].at) >= square(RETURN_TOLERANCE);
}

Vec avoidance_return(const World *w, u32 slot) {
    if (!is_off_its_spot(w, slot) || w->clock.tick < w->path_states[slot].returns_at)
        return vec(0, 0);
    Vec back = sub(w->orders[slot].next, w->bodies[slot].at);
    return clamp_length(scale(back, w->settings.rate), w->settings.return_speed);
}

static void avoid_standing(Crowd *crowd, AvoidanceResult *result) {
    Vec aside = vec(0, 0), spacing = vec(0, 0);
    bool passers = false;
    bool free = may_step_aside(crowd->w, crowd->slot);
    for (int i = 0; free && i < crowd->count; i++) {
        const Contact *other = &crowd->contacts[i];
        aside = add(aside, make_way(crowd, other));
        if (!other->body->travelling) spacing = add(spacing, personal_space_push(crowd, other));
        passers |= other->body->travelling;
        result->squeeze |= other->body->travelling && is_squeezing(crowd->w, other->body) &&
                           other->distance < other->touching + crowd->w->settings.passing_gap;
    }
    Vec wanted = clamp_length(aside, crowd->type->is.speeds[GAIT_WALK]);
    if (!passers) wanted = avoidance_return(crowd->w, crowd->slot);
    bool returning = !passers && is_off_its_spot(crowd->w, crowd->slot);
    result->has_passers = passers;
    f64 least = is_zero(crowd->body->velocity) ? SPACING_STARTS : SPACING_ENDS;
    if (!returning && length(spacing) > least) {
        wanted = add(wanted, clamp_length(spacing, crowd->w->settings.return_speed));
        result->drifting = !passers;
    }
    bool hindered;
    result->velocity = resolve_contacts(crowd, wanted, MAX_SEPARATION_SPEED, &hindered);
    // If another body has taken its spot, the NPC keeps its new position.
    result->drifting |= !passers && hindered;
}

// In the open, a fighting NPC goes round its allies and does not squeeze, unless that has failed.
static bool prefers_going_round(const Crowd *crowd) {
    const World *w = crowd->w;
    const Targeting *targeting = &w->targeting[crowd->slot];
    if (!targeting->target || targeting->pack || crowd->in_ranks || crowd->order->tries)
        return false;
    return collision_free_near(layer_of(w, crowd->slot), crowd->body->at, crowd->body->at,
                               crowd->type->is.radius + WALL_PASSING_ROOM);
}

void avoidance_decide(const World *w, u32 slot, const u32 *others, u32 count,
                      AvoidanceResult *result) {
    Crowd crowd;
    crowd.w = w;
    crowd.slot = slot;
    crowd.body = &w->bodies[slot];
    crowd.order = &w->orders[slot];
    crowd.type = type_of(w, slot);
    crowd.squeezing = is_squeezing(w, crowd.body);
    crowd.in_ranks = is_group_member(w, slot);
    crowd.count = 0;
    *result = (AvoidanceResult){.stalled = crowd.order->stalled};
    for (u32 i = 0; i < count; i++) add_contact(&crowd, others[i]);
    if (crowd.body->travelling) avoid_moving(&crowd, result);
    else avoid_standing(&crowd, result);
    // The body keeps squeezing until there is room for its full width.
    for (int i = 0; i < crowd.count && crowd.squeezing; i++) {
        result->squeeze |= crowd.contacts[i].distance <
                           crowd.type->is.radius + type_of(w, crowd.contacts[i].slot)->is.radius;
    }
    if (result->squeeze && prefers_going_round(&crowd)) result->squeeze = false;
}
