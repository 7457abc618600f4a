// Who hears an ally fall, and who sees it killed.
#pragma once

#include "core/base.h"

// [python]
// Call when the actor has just been knocked out. It does what witnesses_notice_fall does.
void gar_notice_fall(World *w, Handle actor);
// [/python]

// Call just before the actor in `slot` dies. Allies that see an enemy kill it stay wary, and learn
// roughly where the enemy is. Those that only hear it fall learn that of a shot alone.
void witnesses_notice_fall(World *w, u32 slot);
