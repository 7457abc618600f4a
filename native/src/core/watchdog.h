// Reports an interpreter that is stuck in one call, and ends the process when it is told to stop.
#pragma once

#include "core/base.h"

// [python]
// Call once, after SIGTERM and SIGINT have their handlers, which still run. The first such signal
// sets an alarm. Unless that is cancelled, the process logs what is in the pipe `stack`, and exits.
void gar_watchdog_start(u32 seconds, int stack);
// Unless this is called every 2.5 s, that stack is logged, and a 1 is written there in that file.
void gar_watchdog_heartbeat(int file, int offset);
bool gar_stop_asked(void);
// [/python]
