// The form in which a server keeps events: packed once, and then copied into any number of frames.
//
// An event's body is its values as `compact` sends them. Its shape says which values those are.
#pragma once

#include "core/enums.h"
#include "core/events.h"
#include "replication/bytes.h"

// [python]
// How a value of an event is packed: see docs/protocol.md.
enum ValueKind { VALUE_WHOLE, VALUE_OPTIONAL, VALUE_FLAG, VALUE_TEXT, VALUE_NUMBER, VALUE_POINT };

typedef struct {
    const char *name; // NULL after the last
    u8 kind;
    u32 scale; // what a number was multiplied by
} ShapeValue;

typedef struct {
    const char *kind;
    ShapeValue values[8];
} Shape;

// The shapes of the events that C raises, from 1. NULL past the last. Any other event has the shape
// 0, and its body is a varint size and a msgpack map of all but its `seq` and `tick`.
const Shape *gar_event_shape(u32 shape);

typedef struct {
    u64 actor, other; // ids, or 0
    u32 tick, end;    // `end` is the offset at which its body ends
    u32 kind, shape;  // `kind` is its place in the server's table of events
} LoggedEvent;

// Events with consecutive numbers.
typedef struct {
    const EventPlaces *places; // NaN for an event that has none
    const LoggedEvent *events;
    const u8 *bodies;
    u64 first_seq;
    u32 count;
} EventBlock;

// Whether each of a block's bodies lies within `size` bytes, and has a known shape.
bool gar_event_block_is_sound(const EventBlock *block, size_t size);

typedef struct {
    const char **items;
    u32 count;
} Texts;

// What the numbers in an Event stand for.
typedef struct {
    Texts weapons, weapon_damage, damage_kinds, lines, spawners, levels;
    const u32 *kinds; // by EventKind
    u32 longest;      // the bytes of the longest text
    f64 origin_x, origin_y;
    bool has_floors;
} EventNames;

// The most bytes that one body can take.
size_t gar_event_body_room(const EventNames *names);
// Packs `count` events of one tick into `logged`, and their bodies into `bodies`, which will follow
// `offset` earlier bytes. Returns the size of the bodies.
u32 gar_log_events(const EventNames *names, const Event *events, const EventPlaces *places,
                   u32 count, u32 tick, u32 offset, LoggedEvent *logged, u8 *bodies);
// [/python]

static inline Reader event_body(const EventBlock *block, u32 index) {
    u32 start = index ? block->events[index - 1].end : 0;
    return (Reader){block->bodies + start, block->bodies + block->events[index].end, false};
}

// Appends an event as a msgpack map.
void event_write_plain(Bytes *to, const EventBlock *block, u32 index);
