// Views of every sort on one published state, for the tests that make wild calls.
#pragma once

#include "replication/frames.h"
#include "replication/relay.h"

// Enough for the worker threads to share.
enum { VIEWERS = 8 * ENCODINGS };

typedef struct {
    FrameWriter *writer;
    View *views[VIEWERS];
} Viewers;

Viewers viewers_of(const Published *state);
// Adds a circle to some of them, and writes a frame for each. Returns a hash of the frames.
u64 viewers_write(Viewers *all, f64 x, f64 y, f64 radius);
// Gives their state damaged relays of `from`, and writes frames from whatever that leaves.
void viewers_damage(Viewers *all, Published *state, RelayWriter *relay, const Published *from,
                    u64 *stream);
void viewers_free(Viewers *all);
