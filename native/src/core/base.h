// The scalar types, handles and 2D geometry that every other file uses.
//
// Unless a comment says otherwise, lengths and positions are in metres, angles in degrees and times
// in ticks. x grows to the right and y downward, so heading 0 is +x and 90 is +y. A `slot` is an
// actor's row in every actor table. A function that "lists" writes to gar_listed_slots and
// gar_listed_reasons, and returns the count.
//
// An exported function takes a position as x, y and z. It means the surface under z, or within a
// step above it. With a NaN z, it means the surface nearest in height to the actor concerned, or
// else the lowest.
//
// cffi binds whatever stands between "[python]" and "[/python]" in a header.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// [python]
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int64_t i64;
typedef float f32;
typedef double f64;

// A generational handle: the id, above SLOT_BITS bits of slot. Ids are never reused, so the id is
// the generation. 0 means no actor. An exported function does nothing with a stale handle.
typedef uint64_t Handle;
enum { SLOT_BITS = 20, NAME_BYTES = 64 };

typedef struct World World;

// The result of a search for a point. x, y and z are 0 unless it was found.
typedef struct {
    bool found;
    f64 x, y, z;
} OptionalPoint;
// [/python]

#define MAX_SPEED 1000.0 // metres a second
#define NEVER UINT32_MAX
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    f64 x, y;
} Vec;

typedef struct {
    f64 x, y, z;
} Vec3;

// UTF-8, padded with zeros.
typedef struct {
    char text[NAME_BYTES];
} Name;

static inline u32 slot_of(Handle handle) { return (u32)(handle & ((1u << SLOT_BITS) - 1)); }
static inline u64 id_of(Handle handle) { return handle >> SLOT_BITS; }

static inline f64 min(f64 a, f64 b) { return a < b ? a : b; }
static inline f64 max(f64 a, f64 b) { return a > b ? a : b; }
// NaN comes out as `low`.
static inline f64 clamp(f64 value, f64 low, f64 high) { return min(max(value, low), high); }
// As `first ? a : b`, but never a branch. For a condition that the processor cannot predict.
static inline f64 either(bool first, f64 a, f64 b) {
    union {
        f64 number;
        u64 bits;
    } x = {a}, y = {b};
    y.bits ^= (x.bits ^ y.bits) & -(u64)first;
    return y.number;
}
static inline int min_int(int a, int b) { return a < b ? a : b; }
static inline int max_int(int a, int b) { return a > b ? a : b; }
static inline int sign_int(int value) { return (value > 0) - (value < 0); }
static inline f64 square(f64 value) { return value * value; }

// Rounds down. Safe for any input: what is out of range stops at about a billion.
static inline int floor_int(f64 value) {
    f64 bounded = clamp(value, -1e9, 1e9);
    int whole = (int)bounded;
    return whole - (bounded < whole);
}

static inline Vec vec(f64 x, f64 y) { return (Vec){x, y}; }
static inline OptionalPoint no_point(void) { return (OptionalPoint){0}; }
static inline Vec add(Vec a, Vec b) { return vec(a.x + b.x, a.y + b.y); }
static inline Vec sub(Vec a, Vec b) { return vec(a.x - b.x, a.y - b.y); }
static inline Vec scale(Vec a, f64 by) { return vec(a.x * by, a.y * by); }
// from + way * by.
static inline Vec along(Vec from, Vec way, f64 by) { return add(from, scale(way, by)); }
static inline f64 dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
// Positive when b points to the right of a: y grows downward.
static inline f64 cross(Vec a, Vec b) { return a.x * b.y - a.y * b.x; }
static inline Vec right_of(Vec a) { return vec(-a.y, a.x); }
static inline f64 length(Vec a) { return sqrt(dot(a, a)); }
static inline f64 distance2(Vec a, Vec b) { return dot(sub(a, b), sub(a, b)); }
static inline f64 distance(Vec a, Vec b) { return sqrt(distance2(a, b)); }
static inline bool is_zero(Vec a) { return a.x == 0 && a.y == 0; }
static inline bool same(Vec a, Vec b) { return a.x == b.x && a.y == b.y; }

// False for NaN, and for numbers so large that their squares would lose all meaning.
static inline bool is_sane(f64 value) { return fabs(value) <= 1e12; }
static inline bool is_sane_vec(Vec a) { return is_sane(a.x) && is_sane(a.y); }

// The unit vector of `a`, or `fallback` if `a` is too short to have a direction.
static inline Vec normalize_or(Vec a, Vec fallback) {
    f64 size = length(a);
    return size > 1e-9 ? scale(a, 1 / size) : fallback;
}

static inline Vec clamp_length(Vec a, f64 size) {
    f64 size2 = dot(a, a);
    return size2 > size * size ? scale(a, size / sqrt(size2)) : a;
}

// Turns by the angle whose cosine and sine are `by`.
static inline Vec rotate(Vec a, Vec by) {
    return vec(a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x);
}

// The distance from a point to an oriented box. `offset` is the point minus the box's centre, and
// `size` is the box's depth along `facing` and its width.
static inline f64 distance_to_box(Vec offset, Vec facing, Vec size) {
    return length(vec(max(fabs(dot(offset, facing)) - size.x / 2, 0),
                      max(fabs(cross(facing, offset)) - size.y / 2, 0)));
}

static inline f64 distance2_to_segment(Vec point, Vec a, Vec b) {
    Vec run = sub(b, a);
    f64 run2 = dot(run, run);
    f64 share = run2 > 0 ? clamp(dot(sub(point, a), run) / run2, 0, 1) : 0;
    return distance2(point, along(a, run, share));
}

// A pass prefetches the rows of the item that is this many places ahead.
enum { PREFETCH_AHEAD = 6 };
enum { CACHE_LINE = 64 }; // bytes

// Asks the processor to load a cache line. Without the asm, GCC sees no effect in a function that
// only prefetches, and drops the calls to it.
static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}
