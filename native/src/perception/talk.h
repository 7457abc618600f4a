// Spoken lines (barks), spaced so that allies do not talk over each other.
#pragma once

#include "core/base.h"

// [python]
// Starts the cooldowns of the word `line`. False if the actor is silent, dazed or dead, or if it or
// an ally near by has spoken too recently.
bool gar_speak(World *w, Handle actor, u16 line);
// Lists the calm NPCs that sensed in this tick, have yet to greet, and see a friendly player in
// range. The reason is the player's slot. Returns how many.
u32 gar_greetings_due(World *w);
// [/python]
