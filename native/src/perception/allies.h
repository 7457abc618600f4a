// What an NPC notices about its allies: that they are alert, hurt or dead.
#pragma once

#include "perception/sight.h"

// [python]
// Makes an actor that has just passed out or woken a new find for allies that have seen it before.
void gar_renew_body(World *w, Handle actor);
// [/python]

// Looks at `other`, which is not hostile, and notices if it is an ally that is hurt, fighting or
// alert. `tracking` is whether `other` saw its target before this tick's looks.
void allies_watch(World *w, const Eyes *eyes, u32 other, bool tracking);
// Lets the allies near the dead or unconscious actor in slot `corpse` see it. The search starts
// from the corpse, because the spatial hash holds only the living.
void allies_notice_corpse(World *w, u32 corpse);
