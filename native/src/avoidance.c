#include "avoidance.h"

#include "angle.h"
#include "motion.h"
#include "world.h"

// Distances are in metres and times in seconds.
static const f64 LOOK_AHEAD = 2, HORIZON = 1.2, SOONEST = 0.3;
static const f64 PASSING_GAP = 0.25; // left between two who pass each other
static const f64 DEAD_AHEAD = 0.2;   // nearer to head-on than this, both keep right
static const f64 MAKE_WAY_RANGE = 1.2, TOUCHING = 0.2;
static const f64 SAME_GOAL = 0.75, SAME_FLOOR = 1.5, GATHERING = 3;
static const f64 SPACING_RATE = 1.5, SPACING_STARTS = 0.16, SPACING_ENDS = 0.04;
static const f64 PARTING_SPEED = 2, RETURN_SPEED = 0.7, OFF_THE_SPOT = 0.02;
static const f64 SETTLING = 0.45;
enum { MOST_CONTACTS = 16, CONTACT_ROUNDS = 4, BATCH = 192 };

typedef struct {
    u32 slot;
    const Body *body;
    Vec offset, normal;
    f64 distance;
    f64 touching; // the distance at which the two bodies meet
} Contact;

typedef struct {
    const World *w;
    u32 slot;
    const Body *body;
    const Order *order;
    const ActorType *type;
    Contact contacts[MOST_CONTACTS];
    int count;
} Crowd;

static bool is_squeezing(const World *w, const Body *body) {
    return w->clock.tick < body->squeeze_until;
}

// Two on the very same spot part along a line that both agree on.
static Vec parting_line(u32 slot, u32 other) {
    Vec line = angle_vector(137.5 * (slot + other));
    return slot < other ? line : scale(line, -1);
}

static void add_contact(Crowd *crowd, u32 other) {
    const World *w = crowd->w;
    const Body *body = &w->bodies[other];
    if (w->identities[other].mode != MODE_GROUND) return;
    if (fabs(body->z - crowd->body->z) > greater(SAME_FLOOR, w->map.max_step)) return;
    Contact contact = {.slot = other, .body = body, .offset = sub(body->at, crowd->body->at)};
    contact.distance = length(contact.offset);
    contact.normal = contact.distance > 1e-9 ? scale(contact.offset, 1 / contact.distance)
                                             : parting_line(crowd->slot, other);
    contact.touching = crowd->type->is.radius + type_of(w, other)->is.radius;
    if (is_squeezing(w, body) || is_squeezing(w, crowd->body))
        contact.touching *= w->settings.squeeze;

    // The nearest are kept, in order.
    f64 gap = contact.distance - contact.touching;
    int at = crowd->count;
    for (; at > 0 && crowd->contacts[at - 1].distance - crowd->contacts[at - 1].touching > gap;
         at--) {
        if (at < MOST_CONTACTS) crowd->contacts[at] = crowd->contacts[at - 1];
    }
    if (at == MOST_CONTACTS) return;
    crowd->contacts[at] = contact;
    crowd->count += crowd->count < MOST_CONTACTS;
}

static bool share_goal(const Order *a, const Order *b) {
    return distance2(a->goal, b->goal) < square(SAME_GOAL);
}

// Whether one who stands has got where the mover wants to be, and so is no mere obstacle.
static bool holds_goal(const World *w, u32 stander, u32 mover, f64 touching) {
    const Order *order = &w->orders[mover];
    if (order->order == ORDER_DESIRE) return false;
    if (w->orders[stander].order == ORDER_ENGAGE &&
        type_of(w, stander)->is.weapon == WEAPON_RANGED &&
        type_of(w, mover)->is.weapon == WEAPON_MELEE) {
        return false;
    }
    if (w->orders[stander].route == ROUTE_WAITING || w->orders[stander].at_link) return false;
    return share_goal(&w->orders[stander], order) ||
           distance2(w->bodies[stander].at, order->goal) < touching * touching;
}

// +1 to pass with the other on the left, -1 with it on the right.
static f64 passing_side(f64 to_the_right, bool oncoming) {
    return to_the_right > (oncoming ? DEAD_AHEAD : DEAD_AHEAD / 10) ? -1 : 1;
}

