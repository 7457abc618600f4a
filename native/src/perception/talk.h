// Spoken lines (barks), spaced so that allies do not talk over each other.
#pragma once

#include "core/base.h"

// [python]
// Emits EVENT_TALK with the word `line`. False if the actor is silent or not alive, or if it or an
// ally near by has spoken too recently.
bool gar_speak(World *w, Handle actor, u16 line);
// [/python]
