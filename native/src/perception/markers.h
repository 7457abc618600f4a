// What a game draws over an NPC's head: the icon of its alertness, and its detection meter.
#pragma once

#include "core/base.h"

// [python]
// Updates Mind.detection for each actor that sensed in this tick, and Mind.icon for each whose
// alertness has been set since the last call.
void gar_update_markers(World *w);
// [/python]
