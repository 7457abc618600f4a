// Writes the next frames of views, each as one msgpack map after its 4-byte length.
//
// It reads only the published state and the logged events, so the worker threads share the views.
// docs/protocol.md has the encodings.
#pragma once

#include "replication/interest.h"
#include "replication/logged_events.h"

// [python]
typedef struct FrameWriter FrameWriter;

// The events that are kept, as far back as any of the views needs.
typedef struct {
    const EventBlock **blocks; // oldest first
    u32 count;
    u64 first_seq, last_seq; // of the whole log
} EventWindow;

// Holds the memory that frames are written in. NULL if there is none.
FrameWriter *gar_frame_writer_new(void);
void gar_frame_writer_free(FrameWriter *writer);
// Writes the frames of the first few of `count` views, all different and of one state, and returns
// how many: it stops once they are large. Sets `ends` to the offset in gar_frame_bytes at which
// each ends. A frame for which memory ran out is empty. `whole` frames ignore their budgets.
u32 gar_write_frames(FrameWriter *writer, View **views, u32 count, const EventWindow *events,
                     bool whole, u64 *ends);
// The next write overwrites them.
const u8 *gar_frame_bytes(const FrameWriter *writer);
// [/python]
