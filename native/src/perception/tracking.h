// Where an NPC believes its target to be, and whether it has lost it.
#pragma once

#include "core/base.h"

// Brings its belief of where its target is into line with its facts.
void track_target(World *w, u32 slot);
