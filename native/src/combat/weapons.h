// Weapons: their tuning, who holds which, and the drops that lie on the ground.
#pragma once

#include "core/tuning.h"

// [python]
// Sets the weapon at `index`. False if the index is too high or is 0, which means no weapon, or if
// the tuning is not valid.
bool gar_weapon_set(World *w, u32 index, const WeaponTuning *tuning);
// Sets the shooting skill at `index`. False if the index is too high.
bool gar_skill_set(World *w, u32 index, const Skill *skill);
// Puts the sidearm in the actor's hand if `sidearm` or it has no main weapon, and otherwise the
// main weapon. Cancels a blow that is winding up. False if the actor is not alive.
bool gar_wield(World *w, Handle actor, bool sidearm);
// Replaces the main weapon with the fully loaded one at this index, or with none for 0. `skill` is
// an index too. False if the actor is not alive or an index is too high.
bool gar_give_weapon(World *w, Handle actor, u32 weapon, u32 skill);
// Drops the main weapon beside the actor. Returns the drop's row, or -1 if it has none that drops.
i64 gar_drop_weapon(World *w, Handle actor);
// Puts the item with this word at (x, y, z), until it is picked up. Returns the drop's row, or -1.
i64 gar_drop_item(World *w, f64 x, f64 y, f64 z, u16 item);
// The row of the drop with this id, or -1.
i64 gar_drop_row(World *w, u64 id);
// Removes the drop in `row`. If it is a weapon, the actor drops its own and uses this with `skill`.
// False if the actor is not alive or the row is empty.
bool gar_pick_up(World *w, Handle actor, u32 row, u32 skill);
// The row of the nearest loaded weapon within `range` metres that the actor can see and use, or -1.
i64 gar_nearest_weapon(World *w, Handle actor, f64 range);
// Lists the NPCs that sensed in this tick, are due, fight with no loaded weapon, and see one near.
// Returns how many.
u32 gar_weapons_wanted(World *w);
// [/python]

// Resets a new actor's fighting state, and gives it its type's weapon.
void weapons_give_starting(World *w, u32 slot);
// Removes the dropped weapons whose time is over.
void drops_expire(World *w);
