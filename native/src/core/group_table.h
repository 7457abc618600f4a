// Inline functions that read the table of battle groups. groups/groups.h keeps it up to date.
#pragma once

#include "core/world.h"

// NULL for a free slot.
static inline Group *group_by_number(const World *w, u32 number) {
    return number < w->used[TABLE_GROUPS] && w->groups[number].handle ? &w->groups[number] : NULL;
}

// NULL if the group has gone, even when its slot has been reused.
static inline Group *group_by_handle(const World *w, Handle handle) {
    Group *group = group_by_number(w, slot_of(handle));
    return group && group->handle == handle ? group : NULL;
}

#define FOR_GROUPS(group, w)                                                                       \
    for (Group *group = (w)->groups; group < (w)->groups + (w)->used[TABLE_GROUPS]; group++)       \
        if (group->handle)

static inline bool is_group_member(const World *w, u32 slot) {
    return w->signals[slot].conditions & IS_IN_GROUP;
}

// The actor must be in a group.
static inline Group *group_of(const World *w, u32 slot) {
    return &w->groups[w->group_members[slot].group];
}

static inline const TypeTuning *group_tuning(const World *w, const Group *group) {
    return &w->types[group->type].is;
}

// The slots of the group's `count` members. Valid only during a sync or a recount. Later in that
// tick, it may list members that have left.
static inline u32 *group_slots(const World *w, const Group *group) {
    return w->grouped_slots + w->first_grouped_slot[group->number];
}

// The weapon that the group's members shoot with, or NULL for a melee group.
static inline const WeaponTuning *group_ranged_weapon(const World *w, const Group *group) {
    const WeaponTuning *weapon = &w->weapons[group_tuning(w, group)->ranks_weapon].is;
    return weapon->kind == WEAPON_RANGED ? weapon : NULL;
}

static inline Spot group_anchor(const Group *group) { return spot(group->anchor, group->anchor_z); }
static inline Spot group_heart(const Group *group) { return spot(group->heart, group->heart_z); }
static inline Spot group_goal(const Group *group) { return spot(group->goal, group->goal_z); }

static inline bool group_is_halted(const Group *group) { return is_zero(group->velocity); }

// The member's position in its formation, even if a wall stands there.
static inline Vec formation_spot(const World *w, u32 slot) {
    const GroupMember *member = &w->group_members[slot];
    const Group *group = group_of(w, slot);
    return add(group->anchor, rotate(vec(member->ahead, member->aside), group->facing));
}

// A breadcrumb of the group's trail. The newest has age 0. NULL past the oldest that is kept.
static inline const Waypoint *march_crumb(const World *w, const Group *group, u32 age) {
    if (age >= group->crumbs || age >= CRUMBS_PER_GROUP) return NULL;
    return &w->crumbs[group->number * CRUMBS_PER_GROUP +
                      (group->crumbs - 1 - age) % CRUMBS_PER_GROUP];
}
