// Two bodies that move as one: a rider and its mount, or a carrier and its load.
//
// The rider or the carrier is called the driver. It stays on the ground and is steered as usual, so
// that every step also works for a rider. Its partner is moved to the driver's position.
#pragma once

#include "core/base.h"

// [python]
// `bond` is the driver's: BOND_RIDING, BOND_CARRYING or BOND_SHIELDED. Both must be on the ground
// and unattached, and only a load may be dead.
bool gar_attach(World *w, Handle driver, Handle other, u8 bond);
// Frees one actor of a pair, even if its partner has gone. Call it for each. False if it was not
// attached.
bool gar_detach(World *w, Handle actor);
// Moves every mount and load to its driver, and lists those whose attachment must end.
u32 gar_update_attachments(World *w);
// [/python]
