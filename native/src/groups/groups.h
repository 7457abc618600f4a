// The group-slot table: who belongs to which battle group, and the sync pass that keeps it true.
#pragma once

#include "core/tuning.h"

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
// [/python]