static Vec sidestep(const Crowd *crowd, const Contact *other, Vec way, f64 left) {
    f64 ahead = dot(other->offset, way);
    if (ahead <= 0 || (crowd->order->last_leg && ahead > left - other->touching / 2))
        return vec(0, 0);
    bool moving = other->body->travelling;
    if (moving && left < GATHERING && crowd->order->last_leg &&
        share_goal(crowd->order, &crowd->w->orders[other->slot])) {
        return vec(0, 0);
    }
    Vec closing = sub(crowd->body->wish, other->body->wish);
    f64 speed = length(closing);
    if (speed < 1e-3) return vec(0, 0);
    closing = scale(closing, 1 / speed);
    f64 when = (dot(other->offset, closing) - other->touching) / speed;
    f64 to_the_right = cross(closing, other->offset), clear = other->touching + PASSING_GAP;
    if (dot(other->offset, closing) <= 0 || when > HORIZON || fabs(to_the_right) >= clear) {
        return vec(0, 0);
    }
    bool oncoming = moving && dot(other->body->wish, way) < 0;
    f64 side = passing_side(to_the_right, oncoming);
    // In a press, lanes form only if everyone keeps to the same side.
    if (oncoming && is_squeezing(crowd->w, crowd->body) && to_the_right < other->touching) side = 1;
    f64 needed = (clear + side * to_the_right) * (moving ? 0.5 : 1);
    return scale(right_of(closing), side * lesser(needed / greater(when, SOONEST), speed));
}

static Vec keep_space(const Crowd *crowd, const Contact *other) {
    const World *w = crowd->w;
    f64 lacking = other->touching + w->settings.personal_space - other->distance;
    if (lacking <= 0 || relation_of(w, crowd->slot, other->slot) == RELATION_HOSTILE)
        return vec(0, 0);
    return scale(other->normal, -lacking * SPACING_RATE);
}

static f64 share_of_gap(const Crowd *crowd, const Contact *other) {
    return other->body->placed || crowd->w->clock.tick < other->body->held_until ? 1 : 0.5;
}

// Takes from a velocity whatever would carry the body into another, and parts any that overlap.
static Vec respect_bodies(const Crowd *crowd, Vec velocity) {
    f64 rate = crowd->w->settings.rate;
    for (int round = 0; round < CONTACT_ROUNDS; round++) {
        bool bent = false;
        for (int i = crowd->count - 1; i >= 0; i--) {
            const Contact *other = &crowd->contacts[i];
            f64 gap = (other->distance - other->touching) * share_of_gap(crowd, other);
            f64 allowed = gap > 0 ? gap * rate : greater(gap * rate / 2, -PARTING_SPEED);
            f64 excess = dot(velocity, other->normal) - allowed;
            if (excess <= 1e-6) continue;
            velocity = along(velocity, other->normal, -excess);
            bent = true;
        }
        if (!bent) return velocity;
    }
    // Hemmed in: going less far is always safe, unless it is already deep in another.
    f64 share = 1;
    for (int i = 0; i < crowd->count; i++) {
        const Contact *other = &crowd->contacts[i];
        f64 gap = other->distance - crowd->contacts[0].distance + crowd->contacts[0].touching -
                  other->touching;
        gap = greater(gap, other->distance - other->touching);
        f64 approach = dot(velocity, other->normal), allowed = greater(gap, 0) * rate / 2;
        if (approach > allowed + 1e-6) share = lesser(share, allowed / approach);
    }
    return scale(velocity, share);
}

static void read_the_press(const Crowd *crowd, Vec way, Stride *stride) {
    const World *w = crowd->w;
    const Order *order = crowd->order;
    f64 to_goal = distance(crowd->body->at, order->goal);
    for (int i = 0; i < crowd->count; i++) {
        const Contact *other = &crowd->contacts[i];
        const Order *theirs = &w->orders[other->slot];
        f64 gap = other->distance - other->touching;
        if (gap > w->settings.personal_space + TOUCHING || dot(other->normal, way) <= 0) continue;
        if (!other->body->travelling && holds_goal(w, other->slot, crowd->slot, other->touching)) {
            f64 their_distance = distance(other->body->at, order->goal);
            bool covers = order->last_leg && their_distance < other->touching &&
                          gap <= w->settings.personal_space;
            bool settles = their_distance < to_goal && order->stalled * w->dt > SETTLING;
            stride->crowded_out |= covers || settles;
        } else if (gap > TOUCHING) {
            continue;
        } else if (other->body->travelling && dot(other->body->wish, way) >= 0) {
            // Waiting in a queue that moves is not being blocked.
            if (theirs->stalled < stride->stalled) stride->stalled = (u16)(theirs->stalled + 1);
        } else if (relation_of(w, crowd->slot, other->slot) != RELATION_HOSTILE) {
            stride->squeeze = true;
        }
    }
}

