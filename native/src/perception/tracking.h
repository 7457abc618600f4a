// Where an NPC believes its target to be, and whether it has lost it.
#pragma once

#include "core/base.h"

// Updates `tracking`, `last_known_position`, IS_TARGET_LOST and IS_HOPELESS from the fact about the
// target. Signals WAKE_SIGHTED when the target comes into view.
void track_target(World *w, u32 slot);
