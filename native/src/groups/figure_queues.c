#include "groups/figure_queues.h"

#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/simd_query.h"
#include "core/sort.h"
#include "core/world.h"
#include "map/collision.h"
#include "movement/formation_steering.h"
#include "movement/path_following.h"

// Distances are in metres and times in seconds.
static const f64 REVIEW_EVERY = 0.1;
// The first in a queue stands this far from its link. A file is at most LONGEST_FILE long.
static const f64 FIRST_DEPTH = 0.5, LONGEST_FILE = 24;
// A figure is on its way, and not in the ranks, when it is this far from its place.
static const f64 ON_ITS_WAY = 1.5;
// When walls divert more than this share of a group, all of its figures keep their distance.
static const f64 FUNNELS_ABOVE = 0.12;
// After standing behind a friend for PATIENCE, a figure pushes on for PUSHES_FOR.
static const f64 PATIENCE = 3, PUSHES_FOR = 1;
// A friend whose way has a cosine below this with the figure's own is oncoming, and is passed.
static const f64 ONCOMING = -0.5;
// More than any distance to a link, so that one key sorts by link and then by distance.
static const f64 KEYS_PER_LINK = 1e6;

// The row, from 1, of the ladder or tower that a figure is walking to. Otherwise 0.
static u16 link_ahead(const World *w, u32 slot) {
    const Order *order = &w->orders[slot];
    if (w->group_members[slot].way < WAY_LINK || order->order != ORDER_RANK || !order->at_link ||
        order->route != ROUTE_PATH || w->identities[slot].mode != MODE_GROUND)
        return 0;
    u16 link = actor_waypoint(w, slot, w->path_states[slot].waypoint)->link;
    if (!link || link > w->used[TABLE_LINKS]) return 0;
    u8 kind = w->links[link - 1].kind;
    return kind == LINK_LADDER || kind == LINK_TOWER ? link : 0;
}

static void give_queue_places(World *w) {
    SortedSlot *queuers = w->members.items;
    sort_slots(queuers, (u32)w->members.count);
    f64 depth = 0;
    for (size_t i = 0; i < w->members.count; i++) {
        u32 slot = queuers[i].slot;
        GroupMember *member = &w->group_members[slot];
        bool first = !i || w->group_members[queuers[i - 1].slot].link != member->link;
        f64 room = 2 * type_of(w, slot)->is.radius + w->battle.march.queue_gap;
        depth = first ? FIRST_DEPTH : depth + room;
        member->queue_depth = first ? 0 : (f32)depth;
        const Link *link = &w->links[member->link - 1];
        Spot place = formation_queue_spot(link, depth);
        Collider collider = route_thin_collider(w, slot);
        member->in_file = !first && depth <= LONGEST_FILE && !same(place.at, link->entry) &&
                          collision_walk_cost(&w->map, link_entry(link), place, &collider) >= 0 &&
                          collision_walk_cost(&w->map, spot_of(w, slot), place, &collider) >= 0;
    }
}

static bool is_diverted(const GroupMember *member) {
    return member->way != WAY_PLACE || member->way_x != 0 || member->way_y != 0;
}

static bool is_on_its_way(const World *w, u32 slot) {
    const GroupMember *member = &w->group_members[slot];
    if (!member->group || w->orders[slot].order != ORDER_RANK || member->queue_depth > 0 ||
        w->identities[slot].mode != MODE_GROUND ||
        !(w->bodies[slot].travelling || member->held_back > 0))
        return false;
    return is_diverted(member) || group_of(w, slot)->funnels ||
           distance2(w->bodies[slot].at, formation_spot(w, slot)) > square(ON_ITS_WAY);
}

static Vec way_of(const World *w, u32 slot) {
    return normalize_or(sub(w->orders[slot].next, w->bodies[slot].at), w->bodies[slot].heading);
}

// The fastest that a figure may go, to stay behind the friends that go its way.
static f64 speed_behind_friends(World *w, u32 slot, f64 top) {
    const MarchRules *rules = &w->battle.march;
    const Body *body = &w->bodies[slot];
    f64 radius = type_of(w, slot)->is.radius, speed = top;
    Vec way = way_of(w, slot);
    f64 range = 2 * radius + rules->queue_gap + top * rules->headway / 2;
    Vec centre = sub(along(body->at, way, range / 2), w->map.origin);
    FOR_WITHIN(near, &w->spatial_hash, centre, range / 2 + radius) {
        u32 other = near->slot;
        Vec offset = sub(w->bodies[other].at, body->at);
        f64 ahead = dot(offset, way), touching = radius + type_of(w, other)->is.radius;
        if (ahead <= 0 || fabs(cross(way, offset)) >= touching + rules->queue_gap / 2 ||
            fabs(w->bodies[other].z - body->z) > STOREY ||
            relation_of(w, slot, other) != RELATION_ALLIED || !is_on_its_way(w, other))
            continue;
        // Where two streams merge, the figure that is farther behind the other gives way.
        Vec theirs = way_of(w, other);
        if (dot(way, theirs) < ONCOMING || ahead <= -dot(offset, theirs)) continue;
        f64 gap = length(offset) - touching - rules->queue_gap;
        speed = min(speed, max(dot(w->bodies[other].velocity, way) / 2 + gap / rules->headway, 0));
    }
    return speed;
}

static void keep_headway(World *w, u32 slot, u32 every) {
    GroupMember *member = &w->group_members[slot];
    f64 top = speeds_of(w, slot)[GAIT_RUN];
    bool pushes = member->held_ticks >= ticks_in(w, PATIENCE);
    f64 speed = pushes ? top : speed_behind_friends(w, slot, top);
    bool waits = pushes ? member->held_ticks < ticks_in(w, PATIENCE + PUSHES_FOR)
                        : !w->bodies[slot].travelling;
    member->held_ticks = waits ? (u16)(member->held_ticks + every) : 0;
    member->held_back = (f32)(top - speed);
}

void figure_queues_update(World *w) {
    u32 every = ticks_in(w, REVIEW_EVERY);
    if (w->clock.tick % every) return;
    w->members.count = 0;
    FOR_GROUPS(group, w) {
        u32 diverted = 0;
        for (u32 i = 0; !group->in_open && !group->routing && i < group->count; i++)
            diverted += is_diverted(&w->group_members[group_slots(w, group)[i]]);
        group->funnels = diverted > FUNNELS_ABOVE * group->count;
    }
    FOR_GROUPS(group, w) {
        const u32 *slots = group_slots(w, group);
        for (u32 i = 0; i < group->count; i++) {
            u32 slot = slots[i];
            GroupMember *member = &w->group_members[slot];
            member->queue_depth = 0;
            if ((member->link = link_ahead(w, slot))) {
                f64 away = distance(w->bodies[slot].at, w->links[member->link - 1].entry);
                LIST_PUSH(w, w->members, (SortedSlot){member->link * KEYS_PER_LINK + away, slot});
            }
            if (!group->in_open && !member->link && is_on_its_way(w, slot)) {
                neighbours_refresh(w);
                keep_headway(w, slot, every);
            } else {
                member->held_back = 0, member->held_ticks = 0;
            }
        }
    }
    give_queue_places(w);
}
