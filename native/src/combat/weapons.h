// Weapons: their tuning, who holds which, and what lies on the ground.
#pragma once

#include "core/tuning.h"

// [python]
// Index 0 stands for no weapon, and cannot be set.
bool gar_weapon_set(World *w, u32 index, const WeaponTuning *tuning);
bool gar_skill_set(World *w, u32 index, const Skill *skill);
// Takes its weapon, or else its sidearm, in hand.
bool gar_wield(World *w, Handle actor, bool sidearm);
// Gives it a weapon, fully loaded, or none. Whatever it had is gone.
bool gar_give_weapon(World *w, Handle actor, u32 weapon, u32 skill);
// These return the thing's row, or -1. An item has a weapon of 0, and lies until it is taken.
i64 gar_drop_weapon(World *w, Handle actor);
i64 gar_drop_item(World *w, f64 x, f64 y, u16 item);
// The row of the thing with this id, or -1.
i64 gar_drop_row(World *w, u64 id);
// Takes a thing off the ground. For a weapon, it drops its own.
bool gar_pick_up(World *w, Handle actor, u32 row, u32 skill);
// The row of the nearest loaded weapon in sight that it could use, or -1.
i64 gar_nearest_weapon(World *w, Handle actor, f64 range);
// Of those who have just looked and are due: who is fighting with no loaded weapon, near one.
u32 gar_weapons_wanted(World *w);
// [/python]

// Gives it what its type starts with.
void weapons_give_starting(World *w, u32 slot);
void drops_expire(World *w);
