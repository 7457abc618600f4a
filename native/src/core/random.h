// Random streams (SplitMix64). The whole state of a stream is one saved number.
#pragma once

#include "core/base.h"

static inline u64 random_mix(u64 bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return bits ^ (bits >> 31);
}

// From 0 up to 1.
static inline f64 random_next(u64 *stream) {
    *stream += 0x9E3779B97F4A7C15u;
    return (f64)(random_mix(*stream) >> 11) / 9007199254740992.0;
}
