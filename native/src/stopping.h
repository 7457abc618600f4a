// Ends the process when it has been told to stop and the interpreter never gets to hear of it.
#pragma once

#include "base.h"

// [python]
// Call once, after SIGTERM and SIGINT have their handlers, which still run. The first such signal
// sets an alarm. Unless that is cancelled, the process logs what is in the pipe `stack`, and exits.
void gar_watch_stops(u32 seconds, int stack);
bool gar_stop_asked(void);
// [/python]
