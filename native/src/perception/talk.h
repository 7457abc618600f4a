// Spoken lines (barks), spaced so that allies do not talk over each other.
#pragma once

#include "core/base.h"

// [python]
// Says a line, unless it or an ally near by has spoken too lately.
bool gar_speak(World *w, Handle actor, u16 line);
// [/python]
