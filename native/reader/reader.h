// The load test's reader: the C client of protocol/c, with counters and a check of its mirror.
// All readers must be used on one thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// [python]
// What any number of readers have counted. `bytes` leaves out the answers to checks.
typedef struct {
    int64_t bytes, frames, events, missed, disordered, changed, changed_bytes;
    int64_t checked_mirrors, wrong_mirrors;
    int64_t tick; // the highest
} Tally;

typedef struct FrameReader FrameReader;

// Returns NULL if there is no memory. The tally must outlive the reader.
FrameReader *reader_new(Tally *tally);
void reader_free(FrameReader *reader);

// Starts on a new connection.
void reader_restart(FrameReader *reader);

// Says what should be in the mirror. A player is told only of the actors within its own radius.
void reader_follow(FrameReader *reader, int64_t actor, double radius, bool is_player);

// Takes bytes of the connection. Frames go to the mirror, and a result with the ref "check" is
// compared with it. Returns the size of all other messages, which reader_others has until the next
// call, without their lengths. Returns -1 if the bytes cannot be read.
int64_t reader_feed(FrameReader *reader, const char *bytes, size_t size);
const char *reader_others(const FrameReader *reader);

// The last event's `seq`, or -1 before the first frame.
int64_t reader_seq(const FrameReader *reader);
// How many checks have been answered.
int64_t reader_checks(const FrameReader *reader);
// Why a check or a read last failed, or "".
const char *reader_fault(const FrameReader *reader);
// [/python]
