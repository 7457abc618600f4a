// Writes a view's next frame, whole, as one msgpack map. docs/protocol.md has both encodings.
#pragma once

#include "replication/interest.h"

// [python]
// One event of a run of them: where the two whom it concerns were, NaN for no place; its kind;
// and where its msgpack ends in the run's bytes.
typedef struct {
    f32 x, y, other_x, other_y;
    u32 kind, end;
} LoggedEvent;

// The stream must have been scanned since the world last changed. `kinds` has a byte for each kind
// of event, set if it is wanted, or is NULL for all. `extra` is so many more keys with their
// values. The frame is left for gar_stream_bytes behind its 4-byte length, and this returns their
// size.
size_t gar_write_frame(World *w, View *view, u64 seq, const LoggedEvent *events, u32 event_count,
                       const u8 *event_bytes, const u8 *kinds, const u8 *extra, u32 extra_size,
                       u32 extra_keys);
// Which of some events a view would be sent, before any is packed. `places` has four floats for
// each, as in a LoggedEvent. Writes their indexes to `picked`, and returns how many.
u32 gar_pick_events(const World *w, View *view, const f32 *places, const u8 *event_kinds, u32 count,
                    const u8 *kinds, u32 *picked);
// [/python]