static void move_through(const Crowd *crowd, Stride *stride) {
    Vec wish = crowd->body->wish, bend = vec(0, 0);
    f64 speed = length(wish), left = distance(crowd->body->at, crowd->order->next);
    Vec way = unit_or(wish, crowd->body->heading);
    for (int i = 0; i < crowd->count; i++) {
        const Contact *other = &crowd->contacts[i];
        bend = add(bend, sidestep(crowd, other, way, left));
        if (other->body->travelling) bend = along(bend, keep_space(crowd, other), lesser(left, 1));
    }
    Vec bent = at_most(add(wish, at_most(bend, speed)), speed);
    stride->velocity = at_most(respect_bodies(crowd, bent), greater(speed, PARTING_SPEED));
    stride->jostled = !same(stride->velocity, wish);
    read_the_press(crowd, way, stride);
}

// The step aside that lets a passer by; zero if it is not in the way.
static Vec make_way(const Crowd *crowd, const Contact *other) {
    const World *w = crowd->w;
    if (!other->body->travelling || relation_of(w, crowd->slot, other->slot) == RELATION_HOSTILE ||
        holds_goal(w, crowd->slot, other->slot, other->touching)) {
        return vec(0, 0);
    }
    const Order *theirs = &w->orders[other->slot];
    Vec way = unit_or(other->body->wish, other->body->heading), to_me = scale(other->offset, -1);
    f64 ahead = dot(to_me, way), to_the_right = cross(way, to_me);
    f64 lacking = other->touching + PASSING_GAP - fabs(to_the_right);
    if (ahead <= 0 || lacking <= 0) return vec(0, 0);
    if (theirs->last_leg && ahead > distance(other->body->at, theirs->next)) return vec(0, 0);
    return scale(right_of(way), -passing_side(to_the_right, false) * lacking / SOONEST);
}

static bool may_step_aside(const World *w, u32 slot) {
    return !type_of(w, slot)->is.player && w->clock.tick >= w->bodies[slot].held_until;
}

static Vec return_to_spot(const World *w, u32 slot) {
    const Order *order = &w->orders[slot];
    if (order->order != ORDER_STAND || !may_step_aside(w, slot)) return vec(0, 0);
    Vec back = sub(order->next, w->bodies[slot].at);
    if (dot(back, back) < square(OFF_THE_SPOT)) return vec(0, 0);
    return at_most(scale(back, w->settings.rate), RETURN_SPEED);
}

static void stand_among(const Crowd *crowd, Stride *stride) {
    Vec aside = vec(0, 0), spacing = vec(0, 0);
    bool passers = false;
    bool free = may_step_aside(crowd->w, crowd->slot);
    for (int i = 0; free && i < crowd->count; i++) {
        const Contact *other = &crowd->contacts[i];
        aside = add(aside, make_way(crowd, other));
        if (!other->body->travelling) spacing = add(spacing, keep_space(crowd, other));
        passers |= other->body->travelling;
        stride->squeeze |= other->body->travelling && is_squeezing(crowd->w, other->body) &&
                           other->distance < other->touching + PASSING_GAP;
    }
    Vec wanted = at_most(aside, crowd->type->is.speeds[GAIT_WALK]);
    if (!passers) wanted = return_to_spot(crowd->w, crowd->slot);
    bool returning = !passers && !is_zero(wanted);
    f64 least = is_zero(crowd->body->velocity) ? SPACING_STARTS : SPACING_ENDS;
    if (!returning && length(spacing) > least) {
        wanted = add(wanted, at_most(spacing, RETURN_SPEED));
        stride->drifting = !passers;
    }
    stride->velocity = at_most(respect_bodies(crowd, wanted), PARTING_SPEED);
    // A spot that has been taken is given up.
    stride->drifting |= !passers && !same(stride->velocity, wanted);
}

