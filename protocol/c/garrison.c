// The Garrison client for C and C++. garrison.h has the contract.
//
// Each part uses only those above it:
//
//   memory, buffers, hash maps   plumbing
//   tapes                        values in a form that is quick to walk
//   msgpack, JSON                bytes to tapes, and back
//   axes
//   schema, words, records       what the welcome and the frames describe
//   the drawn tick, notices, moves, events, frames
//   the connection, worlds, requests, reports
#include "garrison.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parts/types.inc"

#include "parts/basics.inc"

#include "parts/memory.inc"

#include "parts/buffers.inc"

#include "parts/hash_maps.inc"

#include "parts/tapes.inc"

#include "parts/msgpack.inc"

#include "parts/json.inc"

#include "parts/axes.inc"

#include "parts/schema.inc"

#include "parts/shapes.inc"

#include "parts/words.inc"

#include "parts/fields.inc"

#include "parts/records.inc"

#include "parts/timeline.inc"

#include "parts/notices.inc"

#include "parts/moves.inc"

#include "parts/events.inc"

#include "parts/frames.inc"

#include "parts/sending.inc"

#include "parts/connection.inc"

#include "parts/worlds.inc"

#include "parts/receiving.inc"

#include "parts/requests.inc"

#include "parts/reports.inc"

#include "parts/lifetime.inc"
