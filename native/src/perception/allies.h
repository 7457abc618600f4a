// What an NPC makes of its friends: those who are roused or hurt, and those who lie dead.
#pragma once

#include "perception/sight.h"

// `tracking` is whether the other had its target in sight before this tick's looks.
void allies_watch(World *w, const Eyes *eyes, u32 other, bool tracking);
// The dead are not in the grid, so each looks for those who can see it.
void allies_notice_corpse(World *w, u32 corpse);
