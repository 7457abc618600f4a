// Sorts slots by a number.
#pragma once

#include "core/world.h"

// Sorts in place by ascending key, and equal keys by slot.
void sort_slots(SortedSlot *members, u32 count);
