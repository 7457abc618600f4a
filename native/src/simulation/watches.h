// Watches the inputs of the NPCs' `when` gates, so that Python works them out only after a change.
#pragma once

#include "core/base.h"

// [python]
// Metres to where the actor last knew its target to be; -1 if it has none.
f64 gar_target_distance(const World *w, Handle actor);
// Lists at most `most` of the living actors that have an input outside its Watch, or WATCH_EXPIRED.
u32 gar_watches_tripped(World *w, f64 hour, u32 most);
// Sets WATCH_EXPIRED on every actor of a type.
void gar_expire_watches(World *w, u32 type);
// [/python]
