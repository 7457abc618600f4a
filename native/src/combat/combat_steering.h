// Steers the two standing orders of a fight: engaging the target, and circling it.
#pragma once

#include "movement/mover.h"

// Each sets the desired velocity (Body.wish) for its order, and returns whether the body is moving.
bool steer_engage(const Mover *m);
bool steer_circle(const Mover *m);
// Returns whether the NPC is in position to attack. Asks for DEFERRED_ATTACK if it is ready.
bool try_attack_from_here(const Mover *m);
// Carries out DEFERRED_TAUNT, for an NPC that waits for its turn.
void taunt_or_manoeuvre(const Mover *m);
