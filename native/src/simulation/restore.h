// The last step of restoring a snapshot, after core/columns.h has written its columns.
#pragma once

#include "core/base.h"

// [python]
// Checks the rows, and rebuilds all that is derived from them. False if they contradict each other.
bool gar_restore_finish(World *w);
// [/python]
