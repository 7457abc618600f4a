// The group-slot table: who belongs to which battle group, and the sync pass that keeps it true.
#pragma once

#include "world.h"

// [python]
void gar_battle_rules(World *w, const BattleRules *rules);
// Takes the lowest free number, with a blank slot. Returns 0 if the table is full.
u32 gar_group_new(World *w, u32 type, u8 side, f64 x, f64 y, f64 heading, const char *name);
// Takes a living actor of the group's type and side out of any other group, and into this one.
bool gar_group_add_member(World *w, u32 number, Handle actor);
// False if it was in no group.
bool gar_group_remove_member(World *w, Handle actor);
// Brings one slot up to date between two syncs, after figures have come or gone.
void gar_group_recount(World *w, u32 number);
// Lists a group's figures, by slot.
u32 gar_group_members(World *w, u32 number);
// Rebuilds every slot from its figures, runs the timers down, moves the anchors and frees the
// empty. Lists the numbers of the groups that need a decision, each with its notices.
u32 gar_sync_groups(World *w);
// Metres between the edges of two.
f64 gar_group_gap(World *w, u32 number, u32 other);
// Lists the hostile groups within a gap of one that are not routing.
u32 gar_groups_near(World *w, u32 number, f64 gap);
// The number of the nearest other that stands between a group and a point, or 0.
u32 gar_group_in_way(World *w, u32 number, u32 ignored, f64 x, f64 y);
// [/python]

// These give NULL for a free slot, and for one that has since been reused.
static inline Group *group_numbered(const World *w, u32 number) {
    return number < w->used[TABLE_GROUPS] && w->groups[number].handle ? &w->groups[number] : NULL;
}

static inline Group *group_held(const World *w, Handle handle) {
    Group *group = group_numbered(w, slot_of(handle));
    return group && group->handle == handle ? group : NULL;
}

#define FOR_GROUPS(group, w)                                                                       \
    for (Group *group = (w)->groups; group < (w)->groups + (w)->used[TABLE_GROUPS]; group++)       \
        if (group->handle)

static inline bool is_group_member(const World *w, u32 slot) {
    return w->signals[slot].conditions & IS_IN_GROUP;
}

// For a figure.
static inline Group *group_of(const World *w, u32 slot) {
    return &w->groups[w->group_members[slot].group];
}

static inline const TypeTuning *group_tuning(const World *w, const Group *group) {
    return &w->types[group->type].is;
}

// Good from the roll call of a sync until its end.
static inline u32 *members_of(const World *w, const Group *group) {
    return w->ranked + w->first_ranked[group->number];
}

// The weapon that its figures shoot with, or NULL if they fight by hand.
static inline const WeaponTuning *group_ranged_weapon(const World *w, const Group *group) {
    const WeaponTuning *weapon = &w->weapons[group_tuning(w, group)->ranks_weapon].is;
    return weapon->kind == WEAPON_RANGED ? weapon : NULL;
}

static inline bool is_halted(const Group *group) { return is_zero(group->velocity); }

f64 group_gap(const Group *a, const Group *b);
