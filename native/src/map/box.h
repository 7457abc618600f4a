// The geometry of a box that is turned about the vertical, as seen from above.
#pragma once

#include "core/base.h"

typedef struct {
    Vec at, facing; // its middle, and the unit vector along its length
    Vec half;       // half its length, and half its width
} Box;

// The sides of a box, clockwise from its front. Corner k is between side k and the next.
enum { BOX_SIDES = 4 };

// A point in the box's own frame: x is ahead of its middle, and y is to the right.
static inline Vec box_local(const Box *box, Vec point) {
    Vec offset = sub(point, box->at);
    return vec(dot(offset, box->facing), cross(box->facing, offset));
}

static inline Vec box_world(const Box *box, Vec local) {
    return add(box->at, rotate(local, box->facing));
}

// Half the size of the upright rectangle that holds the box.
static inline Vec box_extent(const Box *box) {
    f64 cosine = fabs(box->facing.x), sine = fabs(box->facing.y);
    return vec(box->half.x * cosine + box->half.y * sine,
               box->half.x * sine + box->half.y * cosine);
}

// The unit vector out of a side.
static inline Vec box_normal(const Box *box, int side) {
    return scale(side % 2 ? right_of(box->facing) : box->facing, side & 2 ? -1 : 1);
}

// How far a point is outside the line of a side; negative on the box's side of it.
static inline f64 box_beyond(const Box *box, Vec point, int side) {
    return dot(sub(point, box->at), box_normal(box, side)) - (side % 2 ? box->half.y : box->half.x);
}

// The side that a point is farthest outside of, or least far inside.
static inline int box_nearest_side(const Box *box, Vec point) {
    Vec local = box_local(box, point);
    if (fabs(local.x) - box->half.x > fabs(local.y) - box->half.y) return local.x < 0 ? 2 : 0;
    return local.y < 0 ? 3 : 1;
}

// A corner of the box, after it has grown by `margin` on every side.
static inline Vec box_corner(const Box *box, int corner, f64 margin) {
    return box_world(box, vec((box->half.x + margin) * ((corner + 1) & 2 ? -1 : 1),
                              (box->half.y + margin) * (corner & 2 ? -1 : 1)));
}

// The distance from the box to a point. Inside, it is minus the distance to the nearest side.
static inline f64 box_gap(const Box *box, Vec point) {
    Vec local = box_local(box, point);
    f64 x = fabs(local.x) - box->half.x, y = fabs(local.y) - box->half.y;
    return x > 0 && y > 0 ? length(vec(x, y)) : max(x, y);
}

// The unit vector along which box_gap grows fastest.
static inline Vec box_way_out(const Box *box, Vec point) {
    Vec local = box_local(box, point);
    Vec nearest =
        vec(clamp(local.x, -box->half.x, box->half.x), clamp(local.y, -box->half.y, box->half.y));
    return normalize_or(rotate(sub(local, nearest), box->facing),
                        box_normal(box, box_nearest_side(box, point)));
}

// A part of a segment, as shares of its length. It is empty unless enters < leaves.
typedef struct {
    f64 enters, leaves;
} Chord;

// Narrows a chord to where a coordinate, which goes from `from` to `to`, is within `half` of 0.
static inline Chord chord_within(Chord chord, f64 from, f64 to, f64 half) {
    if (from == to) return fabs(from) < half ? chord : (Chord){1, 0};
    f64 low = (-half - from) / (to - from), high = (half - from) / (to - from);
    return (Chord){max(chord.enters, min(low, high)), min(chord.leaves, max(low, high))};
}

// The part of the segment from a to b that is in the box, after that has grown by `margin`.
static inline Chord box_chord(const Box *box, Vec a, Vec b, f64 margin) {
    Vec from = box_local(box, a), to = box_local(box, b);
    Chord lengthwise = chord_within((Chord){0, 1}, from.x, to.x, box->half.x + margin);
    return chord_within(lengthwise, from.y, to.y, box->half.y + margin);
}

static inline bool chord_exists(Chord chord) { return chord.enters < chord.leaves; }

// Whether a circle touches the box on its way from a to b.
static inline bool box_sweep(const Box *box, Vec a, Vec b, f64 radius) {
    if (!chord_exists(box_chord(box, a, b, radius))) return false;
    if (chord_exists(box_chord(box, a, b, 0)) || min(box_gap(box, a), box_gap(box, b)) < radius)
        return true;
    for (int corner = 0; corner < BOX_SIDES; corner++) {
        if (distance2_to_segment(box_corner(box, corner, 0), a, b) < radius * radius) return true;
    }
    return false;
}
