#include "perception/group_sight.h"

#include "core/group_table.h"
#include "core/parallel.h"
#include "core/simd_query.h"
#include "core/world.h"
#include "perception/range.h"
#include "perception/sight.h"

// A figure checks at most MAX_SEEN figures of hostile groups, within this many metres.
static const f64 GROUP_SIGHT_RANGE = 5.5;
// Metres that an actor may move between two updates of a group.
static const f64 MOVEMENT_MARGIN = 2;
enum { MAX_SEEN = 5, MAX_FRIENDS_NEAR = 20, GROUPS_PER_BATCH = 12 };

static void find_enemies_near(World *w, Group *group) {
    const TypeTuning *is = group_tuning(w, group);
    const u8 *relations = w->relations[group->side];
    f64 near = GROUP_SIGHT_RANGE + w->widest_radius + MOVEMENT_MARGIN;
    f64 far = max(max(is->sight_range, is->peripheral_range) * w->clock.most_visible, near) +
              MOVEMENT_MARGIN;
    far = min(far, MAX_SEARCH_RADIUS);
    Vec low = sub(group->low, w->map.origin), high = sub(group->high, w->map.origin);
    Vec foes_low = vec(MAX_SEARCH_RADIUS, MAX_SEARCH_RADIUS), foes_high = scale(foes_low, -1);
    HashQuery query =
        hash_query_box(&w->spatial_hash, sub(low, vec(far, far)), add(high, vec(far, far)));
    bool strangers = false;
    FOR_NEIGHBOURS(other, query) {
        if (relations[other->side] != RELATION_HOSTILE) continue;
        f64 out =
            max(max(low.x - other->x, other->x - high.x), max(low.y - other->y, other->y - high.y));
        strangers |= !other->member & (out < far);
        if (out >= near) continue;
        foes_low = vec(min(foes_low.x, other->x - near), min(foes_low.y, other->y - near));
        foes_high = vec(max(foes_high.x, other->x + near), max(foes_high.y, other->y + near));
    }
    group->strangers = strangers;
    group->foes_low = foes_low, group->foes_high = foes_high;
}

static void update_groups(void *world, u32 first, u32 end) {
    World *w = world;
    for (Group *group = w->groups + first; group < w->groups + end; group++) {
        if (group->handle && group->count && is_due(w, group->number, w->settings.look_ticks))
            find_enemies_near(w, group);
    }
}

void group_sight_update(World *w) {
    parallel_for(w, update_groups, w, w->used[TABLE_GROUPS], GROUPS_PER_BATCH);
}

u32 group_sight_find(const World *w, Eyes *eyes, const Neighbour *self, u32 *found) {
    const Group *group = group_of(w, self->slot);
    eyes->friends_near = (u8)min(group->count - 1.0, MAX_FRIENDS_NEAR);
    eyes->foes_near = 0;
    if (self->x < group->foes_low.x || self->x > group->foes_high.x ||
        self->y < group->foes_low.y || self->y > group->foes_high.y)
        return 0;
    const u8 *relations = w->relations[self->side];
    f32 range = (f32)(GROUP_SIGHT_RANGE + w->widest_radius), nearest[MAX_SEEN + 1];
    f32 near2 = (f32)square(w->settings.near_distance);
    u32 count = 0, foes = 0;
    FOR_WITHIN(other, &w->spatial_hash, neighbour_position(self), range) {
        if (relations[other->side] != RELATION_HOSTILE) continue;
        f32 x = other->x - self->x, y = other->y - self->y, away2 = x * x + y * y;
        bool apart = has_floors(&w->map) &&
                     storeys_apart(&w->map, w->bodies[self->slot].z, w->bodies[other->slot].z);
        foes += !apart & (away2 < near2);
        // Enemies beyond a floor must not take the places of those on the figure's own.
        if (apart) away2 += range * range;
        u32 at = count;
        for (; at && nearest[at - 1] > away2; at--)
            nearest[at] = nearest[at - 1], found[at] = found[at - 1];
        nearest[at] = away2, found[at] = other->slot;
        count += count < MAX_SEEN;
    }
    eyes->foes_near = (u8)min(foes, UINT8_MAX);
    Handle target = w->targeting[self->slot].target;
    if (target != w->group_members[self->slot].mark && is_alive(w, target) &&
        relation_of(w, self->slot, slot_of(target)) == RELATION_HOSTILE)
        found[count++] = slot_of(target);
    return count;
}
