// Picks the events of a view's next frame, and writes them.
#pragma once

#include "replication/interest.h"
#include "replication/logged_events.h"

// Appends those of the events after `view->seq` that the view is sent: as `compact` has them, or
// else as msgpack maps. Returns how many. `known` is scratch memory.
u32 frame_events_write(const View *view, const EventBlock *const *blocks, u32 count, Bytes *known,
                       Bytes *to);
// For a view by senses: adds the ids of the actors that it has now to `known`. An event needs an
// actor that the view had before its frame, or has after it.
void frame_events_note_actors(const View *view, Bytes *known);
