// Trigonometry from + - * / and sqrt alone, so that every platform gets the same bits.
#pragma once

#include "core/base.h"

// The unit vector of a heading in degrees. Exact at right angles.
Vec angle_vector(f64 degrees);

// Turns the unit vector `from` toward `to`, by at most the angle whose cosine and sine are `step`.
static inline Vec angle_turn(Vec from, Vec to, Vec step) {
    if (dot(from, to) >= step.x) return to;
    Vec turned = rotate(from, vec(step.x, cross(from, to) < 0 ? -step.y : step.y));
    // One Newton step keeps rounding from changing the length.
    return scale(turned, 1.5 - 0.5 * dot(turned, turned));
}

// [python]
// The heading of a vector in degrees, from 0 up to 360. The zero vector has heading 0.
f64 gar_angle_of(f64 x, f64 y);
// The x of angle_vector.
f64 gar_cosine(f64 degrees);
// The y of angle_vector.
f64 gar_sine(f64 degrees);
// [/python]
