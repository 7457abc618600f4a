// Copies a published state to a gateway's: all of it at first, and then what has changed.
//
// The bytes are no stored format. Both ends must have the same RELAY_VERSION.
#pragma once

#include "replication/published.h"

// [python]
enum { RELAY_VERSION = 2 };

typedef struct RelayWriter RelayWriter;

// What a gateway has been sent. Zero it to send everything.
typedef struct {
    u32 scan, edition;
    u16 words[WORD_LISTS];
} RelayCursor;

// NULL if memory runs out.
RelayWriter *gar_relay_writer_new(void);
void gar_relay_writer_free(RelayWriter *writer);
// Writes what has changed since the cursor, and moves it on. Returns the size of gar_relay_bytes,
// or 0 if memory runs out.
size_t gar_relay_write(RelayWriter *writer, const Published *state, RelayCursor *cursor);
const u8 *gar_relay_bytes(const RelayWriter *writer);
// Applies those bytes to a state with the same fields, as one scan. False if they are damaged or
// memory runs out. The state is then safe to use, but wrong.
bool gar_relay_read(Published *state, const char *bytes, size_t size);
// [/python]
