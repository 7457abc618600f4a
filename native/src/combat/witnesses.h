// Who hears an ally fall, and who sees it killed.
#pragma once

#include "core/base.h"

// [python]
// Call when the actor has just been knocked out. It does what witnesses_notice_fall does.
void gar_notice_fall(World *w, Handle actor);
// [/python]

// Call just before the actor in `slot` dies. Allies that see or hear an enemy kill it stay wary.
// They learn roughly where the enemy is, unless they only hear a killing by hand.
void witnesses_notice_fall(World *w, u32 slot);
