#include "movement/queues.h"

#include <stdlib.h>

#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/simd_query.h"
#include "map/box.h"
#include "movement/path_following.h"

// Distances are in metres and times in seconds.
static const f64 INTERVAL = 0.15;
// A queue is sought within the first range, which doubles while its tail comes near the edge.
static const f64 FIRST_RANGE = 7, MAX_RANGE = 28, TAIL_MARGIN = 3;
// The first few keep a whole spacing each. The rest may stand side by side.
static const f64 IN_FILE = 4;
// The first in a queue stands this far from a link while it waits for that to be free.
static const f64 LINK_APRON = 0.6;
// An actor counts on the one ahead of it to keep its speed for this long.
static const f64 TRUSTED = 0.15;
static const f64 UNLIMITED = 1e6;
enum { MAX_LEGS = 3, MOST_WATCHED = 24 };

// A door, or else a link.
typedef struct {
    Spot place;
    const Door *door;
    u16 link; // counted from 1
} Bottleneck;

// The metres along an actor's route to the gate; negative if its next few legs do not lead there.
static f64 distance_to_gate(const World *w, u32 slot, const Bottleneck *gate) {
    const Order *order = &w->orders[slot];
    const PathState *path_state = &w->path_states[slot];
    Waypoint only = {.point = order->next};
    int legs = min_int(path_state->waypoints - path_state->waypoint, MAX_LEGS);
    if (order->route != ROUTE_PATH) legs = 1;
    Vec from = w->bodies[slot].at;
    f64 metres = 0;
    for (int leg = 0; leg < legs; leg++) {
        const Waypoint *to = order->route == ROUTE_PATH
                                 ? actor_waypoint(w, slot, path_state->waypoint + leg)
                                 : &only;
        if (gate->door) {
            Box box = {
                .at = gate->place.at, .facing = vec(1, 0), .half = scale(gate->door->size, 0.5)};
            if (chord_exists(box_chord(&box, from, to->point, 0)))
                return metres + box_gap(&box, from);
        }
        metres += distance(from, to->point);
        if (to->link) return to->link == gate->link ? metres : -1;
        from = to->point;
    }
    return -1;
}

static bool may_queue(const World *w, u32 slot, const Bottleneck *gate) {
    const Order *order = &w->orders[slot];
    return route_is_live(order) &&
           (w->bodies[slot].travelling || order->at_link || order->holdup == HOLDUP_QUEUED) &&
           w->identities[slot].mode == MODE_GROUND && w->clock.tick >= w->bodies[slot].held_until &&
           !is_group_member(w, slot) && !w->targeting[slot].pack && !type_of(w, slot)->is.player &&
           on_same_floor(&w->map, spot_of(w, slot), gate->place);
}

// Fills w->queuers, and returns the distance of the farthest.
static f64 gather(World *w, const Bottleneck *gate, f64 range) {
    f64 farthest = 0;
    Vec centre = sub(gate->place.at, w->map.origin);
    w->queuers.count = 0;
    FOR_WITHIN(near, &w->spatial_hash, centre, range) {
        if (!may_queue(w, near->slot, gate)) continue;
        f64 away = distance_to_gate(w, near->slot, gate);
        if (away < 0 || away > range) continue;
        LIST_PUSH(w, w->queuers, (Queuer){near->slot, away});
        if (w->orders[near->slot].holdup == HOLDUP_QUEUED) farthest = max(farthest, away);
    }
    return farthest;
}

static int by_distance(const void *left, const void *right) {
    const Queuer *a = left, *b = right;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return a->slot < b->slot ? -1 : 1;
}

// How far the actor can go before it comes up behind one that is ahead of it in the queue.
static f64 room_behind(const World *w, u32 slot, u32 other) {
    const Body *body = &w->bodies[slot], *theirs = &w->bodies[other];
    Vec way = normalize_or(sub(w->orders[slot].next, body->at), body->heading);
    Vec offset = sub(theirs->at, body->at);
    f64 touching = type_of(w, slot)->is.radius + type_of(w, other)->is.radius;
    f64 ahead = dot(offset, way), aside = fabs(cross(way, offset));
    bool oncoming = dot(sub(w->orders[other].next, theirs->at), way) < 0;
    if (ahead <= 0 || aside > touching + w->settings.passing_gap || oncoming) return UNLIMITED;
    f64 spacing = touching + max(w->settings.personal_space, w->settings.passing_gap);
    return ahead - sqrt(square(spacing) - square(aside)) +
           max(dot(theirs->velocity, way), 0) * TRUSTED;
}

static f64 room_for(const World *w, const Bottleneck *gate, size_t rank) {
    const Queuer *queuers = w->queuers.items, *own = queuers + rank;
    f64 spacing = 2 * type_of(w, own->slot)->is.radius + w->settings.personal_space;
    f64 width = gate->door ? max(gate->door->size.x, gate->door->size.y) : 0;
    f64 row = floor((f64)rank / max(floor(width / spacing), 1));
    if (row < 1) return UNLIMITED;
    f64 nearest = spacing * min(row, sqrt(IN_FILE * row)) + (gate->door ? 0 : LINK_APRON);
    f64 room = own->distance - nearest;
    for (size_t i = rank > MOST_WATCHED ? rank - MOST_WATCHED : 0; i < rank; i++)
        room = min(room, room_behind(w, own->slot, queuers[i].slot));
    return room;
}

static void order_queue(World *w, const Bottleneck *gate, u32 every) {
    for (f64 range = FIRST_RANGE;
         gather(w, gate, range) > range - TAIL_MARGIN && range < MAX_RANGE;)
        range *= 2;
    if (w->queuers.count < 2) return;
    qsort(w->queuers.items, w->queuers.count, sizeof(Queuer), by_distance);
    for (size_t rank = 0; rank < w->queuers.count; rank++) {
        const Queuer *own = &w->queuers.items[rank];
        PathState *path_state = &w->path_states[own->slot];
        // Of two gates on its route, the nearer one decides.
        if (w->clock.tick < path_state->queued_until && path_state->queue_distance < own->distance)
            continue;
        path_state->queued_at = w->bodies[own->slot].at;
        path_state->queue_room = (f32)room_for(w, gate, rank);
        path_state->queue_distance = (f32)own->distance;
        path_state->queued_until = w->clock.tick + every;
        w->turnings[own->slot].queued = true;
    }
}

void queues_update(World *w) {
    if (!(w->used[TABLE_DOORS] | w->used[TABLE_LINKS])) return;
    neighbours_refresh(w);
    u32 every = ticks_in(w, INTERVAL), first = w->clock.tick % every;
    for (u32 row = first; row < w->used[TABLE_DOORS]; row += every) {
        const Door *door = &w->doors[row];
        if (door->state != DOOR_LOCKED)
            order_queue(w, &(Bottleneck){.place = spot(door->at, door->z), .door = door}, every);
    }
    for (u32 row = first; row < w->used[TABLE_LINKS]; row += every) {
        if (!w->links[row].closed)
            order_queue(w,
                        &(Bottleneck){.place = link_entry(&w->links[row]), .link = (u16)(row + 1)},
                        every);
    }
}
