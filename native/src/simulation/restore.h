// The last step of restoring a snapshot, after core/columns.h has written its columns.
#pragma once

#include "core/base.h"

// [python]
// False if the rows do not make sense together.
bool gar_restore_finish(World *w);
// [/python]
