// Writes a view's next frame, whole, as one msgpack map. docs/protocol.md has both encodings.
#pragma once

#include "replication/interest.h"

// [python]
// The index entry of one event: the positions of its two actors, or NaN for none; its kind; and the
// offset at which its msgpack ends.
typedef struct {
    f32 x, y, other_x, other_y;
    u32 kind, end;
} LoggedEvent;

// Call gar_stream_scan after the world last changed. `events` indexes `event_bytes`. `kinds` has a
// byte for each kind of event, set if it is wanted, or is NULL for all. `extra` is the msgpack of
// `extra_keys` more keys and their values. Leaves the frame, after its 4-byte length, in
// gar_stream_bytes, and returns the size of both. Returns 0 if memory runs out.
size_t gar_write_frame(World *w, View *view, u64 seq, const LoggedEvent *events, u32 event_count,
                       const u8 *event_bytes, const u8 *kinds, const u8 *extra, u32 extra_size,
                       u32 extra_keys);
// Finds which of `count` events a view would be sent. `places` has four floats for each, as in a
// LoggedEvent, and `kinds` is as for gar_write_frame. Writes their indexes to `picked`, and returns
// how many.
u32 gar_pick_events(const World *w, View *view, const f32 *places, const u8 *event_kinds, u32 count,
                    const u8 *kinds, u32 *picked);
// [/python]