static void decide(const World *w, u32 slot, const u32 *others, u32 count, Stride *stride) {
    Crowd crowd;
    crowd.w = w;
    crowd.slot = slot;
    crowd.body = &w->bodies[slot];
    crowd.order = &w->orders[slot];
    crowd.type = type_of(w, slot);
    crowd.count = 0;
    *stride = (Stride){.stalled = crowd.order->stalled};
    for (u32 i = 0; i < count; i++) add_contact(&crowd, others[i]);
    if (crowd.body->travelling) move_through(&crowd, stride);
    else stand_among(&crowd, stride);
}

static bool is_ours_to_move(const World *w, u32 slot) {
    return w->identities[slot].mode == MODE_GROUND && !w->bodies[slot].placed;
}

// Leaves in w->found whoever could matter to one body. It reads nothing but the grid.
static u32 find_company(const World *w, const Neighbour *self) {
    const u8 *relations = w->relations[self->side];
    f64 touching = 2 * w->widest_radius, close = touching + w->settings.personal_space + TOUCHING;
    f64 far = greater(touching + (self->travelling ? LOOK_AHEAD : MAKE_WAY_RANGE), close);
    f32 close2 = (f32)(close * close), far2 = (f32)(far * far);
    u32 count = 0, *found = w->found;
    Sweep sweep = grid_sweep_round(&w->grid, vec(self->x, self->y), far);
    FOR_NEIGHBOURS_IN_FOURS(near, real, sweep, {
        f32 x = near->x - self->x, y = near->y - self->y, away2 = x * x + y * y;
        bool heeded = self->travelling | (near->travelling & (relations[near->side] != RELATION_HOSTILE));
        found[count] = near->slot;
        count += real & (near != self) & ((away2 < close2) | (heeded & (away2 < far2)));
    })
    return count;
}

static void fetch_rows(const World *w, u32 slot) {
    __builtin_prefetch(&w->bodies[slot].at);
    __builtin_prefetch(&w->bodies[slot].travelling);
    __builtin_prefetch(&w->orders[slot]);
    __builtin_prefetch(&w->identities[slot]);
}

// Each item in w->pairs is a slot, a count, and so many others.
static void decide_for_listed(World *w) {
    const u32 *item = w->pairs.items;
    for (size_t at = 0; at < w->pairs.count; at += 2 + item[at + 1]) {
        u32 slot = item[at];
        if (is_ours_to_move(w, slot)) decide(w, slot, &item[at + 2], item[at + 1], &w->strides[slot]);
    }
    w->pairs.count = 0;
}

// Marks, and decides for, those who have company. They are taken in batches, so that their rows
// are on the way from memory while the next are being found.
static void decide_for_crowded(World *w) {
    Grid *grid = &w->grid;
    for (u32 slot = 0; slot < actor_slots(w); slot++) w->marks[slot] = w->bodies[slot].travelling;
    for (u32 i = 0; i < grid->count; i++) grid->entries[i].travelling = w->marks[grid->entries[i].slot];
    for (const Neighbour *self = grid->entries; self < grid->entries + grid->count; self++) {
        u32 count = find_company(w, self);
        w->marks[self->slot] = count != 0;
        if (!count || !LIST_FIT(w, w->pairs, w->pairs.count + 2 + count)) continue;
        u32 *item = &w->pairs.items[w->pairs.count];
        item[0] = self->slot;
        item[1] = count;
        for (u32 i = 0; i < count; i++) item[2 + i] = w->found[i];
        w->pairs.count += 2 + count;
        fetch_rows(w, self->slot);
        fetch_rows(w, w->found[0]);
        if (w->pairs.count > BATCH) decide_for_listed(w);
    }
    decide_for_listed(w);
}

void gar_avoid(World *w) {
    grid_refresh(w);
    decide_for_crowded(w);
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (!w->identities[slot].alive) continue;
        const Body *body = &w->bodies[slot];
        if (!is_ours_to_move(w, slot)) {
            motion_off_ground(w, slot);
        } else if (w->marks[slot]) {
            motion_stride(w, slot, &w->strides[slot]);
        } else {
            Vec velocity = body->travelling ? body->wish : return_to_spot(w, slot);
            motion_stride(w, slot, &(Stride){.velocity = velocity, .stalled = w->orders[slot].stalled});
        }
        if (w->map.has_harm) motion_feel_ground(w, slot);
    }
    grid_blur(&w->grid);
}
