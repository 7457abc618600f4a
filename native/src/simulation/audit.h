// Checks of what must always hold in the tables. They change nothing.
#pragma once

#include "core/base.h"

// [python]
enum Fault {
    FAULT_NOT_A_NUMBER,
    FAULT_INSIDE_A_WALL,
    FAULT_OFF_THE_GROUND,
    FAULT_STALE_TARGET,
    FAULT_STALE_FACT,
    FAULT_TURN_KEPT_BY_THE_DEAD,
    FAULT_REELING_FOR_EVER,
    FAULT_ATTACKING_OUT_OF_TURN,
    FAULT_KNOWS_THE_HIDDEN,
    FAULT_ALIVE_WITHOUT_HEALTH,
    FAULT_THROUGH_A_WALL,
    FAULTS
};

// Call before a tick, so that the audit after it can tell how each body moved.
void gar_audit_begin(World *w);
// Lists the actors that break an invariant, each with its Fault as the reason.
u32 gar_audit(World *w);
// How many living actors have a target.
u32 gar_count_engaged(const World *w);
// [/python]
