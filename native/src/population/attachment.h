// Two bodies that move as one: a rider and its mount, or a carrier and its load.
//
// The rider, or the carrier, stays on the ground and is steered as ever, so that every step works
// in the saddle. The other is put where that one is.
#pragma once

#include "core/base.h"

// [python]
// The bond is the first one's. Only a load may be dead.
bool gar_attach(World *w, Handle driver, Handle other, u8 bond);
// Frees either of two, whatever has become of the other.
bool gar_detach(World *w, Handle actor);
// Moves all who are attached, and lists those whose attachment cannot go on.
u32 gar_update_attachments(World *w);
// [/python]
