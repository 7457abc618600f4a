// A figure in a fight: which enemies it may attack, and how groups change damage.
#pragma once

#include "core/world.h"

// Whether its group's order keeps a figure from fighting the enemy in `fact`, `away` metres off.
bool group_forbids_target(const World *w, u32 slot, const Fact *fact, f64 away);
// Call when a figure takes a target. Locks its group on to that target's group.
void group_note_target(World *w, u32 slot);
// Returns `damage` as changed by the groups of the attacker and the victim, and lowers the morale
// of the victim's group. That group also notes who has shot it.
f64 group_take_hit(World *w, const Hit *hit, f64 damage);
