// Sorts slots by a number.
#pragma once

#include "core/world.h"

// By key, and then by slot.
void sort_slots(SortedSlot *members, u32 count);
