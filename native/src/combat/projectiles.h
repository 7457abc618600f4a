// Shots in flight. Each hits the first body or wall in its way, however fast it flies.
#pragma once

#include "core/world_rows.h"

// Adds the shot, and gives it a handle and a time to live. It is dropped if the table is full.
void projectile_launch(World *w, Projectile shot);
// Moves every shot by one tick, and queues the hits.
void projectiles_fly(World *w);
