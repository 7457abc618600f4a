// The table of battle groups and their members, and the sync pass that updates it. A group is named
// by its number, from 1. The manual calls a member a figure.
#pragma once

#include "core/battle_rules.h"

// [python]
// Sets the rules of all battles. Call it before gar_group_new.
void gar_battle_rules(World *w, const BattleRules *rules);
// Makes an empty group at (x, y, z), and returns its number, which is the lowest free one. Returns
// 0 if the table is full.
u32 gar_group_new(World *w, u32 type, u8 side, f64 x, f64 y, f64 z, f64 heading, const char *name);
// Moves an actor into the group, from any other. False unless it is alive and has the group's type
// and side.
bool gar_group_add_member(World *w, u32 number, Handle actor);
// Takes an actor out of its group. False if it was in none.
bool gar_group_remove_member(World *w, Handle actor);
// Updates one group between two syncs, after members have joined or left.
void gar_group_recount(World *w, u32 number);
// Lists the slots of a group's members, in order.
u32 gar_group_members(World *w, u32 number);
// Call once a tick. Updates every group from its members, runs its timers, moves its anchor, and
// frees it if it is empty. Lists the numbers of the groups that need a decision, each with its
// GroupWake bits.
u32 gar_sync_groups(World *w);
// [/python]
