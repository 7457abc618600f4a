// Reports an interpreter that is stuck in one call, and ends the process when it is told to stop.
#pragma once

#include "core/base.h"

// [python]
// Call once, after SIGTERM and SIGINT have their handlers, which still run. The first such signal
// sets an alarm for `seconds`. Unless that is cancelled, the process logs the stack trace that is
// in the pipe `stack`, and exits.
void gar_watchdog_start(u32 seconds, int stack);
// Call at least every 2.5 s. Otherwise the watchdog logs the stack trace, and writes the byte 1 at
// `offset` in the open file `file`.
void gar_watchdog_heartbeat(int file, int offset);
// Whether SIGTERM or SIGINT has come.
bool gar_stop_asked(void);
// [/python]
