// One refresh of the senses: sounds are heard, and those who are due look and sniff.
#pragma once

#include "core/base.h"

// [python]
// Refreshes those who are due, and those whom something has stirred. The passes for alert, threat,
// services and markers then look at these alone.
void gar_sense(World *w);
// Has it watch another for so many ticks, from whichever side; 0 is nobody.
bool gar_force_attention(World *w, Handle actor, Handle other, u32 ticks);
// [/python]
