// The streamed numbers that no column holds, because they follow from several.
#pragma once

#include "core/base.h"

// [python]
enum Derived { DERIVED_FEET = 1, DERIVED_EXPOSURE, DERIVED_PITCH };
// [/python]

f64 derived_number(const World *w, enum Derived which, u32 slot);
