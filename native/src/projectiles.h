// Shots in flight. Each hits the first body or wall on its way, however fast it goes.
#pragma once

#include "base.h"

// Does nothing if as many are in flight as the world has room for actors.
void projectile_launch(World *w, u32 shooter, f64 z, Vec mark, f64 mark_z);
// Call after avoidance, whose grid it uses. Queues the hits.
void projectiles_fly(World *w);
